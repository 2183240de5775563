"""train and sweep as users call them."""

import _thread
import dataclasses
import inspect
import itertools
import multiprocessing
import os
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from unittest import mock

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from common import CONTROLLERS, LEARNERS, TAXI, bold, needs, table
from gymnasium.spaces import Discrete, Tuple

import blackjack_lab as bl
from blackjack_lab import training
from blackjack_lab.training.schedules import by_stage, stage_starts


def test_a_run(env):
    run = bl.train(bl.mc_control, env, episodes=1e5, epsilon=np.float32(0.1), seed=np.int64(3))
    assert run.q.shape == run.visits.shape == run.policy.shape == (32, 11, 2, 2)
    assert run.visits.sum() == run.steps > run.episodes == 100_000
    assert run.value == bl.evaluate(env, run.policy).value
    assert repr(run).startswith("mc_control on Blackjack-v1: 100,000 episodes, seed 3\nExact expected return")


@pytest.mark.parametrize("compiled", [True, False])
def test_a_seed_repeats_a_run(env, compiled):
    first = bl.train(bl.sarsa, env, episodes=500, compiled=compiled)
    assert np.array_equal(first.q, bl.train(bl.sarsa, env, episodes=500, compiled=compiled, seed=first.seed).q)
    assert not np.array_equal(first.q, bl.train(bl.sarsa, env, episodes=500, compiled=compiled).q)


def test_uncompiled_runs_step_the_real_environment(env):
    counted = gym.wrappers.RecordEpisodeStatistics(env)
    bl.train(bl.sarsa, counted, episodes=50, compiled=False)
    assert counted.episode_count == 50


def test_zero_episodes(env):
    run = bl.train(bl.sarsa, env, episodes=0)
    assert (run.policy == 0.5).all() and (bl.to_chart(run) == "").all().all()
    assert run.value == pytest.approx(-0.394175, abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"epsilon": 10}, ValueError, "epsilon must be a number from 0 to 1"),
        ({"epsilon": float("nan")}, ValueError, "epsilon"),
        ({"epsilon": "0.1"}, TypeError, "epsilon"),
        ({"epsilon": None}, TypeError, "epsilon"),
        ({"epsilon": bl.Harmonic(2)}, TypeError, "epsilon"),
        ({"epsilon": lambda episode: 1 - episode / 50}, ValueError, "epsilon at episode 51"),
        ({"episodes": -1}, ValueError, "episodes"),
        ({"episodes": 2.5}, ValueError, "episodes"),
        ({"episodes": float("inf")}, ValueError, "episodes"),
        ({"episodes": 10**400}, ValueError, "episodes"),
        ({"episodes": True}, TypeError, "episodes"),
        ({"alpha": 0}, ValueError, "alpha"),
        ({"gamma": 1.1}, ValueError, "gamma"),
        ({"seed": -1}, ValueError, "seed"),
        ({"max_steps": 10**9}, ValueError, "max_steps"),
        ({"compiled": "no"}, TypeError, "compiled"),
        ({"epsilom": 0.1}, TypeError, "Did you mean 'epsilon'"),
        ({"lam": 0.5}, TypeError, "sarsa does not use lam"),
        ({"start": (3, 1, 0)}, ValueError, "never asks"),
        ({"start": "soft 13"}, ValueError, "observation space"),
        ({"start": (13, 2, 1), "exploring_starts": True}, ValueError, "not both"),
        ({"exploring_starts": True, "compiled": False}, ValueError, "need a model"),
    ],
)
def test_bad_settings(env, settings, error, words):
    with pytest.raises(error, match=words):
        bl.train(bl.sarsa, env, **{"episodes": 100} | settings)


