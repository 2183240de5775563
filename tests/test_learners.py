"""Each learner's update by hand, the identities between learners, and where they converge."""

import gymnasium as gym
import numba
import numpy as np
import pytest
from common import CONTROLLERS, LEARNERS, bold, needs, random_mdp, table
from pytest import approx

import blackjack_lab as bl
from blackjack_lab.training import start

TD = [learner for learner in CONTROLLERS if learner not in (bl.mc_control, bl.off_policy_mc, bl.double_q_learning)]


class Script:
    """A world that shows these (state, reward) steps whatever is played, and notes the actions."""

    def __init__(self, steps, truncated=False):
        self.steps, self.truncated, self.played = steps, truncated, []

    def reset(self):
        return 0

    def step(self, action):
        state, reward = self.steps[len(self.played)]
        self.played.append(action)
        last = len(self.played) == len(self.steps)
        return state, reward, last and not self.truncated, last and self.truncated


def agent_for(learner, q, plays=None, seed=0, **settings):
    P = {state: {action: [(1, 0, 0, True)] for action in (0, 1)} for state in range(len(q))}
    settings = {"alpha": None} | settings
    agent = start(learner, bl.TableEnv(P, start=[1 / len(q)] * len(q)), seed=seed, **settings).agent
    agent.q[:] = agent.twins[:] = q
    return agent if plays is None else agent._replace(behaviour=np.eye(2)[plays])


def learn(learner, q, steps, plays=None, truncated=False, **settings):
    agent = agent_for(learner, q, plays, **settings)
    learner(Script(steps, truncated), agent)
    return agent


@pytest.mark.parametrize("learner", [*TD, bl.mc_control])
def test_no_bootstrapping_after_the_last_step(learner):
    assert learn(learner, [[0.5, 0]], [(0, -1)], [0], alpha=0.1).q[0, 0] == approx(0.35)


@pytest.mark.parametrize("learner", [*TD, bl.mc_control])
def test_bootstrapping_at_a_time_limit(learner):
    agent = learn(learner, [[0, 0], [0.5, 0.5]], [(1, -1)], [0, 0], truncated=True, alpha=0.1, gamma=0.5)
    assert agent.q[0, 0] == approx(-0.075)


def test_td_prediction():
    agent = agent_for(bl.td_prediction, [[0, 0], [0, 0]], policy=lambda state: 0, alpha=0.1)
    agent.v[:] = 0.2, 0.5
    bl.td_prediction(Script([(1, 0), (1, -1)]), agent)
    assert agent.v == approx([0.23, 0.35])


@pytest.mark.parametrize(
    ("learner", "settings", "target"),
    [
        (bl.sarsa, {}, -0.5),
        (bl.q_learning, {}, -0.2),  # not 0, where a careless running max would start
        (bl.expected_sarsa, {"epsilon": 0.1}, 0.95 * -0.2 + 0.05 * -0.5),
        (bl.n_step_sarsa, {"n": 2}, 1),
        (bl.sarsa_lambda, {"lam": 0.5}, -0.5 + 0.5 * (1 + 0.5)),
    ],
)
def test_targets(learner, settings, target):
    agent = learn(learner, [[0, 0], [-0.5, -0.2]], [(1, 0), (1, 1)], [1, 0], alpha=0.1, **settings)
    assert agent.q[0].tolist() == approx([0, 0.1 * target])


def test_double_q_picks_with_one_table_and_values_with_the_other():
    seen = set()
    for seed in range(10):
        agent = agent_for(bl.double_q_learning, [[0, 0], [0, 0]], [0, 0], seed=seed, alpha=1)
        agent.twins[:, 1] = [0.9, 0.1], [-0.2, 0.3]
        bl.double_q_learning(Script([(1, 0)], truncated=True), agent)
        seen.add((*agent.twins[:, 0, 0], agent.q[0, 0]))
    assert seen == {(-0.2, 0, -0.1), (0, 0.1, 0.05)}


def test_sarsa_plays_the_action_in_its_target():
    for seed in range(20):
        agent, world = agent_for(bl.sarsa, [[0, 0], [3, 7]], seed=seed, epsilon=1), Script([(1, 0), (1, 0)])
        bl.sarsa(world, agent)
        assert agent.q[0, world.played[0]] == [3, 7][world.played[1]]


@pytest.mark.parametrize("learner", [bl.mc_control, bl.mc_prediction, bl.off_policy_mc, bl.n_step_sarsa])
def test_every_step_gets_its_discounted_return(learner):
    policy = {} if learner is bl.mc_control else {"policy": lambda state: 0}
    agent = learn(learner, np.full((3, 2), 9.0), [(1, 1), (2, 2), (2, 4)], [0, 0, 0], gamma=0.5, **policy)
    assert agent.q[:, 0] == approx([3, 4, 4])  # and a first sample replaces the starting value


