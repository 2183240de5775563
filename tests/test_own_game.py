"""Lesson 16's claims, and its two exercises that are judged on what they do."""

import ast
import inspect
from itertools import product

import numpy as np
import pytest
from common import NOTEBOOKS
from lesson_code import lesson_code, solutions_of
from matplotlib.figure import Figure
from mutants import mutants
from test_textbook import beats, fresh

import blackjack_lab as bl
from blackjack_lab.exercises.catalogue import catalogue

SOLUTIONS = solutions_of("16_your_own_game")
DICE = inspect.getsource(SOLUTIONS.dice_game)


@pytest.fixture(scope="module")
def lesson():
    return lesson_code("16_your_own_game")


def drawn(function, **controls):
    ax = Figure().add_subplot()
    function(ax, **controls)
    return ax


def route(lesson, function, **controls):
    """The signs along the yellow line, and whether it takes the top road."""
    squares = [(int(row), int(column)) for column, row in drawn(function, **controls).lines[0].get_xydata()]
    return lesson.SQUARES[squares[-1]], "top" if (0, 1) in squares else "canal"


def test_figure_4_3(lesson):
    dots, line = drawn(lesson.best_stakes, heads=0.4).lines
    smallest = dict(line.get_xydata())
    assert [smallest[chips] for chips in (1, 12, 13, 24, 25, 26, 50, 51, 75, 99)] == [1, 12, 12, 1, 25, 1, 50, 1, 25, 1]
    assert {(chips, min(chips, 100 - chips)) for chips in range(1, 100)} < set(map(tuple, dots.get_xydata()))
    v = bl.solve(lesson.game).v
    assert v[[25, 50, 75]] == pytest.approx([0.16, 0.4, 0.64])
    rises = np.diff([*v[:100], 1])
    assert all(rises[chips - 1] > 5 * rises[chips] for chips in (50, 75)) and rises.argmax() == 99


def test_the_coins_odds(lesson):
    def dots(heads):
        return drawn(lesson.best_stakes, heads=heads).lines[0].get_xydata()

    assert all(np.array_equal(dots(heads), dots(0.4)) for heads in (0.25, 0.3, 0.45, 0.49))
    assert len(dots(0.5)) == sum(map(len, lesson.game.P.values()))
    assert all(dots(heads)[:, 1].tolist() == 99 * [1] for heads in (0.51, 0.55))


def test_what_each_step_reward_asks_for(lesson):
    routes = [route(lesson, lesson.walk, step=step) for step in (0, -1, -2, -5)]
    assert routes == [("H", "top"), ("H", "canal"), ("B", "canal"), ("~", "canal")]
    assert route(lesson, lesson.walk, step=1)[0] in ".S"
    assert float(drawn(lesson.walk, step=1).get_title().split()[-1]) == pytest.approx(20, abs=0.1)
    assert route(lesson, lesson.walk, gamma=0.6)[0] == "B"


def test_the_bonus_for_progress_is_gamed(lesson):
    assert all(route(lesson, lesson.tempted, bonus=bonus) == ("H", "top") for bonus in (0, 0.5, 1))
    ax = drawn(lesson.tempted, bonus=2)
    assert [1, 6] in ax.lines[0].get_xydata()[:, ::-1].tolist() and route(lesson, lesson.tempted, bonus=2)[0] == "."
    best = bl.solve(lesson.shaped(lesson.for_progress, 2), gamma=0.95)
    assert best.value > 20 and abs(bl.evaluate(lesson.true_town, best.policy, gamma=0.95).value) < 0.1


def test_any_potential_shifts_each_states_values_and_nothing_else(lesson):
    true = bl.solve(lesson.true_town, gamma=0.95)
    for bonus in lesson.BONUSES:
        best = bl.solve(lesson.shaped(lesson.by_potential, bonus), gamma=0.95)
        assert np.array_equal(best.policy, true.policy) and best.value == pytest.approx(true.value - 3 * bonus)
    guess = np.random.default_rng(0).normal(0, 50, (5, 7))

    def poor_hint(square, after, terminated):
        return SOLUTIONS.shaped_rewards([square, after], [0], terminated, guess, 0.95)[0]

    q = bl.solve(lesson.shaped(poor_hint, 1), gamma=0.95).q
    assert all(q[square] == pytest.approx(true.q[square] - guess[square]) for square in lesson.true_town.P)