def test_bad_learners_and_environments(env):
    with pytest.raises(ValueError, match="DiscretizeObservation"):
        bl.train(bl.sarsa, gym.make("CartPole-v1"))
    with pytest.raises(TypeError, match="env must be"):
        bl.train(bl.sarsa, "Blackjack-v1")
    with pytest.raises(TypeError, match="learner must be"):
        bl.train("sarsa", env)
    with pytest.raises(TypeError, match=r"\(world, agent\)"):
        bl.train(bold, env)
    with pytest.raises(ValueError, match="needs policy="):
        bl.train(bl.td_prediction, env)
    with pytest.raises(ValueError, match="every action that policy takes"):
        bl.train(bl.off_policy_mc, env, policy=bold, behaviour=lambda state: 0)
    env.observation_space = Discrete(10**9)
    with pytest.raises(ValueError, match="the limit is"):
        bl.train(bl.sarsa, env)


def test_schedules(env):
    assert by_stage("e", bl.Decay(1, 0.01), 3) == pytest.approx([1, 0.1, 0.01])
    assert by_stage("e", bl.Decay(1, 0, over=2), 4) == pytest.approx([1, 0.5, 0, 0])
    starts = stage_starts(10**7)
    assert (np.diff(starts) <= 1 + starts[:-1] / 256).all()
    one = bl.train(bl.sarsa, env, episodes=200_000, seed=0, epsilon=lambda episode: 0.2, alpha=bl.Decay(0.01, 0.01))
    assert np.array_equal(one.q, bl.train(bl.sarsa, env, episodes=200_000, seed=0, epsilon=0.2, alpha=0.01).q)
    falling = bl.train(bl.sarsa, env, episodes=200_000, seed=0, epsilon=lambda episode: float(episode < 100_000))
    assert falling.visits[20, :, 0, 1].sum() == pytest.approx(falling.visits[20, :, 0].sum() / 4, rel=0.1)


class Offset(gym.Env):
    """Count from -2 up to 1. Action 6 moves on; action 5 waits, and is masked at 0."""

    observation_space, action_space = Tuple([Discrete(4, start=-2), Discrete(1, start=7)]), Discrete(2, start=5)

    def reset(self, *, seed=None, options=None):
        self.at = -2
        return (self.at, 7), {}

    def step(self, action):
        assert action == 6 or (action == 5 and self.at != 0)
        self.at += action - 5
        return (self.at, 7), -1, self.at == 1, False, {"action_mask": np.array([self.at != 0, 1], dtype=np.int8)}


@pytest.mark.parametrize("learner", CONTROLLERS)
def test_any_discrete_environment(learner):
    run = bl.train(learner, Offset(), episodes=600, epsilon=0.5, seed=0, max_steps=50, initial=-10)
    assert run.policy[:3, 0].tolist() == [[0, 1]] * 3
    assert run.q[2, 0].tolist() == [-np.inf, -1]


def test_a_policy_function_sees_real_observations_and_gives_real_actions():
    run = bl.train(bl.td_prediction, Offset(), policy=lambda state: 6 if state[1] == 7 else 5, episodes=5, alpha=1)
    assert run.v[:3, 0].tolist() == [-3, -2, -1]


def test_a_wrapped_casino_is_played_within_its_masks():
    run = bl.train(bl.expected_sarsa, gym.Wrapper(table()), episodes=2_000, epsilon=0.5, seed=0)
    assert run.visits[..., 3].any() and not run.visits[..., 4].any()
    assert bl.to_chart(run).loc["20", "10"] == "S"
    assert bl.train(bl.mc_prediction, gym.Wrapper(table()), policy=bold, episodes=500, seed=0).steps > 500


def test_endless_episodes_are_cut(cliff):
    def upwards(state):
        return 0

    assert bl.train(bl.mc_prediction, cliff, policy=upwards, episodes=3).steps == 30_000
    assert bl.train(bl.td_prediction, cliff, policy=upwards, episodes=3, max_steps=7, compiled=False).steps == 21
    assert bl.train(bl.td_prediction, gym.make(TAXI), policy=upwards, episodes=3).steps == 600


@pytest.mark.parametrize("call", [bl.train, bl.sweep])
def test_ctrl_c_stops_a_run_that_would_take_minutes(env, call):
    bl.train(bl.sarsa, env, episodes=1)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        call(bl.sarsa, env, episodes=10**10)


