"""A student's learner means what its Python says, whether or not it is compiled."""

import inspect
import random
import types
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import gymnasium as gym
import numpy as np
import pytest
from common import LEARNERS, bold, needs

import blackjack_lab as bl
from blackjack_lab.training import start
from blackjack_lab.training.outside import draws_globally

params = types.ModuleType("params")
params.PRIZE = 1.0
SEEN = np.zeros(1)
HANDS = []
w = 0


def stick(world):
    state = world.reset()
    return state, world.step(0)[1]


def floats_in_a_list(world, agent):
    state, reward = stick(world)
    kept = [0] * 2
    kept[0] = 0.5 + 0 * reward
    agent.q[state, 0] = kept[0]


def late_float_added_to_a_list(world, agent):
    state, _ = stick(world)
    agent.scratch[0, 0] += 1
    kept = [0]
    kept += [0.5 if agent.scratch[0, 0] > 1_000 else 0.0]
    agent.q[state, 0] = kept[1]


def negative_power(world, agent):
    state, _ = stick(world)
    n = 2 + 0 * state
    agent.q[state, 0] = n**-1


def late_negative_power(world, agent):
    state, _ = stick(world)
    agent.scratch[0, 0] += 1
    n = int(2 + 0 * state)
    agent.q[state, 0] = n**-1 if agent.scratch[0, 0] > 1_000 else 0.5


def late_call_of_pow(world, agent):
    state, _ = stick(world)
    agent.scratch[0, 0] += 1
    n = int(2 + 0 * state)
    agent.q[state, 0] = pow(n, 1 - n) if agent.scratch[0, 0] > 1_000 else 0.5


def late_tilde(world, agent):
    state, _ = stick(world)
    agent.scratch[0, 0] += 1
    agent.q[state, 0] = ~bool(state < 0) / -2 if agent.scratch[0, 0] > 1_000 else 0.5


def overflow(world, agent):
    state, _ = stick(world)
    big = (2**40 + 0 * state) * 2**40
    agent.q[state, 0] = 0.5 if big > 0 else 0.0


@pytest.mark.parametrize(
    ("learner", "words"),
    [
        (floats_in_a_list, "`kept[0] = 0.5 + 0 * reward`"),
        (late_float_added_to_a_list, "`kept += [0.5 if"),
        (negative_power, "`agent.q[state, 0] = n**-1`"),
        (late_negative_power, "`agent.q[state, 0] = n**-1 if"),
        (late_call_of_pow, "`agent.q[state, 0] = pow(n, 1 - n) if"),
        (late_tilde, "Write `not`"),
        (overflow, "big = (2**40"),
    ],
)
def test_where_numba_would_differ_python_carries_on_and_the_line_is_named(env, capsys, learner, words):
    for _ in range(2):
        run = bl.train(learner, env, episodes=3_000, seed=0)
        assert set(run.q[..., 0].ravel()) == {0, 0.5} and run.q[20, 10, 0, 0] == 0.5
        assert words in run.note and capsys.readouterr().out == run.note + "\n"


@pytest.mark.parametrize("declared", [{}, {"c": 1.0}])
@pytest.mark.parametrize("name", ["epsilon", "q", "count"])
def test_assigning_to_the_agent_says_what_to_do_instead(env, name, declared):
    @bl.learner(**declared)
    def assigns(world, agent):
        setattr(agent, name, 0.5)

    with pytest.raises(AttributeError, match=rf"agent.{name} cannot be assigned to. Change a table in place"):
        bl.train(assigns, env, episodes=1)


def counts_in_a_default(world, agent, count=np.zeros(1)):  # noqa: B008
    stick(world)
    count[0] += 1
    agent.q[:, 0] = count[0]


def counts_in_a_global(world, agent):
    stick(world)
    SEEN[0] += 1
    agent.q[:, 0] = SEEN[0]


def counts_in_a_list(world, agent):
    HANDS.append(stick(world))
    agent.q[:, 0] = len(HANDS)


def test_writes_to_a_default_argument_count_and_each_run_starts_afresh(env):
    assert [bl.train(counts_in_a_default, env, episodes=900).q.max() for _ in range(2)] == [900, 900]


@pytest.mark.parametrize("learner", [counts_in_a_default, counts_in_a_global, counts_in_a_list])
def test_state_outside_the_agent_does_not_leak_between_seeds(env, learner):
    SEEN[0] = 0
    HANDS.clear()
    table = bl.sweep(learner, env, episodes=2_500, seeds=4, checkpoints=1, measure=lambda run: {"count": run.q.max()})
    assert table["count"].tolist() == [2_500] * 4


def test_under_train_a_learner_writes_to_the_real_globals(env):
    HANDS.clear()
    bl.train(counts_in_a_list, env, episodes=700)
    assert len(HANDS) == 700


def reads_a_module(world, agent):
    agent.q[stick(world)[0], 0] = params.PRIZE


def test_a_changed_attribute_is_noticed(env, monkeypatch):
    for prize in 1.0, 7.0:
        monkeypatch.setattr(params, "PRIZE", prize)
        run = bl.train(reads_a_module, env, episodes=20_000)
        assert set(run.q.ravel()) == {0, prize} and not run.note


def numpy_noise(world, agent):
    agent.q[stick(world)[0], 0] += np.random.random() + np.random.randint(3)


def python_noise(world, agent):
    agent.q[stick(world)[0], 0] += random.random()


