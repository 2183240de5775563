"""Temporal-difference learners: update after every step, from an estimate of what follows."""

from blackjack_lab.learners.agent import Agent, World
from blackjack_lab.learners.declaration import learner


@learner(uses=["alpha"], predicts=True)
def td_prediction(world: World, agent: Agent) -> None:
    """TD(0): move each value towards the reward plus the value of the next state."""
    v, q = agent.v, agent.q
    state = world.reset()
    while True:
        action = agent.act(state)
        next_state, reward, terminated, truncated = world.step(action)
        target = reward if terminated else reward + agent.gamma * v[next_state]
        v[state] += agent.visit_state(state) * (target - v[state])
        q[state, action] += agent.visit(state, action) * (target - q[state, action])
        if terminated or truncated:
            break
        state = next_state


@learner(uses=["alpha", "policy"])
def sarsa(world: World, agent: Agent) -> None:
    """SARSA: the target uses the action that will really be taken next."""
    q = agent.q
    state = world.reset()
    action = agent.act(state)
    while True:
        next_state, reward, terminated, truncated = world.step(action)
        target = reward
        if not terminated:
            next_action = agent.act(next_state)
            target += agent.gamma * q[next_state, next_action]
        alpha = agent.visit(state, action)
        q[state, action] += alpha * (target - q[state, action])
        if terminated or truncated:
            break
        state, action = next_state, next_action


@learner(uses=["alpha", "behaviour"])
def q_learning(world: World, agent: Agent) -> None:
    """Q-learning: the target uses the best next action, whichever is taken."""
    q = agent.q
    state = world.reset()
    while True:
        action = agent.act(state)
        next_state, reward, terminated, truncated = world.step(action)
        target = reward
        if not terminated:
            target += agent.gamma * agent.max_q(next_state)
        alpha = agent.visit(state, action)
        q[state, action] += alpha * (target - q[state, action])
        if terminated or truncated:
            break
        state = next_state


@learner(uses=["alpha", "policy", "behaviour", "target_epsilon"])
def expected_sarsa(world: World, agent: Agent) -> None:
    """Expected SARSA: the target averages over the next action."""
    q = agent.q
    state = world.reset()
    while True:
        action = agent.act(state)
        next_state, reward, terminated, truncated = world.step(action)
        target = reward
        if not terminated:
            target += agent.gamma * agent.expected_q(next_state)
        alpha = agent.visit(state, action)
        q[state, action] += alpha * (target - q[state, action])
        if terminated or truncated:
            break
        state = next_state


@learner(uses=["alpha", "behaviour"])
def double_q_learning(world: World, agent: Agent) -> None:
    """Double Q-learning: one table picks the next action, and the other values it."""
    state = world.reset()
    while True:
        action = agent.act(state)
        next_state, reward, terminated, truncated = world.step(action)
        coin = int(agent.rng.random() < 0.5)
        q, other = agent.twins[coin], agent.twins[1 - coin]
        target = reward
        if not terminated:
            target += agent.gamma * other[next_state, agent.greedy(q, next_state)]
        agent.twin_visits[coin][state, action] += 1
        alpha = agent.step_size(agent.twin_visits[coin][state, action])
        q[state, action] += alpha * (target - q[state, action])
        agent.visits[state, action] += 1
        # The agent plays by the mean of the two tables.
        agent.q[state, action] = (q[state, action] + other[state, action]) / 2
        if terminated or truncated:
            break
        state = next_state
