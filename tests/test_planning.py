"""Lesson 17's claims, on seeds that the lesson does not use."""

import numpy as np
import pandas as pd
import pytest
from lesson_code import lesson_code, solutions_of
from test_textbook import beats, by, fresh

import blackjack_lab as bl

pytestmark = pytest.mark.slow
SOLUTIONS = solutions_of("17_planning")


@pytest.fixture(scope="module")
def lesson():
    return lesson_code("17_planning")


def in_the_maze(lesson, seeds, **settings):
    return [bl.train(lesson.dyna_q, lesson.maze, gamma=0.95, alpha=0.1, seed=seed, **settings) for seed in seeds]


def arrows(run):
    return run.q.max(axis=2) > run.q.min(axis=2)


def through_a_change(lesson, learner, seed, **settings):
    settings = lesson.SETTINGS | settings
    before = bl.train(learner, lesson.OPENS[0], episodes=150, seed=seed, **settings)
    return bl.train(learner, lesson.OPENS[1], episodes=150, seed=seed + 1, initial=before, **settings)


def test_the_mazes_have_the_textbooks_routes(lesson):
    mazes = {14: lesson.maze, 16: lesson.OPENS[0], 10: lesson.OPENS[1]}
    for steps, maze in [*mazes.items(), (10, lesson.SHUTS[0]), (16, lesson.SHUTS[1])]:
        assert bl.solve(maze, gamma=0.95).value == pytest.approx(0.95 ** (steps - 1))


def test_the_learners_compile_and_no_planning_is_q_learning(lesson, env):
    for learner, game in (lesson.dyna_q, lesson.maze), (lesson.dyna_q_plus, lesson.maze), (lesson.counting_dyna, env):
        assert not bl.train(learner, game, episodes=300, gamma=0.95, seed=0).note
    plain = bl.train(bl.q_learning, env, episodes=5_000, seed=3)
    assert np.allclose(bl.train(lesson.dyna_q, env, planning=0, episodes=5_000, seed=3).q, plain.q)


def test_how_the_arrows_spread(lesson):
    assert {arrows(run).sum() for run in in_the_maze(lesson, fresh(30), planning=0, episodes=1)} == {1}
    assert max(arrows(run).sum() for run in in_the_maze(lesson, fresh(30), planning=50, episodes=1)) <= 4
    assert np.median([arrows(run).sum() for run in in_the_maze(lesson, fresh(30), planning=50, episodes=2)]) > 30
    reached = {
        episodes: np.mean([arrows(run)[2, 0] for run in in_the_maze(lesson, fresh(50), planning=0, episodes=episodes)])
        for episodes in (10, 20, 30)
    }
    assert reached[10] == 0 and reached[20] < 0.5 and reached[30] > 0.8


def test_figure_8_2(lesson):
    curves = {n: lesson.lengths(n, alpha=0.1, seeds=fresh(100)).mean() for n in (0, 5, 50)}
    settled = {n: curve.index[curve < 25][0] for n, curve in curves.items()}
    assert 22 <= settled[0] <= 29 and 4 <= settled[5] <= 7 and settled[50] == 3
    assert all(15 < curve.loc[40:].mean() < 19 for curve in curves.values())
    routes = [round(np.log(run.value) / np.log(0.95)) + 1 for run in in_the_maze(lesson, fresh(50), episodes=50)]
    assert 5 < routes.count(16) < 35 and routes.count(14) > 15


def test_what_an_imagined_step_is_worth(lesson):
    totals = {n: lesson.lengths(n, alpha=1, seeds=fresh(100)).sum(axis=1) for n in (0, 1, 5, 50)}
    real = pd.Series({n: total.mean() for n, total in totals.items()})
    worth = -real.diff() / (real * real.index).diff()
    assert worth[1] > 1 > 0.3 > worth[5] > 0.01 > worth[50] > 0
    for n, total in totals.items():
        for alpha in 0.1, 0.5:
            assert not beats(lesson.lengths(n, alpha, seeds=fresh(100)).sum(axis=1), total)


def test_only_curiosity_finds_the_new_door(lesson):
    def found(learner, seeds, **settings):
        return np.mean([through_a_change(lesson, learner, seed, **settings).regret < 1e-9 for seed in seeds])

    assert found(lesson.dyna_q, fresh(50)) <= 0.04
    assert found(lesson.dyna_q, fresh(20), planning=200) <= 0.05  # question 2
    assert found(lesson.dyna_q_plus, fresh(50)) >= 0.7
    assert all(through_a_change(lesson, lesson.dyna_q_plus, seed).visits[3, 8].any() for seed in fresh(50))
    assert (found(lesson.dyna_q, [0]), found(lesson.dyna_q_plus, [0])) == (0, 1)  # the two pictures
    counted = {"planning": 20, "gamma": 0.95, "episodes": 150}
    for seed in fresh(10):
        before = bl.train(lesson.counting_dyna, lesson.OPENS[0], seed=seed, **counted)
        assert bl.train(lesson.counting_dyna, lesson.OPENS[1], seed=seed + 1, initial=before, **counted).regret > 0.1