@pytest.mark.parametrize("learner", [numpy_noise, python_noise])
def test_global_random_numbers_obey_the_seed_and_are_put_back(env, learner):
    before = random.getstate(), np.random.get_state()[1].tolist()
    first, again, other = (bl.train(learner, env, episodes=30_000, seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.q, again.q) and not np.array_equal(first.q, other.q) and not first.note
    assert before == (random.getstate(), np.random.get_state()[1].tolist())
    total = bl.sweep(learner, env, episodes=30_000, seeds=2, checkpoints=3, measure=lambda run: {"sum": run.q.sum()})
    assert total["sum"][[2, 5]].tolist() == [first.q.sum(), other.q.sum()]


def own_generator(world, agent):
    agent.q[stick(world)[0], 0] += np.exp(agent.rng.random())


@pytest.mark.parametrize("learner", [numpy_noise, own_generator])
def test_one_seeds_random_numbers_are_not_taken_for_anothers_doing(env, learner, capsys):
    table = bl.sweep(learner, env, episodes=2_001, seeds=4, compiled=False, measure=lambda run: {"sum": run.q.sum()})
    assert table["sum"].iloc[-1] == bl.train(learner, env, episodes=2_001, seed=3, compiled=False).q.sum()
    assert draws_globally(learner) == (learner is numpy_noise) and capsys.readouterr().out == ""


def backwards(world, agent):
    length, G = bl.play_episode(world, agent)
    for t in reversed(range(length)):
        state, action = agent.states[t], agent.actions[t]
        G += agent.rewards[t]
        agent.q[state, action] += agent.visit(state, action) * (G - agent.q[state, action])


def test_reversed_compiles(env):
    mine, ours = (bl.train(learner, env, episodes=20_000, seed=0) for learner in (backwards, bl.mc_control))
    assert np.array_equal(mine.q, ours.q) and not mine.note


def only_calls_ours(world, agent):
    bl.off_policy_mc(world, agent)


@pytest.mark.parametrize("settings", [{}, {"policy": bold}])
def test_a_function_that_only_calls_a_learner_is_that_learner(env, settings):
    mine, ours = (bl.train(f, env, episodes=9_000, seed=0, **settings) for f in (only_calls_ours, bl.off_policy_mc))
    assert np.array_equal(mine.q, ours.q)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_pasted_copy_is_the_same_algorithm(env, learner):
    names = vars(inspect.getmodule(learner)) | {"__name__": "a_cell"}
    exec(inspect.getsource(learner), names)
    for game, settings in [(env, needs(learner)), (gym.make("FrozenLake-v1"), {"policy": lambda _: 1})]:
        settings = settings if needs(learner) else {}
        runs = [bl.train(one, game, episodes=40, seed=0, **settings) for one in (names[learner.__name__], learner)]
        assert np.array_equal(runs[0].q, runs[1].q)


@bl.learner(step=0.5, count=2, tables=lambda states, actions, count: {"w": np.zeros(count)})
def declares(world, agent):
    stick(world)
    agent.w[-1] += agent.step


def test_a_learner_declares_settings_and_tables(env, monkeypatch):
    run = bl.train(declares, env, episodes=4_000, step=0.25, count=3)
    assert run.tables["w"].tolist() == [0, 0, 1_000] and not run.note and "step = 0.25" in run.caption
    table = bl.sweep(declares, env, episodes=400, seeds=1, checkpoints=1, step=[1, 2], measure=lambda r: r.tables)
    assert [(step, w[-1]) for step, w in zip(table.step, table.w, strict=True)] == [(1, 400), (2, 800)]
    monkeypatch.setitem(globals(), "w", 1)  # a global that merely shares the table's name
    training = start(declares, env, episodes=1)
    list(training.play(1))
    assert training.compiled
    with pytest.raises(TypeError, match="Did you mean 'step'"):
        bl.train(declares, env, stepp=1)


def test_a_declared_learner_travels_to_other_processes(env):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        table = bl.sweep(declares, env, episodes=50, seeds=1, checkpoints=1, measure=lambda r: r.tables, executor=pool)
    assert table.w[0].tolist() == [0, 25]


@bl.learner(tables=lambda states, actions: {"met": np.zeros(states), "highest": np.zeros(1)})
def notes_states(world, agent):
    state, over = world.reset(), False
    while not over:
        state, _, terminated, truncated = world.step(agent.rng.integers(0, agent.q.shape[1]))
        agent.met[state] = 1
        agent.highest[0] = max(agent.highest[0], agent.observations[state][0])
        over = terminated or truncated


@pytest.mark.parametrize("compiled", [True, False])
def test_a_state_is_the_environments_own_number_the_last_included(compiled):
    run = bl.train(notes_states, gym.make("FrozenLake-v1"), episodes=2_000, seed=0, compiled=compiled)
    assert run.tables["met"].tolist() == [1] * 16 and run.tables["highest"][0] == 15


def test_for_tuples_the_agent_offers_the_observation(env):
    assert bl.train(notes_states, env, episodes=2_000, seed=0).tables["highest"][0] == 21


def fails_late(world, agent):
    stick(world)
    agent.scratch[0, 0] += 1
    if agent.scratch[0, 0] == 5_000:
        print("hand", agent.scratch[0, 0])
        raise KeyError(int(agent.scratch[0, 0]))


def test_compiled_code_can_print_and_raise(env, capsys):
    with pytest.raises(KeyError, match="5000") as caught:
        bl.train(fails_late, env)
    assert "was compiled" in caught.value.__notes__[0] and capsys.readouterr().out == "hand 5000.0\n"
