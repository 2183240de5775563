"""Learners that a student writes: compiled when possible, and never able to take the kernel down."""

import fractions
import traceback

import numpy as np
import pytest

import blackjack_lab as bl

BONUS = 0.0


def extra():
    return BONUS


def my_q(world, agent):
    state, done = world.reset(), False
    while not done:
        action = agent.act(state)
        after, reward, terminated, truncated = world.step(action)
        target = reward + extra() if terminated else reward + agent.q[after].max()
        agent.q[state, action] += agent.visit(state, action) * (target - agent.q[state, action])
        state, done = after, terminated or truncated


def with_lists(world, agent):
    state, hand, done = world.reset(), [], False
    while not done:
        action = agent.act(state)
        hand.append((state, action))
        state, reward, done, _ = world.step(action)
    for state, action in hand[::-1]:
        agent.q[state, action] += agent.visit(state, action) * (reward - agent.q[state, action])


def with_fractions(world, agent):
    fractions.Fraction(1, 2)
    my_q(world, agent)


def by_way_of_ours(world, agent):
    bl.mc_control(world, agent)


@pytest.mark.parametrize(
    ("mine", "ours"), [(my_q, bl.q_learning), (with_lists, bl.mc_control), (by_way_of_ours, bl.mc_control)]
)
def test_it_is_compiled_and_learns_what_ours_does(env, casino, capsys, mine, ours):
    for game in [env, casino] if mine is my_q else [env]:
        assert np.array_equal(*(bl.train(learner, game, episodes=50_000, seed=0).q for learner in (mine, ours)))
    assert capsys.readouterr().out == ""


def test_what_numba_cannot_compile_runs_anyway(env, capsys):
    assert np.array_equal(*(bl.train(one, env, episodes=2_000, seed=0).q for one in (with_fractions, bl.q_learning)))
    said = capsys.readouterr().out
    assert said.count("\n") == 1 and "with_fractions runs as plain" in said and "`fractions.Fraction(1, 2)`" in said
    bl.sweep(with_fractions, env, episodes=300, seeds=3)
    assert capsys.readouterr().out == said


def test_a_changed_constant_is_noticed(env, monkeypatch):
    before = bl.train(my_q, env, episodes=20_000, seed=0)
    monkeypatch.setitem(globals(), "BONUS", 10.0)
    assert bl.train(my_q, env, episodes=20_000, seed=0).v[20, 10, 0] > before.v[20, 10, 0] + 9


def test_a_slip_gives_an_ordinary_traceback(env):
    def slip(world, agent):
        state = world.reset()
        agent.q[state, 2] = 0

    with pytest.raises(IndexError) as caught:
        bl.train(slip, env)
    assert traceback.extract_tb(caught.tb)[-1].line == "agent.q[state, 2] = 0"


def late(flaw):
    """A learner that goes wrong only after it has been compiled."""

    def learner(world, agent):
        agent.scratch[0, 0] += 1
        wrong = flaw if agent.scratch[0, 0] > 5_000 else 0
        state = world.reset()
        if wrong == 1:
            agent.q[state + 10**7, 0] = 1
        if wrong == 2:
            agent.visit(10**7, 0)
        if wrong == 3:
            agent.act(10**7)
        if wrong == 4:
            world.step(10**7)
        while wrong == 5:
            state += 1
        if wrong == 6:
            world.reset()
        if wrong == 7:
            return
        world.step(0)
        while wrong == 8:
            world.step(0)

    return learner


@pytest.mark.parametrize(
    ("flaw", "error", "words"),
    [
        *[(flaw, IndexError, "out of bounds") for flaw in (1, 2, 3)],
        (4, ValueError, "not legal"),
        (5, RuntimeError, "Can it ever end"),
        (6, RuntimeError, "called twice"),
        (7, RuntimeError, "returned early"),
        (8, RuntimeError, "outside an episode"),
    ],
)
def test_a_late_flaw_is_an_error_not_a_crash(env, flaw, error, words):
    with pytest.raises(error, match=words) as caught:
        bl.train(late(flaw), env, episodes=10_000)
    assert "was compiled" in caught.value.__notes__[0]


def test_a_loop_that_never_steps(env):
    def stuck(world, agent):
        done = False
        while not done:
            pass

    with pytest.raises(RuntimeError, match="Can it ever end"):
        bl.train(stuck, env)


def test_a_spoiled_table_is_reported(casino):
    def averages_illegal_actions(world, agent):
        state, done = world.reset(), False
        while not done:
            agent.q[state, 0] = agent.q[state].mean()
            state, _, done, _ = world.step(0)

    with pytest.raises(ValueError, match="illegal actions"):
        bl.train(averages_illegal_actions, casino, episodes=10)


def test_in_sweep_and_explore(env):
    table = bl.sweep([my_q, bl.q_learning], env, episodes=5_000, seeds=4, checkpoints=1)
    assert table.regret[:4].tolist() == table.regret[4:].tolist()
    assert bl.explore(my_q, env, episodes=5_000).run.regret == table.regret[0]
