"""Monte Carlo learners: play a whole episode, then learn from its returns."""

from blackjack_lab.learners.agent import Agent, World
from blackjack_lab.learners.declaration import learner
from blackjack_lab.model.jit import jitable


@jitable
def take_step(world: World, agent: Agent, action: int) -> tuple[int, float, bool, float]:
    """Give the next state, the reward, whether the episode is done, and any return still to come."""
    state, reward, terminated, truncated = world.step(action)
    to_come = agent.expected_q(state) if truncated else 0.0  # a time limit hides the rest, so estimate it
    return state, reward, terminated or truncated, to_come


@jitable
def play_episode(world: World, agent: Agent) -> tuple[int, float]:
    """Play and record an episode. Give its length, and the return after its end."""
    state, t, done = world.reset(), 0, False
    while not done:
        action = agent.act(state)
        agent.states[t], agent.actions[t] = state, action
        state, agent.rewards[t], done, G = take_step(world, agent, action)
        t += 1
    return t, G  # nothing follows a finished hand, so G is 0


@learner(uses=["alpha"], alpha=None, averages=True, predicts=True)
def mc_prediction(world: World, agent: Agent) -> None:
    """Every-visit Monte Carlo prediction: average the returns of a fixed policy."""
    v, q = agent.v, agent.q
    length, G = play_episode(world, agent)
    for t in range(length - 1, -1, -1):
        state, action = agent.states[t], agent.actions[t]
        G = agent.rewards[t] + agent.gamma * G
        v[state] += agent.visit_state(state) * (G - v[state])
        q[state, action] += agent.visit(state, action) * (G - q[state, action])


@learner(uses=["alpha"], averages=True)
def mc_control(world: World, agent: Agent) -> None:
    """Every-visit on-policy Monte Carlo control, with an ε-soft policy."""
    q = agent.q
    length, G = play_episode(world, agent)  # played ε-greedily in q
    for t in range(length - 1, -1, -1):
        state, action = agent.states[t], agent.actions[t]
        G = agent.rewards[t] + agent.gamma * G
        alpha = agent.visit(state, action)
        q[state, action] += alpha * (G - q[state, action])


@learner(
    uses=["policy", "weighted"],
    behaviour="soft",
    pessimist=True,  # an untried action that looked best would cut every episode
    advice="It learns only from an episode's greedy tail: try bl.q_learning.",
)
def off_policy_mc(world: World, agent: Agent) -> None:
    """Off-policy Monte Carlo: reweight returns to suit the target policy."""
    q, total_weight = agent.q, agent.scratch
    agent.aim_at_greedy()  # unless it was given a policy to predict
    length, G = play_episode(world, agent)
    for t in range(1, length):  # note b(A|S) now, before q changes
        agent.chances[t] = agent.behaviour_chance(agent.states[t], agent.actions[t])
    W = 1.0
    for t in range(length - 1, -1, -1):
        state, action = agent.states[t], agent.actions[t]
        G = agent.rewards[t] + agent.gamma * G
        agent.visits[state, action] += 1
        if agent.weighted:
            total_weight[state, action] += W
            alpha, target = W / total_weight[state, action], G
        else:
            alpha, target = 1 / agent.visits[state, action], W * G
        q[state, action] += alpha * (target - q[state, action])
        # This action's ratio counts only for the steps before it.
        if t > 0:
            W *= agent.target_chance(state, action) / agent.chances[t]
        if W == 0 and agent.weighted:
            break
