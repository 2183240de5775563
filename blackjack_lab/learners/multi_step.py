"""Learners between TD and Monte Carlo: a reward reaches more than one step back."""

from blackjack_lab.learners.agent import Agent, World
from blackjack_lab.learners.declaration import learner
from blackjack_lab.model.jit import jitable


@learner(uses=["alpha", "policy"], n=4)
def n_step_sarsa(world: World, agent: Agent) -> None:
    """n-step SARSA: n real rewards, then an estimate of the rest."""
    q, S, A, R = agent.q, agent.states, agent.actions, agent.rewards
    S[0] = world.reset()
    A[0] = agent.act(S[0])
    t = tau = 0  # steps played so far, and the step to update next
    terminated = truncated = False
    while tau < t or not (terminated or truncated):
        while t < tau + agent.n and not (terminated or truncated):  # play ahead
            S[t + 1], R[t], terminated, truncated = world.step(A[t])
            t += 1
            if not terminated:
                A[t] = agent.act(S[t])
        G = 0.0 if terminated else q[S[t], A[t]]
        for k in range(t - 1, tau - 1, -1):
            G = R[k] + agent.gamma * G
        alpha = agent.visit(S[tau], A[tau])
        q[S[tau], A[tau]] += alpha * (G - q[S[tau], A[tau]])
        tau += 1


@learner(uses=["alpha", "policy"], lam=0.9)
def sarsa_lambda(world: World, agent: Agent) -> None:
    """SARSA(λ) with replacing traces: recent pairs share in each TD error."""
    q, trace, traced = agent.q, agent.scratch, 0
    state = world.reset()
    action = agent.act(state)
    while True:
        next_state, reward, terminated, truncated = world.step(action)
        target = reward
        if not terminated:
            next_action = agent.act(next_state)
            target += agent.gamma * q[next_state, next_action]
        error = target - q[state, action]
        traced = set_trace_to_1(agent, traced, state, action)
        for k in range(traced):  # each pair that has a trace
            s, a, alpha = traced_pair(agent, k)
            q[s, a] += alpha * error * trace[s, a]
            trace[s, a] *= agent.gamma * agent.lam
        if terminated or truncated:
            break
        state, action = next_state, next_action
    clear_traces(agent, traced)


# The bookkeeping for traces. The first `traced` entries of agent.states and agent.actions
# list the pairs that have one, so that a step need not visit the whole table.


@jitable
def set_trace_to_1(agent: Agent, traced: int, state: int, action: int) -> int:
    """Count a visit and list its pair, dropping those that have faded. Gives the new length of the list."""
    trace, kept = agent.scratch, 0
    for k in range(traced):
        s, a = agent.states[k], agent.actions[k]
        if trace[s, a] < 1e-9:  # too faint to matter
            trace[s, a] = 0
        else:
            agent.states[kept], agent.actions[kept] = s, a
            kept += 1
    if trace[state, action] == 0:
        agent.states[kept], agent.actions[kept] = state, action
        kept += 1
    trace[state, action] = 1
    agent.visits[state, action] += 1
    return kept


@jitable
def traced_pair(agent: Agent, k: int) -> tuple[int, int, float]:
    """The k-th pair that has a trace, and its step size."""
    s, a = agent.states[k], agent.actions[k]
    return s, a, agent.step_size(agent.visits[s, a])


@jitable
def clear_traces(agent: Agent, traced: int) -> None:
    for k in range(traced):
        agent.scratch[agent.states[k], agent.actions[k]] = 0