@pytest.mark.slow
def test_sarsa_learns_to_gamble(lesson):
    table = bl.sweep(bl.sarsa, lesson.game, episodes=1_000_000, epsilon=0.5, seeds=fresh(20), checkpoints=1)
    assert table.regret.max() < 0.02 and table.regret.median() < 1e-9


@pytest.mark.slow
def test_the_race_of_hints_is_fair_and_the_potential_wins_it(lesson):
    def scores(learner, settings):
        settings = {"gamma": 0.95, "episodes": 200, "checkpoints": range(20, 201, 20)} | settings
        return bl.sweep(learner, lesson.true_town, seeds=fresh(50), **settings).groupby("seed").value

    chosen = {name: scores(*entry) for name, entry in lesson.entries.items()}
    none, hopeful, hinted = (score.mean() for score in chosen.values())
    assert beats(none, hopeful) and beats(hopeful, hinted)
    assert (chosen["no hint"].last() < 2.5).mean() > 0.8  # the bus is worth about 2
    for (name, (learner, settings)), alpha in product(lesson.entries.items(), [0.1, 0.2, 0.3, 0.5, 0.7, 1]):
        assert not beats(chosen[name].mean(), scores(learner, settings | {"alpha": alpha}).mean()), (name, alpha)
    assert not bl.train(lesson.shaped_sarsa, lesson.true_town, episodes=500).note


@pytest.mark.slow
def test_a_potential_plays_like_a_hopeful_start(lesson):
    hopeful = bl.train(bl.sarsa, lesson.true_town, episodes=0)
    hopeful.memory["q"] += [
        [lesson.closeness(square)] for square in hopeful.task.spaces.integers(hopeful.task.positions)
    ]
    for seed in fresh(10):
        settings = {"gamma": 0.95, "alpha": 0.3, "episodes": 100, "seed": seed}
        started = bl.train(bl.sarsa, lesson.true_town, initial=hopeful, **settings)
        assert bl.train(lesson.shaped_sarsa, lesson.true_town, **settings).total_reward == started.total_reward


def test_pencil_and_paper():
    def paces(bonus):
        P = {"door": {0: [(1, None, 10 + bonus, True)], 1: [(1, "away", 0, False)]}}
        P["away"] = {0: [(1, "door", bonus, False)]}
        return bl.solve(bl.TableEnv(P), gamma=0.9).value > 10 + bonus + 1e-9

    assert not paces(2.6) and paces(2.7)


def test_question_1_changes_to_the_rewards(lesson):
    def policy(change):
        P = {
            square: {
                move: [(p, after, change(r), over) for p, after, r, over in found] for move, found in moves.items()
            }
            for square, moves in lesson.true_town.P.items()
        }
        return bl.solve(bl.TableEnv(P, start=lesson.START), gamma=0.95)

    assert policy(lambda r: r + 1).value == pytest.approx(20, abs=0.1)  # 1 a step, for ever
    assert np.array_equal(policy(lambda r: 2 * r).policy, policy(lambda r: r).policy)
    assert route(lesson, lesson.draw, policy=policy(lambda r: 9 if r == 3 else r).policy, title="")[0] == "B"


def test_question_2_a_deadline_belongs_in_the_state(lesson):
    stakes = lesson.gambler(0.6).P
    v, best = np.zeros(101), []
    for _ in range(10):
        q = {chips: np.array([lesson.action_value(found, v) for found in stakes[chips].values()]) for chips in stakes}
        v = np.array([0, *(values.max() for values in q.values()), 0])
        best.append(set(np.flatnonzero(q[50] > v[50] - 1e-12)))
    assert not best[0] & best[-1]  # with 50 chips, no stake is best with both one toss left and ten