def test_figure_8_5_and_the_size_of_the_bonus(lesson):
    def curves(learner, **settings):
        return pd.DataFrame([lesson.goals(learner, lesson.OPENS, seed, **settings) for seed in fresh(20)])

    def pace(goals, start):
        return goals[start + 1_000] - goals[start]

    plain, plus = curves(lesson.dyna_q), curves(lesson.dyna_q_plus)
    assert beats(plain[6_000], plus[6_000])
    assert pace(plain, 5_000).median() == pytest.approx(pace(plain, 2_000).median(), rel=0.05)
    assert pace(plus, 5_000).mean() > 1.4 * pace(plus, 2_000).mean()
    assert (pace(curves(lesson.dyna_q_plus, kappa=0.0001), 5_000) < 1_000 / 16).mean() >= 0.9
    assert curves(lesson.dyna_q_plus, kappa=0.005)[6_000].max() < 50


def test_the_changing_mazes_step_size_suits_both_learners(lesson, monkeypatch):
    def totals(learner, alpha):
        monkeypatch.setitem(lesson.SETTINGS, "alpha", alpha)
        return pd.Series([lesson.goals(learner, lesson.OPENS, seed)[6_000] for seed in fresh(20)])

    for learner in lesson.dyna_q, lesson.dyna_q_plus:
        chosen = totals(learner, 1)
        assert not any(beats(chosen, totals(learner, alpha)) for alpha in (0.2, 0.5))


def test_a_door_that_shuts_is_noticed(lesson):
    settings = lesson.SETTINGS
    for seed in fresh(20):
        before = bl.train(lesson.dyna_q, lesson.SHUTS[0], episodes=200, seed=seed, **settings)
        after = bl.train(lesson.dyna_q, lesson.SHUTS[1], episodes=30, seed=seed + 1, initial=before, **settings)
        assert after.value > 0.95**19  # it goes by the far door
        assert after.steps > 30 * 20


def test_planning_on_the_last_outcome_hurts_at_cards(lesson, env):
    settings = {"episodes": 20_000, "epsilon": 1, "alpha": 0.1, "checkpoints": 1, "seeds": fresh(30)}
    regret = by(bl.sweep(lesson.dyna_q, env, planning=[0, 2, 10, 50], **settings), "regret", "planning")
    assert beats(regret[0], regret[2]) and beats(regret[2], regret[10]) and beats(regret[10], regret[50])
    assert regret[50].min() > regret[0].max()


def test_the_race_at_cards(lesson, env):
    settings = {"episodes": 30_000, "epsilon": 1, "checkpoints": 1, "seeds": fresh(60)}
    regret = by(bl.sweep(lesson.entries, env, **settings), "regret")
    assert beats(regret["no model"], regret["last outcome"]) and beats(regret["counted"], regret["last outcome"])
    assert not beats(regret["counted"], regret["no model"]) and not beats(regret["no model"], regret["counted"])
    for name in "no model", "last outcome":
        others = by(
            bl.sweep(lesson.entries[name], env, alpha=[0.001, 0.003, 0.01, 0.03], **settings), "regret", "alpha"
        )
        assert not any(beats(other, regret[name]) for other in others.values())


def test_the_counted_model_solves_the_game_that_it_has_seen(lesson, env):
    run = bl.train(lesson.counting_dyna, env, episodes=1_000_000, epsilon=1, planning=1, seed=0)
    assert run.error < 0.02


def test_question_1_planning_cannot_shorten_the_first_episode(lesson):
    few, many = (
        pd.Series([run.steps for run in in_the_maze(lesson, fresh(200), planning=n, episodes=1)]) for n in (5, 500)
    )
    assert not beats(few, many) and not beats(many, few)


def test_pencil_and_paper():
    model = {(0, 0): (0, 1, False), (1, 0): (0, 2, False), (2, 0): (1, 2, True)}
    for order, expected in ([0, 1, 2], [0, 0.9, 1]), ([2, 1, 0], [0.81, 0.9, 1]):
        q = np.zeros((3, 1))
        SOLUTIONS.replay(q, model, list(model), 1, 0.9)
        assert q.ravel().tolist() == [0, 0, 1]
        SOLUTIONS.replay(q, model, [(state, 0) for state in order], 1, 0.9)
        assert q.ravel() == pytest.approx(expected)
