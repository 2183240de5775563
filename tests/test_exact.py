"""solve and evaluate, against published values and against independent calculations."""

import functools
import itertools
import random

import gymnasium as gym
import numpy as np
import pytest
from common import TAXI, bold, random_mdp, table
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import blackjack_lab as bl


def test_blackjack_reference_values(env):
    assert bl.solve(env).value == approx(-0.043113105413, abs=1e-12)
    assert bl.solve(gym.make("Blackjack-v1", sab=False)).value == approx(-0.046555977067, abs=1e-12)
    assert bl.solve(env, epsilon=0.1).value == approx(-0.079530, abs=5e-7)
    assert bl.evaluate(env, np.full((32, 11, 2, 2), 0.5)).value == approx(-0.394175, abs=5e-7)
    assert bl.evaluate(env, bold).v[13, 2, 1] == approx(-0.277204, abs=5e-7)


def test_natural_pays_extra_only_without_sab(env):
    assert bl.solve(gym.make("Blackjack-v1", natural=True)).value == bl.solve(env).value
    bonus = bl.solve(gym.make("Blackjack-v1", sab=False, natural=True)).value
    assert bonus > bl.solve(gym.make("Blackjack-v1", sab=False)).value + 0.02


def test_soft_21_mixes_the_natural_with_the_drawn_hand(env):
    natural, drawn = 0.923077, 0.888576
    assert bl.evaluate(env, lambda state: 0).q[21, 10, 1, 0] == approx(natural, abs=5e-7)
    assert bl.solve(gym.make("Blackjack-v1", sab=False)).q[21, 10, 1, 0] == approx(drawn, abs=5e-7)
    assert drawn + 0.001 < bl.solve(env).q[21, 10, 1, 0] < natural - 0.001


def test_figure_5_2(env):
    policy = bl.solve(env).policy
    assert policy.shape == (32, 11, 2, 2)
    for upcard in range(1, 11):
        hard = 13 if upcard in (2, 3) else 12 if upcard in (4, 5, 6) else 17
        soft = 18 if 2 <= upcard <= 8 else 19
        assert [policy[total, upcard, 0, 0] for total in range(4, 22)] == [total >= hard for total in range(4, 22)]
        assert [policy[total, upcard, 1, 0] for total in range(12, 22)] == [total >= soft for total in range(12, 22)]


def test_casino_matches_the_wizard_of_odds():
    best = bl.solve(table(max_hands=4))
    assert 100 * best.value == approx(-0.511734, abs=5e-7)
    assert 100 * bl.solve(table()).value == approx(-0.570388, abs=5e-7)
    published = {
        (16, 1, 0): [-0.292784, -0.153699, -0.540430, -0.666951],
        (16, 1, 1): [-0.470995, -0.430927, -0.539826, -0.517149],
        (11, 1, 2): [0.470641, 0.667380, 0.179689, 0.109061],
        (16, 2, 3): [0.073852, 0.409329, -0.480686, -0.372535],
    }
    for (total, stage, action), values in published.items():
        assert [best.q[total, up, 0, stage, 0, 0, 0, action] for up in (2, 6, 10, 1)] == approx(values, abs=5e-7)
    chart = bl.to_chart(best)
    assert (chart.loc["A,2", "5"], chart.loc["A,4", "4"], chart.loc["A,7", "3"]) == ("H", "H", "Ds")


def test_small_tasks(cliff):
    assert bl.solve(gym.make("blackjack_lab/RandomWalk-v0")).v[1:6] == approx(np.arange(1, 6) / 6)
    assert bl.solve(gym.make("blackjack_lab/WindyGridworld-v0")).value == approx(-15)
    assert bl.solve(cliff).value == approx(-13)
    gamble = gym.make("blackjack_lab/MaximisationBias-v0")
    assert bl.solve(gamble).q[0, :2] == approx([-0.1, 0])
    assert sum(p * (reward + 0.1) ** 2 for p, _, reward, _ in gamble.unwrapped.P[1][0]) == approx(1)


def test_a_policy_that_never_ends(cliff):
    assert bl.evaluate(cliff, lambda state: 0).value == -np.inf
    assert bl.evaluate(cliff, lambda state: 0, gamma=0.9).value == approx(-10)
    assert bl.evaluate(gym.make("FrozenLake-v1"), lambda state: 3).value == 0  # paces the top row, unpaid


def test_loops_that_pay():
    def loop(there, back):
        return bl.TableEnv({0: {0: [(1, 1, there, False)], 1: [(1, 0, 0, True)]}, 1: {0: [(1, 0, back, False)]}})

    assert bl.evaluate(loop(2, -1), lambda state: 0).value == np.inf
    assert bl.evaluate(loop(1, -2), lambda state: 0).value == -np.inf
    assert bl.solve(loop(1, -2)).value == 0
    with pytest.raises(ValueError, match="gamma below 1"):
        bl.evaluate(loop(1, -1), lambda state: 0)
    with pytest.raises(ValueError, match="gamma below 1"):
        bl.solve(loop(2, -1))


def test_resting_for_ever_can_beat_a_costly_end():
    env = bl.TableEnv({0: {0: [(1, 0, -1, True)], 1: [(1, 0, 0, False)]}})
    assert bl.solve(env).value == 0


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(name, {}) for name in ["FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1", TAXI]],
        ("FrozenLake-v1", {"is_slippery": False}),
        ("FrozenLake8x8-v1", {"is_slippery": False}),
        ("CliffWalking-v1", {"is_slippery": True}),
        (TAXI, {"is_rainy": True}),
    ],
)
@pytest.mark.parametrize("gamma", [1, 0.9, 0])
def test_solve_earns_its_value_however_ties_are_broken(name, options, gamma):
    env = gym.make(name, max_episode_steps=-1, **options)
    best = bl.solve(env, gamma=gamma)
    for policy in best.policy, best.policy.argmax(axis=-1):
        assert bl.evaluate(env, policy, gamma=gamma).value == approx(best.value, abs=1e-9)

    P, v = env.unwrapped.P, np.zeros(env.observation_space.n)
    for _ in range(3000):
        old = v
        v = np.array(
            [max(sum(p * (r + gamma * old[n] * (not end)) for p, n, r, end in o) for o in P[s].values()) for s in P]
        )
        if np.abs(v - old).max() < 1e-11:
            break
    assert best.value == approx(env.unwrapped.initial_state_distrib @ v, abs=1e-7)


def linear_solve(env, policy, gamma):
    n = len(env.P)
    moves, reward = np.zeros((n, n)), np.zeros(n)
    for state, actions in env.P.items():
        for action, outcomes in actions.items():
            for p, after, r, terminated in outcomes:
                reward[state] += policy[state, action] * p * r
                moves[state, after] += policy[state, action] * p * (not terminated)
    return np.linalg.solve(np.eye(n) - gamma * moves, reward)


@given(st.integers(0, 10**6), st.sampled_from([0.5, 0.9, 1.0]), st.sampled_from([0, 0.2]))
def test_solver_against_trying_every_policy(seed, gamma, epsilon):
    env = random_mdp(seed)
    legal = np.array([[action in env.P[state] for action in range(env.n_actions)] for state in env.P])
    top = np.full(len(legal), -np.inf)
    for actions in itertools.product(*env.P.values()):
        policy = (1 - epsilon) * np.eye(env.n_actions)[list(actions)] + epsilon * legal / legal.sum(1, keepdims=True)
        top = np.maximum(top, linear_solve(env, policy, gamma))
    assert bl.evaluate(env, policy, gamma=gamma).v == approx(linear_solve(env, policy, gamma))
    assert bl.solve(env, gamma=gamma, epsilon=epsilon).v == approx(top)