# The judged exercises


def dice(source):
    names = {}
    exec(source, names)
    return names["dice_game"]


def test_the_dice_game_banks_from_20_in_any_style():
    best = bl.solve(bl.TableEnv(SOLUTIONS.dice_game(100)))
    assert best.value == pytest.approx(8.1418, abs=1e-4) and best.q[20, 0] == pytest.approx(best.q[20, 1])
    assert best.q[19, 1] > 19 and best.q[21, 1] < 21

    def dice_game(limit):
        def roll(pot):
            totals = pot + np.arange(6, 1, -1)
            return [[1 / 6, total, total * (total >= limit), total >= limit] for total in totals] + [[1 / 6, 0, 0, 1]]

        return {pot: {1: roll(pot), 0: 2 * [(0.5, "done", float(pot), True)]} for pot in range(limit)}

    assert bl.check(dice_game) and bl.check(SOLUTIONS.dice_game)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("(1 / 6, None, 0, True)", "(1 / 6, 0, 0, False)", "A 1 does not end"),
        ("(1 / 6, None, 0, True)", "(1 / 6, None, -pot, True)", "A 1 pays, or costs"),
        ("after, 0, False", "after, face, False", "paid as it grows"),
        ("None, after, True", "None, pot, True", "last roll is not paid"),
        ("None, after, True", "None, limit, True", "cut to the limit"),
        ("(1, None, pot, True)", "(1, pot, pot, False)", "Banking does not end"),
        ("after >= limit", "after > limit", "has no actions in P"),
        ("range(2, 7)", "range(2, 6)", "add up to 1"),
        ("range(limit)", "range(limit + 1)", "should be the pots 0 to 7"),
        ("{0: [(1, None, pot, True)], 1: roll}", "{1: [(1, None, pot, True)], 0: roll}", "swapped"),
        ("return P", "print(P)", "dict of dicts"),
    ],
)
def test_slips_in_the_dice_game_are_explained(right, wrong, said):
    assert right in DICE
    assert said in bl.check(dice(DICE.replace(right, wrong))).text


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_no_mutant_of_the_dice_game_passes_unless_it_is_the_same_game():
    passing = [mutant for source in mutants(ast.parse(DICE).body[0]) if bl.check(mutant := dice(source))]
    for mutant, limit in product(passing, range(1, 40)):
        assert bl.solve(bl.TableEnv(mutant(limit))).q[:limit] == pytest.approx(
            bl.solve(bl.TableEnv(SOLUTIONS.dice_game(limit))).q[:limit]
        )


def test_the_check_of_instructions_agrees_with_the_lessons_sliders(lesson):
    checks = catalogue(NOTEBOOKS).exercises["instructions"].judge.__globals__
    found = set()
    for gamma, canal in product(lesson.GAMMAS, [-50, -10, -3, -1]):
        sign, path = route(lesson, lesson.walk, gamma=gamma, canal=canal)
        assert checks["best_route"](gamma, canal) == ({"H": "home", "B": "bus"}[sign], path)
        found.add((sign, path))
    assert len(found) == 4 and bl.check(SOLUTIONS.instructions)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((0.5, -50), "γ is too small for home"),
        ((0.9, -1), "takes the canal path"),
        ((0, -1), "two moves tie"),
        ((1, -10), "two moves tie"),
        ((0.9, 50), "jumps into the canal"),
        ((-10, 0.9), "a discount from 0 to 1"),
        (None, "Return (gamma, canal)"),
        (("a", "b"), "Return (gamma, canal)"),
    ],
)
def test_wrong_instructions_are_explained(answer, said):
    assert said in bl.check(lambda goal, path: answer, "instructions").text


def test_a_walker_who_is_too_patient_for_the_bus_is_named():
    verdict = bl.check(lambda goal, path: SOLUTIONS.instructions("home", path), "instructions")
    assert verdict.mistake == "γ is too large for the bus"