@pytest.mark.parametrize(("seconds_each", "shown"), [(0.05, False), (1, True)])
def test_only_a_long_wait_gets_a_progress_bar(monkeypatch, seconds_each, shown):
    clock, bar = itertools.count(0, seconds_each), mock.MagicMock()
    monkeypatch.setattr(training.progress, "time", mock.Mock(perf_counter=lambda: next(clock)))
    monkeypatch.setattr(training.progress, "tqdm", bar)
    reports = iter(range(1, 101))
    training.progress.show_progress(reports, 100, "runs")
    assert bar.called == shown and next(reports, None) is None


def test_sweep_is_tidy_and_matches_train(env):
    found = bl.sweep(
        [bl.sarsa, bl.n_step_sarsa], env, episodes=5_000, seeds=2, checkpoints=[100], epsilon=(0.1, 0.2), n=[2, 3]
    )
    assert len(found) == (2 + 4) * 2 * 2
    row = found.query("learner == 'n_step_sarsa' and epsilon == 0.2 and n == 3 and seed == 1").iloc[-1]
    run = bl.train(bl.n_step_sarsa, env, episodes=5_000, seed=1, epsilon=0.2, n=3)
    assert (row.value, row.regret, row.error, row.steps) == (run.value, run.regret, run.error, run.steps)


@pytest.mark.parametrize("compiled", [True, False])
def test_sweep_does_not_depend_on_the_executor(env, compiled):
    def stick(world, agent):
        state = world.reset()
        agent.q[state, 0] += agent.visit(state, 0) * (world.step(0)[1] - agent.q[state, 0])

    settings = {
        "episodes": 1_000,
        "seeds": 3,
        "epsilon": [0.1, lambda episode: 1 / (episode + 1)],
        "compiled": compiled,
    }
    expected = bl.sweep([bl.sarsa, stick], env, **settings)
    for pool in ThreadPoolExecutor(1), ProcessPoolExecutor(2, multiprocessing.get_context("spawn")):
        with pool:
            pd.testing.assert_frame_equal(bl.sweep([bl.sarsa, stick], env, executor=pool, **settings), expected)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"seeds": 0}, "seeds"),
        ({"seeds": [1, 1]}, "twice"),
        ({"epsilon": []}, "at least one"),
        ({"epsilon": [0.1, 3]}, "epsilon"),
        ({"checkpoints": [10**9]}, "checkpoints"),
        ({"lam": [0.5]}, "does not use lam"),
        ({"seed": 0}, "seeds"),
        ({"executor": 4}, "executor"),
        ({"seeds": 10**6}, "at most"),
        ({"measure": lambda run: run.regret}, "measure must return a dict"),
    ],
)
def test_bad_sweeps(env, settings, words):
    with pytest.raises((ValueError, TypeError), match=words):
        bl.sweep(bl.sarsa, env, **{"episodes": 100} | settings)


def test_leaderboard(env):
    entries = {"greedy": (bl.mc_control, {"epsilon": 0}), "curious": (bl.q_learning, {"epsilon": 0.5})}
    board = bl.leaderboard(entries, env, episodes=20_000, seeds=5)
    assert board.learner.to_dict() == {1: "curious", 2: "greedy"}
    runs = [bl.train(bl.q_learning, env, episodes=20_000, epsilon=0.5, seed=seed) for seed in range(5)]
    assert board.regret[1] == pytest.approx(np.mean([run.regret for run in runs]))


def test_a_leaderboard_grades_every_discount_on_one_scale():
    lake = gym.make("FrozenLake-v1")
    board = bl.leaderboard(bl.q_learning, lake, episodes=20_000, seeds=4, gamma=[0.1, 0.99])
    assert board.gamma.tolist() == [0.99, 0.1]
    policies = [bl.train(bl.q_learning, lake, episodes=20_000, seed=seed, gamma=0.1).policy for seed in range(4)]
    assert board.regret[2] == pytest.approx(np.mean([bl.evaluate(lake, policy).regret for policy in policies]))


