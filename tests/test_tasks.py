"""Environments other than the card games: their spaces, their tables of outcomes, and changes to them."""

import enum
import functools
import subprocess
import sys
import tracemalloc
from unittest import mock

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text import blackjack, frozen_lake
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
from gymnasium.utils.env_checker import check_env
from pytest import approx

import blackjack_lab as bl
from blackjack_lab.games.task import task_of
from blackjack_lab.model.spaces import Spaces


class Guess(gym.Env):
    """Shows a random observation, and pays for the parity of its sum."""

    action_space = Discrete(2)

    def __init__(self, space):
        self.observation_space = space

    def reset(self, seed=None, options=None):
        if seed is not None:
            self.observation_space.seed(seed)
        self.shown = self.observation_space.sample()
        return self.shown, {}

    def step(self, action):
        return self.shown, float(action == total(self.shown) % 2), True, False, {}


def total(observation):
    if isinstance(observation, dict | tuple):
        return sum(map(total, observation.values() if isinstance(observation, dict) else observation))
    return int(np.sum(observation))


SPACES = [
    (Discrete(4, start=-1), (4,)),
    (MultiDiscrete([[2, 3], [1, 2]], start=[[1, 0], [5, -1]]), (2, 3, 1, 2)),
    (MultiBinary(3), (2, 2, 2)),
    (Box(-1, 1, (2,), int), (3, 3)),
    (Box(0, 1, (2,), bool), (2, 2)),
    (Dict(agent=Box(0, 2, (2,), int), target=Discrete(2)), (3, 3, 2)),
    (Tuple([Discrete(2), Dict(a=MultiBinary(1), b=Tuple([Discrete(3, start=2)]))]), (2, 2, 3)),
]


@pytest.mark.parametrize(("space", "shape"), SPACES)
def test_any_finite_space_has_a_row_for_each_observation(space, shape):
    spaces = Spaces.of(Guess(space))
    assert spaces.shape == shape
    everything = spaces.observations(np.arange(spaces.size))
    assert all(observation in space for observation in everything)
    assert [spaces.position(observation) for observation in everything] == list(range(spaces.size))
    space.seed(0)
    sample = space.sample()
    assert total(everything[spaces.position(sample)]) == total(sample)


def test_a_dict_is_read_in_its_spaces_order_and_nothing_else_is_an_observation():
    spaces = Spaces.of(Guess(SPACES[5][0]))
    for same in {"target": 1, "agent": np.array([2, 0])}, ((2, 0), True), (2.0, np.int8(0), 1):
        assert spaces.position(same) == 13
    for other in (3, 0, 1), (-1, 0, 1), (2, 0), (1.5, 0, 1), "201", None, {"agent": (0, 0)}, (np.nan, 0, 0):
        with pytest.raises(ValueError, match="not in the task's observation space"):
            spaces.position(other)


@pytest.mark.parametrize(
    ("space", "words"),
    [(Box(0, 1, (2,)), "DiscretizeObservation"), (Box(0, 255, (84, 84), np.uint8), "limit"), (Tuple([]), "finitely")],
)
def test_spaces_that_fit_no_table(space, words):
    with pytest.raises(ValueError, match=words):
        task_of(Guess(space))


def test_an_old_gym_env_is_told_what_to_change():
    class Old:
        def reset(self):
            return 0

        def step(self, action):
            return 0, 0, True, {}

    for env in Old(), type("Ported", (Old, gym.Env), {})():
        with pytest.raises(TypeError, match=r"old Gym.*terminated, truncated"):
            bl.solve(env)


def gridworld(name):
    """Sutton and Barto's Example 4.1."""

    def move(row, column, down, right):
        if (row, column) in [(0, 0), (3, 3)]:
            return [(1, name(row, column), 0, True)]
        after = min(max(row + down, 0), 3), min(max(column + right, 0), 3)
        return [(1, name(*after), -1, after in [(0, 0), (3, 3)])]

    steps = [(-1, 0), (0, 1), (1, 0), (0, -1)]
    return {name(r, c): {a: move(r, c, *step) for a, step in enumerate(steps)} for r in range(4) for c in range(4)}


@pytest.mark.parametrize("name", [lambda r, c: 4 * r + c, lambda r, c: (r, c), lambda r, c: "abcd"[r] + str(c)])
def test_example_4_1_has_values_that_the_start_cannot_reach(name):
    v = bl.evaluate(bl.TableEnv(gridworld(name)), lambda state: [0.25] * 4).v
    assert v.reshape(4, 4)[:2] == approx(np.array([[0, -14, -20, -22], [-14, -18, -20, -20]]))
    assert v.shape == ((4, 4) if name(0, 0) == (0, 0) else (16,))


Mood = enum.Enum("Mood", "CALM CROSS")


@pytest.mark.parametrize("end", [None, "end", -1, 10**12, (9, 9, 9), [1], np.zeros(2)], ids=repr)
@pytest.mark.parametrize("names", [(0, 1), (5, -2), ((0, 1), (1, 0)), ("a", 7), Mood, (Ellipsis, frozenset())], ids=str)
def test_any_states_and_any_ending(names, end):
    first, second = names
    P = {first: {0: [(1, second, 1, False)], 1: [(1, end, 2, True)]}, second: {0: [(1, end, 3, True)]}}
    env = bl.TableEnv(P, start=first)
    best = bl.solve(env)
    assert best.value == 4 and dict(zip(env.states, best.v.flat, strict=True))[second] == 3
    assert bl.evaluate(env, lambda state: int(state == first)).value == 2
    assert bl.solve(bl.TableEnv(P, start={first: 0.5, second: 0.5})).value == 3.5
    assert env.reset()[0] == first and env.step(0)[0] == second
    assert env.step(0)[0] in env.observation_space