def test_an_edit_to_P_is_noticed(cliff):
    assert bl.solve(cliff).value == approx(-13)
    cliff.unwrapped.P[36][3] = [(1.0, 47, -2, True)]
    assert bl.solve(cliff).value == approx(-2)


@pytest.mark.parametrize(
    ("policy", "error", "words"),
    [
        (np.full((32, 11, 2, 2), 0.6), ValueError, "add up to 1"),
        (np.full((32, 11, 2, 2), np.nan), ValueError, "add up to 1"),
        (np.full((48, 4), 0.25), ValueError, "another game"),
        (lambda state: 2, ValueError, "not one of the 2 actions"),
        (lambda state: 0.5, ValueError, "not one of the 2 actions"),
        (lambda state: [1, 0, 0], ValueError, "2 probabilities"),
        (lambda state: 0 if state[0] > 16 else [0.5, 0.5], ValueError, "same shape"),
        (lambda state: None, TypeError, "not None"),
        (lambda state: "hit", TypeError, "'hit'"),
        (lambda total, upcard, ace: 0, TypeError, r"takes \(observation\)"),
        ("basic", TypeError, "policy must be"),
    ],
)
def test_bad_policies(env, policy, error, words):
    with pytest.raises(error, match=words):
        bl.evaluate(env, policy)


def test_an_illegal_action_is_named(casino):
    with pytest.raises(ValueError, match="not legal"):
        bl.evaluate(casino, lambda state: 3)


def test_results_cannot_be_edited_by_accident(env):
    with pytest.raises(ValueError, match="read-only"):
        bl.solve(env).policy[16, 10, 0] = 1, 0


def test_a_discounted_grade_says_so_and_leaves_out_a_limit_that_changes_no_digit():
    lake = gym.make("FrozenLake-v1")
    assert repr(bl.solve(lake, gamma=0.9)).endswith("\nExact discounted return +0.06889, the best possible")
    assert "within 100 steps" in repr(bl.solve(lake, gamma=0.99))


def test_the_best_possible_within_a_time_limit():
    lake = bl.solve(gym.make("FrozenLake-v1"))
    assert lake.value + lake.regret == approx(0.744190, abs=5e-7) and 0 < lake.regret < 0.01
    assert lake.v[0] == approx(14 / 17) == bl.solve(gym.make("FrozenLake-v1", max_episode_steps=-1)).value
    assert "within 100 steps\nq and v ignore that limit. Without it: +0.82353, the best possible." in repr(lake)
    taxi = gym.make(TAXI)
    assert bl.solve(taxi).value == approx(7.93) and bl.solve(taxi).regret == 0 and "limit" not in repr(bl.solve(taxi))
    uniform = bl.evaluate(taxi, lambda state: [1 / 6] * 6)
    assert uniform.value == approx(-771, abs=0.5) and uniform.regret == approx(7.93 - uniform.value)
    assert taxi.unwrapped.initial_state_distrib @ uniform.v == approx(-9682, abs=0.5)


@pytest.mark.parametrize(("steps", "value"), [(1, -1), (12, -12), (13, -13), (10**9, -13)])
def test_a_time_limit_counts_exactly_its_steps(steps, value):
    best = bl.solve(gym.make("CliffWalking-v1", max_episode_steps=steps))
    assert (best.value, best.regret, best.v[36]) == (approx(value), 0, approx(-13))


def test_a_timed_value_is_what_the_real_environment_pays():
    env = gym.make("FrozenLake8x8-v1", max_episode_steps=60)
    actions = bl.solve(env).policy.argmax(axis=1)
    wins = 0
    for seed in range(400):
        (state, _), over = env.reset(seed=seed), False
        while not over:
            state, reward, terminated, truncated, _ = env.step(actions[state])
            wins, over = wins + reward, terminated or truncated
    graded = bl.evaluate(env, actions)
    assert graded.v[0] == approx(1) and graded.value < 0.5
    assert wins / 400 == approx(graded.value, abs=4 * np.sqrt(graded.value * (1 - graded.value) / 400))