def test_a_looping_seed_is_counted_and_an_entry_of_them_gets_no_place(cliff):
    def walks_into_a_wall(world, agent):
        bl.q_learning(world, agent)
        agent.q[36, 3] = 1

    def sometimes(world, agent):
        if agent.scratch[0, 0] == 0:
            agent.scratch[0, 0] = agent.rng.integers(1, 3)
        bl.q_learning(world, agent)
        agent.q[36, 3] = 1 if agent.scratch[0, 0] == 1 else -100

    board = bl.leaderboard([walks_into_a_wall, sometimes, bl.q_learning], cliff, episodes=800, seeds=10, alpha=0.5)
    assert board.learner.tolist() == ["q_learning", "sometimes", "walks_into_a_wall"]
    assert board.index[:2].tolist() == [1, 2] and board.index.isna().tolist() == [False, False, True]
    assert board.regret.tolist()[:2] == [0, 0] and 0 < board.endless.iloc[1] < 10 == board.endless.iloc[2]


def test_with_no_model_a_leaderboard_simulates(env):
    doubled = gym.wrappers.TransformReward(env, lambda reward: 2 * reward)
    entries = {"always sticks": (bl.sarsa, {"policy": lambda _: 0}), "learns": bl.q_learning}
    board = bl.leaderboard(entries, doubled, episodes=4_000, seeds=3)
    assert list(board) == ["learner", "value", "standard_error"] and board.value.is_monotonic_decreasing
    sticking = board.set_index("learner").value["always sticks"]
    assert sticking == pytest.approx(2 * bl.evaluate(env, lambda _: 0).value, abs=4 * 2 / 12_000**0.5)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_runs_settings_repeat_it(env, cliff, learner):
    for game, given in (env, needs(learner)), (cliff, {"max_steps": 50, "policy": np.full((48, 4), 0.25)}):
        if not needs(learner):
            given = {"epsilon": bl.Decay(0.5, 0.1), "max_steps": 50}
        run = bl.train(learner, game, episodes=300, **given)
        assert np.array_equal(bl.train(learner, game, **run.settings).q, run.q)


def test_tab_completion_finds_every_setting():
    for function in bl.train, bl.sweep, bl.leaderboard, bl.explore:
        assert {"epsilon", "alpha", "gamma", "lam", "initial"} <= set(inspect.signature(function).parameters)
    with pytest.raises(dataclasses.FrozenInstanceError):
        bl.Settings().gamma = 0.5


def test_a_run_carries_on_from_another(env):
    first = bl.train(bl.mc_control, env, episodes=1_000, seed=0)
    second = bl.train(bl.mc_control, env, episodes=500, seed=1, initial=first)
    assert second.visits.sum() == first.steps + second.steps and first.visits.sum() == first.steps
    untouched = second.visits == first.visits
    assert np.array_equal(second.q[untouched], first.q[untouched])


def test_episode_statistics_are_recorded(env):
    recorded = gym.wrappers.RecordEpisodeStatistics(env, buffer_length=1_000)
    run = bl.train(bl.sarsa, recorded, episodes=300, seed=0)
    assert sum(recorded.return_queue) == run.total_reward and sum(recorded.length_queue) == run.steps


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="only Linux can restrict a process's cores")
def test_a_sweep_counts_only_the_cores_that_it_may_use(env):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        table = bl.sweep(bl.sarsa, env, seeds=20, measure=lambda run: {"thread": threading.get_ident()})
    finally:
        os.sched_setaffinity(0, allowed)
    assert table.thread.nunique() == 1


def test_a_sweep_past_the_row_limit_is_refused_before_anything_is_built(env):
    tracemalloc.start()
    with pytest.raises(ValueError, match="at most 1,000,000"):
        bl.sweep(bl.sarsa, env, seeds=1_000, epsilon=np.linspace(0, 1, 1_000), gamma=np.linspace(0, 1, 1_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


@pytest.mark.parametrize("agent", [lambda env, episodes: {}, lambda env, episodes=10, alpha=0.1: {}, type("A", (), {})])
def test_a_plain_agent_is_pointed_to_from_q(env, agent):
    with pytest.raises(TypeError, match=r"bl\.from_q"):
        bl.train(agent, env)
