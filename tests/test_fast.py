"""`fast` against the environment that it stands in for."""

import copy
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text import BlackjackEnv, blackjack
from gymnasium.utils.env_checker import check_env

import blackjack_lab as bl


def story(env, hands=300, seed=5, kind=lambda action: action):
    """All that can be seen of some hands of random play, with the types of the numbers."""
    env.action_space.seed(seed)
    told, game = [], env.unwrapped
    for hand in range(hands):
        told.append(env.reset(seed=None if hand else seed))
        while len(told[-1]) == 2 or not any(told[-1][2:4]):
            told.append(env.step(kind(env.action_space.sample())))
        told.append((*game.player, "v", *game.dealer))
    return repr(told)


def blackjack_v1(**rules):
    return gym.make("Blackjack-v1", **rules)


@pytest.mark.parametrize("rules", [{}, {"natural": True}, {"sab": False}, {"sab": False, "natural": True}])
def test_a_seed_deals_gymnasiums_own_hands(rules):
    assert story(bl.fast(blackjack_v1(**rules)), 5_000) == story(blackjack_v1(**rules), 5_000)


@pytest.mark.parametrize("kind", [int, bool, np.int64])
def test_ordinary_hands_never_reach_the_slow_game(kind):
    env = bl.fast(blackjack_v1())
    env.reset(seed=0)

    class Closed:
        pass

    env.env = Closed()
    for _ in range(1_000):
        env.reset()
        env.step(kind(env.action_space.sample()))


def test_a_seed_repeats_whatever_came_before():
    env = bl.fast(blackjack_v1())
    first = story(env)
    assert story(env, seed=6) != first
    assert story(env) == first
    for copied in copy.deepcopy(env), pickle.loads(pickle.dumps(env)):
        assert [copied.reset() for _ in range(9)] == [twin.reset() for twin in [copy.deepcopy(env)] * 9]

    env.np_random, plain = np.random.default_rng(1), blackjack_v1()
    plain.np_random = np.random.default_rng(1)
    assert [env.reset() for _ in range(9)] == [plain.reset() for _ in range(9)]


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_check_env():
    check_env(bl.fast(blackjack_v1()), skip_render_check=True)  # rendering needs pygame


def test_misuse_is_refused_as_gymnasium_refuses_it():
    env = bl.fast(blackjack_v1())
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    story(env, 3)
    for action in 2, -1, 1.0, "hit", None, np.array([1]):
        env.reset()
        with pytest.raises(AssertionError):
            env.step(action)
    with pytest.raises(TypeError, match=r"gym\.make"):
        bl.fast("Blackjack-v1")
    assert {env.action_space.sample(np.array([0, 1], dtype=np.int8)) for _ in range(20)} == {1}


def test_cards_may_be_set_by_hand():
    env = bl.fast(blackjack_v1())
    story(env, 3)
    env.reset()
    env.unwrapped.player, env.unwrapped.dealer = [1, 8], [10, 8]
    assert env.step(0)[:3] == ((19, 10, 1), 1.0, True)


def test_wrappers_stay_in_force():
    def wrapped():
        doubled = gym.wrappers.TransformReward(blackjack_v1(max_episode_steps=2), lambda reward: 2 * reward)
        return gym.wrappers.TransformObservation(doubled, lambda seen: seen[0], gym.spaces.Discrete(32))

    env = bl.fast(bl.fast(wrapped()))
    assert story(env) == story(wrapped())
    assert str(env).count("Fast") == 1

    counted = gym.wrappers.RecordEpisodeStatistics(blackjack_v1())
    story(bl.fast(counted), 20)
    assert counted.episode_count == 20


def generous(self, action):
    return (20, 1, 0), 7.0, True, False, {}


@pytest.mark.parametrize(
    "change",
    [
        lambda patch, env: patch.setattr(blackjack, "draw_card", lambda rng: int(rng.integers(5, 9))),
        lambda patch, env: patch.setattr(blackjack, "cmp", lambda a, b: 1.0 if a >= b else -1.0),
        lambda patch, env: patch.setattr(blackjack, "deck", [2, 3, 10]),
        lambda patch, env: patch.setattr(BlackjackEnv, "step", generous),
        lambda patch, env: patch.setattr(env.unwrapped, "step", lambda action: generous(env, action)),
        lambda patch, env: patch.setattr(env.unwrapped, "sab", False),
    ],
)
def test_a_rule_changed_later_still_counts(monkeypatch, change):
    quick, plain = bl.fast(blackjack_v1()), blackjack_v1()
    before = story(quick, 1_500)
    change(monkeypatch, quick)
    change(monkeypatch, plain)
    assert story(quick, 1_500) == story(plain, 1_500) != before


def test_a_rule_changed_before_we_were_imported_still_counts():
    program = """
import gymnasium as gym
from gymnasium.envs.toy_text import blackjack
blackjack.draw_card = lambda rng: 7
import blackjack_lab as bl
env = bl.fast(gym.make("Blackjack-v1"))
assert {env.reset()[0] for _ in range(9)} == {(14, 7, 0)}
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_other_games_come_back_as_they_are():
    class Stingy(BlackjackEnv):
        step = generous

    for env in Stingy(), gym.make("FrozenLake-v1"):
        assert bl.fast(env) is env