def test_monte_carlo_counts_every_visit():
    assert learn(bl.mc_prediction, [[0, 0]], [(0, 1)] * 10, policy=lambda state: 0).v[0] == approx(5.5)


@pytest.mark.parametrize(("weighted", "first"), [(False, 2), (True, 1)])
def test_a_pairs_own_ratio_is_left_out(weighted, first):
    for seed in range(20):
        settings = {"policy": lambda state: 0, "behaviour": lambda state: [0.5, 0.5], "weighted": weighted}
        agent, world = agent_for(bl.off_policy_mc, np.zeros((2, 2)), seed=seed, **settings), Script([(1, 0), (1, 1)])
        bl.off_policy_mc(world, agent)
        assert agent.q[1, world.played[1]] == 1
        assert agent.q[0, world.played[0]] == (first if world.played[1] == 0 else 0)


@pytest.mark.parametrize(("q", "chance"), [([0.4, 0.1], 0.95), ([0, 0], 0.5), ([-0.5, -0.2], 0.05)])
def test_epsilon_greedy(q, chance):
    agent = agent_for(bl.sarsa, [q], epsilon=0.1)
    assert np.mean([agent.act(0) == 0 for _ in range(20_000)]) == approx(chance, abs=0.012)
    assert agent.behaviour_chance(0, 0) == approx(chance)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("make", [lambda: gym.make("Blackjack-v1"), lambda: table(surrender=True)])
def test_compiled_and_plain_give_the_same_table(learner, make, monkeypatch):
    settings = {"episodes": 3_000, "seed": 5, "epsilon": bl.Decay(0.9, 0.1), "gamma": 0.9} | needs(learner)
    compiled, plain = start(learner, make(), **settings), start(learner, make(), **settings)
    list(compiled.play(3_000))
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    list(plain.play(3_000))
    assert compiled.compiled and not plain.compiled and compiled.agent.visits.sum() >= 3_000
    for name in "q", "v", "visits":
        assert np.array_equal(getattr(compiled.agent, name), getattr(plain.agent, name))


@pytest.mark.parametrize("name", ["Blackjack-v1", "blackjack_lab/Casino-v0", "CliffWalking-v1", "FrozenLake-v1"])
@pytest.mark.parametrize(
    ("learner", "settings", "same_as"),
    [
        (bl.n_step_sarsa, {"n": 1}, bl.sarsa),
        (bl.sarsa_lambda, {"lam": 0}, bl.sarsa),
        (bl.expected_sarsa, {"target_epsilon": 0}, bl.q_learning),
    ],
)
def test_identities(name, learner, settings, same_as):
    shared = {"episodes": 2_000, "seed": 1, "alpha": 0.3, "gamma": 0.95, "max_steps": 50}
    env = gym.make(name)
    assert np.array_equal(bl.train(learner, env, **shared, **settings).q, bl.train(same_as, env, **shared).q)


def distance(run, exact):
    met = run.visits > 0
    return np.sqrt(np.average((run.q[met] - exact.q[met]) ** 2, weights=run.visits[met]))


@pytest.mark.parametrize("learner", [bl.mc_control, bl.sarsa])
@pytest.mark.parametrize("epsilon", [0.1, 0.3])
def test_on_policy_learners_reach_the_best_soft_policy(env, learner, epsilon):
    run = bl.train(learner, env, episodes=20_000_000, epsilon=epsilon, seed=0)
    assert distance(run, bl.solve(env, epsilon=epsilon)) < 0.007


def test_exploring_starts_reach_the_optimum(env):
    run = bl.train(bl.mc_control, env, episodes=5_000_000, epsilon=0, exploring_starts=True, seed=0)
    assert run.regret < 0.0006
    assert (run.visits > 7_000).sum() == 560


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("seed", range(5))
def test_learners_agree_with_the_solver_on_random_mdps(learner, seed):
    env = random_mdp(seed)
    off_policy = learner in (bl.q_learning, bl.double_q_learning, bl.off_policy_mc)
    exact = bl.solve(env, gamma=0.9, epsilon=0 if off_policy else 0.4)
    settings = {"policy": exact} if needs(learner) else {}
    settings |= {} if learner is bl.off_policy_mc else {"alpha": bl.Harmonic(4)}
    run = bl.train(learner, env, episodes=400_000, epsilon=0.4, gamma=0.9, seed=seed, **settings)
    assert distance(run, exact) < 0.015
    assert not run.visits[np.isinf(exact.q)].any()


@pytest.mark.parametrize("learner", [bl.mc_prediction, bl.td_prediction, bl.off_policy_mc, bl.expected_sarsa])
def test_prediction_on_blackjack(env, learner):
    assert bl.train(learner, env, policy=bold, episodes=2_000_000, seed=0).error < 0.012


def test_q_learning_masters_the_casino(casino):
    assert bl.train(bl.q_learning, casino, episodes=10_000_000, epsilon=0.5, seed=0).regret < 0.002