def test_a_run_is_graded_within_the_time_limit():
    env = gym.make("FrozenLake8x8-v1")
    run = bl.train(bl.q_learning, env, episodes=3_000, seed=0)
    assert run.value == bl.evaluate(env, run).value < bl.evaluate(env.unwrapped, run).value
    assert run.value + run.regret == approx(bl.solve(env).value + bl.solve(env).regret)


def test_a_loop_that_pays_has_a_grade_within_a_time_limit():
    env = gym.wrappers.TimeLimit(bl.TableEnv({0: {0: [(1, 0, 1, False)], 1: [(1, 0, 5, True)]}}), 10)
    stays = bl.from_q({0: [2, 1]}, env)
    assert (stays.value, stays.regret) == (10, 4)  # the best player cashes in at the last step
    assert "4.00 below the best" in bl.plot_policy(stays).get_label()


RNG, OLD_RNG, PLAIN = np.random.default_rng(0), np.random.RandomState(0), random.Random(0)


class Agent:
    def __init__(self):
        self.parts = {"rng": np.random.default_rng(0)}

    def __call__(self, state):
        return 1 if self.parts["rng"].random() < 1e-12 else bold(state)

    def act(self, state):
        return self.explore() or bold(state)

    def explore(self):
        return RNG.random() < 1e-12


TURNS = itertools.count()
DRAWING = [
    lambda o: np.random.choice(2, p=[0.8, 0.2] if o[0] > 18 else [0.2, 0.8]),
    lambda o: 1 if np.random.rand() < 1e-12 else bold(o),
    lambda o: 1 if random.random() < 1e-12 else bold(o),
    lambda o: 1 if o == (16, 10, 0) and OLD_RNG.rand() < 1e-12 else 0,
    lambda o, rng=PLAIN: 1 if rng.random() < 1e-12 else 0,
    lambda o: int(np.random.default_rng().random() < 0.01),
    lambda o: int(next(TURNS) % 3 == 0),
    functools.partial(lambda rng, o: int(rng.random() < 1e-12), RNG),
    lambda o, flip=RNG.random: int(flip() < 1e-12),
    Agent(),
    Agent().act,
]


@pytest.mark.parametrize("policy", DRAWING)
def test_a_policy_that_draws_is_asked_for_probabilities(env, policy):
    with pytest.raises(ValueError, match=r"draws random numbers.*probability"):
        bl.evaluate(env, policy)


def test_drawing_is_noticed_wherever_a_policy_is_taken(env):
    def rarely(state):
        return env.action_space.sample() if env.np_random.random() < 1e-12 else 0

    for call in [
        lambda: bl.grade(env, rarely),
        lambda: bl.to_chart(rarely, env),
        lambda: bl.plot_policy(rarely, env),
        lambda: bl.plot_values(rarely, env),
        lambda: bl.train(bl.mc_prediction, env, policy=rarely),
        lambda: bl.sweep(bl.q_learning, env, behaviour=rarely),
    ]:
        with pytest.raises(ValueError, match="draws random numbers"):
            call()


def test_a_plain_policy_is_asked_only_twice(env):
    asked = []
    bl.evaluate(env, lambda o: asked.append(o) or 0)
    assert len(asked) == 2 * 280


def test_a_policy_that_only_owns_a_generator_is_graded(env):
    agent, q = Agent(), bl.solve(env).q
    assert bl.evaluate(env, lambda o: bold(o) if agent else 0).value == bl.evaluate(env, bold).value
    assert bl.evaluate(env, lambda o: RNG.choice(np.flatnonzero(q[o] == q[o].max()))).regret == 0  # no ties, no draws
    assert bl.evaluate(env, lambda o: [0.8, 0.2] if o[0] > 18 else [0.2, 0.8]).value == approx(-0.2917, abs=5e-5)
