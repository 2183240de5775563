"""With no settings a learner works, or its run says what to do."""

import gymnasium as gym
import numpy as np
import pytest
from common import CONTROLLERS, TAXI, bold, table

import blackjack_lab as bl

CLIFF, WINDY, LAKE = "CliffWalking-v1", "blackjack_lab/WindyGridworld-v0", "FrozenLake-v1"
# The most regret that counts as solved. The cliff's safest route costs 4.
SOLVED = {TAXI: 0.2, CLIFF: 4, WINDY: 1, LAKE: 0.03}
ONE_STEP = [bl.sarsa, bl.expected_sarsa, bl.q_learning, bl.double_q_learning]


def regrets(learner, name, seeds):
    return bl.sweep(learner, gym.make(name), seeds=seeds, checkpoints=1).regret


@pytest.mark.parametrize("name", SOLVED)
@pytest.mark.parametrize("learner", ONE_STEP)
@pytest.mark.parametrize("seeds", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_the_one_step_learners_solve_the_classic_tasks(learner, name, seeds):
    assert (regrets(learner, name, seeds) > SOLVED[name] + 1e-9).sum() <= seeds // 20


@pytest.mark.parametrize("name", [CLIFF, WINDY])
@pytest.mark.parametrize("learner", [one for one in CONTROLLERS if one not in ONE_STEP])
def test_the_others_find_a_way_across_the_grids(learner, name):
    assert regrets(learner, name, 4).max() <= 8


@pytest.mark.parametrize("game", [gym.make("Blackjack-v1"), table()])
@pytest.mark.parametrize("learner", [bl.mc_control, bl.q_learning])
def test_on_cards_the_default_is_the_plain_average(learner, game):
    default, average = (bl.train(learner, game, episodes=2_000, seed=0, **given) for given in ({}, {"alpha": None}))
    assert default.settings["alpha"] is None and np.array_equal(default.q, average.q)


def test_none_is_the_plain_average_everywhere():
    pays = bl.TableEnv({0: {0: [(0.5, 0, 0, True), (0.5, 0, 3, True)]}})
    run = bl.train(bl.q_learning, pays, episodes=500, alpha=None, seed=0)
    assert run.q[0, 0] == pytest.approx(run.total_reward / 500)


def test_a_prediction_does_not_start_from_the_pessimism_that_control_needs():
    run = bl.train(bl.off_policy_mc, gym.make(CLIFF), policy=lambda state: 1, episodes=0)
    assert run.q.min() == 0


@pytest.mark.parametrize(
    ("learner", "name", "settings", "words"),
    [
        (bl.off_policy_mc, "FrozenLake8x8-v1", {}, "try bl.q_learning"),
        (bl.q_learning, TAXI, {"alpha": None}, "try alpha=bl.Harmonic(10)"),
        (bl.sarsa, CLIFF, {"episodes": 1}, "Try more episodes"),
    ],
)
def test_a_run_that_failed_says_what_to_do(learner, name, settings, words):
    assert words in repr(bl.train(learner, gym.make(name), seed=0, **settings))


def test_a_run_that_worked_gives_no_advice(env):
    runs = [bl.train(bl.sarsa, gym.make(name), seed=0) for name in SOLVED]
    runs += [bl.train(bl.sarsa, env, episodes=10), bl.train(bl.td_prediction, env, episodes=10, policy=bold)]
    assert not [run for run in runs if "not learned" in repr(run)]