@pytest.mark.filterwarnings("ignore:.*not having a spec")
def test_named_states_pass_gymnasiums_checks():
    check_env(bl.TableEnv({"cool": {0: [(0.5, "cool", 1, False), (0.5, "hot", 0, True)]}}), skip_render_check=True)


@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        ((1, 0, 0, True), "even if there is one"),
        ([(1, 0, 0)], "must list"),
        ({0: 1.0}, "must list"),
        (None, "must list"),
        ([("a", 1.0, 0, True)], "must list"),
        ([], "add up to 1"),
        ([(0.5, 0, 1, True)], "add up to 1"),
        ([(1, 0, True, -5)], "True or False, not -5"),
        ([(1, 0, "win", True)], "reward of 'win'"),
        ([(1, 0, np.nan, True)], "reward of nan"),
        ([(1, "b", 0, False)], "'b', which has no actions"),
        ([(1, [0], 0, False)], "no actions"),
    ],
)
def test_a_malformed_entry_is_named(outcomes, words):
    with pytest.raises(ValueError, match=rf"P\[0\]\[1\] .*{words}"):
        bl.TableEnv({0: {0: [(1, 0, 0, True)], 1: outcomes}})


def test_other_faults_in_a_table():
    fine = {0: [(1, 0, 0, True)]}
    for P, start, words in [
        ({}, None, "at least one"),
        ({0: {"up": fine[0]}}, None, "number each state's actions"),
        ({0: fine}, 3, "start must be a state"),
        ({(0, 0): fine}, (0, 1), "start must be a state"),
        ({0: fine}, [0.5], "add up to 1"),
        ({0: fine}, [0.5, 0.5], "2 probabilities"),
    ]:
        with pytest.raises(ValueError, match=words):
            bl.TableEnv(P, start)
    with pytest.raises(TypeError, match="dict of dicts"):
        bl.TableEnv([[fine[0]]])


@pytest.mark.parametrize(("state", "action"), [(10**9, 0), (0, 10**9), (10**4, 10**4)])
def test_a_table_past_the_limit_is_refused_before_it_takes_memory(state, action):
    tracemalloc.start()
    with pytest.raises(ValueError, match="limit is 10,000,000"):
        bl.TableEnv({state: {action: [(1, None, 0, True)]}})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_a_table_past_the_limit_is_refused_before_its_outcomes_are_read():
    with pytest.raises(ValueError, match="limit is 10,000,000"):
        bl.TableEnv(dict.fromkeys(range(4_000), dict.fromkeys(range(4_000), "not outcomes")))


def test_a_row_is_the_envs_own_number_and_the_last_step_shows_the_goal():
    task = task_of(gym.make("FrozenLake-v1", is_slippery=False))
    model = task.model
    assert task.positions.tolist() == list(range(16)) and task.row_of(14) == 14
    assert np.flatnonzero(~task.decides).tolist() == [5, 7, 11, 12, 15]
    assert model.next_row[model.reward == 1].tolist() == [15] == [task.final_row(15, last=14)]
    with pytest.raises(ValueError, match="never asks"):
        task.row_of(15)


def test_no_value_is_shown_where_no_decision_falls():
    run = bl.train(bl.td_prediction, gym.make("blackjack_lab/RandomWalk-v0"), episodes=0, initial=0.5)
    assert run.v.tolist() == [0, 0.5, 0.5, 0.5, 0.5, 0.5, 0]


@functools.wraps(blackjack.draw_card)
def always_ten(rng):
    return 10


@pytest.mark.parametrize(
    ("name", "home", "function", "patch"),
    [
        ("Blackjack-v1", blackjack, "draw_card", always_ten),
        ("Blackjack-v1", blackjack, "draw_card", mock.Mock(return_value=10)),
        ("Blackjack-v1", blackjack, "cmp", functools.partial(max)),
        ("Blackjack-v1", blackjack, "sum_hand", sum),
        ("Blackjack-v1", blackjack, "is_natural", blackjack.is_bust),
        ("Blackjack-v1", blackjack.BlackjackEnv, "_get_obs", lambda self: (4, 1, 0)),
        ("FrozenLake-v1", frozen_lake, "categorical_sample", lambda chances, rng: 0),
        ("FrozenLake-v1", gym.wrappers.TimeLimit, "step", lambda self, action: self.env.step(action)),
    ],
)
def test_a_patched_function_is_noticed_for_as_long_as_it_lasts(name, home, function, patch):
    env = gym.make(name)
    with mock.patch.object(home, function, patch), pytest.raises(ValueError, match=f"{function} has been replaced"):
        bl.solve(env)
    assert np.isfinite(bl.solve(env).value)


def test_a_patched_game_is_played_for_real(env):
    with mock.patch.object(blackjack, "draw_card", always_ten):
        run = bl.train(bl.sarsa, env, episodes=100, seed=0)
    assert run.visits[20, 10, 0].sum() == run.visits.sum() == 100


@pytest.mark.slow
def test_a_patch_older_than_our_import_is_noticed():
    script = """
import gymnasium as gym
from gymnasium.envs.toy_text import blackjack
def draw_card(rng): return 10
blackjack.draw_card = draw_card
import blackjack_lab as bl
bl.solve(gym.make("Blackjack-v1"))
"""
    assert (
        "draw_card has been replaced"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )
