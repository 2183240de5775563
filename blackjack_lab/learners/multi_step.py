"""Learners between TD and Monte Carlo: a reward reaches more than one step back."""

from blackjack_lab.learners.agent import Agent, World
from blackjack_lab.model.jit import jitable


@jitable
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


@jitable
def sarsa_lambda(world: World, agent: Agent) -> None:
    """SARSA(λ) with replacing traces: recent pairs share in each TD error."""
    q, trace, S, A = agent.q, agent.scratch, agent.states, agent.actions
    traced = 0  # S and A list the pairs with a trace, so we can skip the rest
    state = world.reset()
    action = agent.act(state)
    while True:
        next_state, reward, terminated, truncated = world.step(action)
        target = reward
        if not terminated:
            next_action = agent.act(next_state)
            target += agent.gamma * q[next_state, next_action]
        error = target - q[state, action]
        agent.visits[state, action] += 1
        if trace[state, action] == 0:
            S[traced], A[traced] = state, action
            traced += 1
        trace[state, action] = 1
        fade = 0.0 if terminated or truncated else agent.gamma * agent.lam
        listed, traced = traced, 0
        for k in range(listed):
            s, a = S[k], A[k]
            q[s, a] += agent.step_size(agent.visits[s, a]) * error * trace[s, a]
            trace[s, a] *= fade
            if trace[s, a] < 1e-9:  # too faint to matter
                trace[s, a] = 0
            else:
                S[traced], A[traced] = s, a
                traced += 1
        if terminated or truncated:
            break
        state, action = next_state, next_action
