"""`simulate`, against the exact answers."""

import _thread
import random

import gymnasium as gym
import numpy as np
import pytest
from common import TAXI, bold, random_mdp, table

import blackjack_lab as bl
from blackjack_lab.training import watching

BLACKJACK = gym.make("Blackjack-v1")


def close(found, exact):
    return abs(found.value - exact) <= 4 * found.error


@pytest.mark.parametrize("gamma", [1, 0.5])
@pytest.mark.parametrize("make", [lambda: BLACKJACK, table, lambda: random_mdp(3), lambda: gym.make(TAXI)])
def test_compiled_and_stepped_agree_with_the_exact_value(make, gamma):
    env = make()
    best = bl.solve(env, gamma=gamma)
    assert close(bl.simulate(env, best, episodes=1_000_000, seed=0, gamma=gamma), best.value)
    for policy in best, lambda seen: best.policy[seen]:
        assert close(bl.simulate(gym.Wrapper(env), policy, episodes=500, seed=0, gamma=gamma), best.value)


def test_every_form_of_a_policy_plays_the_same_hands():
    best = bl.solve(BLACKJACK)
    actions = best.policy.argmax(axis=-1)
    forms = best, best.policy, actions, bl.to_chart(best), lambda seen: actions[seen]
    assert len({bl.simulate(BLACKJACK, form, seed=4) for form in forms} | {bl.simulate(best, BLACKJACK, seed=4)}) == 1


@pytest.mark.parametrize("env", [BLACKJACK, gym.make("blackjack_lab/Shoe-v0", decks=1)])
def test_the_error_is_the_spread_between_seeds(env):
    runs = [bl.simulate(env, bold, episodes=5_000, seed=seed) for seed in range(100)]
    assert np.std([run.value for run in runs]) == pytest.approx(runs[0].error, rel=0.22)


def test_a_time_limit_counts():
    lake = gym.make("FrozenLake-v1", max_episode_steps=20)
    policy = bl.solve(gym.make("FrozenLake-v1", max_episode_steps=-1)).policy
    found = bl.simulate(lake, policy, seed=0)
    assert found.value < 0.25 and close(bl.simulate(gym.Wrapper(lake), policy, episodes=1_000, seed=0), found.value)


def test_a_large_mean_leaves_the_error_intact():
    coin = bl.TableEnv({0: {0: [(0.5, 0, 1e8, True), (0.5, 0, 1e8 + 2, True)]}})
    assert bl.simulate(coin, lambda state: 0, seed=0).deviation == pytest.approx(1, abs=0.001)


def test_games_that_fit_no_table_and_policies_that_draw():
    pole = gym.make("CartPole-v1")
    for policy in lambda _: random.randrange(2), lambda _: np.random.randint(2), lambda _: pole.action_space.sample():
        found = bl.simulate(pole, policy, episodes=200, seed=1)
        assert close(found, 22.2) and found == bl.simulate(pole, policy, episodes=200, seed=1)
    assert bl.simulate(gym.make("Pendulum-v1"), lambda _: np.zeros(1), episodes=3, seed=0).value < -500


def test_a_wrapper_is_played_for_real():
    doubled = gym.wrappers.TransformReward(table(), lambda reward: 10 * reward)
    assert close(bl.simulate(doubled, bold, episodes=3_000, seed=0), 10 * bl.evaluate(table(), bold).value)


def test_a_policy_that_never_finishes_gets_no_number():
    cliff = gym.make("CliffWalking-v1")
    with pytest.raises(ValueError, match="without finishing"):
        bl.simulate(cliff, lambda state: 0, episodes=10**9)
    assert bl.simulate(cliff, lambda state: 0, episodes=2, gamma=0.9).value == pytest.approx(-10)


def test_ctrl_c_stops_it():
    with pytest.raises(KeyboardInterrupt), watching(lambda fraction: _thread.interrupt_main()):
        bl.simulate(gym.make("blackjack_lab/Shoe-v0"), bold, episodes=10**10)


@pytest.mark.parametrize("env", [BLACKJACK, gym.Wrapper(BLACKJACK)])
@pytest.mark.parametrize(
    "fault",
    [
        *({"policy": policy} for policy in (None, "best", lambda _: 2, lambda _: "hit", lambda _: [1, 1], lambda: 0)),
        *({"episodes": episodes} for episodes in (0, 1, 10**11)),
        {"seed": -1},
        {"gamma": 2},
        {"env": "Blackjack-v1"},
    ],
)
def test_bad_arguments_are_named(env, fault):
    with pytest.raises((ValueError, TypeError), match=next(iter(fault))):
        bl.simulate(**{"env": env, "policy": bold} | fault)
