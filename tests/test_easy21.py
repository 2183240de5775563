"""Assignment A4: its judges, on right and wrong answers in several styles, and its answer key."""

# ruff: noqa: E501

import importlib
import random

import easy21_styles as styles
import numpy as np
import pytest
from common import NOTEBOOKS
from gymnasium.utils.env_checker import check_env
from lesson_code import lesson_code
from slips import edited

import blackjack_lab as bl
from blackjack_lab.exercises.catalogue import catalogue
from blackjack_lab.exercises.examiner import examiner

EXERCISES = {exercise.name: exercise for exercise in catalogue(NOTEBOOKS).lessons["A4_easy21"]}
SOURCE = (NOTEBOOKS / "exercises" / "A4_easy21.solutions.py").read_text(encoding="utf-8")
QUICK_AND_SLOW = pytest.mark.parametrize(
    "seeds", [[0], pytest.param([None, 1], marks=pytest.mark.slow)], ids=["", "more"]
)


def solution(name, right="", wrong=""):
    return edited(name, right, wrong, SOURCE)


@pytest.fixture(autouse=True)
def seeded():
    random.seed(0)
    np.random.seed(0)


@pytest.fixture(scope="module")
def assignment():
    return lesson_code("assignments/A4_easy21")


RIGHT = [(name, solution(name)) for name in EXERCISES] + [
    ("Easy21", styles.WithHands),
    ("Easy21", styles.WithArrays),
    ("Easy21", styles.WithGlobalState),
    ("easy21_monte_carlo", solution("easy21_monte_carlo", "in pairs:", "in set(pairs):")),
    ("easy21_monte_carlo", styles.monte_carlo_by_first_visits),
    ("easy21_sarsa", styles.sarsa_with_arrays),
    ("coarse_features", styles.features_as_a_cube),
    ("linear_sarsa", styles.linear_with_dicts),
]


@QUICK_AND_SLOW
@pytest.mark.parametrize(("name", "answer"), RIGHT, ids=[answer.__name__ for _, answer in RIGHT])
def test_right_answers_pass(name, answer, seeds):
    for seed in seeds:
        verdict = examiner(EXERCISES[name], seed)(answer)
        assert verdict, verdict


WRONG_GAMES = [
    ("integers(1, 11)", "integers(1, 10)", "No card was a 10"),
    ("< 1 / 3", "< 2 / 3", "two thirds of the cards are red"),
    ("< 1 / 3", "< 0.5", "half of the cards are red"),
    ("< 1 / 3", "< 0.3", "30% of the cards"),
    ("< 1 / 3", "< 0.45", "cards are red"),
    ("integers(1, 11)", "integers(11)", "1 to 10"),
    ("self.value(), self.value()", "self.card(), self.card()", "one black card"),
    ("self.value(), self.value()", "[self.value()] * 2", "always equal"),
    ("reset(seed=seed)", "reset(seed=7)", "The first cards are off"),
    ("self.total + self.card()", "self.total + self.card() + self.card()", "A card's value"),
    ("if is_bust(total)", "if total > 21", "below 1 or above 21 is bust"),
    ("if is_bust(total)", "if total < 0 or total > 21", "below 1 or above 21 is bust"),
    ("if is_bust(total)", "if total < 1 or total >= 21", "exactly 21 is not bust"),
    ("if is_bust(total)", "if total <= 1 or total > 21", "exactly 1 is not bust"),
    ("if is_bust(total)", "if is_bust(total) or total == 13", "A hit on"),
    ("-1, True, False", "0, True, False", "pays −1"),
    ("-1, True, False", "-1, False, True", "truncated is always False"),
    ("0, False, False", "1, False, False", "0 until the game ends"),
    ("action == HIT", "action == STICK", "Action "),
    ("(self.total, self.dealer)", "(self.dealer, self.total)", "(sum, dealer)"),
    ("(self.total, self.dealer)", "[self.total, self.dealer]", "a tuple of two"),
    ("self.dealer), {}", "self.dealer)", "(observation, info)"),
    (", False, {}", ", {}", "terminated, truncated, info"),
    ("final < 17", "final <= 17", "hits on 17"),
    ("final < 17", "final < 16", "sticks on 16"),
    ("final < 17", "final < min(17, self.total + 1)", "once ahead"),
    ("while 1 <= final", "if 1 <= final", "takes one card"),
    ("while 1 <= final", "while final", "from below 1"),
    ("while 1 <= final", "while 0 <= final", "from 0"),
    ("final = self.dealer", "final = self.value()", "card that was shown"),
    ("final += self.card()", "final += self.value()", "none of them are red"),
    ("final = self.dealer", "final = self.dealer + self.value()", ""),
    ("1 if is_bust(final)", "1 if final < 1", "above 21 has lost"),
    ("1 if is_bust(final)", "-1 if is_bust(final)", "It pays the player +1"),
    ("1 if is_bust(final)", "0 if is_bust(final)", "Sticking is off"),
    ("is_bust(final)", "not 0 < final < 21", "exactly 21 is not bust"),
    ("int(np.sign(self.total - final))", "1 if self.total > final else -1", "count as a loss"),
    ("int(np.sign(self.total - final))", "1 if self.total >= final else -1", "count as a win"),
    ("self.total - final", "final - self.total", "pays the lower"),
    ("int(np.sign(self.total - final))", "self.total - final", "It is +1, 0 or"),
    ("(self, *, seed=None, options=None)", "(self)", "keep their first lines"),
    ("gym.spaces.Discrete(2)\n", "2\n", "Keep the observation_space"),
    ("final = self.dealer", "final = self.daeler", "AttributeError"),
]  # fmt: skip


@QUICK_AND_SLOW
@pytest.mark.parametrize(("right", "wrong", "said"), WRONG_GAMES)
def test_the_rule_that_is_off_is_named(right, wrong, said, seeds):
    for seed in seeds:
        verdict = examiner(EXERCISES["Easy21"], seed)(solution("Easy21", right, wrong))
        assert verdict.status == "failed" and said in verdict.text, verdict


WRONG_AGENTS = [
    ("easy21_monte_carlo", "100 / (100 + N[state].sum())", "0.1", "exploring is not"),
    ("easy21_monte_carlo", "100 / (100 + N[state].sum())", "1", "exploring is not"),
    ("easy21_monte_carlo", "100 / (100 + N[state].sum())", "10 / (10 + N[state].sum())", "exploring is not"),
    ("easy21_monte_carlo", "/ N[state][action]", "/ N[state].sum()", "count-per-state"),
    ("easy21_monte_carlo", "/ N[state][action]", "* 0.1", "α = 0.1"),
    ("easy21_monte_carlo", "in pairs:", "in pairs[:1]:", "first-step-only"),
    ("easy21_monte_carlo", "env.reset()", "env.reset(seed=1)", "same cards"),
    ("easy21_monte_carlo", "range(episodes)", "range(1000)", "it finished 1,000"),
    ("easy21_monte_carlo", "return Q", "return", "must return its table"),
    ("easy21_sarsa", "choose(state), defaultdict(float)", "choose(state), locals().get('traces', defaultdict(float))", "kept from the last"),
    ("easy21_sarsa", "*= lam", "*= 1", "never fade"),
    ("easy21_sarsa", "traces[state, action] += 1", "traces = {(state, action): 1}", "latest pair"),
    ("easy21_sarsa", "error * traces", "error * lam * traces", "too soon"),
    ("easy21_sarsa", "Q[next_state][next_action]", "Q[next_state].max()", "max in SARSA"),
    ("easy21_sarsa", "if not terminated:", "if True:", "after the last step"),
    ("easy21_sarsa", "target - Q[state][action]", "Q[state][action] - target", "Sign of"),
    ("easy21_sarsa", "next_state, next_action\n", "next_state, choose(next_state)\n", "played next"),
    ("easy21_sarsa", "*= lam", "*= lam**2", "look at the traces"),
    ("easy21_sarsa", "100 / (100 + N[state].sum())", "0.1", "exploring is not"),
    ("easy21_sarsa", "= choose(next_state)", "= choose(state)", "later choices"),
    ("easy21_sarsa", "N[state].sum()", "N[state].mean()", "exploring is not"),
    ("coarse_features", "<= low + 5", "< low + 5", "both its ends"),
    ("coarse_features", " and action == a", "", "action is left out"),
    ("coarse_features", "total, dealer = state", "dealer, total = state", "(sum, dealer)"),
    ("coarse_features", " for a in (STICK, HIT)", " for a in [HIT]", "36 features"),
    ("linear_sarsa", "if not terminated:", "if True:", "after the last step"),
    ("linear_sarsa", "(target - w @ x) * traces", "(target - w @ x) * x", "latest pair"),
    ("linear_sarsa", "0.01 *", "0.05 *", "step size"),
    ("linear_sarsa", "0.05)", "0)", "exploring is not"),
    ("linear_sarsa", "0.05)", "0.2)", "exploring is not"),
]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(("name", "right", "wrong", "said"), WRONG_AGENTS)
def test_an_agents_mistake_is_named(name, right, wrong, said):
    for seed in None, 1:
        verdict = examiner(EXERCISES[name], seed)(solution(name, right, wrong))
        assert verdict.status == "failed" and said in verdict.text, verdict


def test_the_assignments_key_is_the_judges_game_and_the_solutions(assignment):
    odds = importlib.import_module(EXERCISES["Easy21"].judge.__module__)
    judges = bl.TableEnv(odds.outcomes(), start=(1, 1))
    assert np.allclose(bl.solve(judges).q, assignment.best.q)
    assert sum(exercise.points for exercise in EXERCISES.values()) == 10

    env = solution("Easy21")()
    check_env(env, skip_render_check=True)
    played = bl.simulate(env, assignment.best.policy, episodes=20_000, seed=0)
    assert abs(played.value - assignment.best.value) < 4 * played.error and assignment.best.value > 0
    assert (assignment.best.policy[1, 1:, 0] == 1).all() and (assignment.best.policy[11, 1:, 1] == 1).all()


@pytest.mark.slow
def test_what_there_is_to_notice(assignment):
    env, features = solution("Easy21")(), solution("coarse_features")
    env.reset(seed=0)
    X = {(state, action): features(state, action) for state in assignment.P for action in (0, 1)}
    table, linear = solution("easy21_sarsa"), solution("linear_sarsa")

    def shared(*settings):
        w = linear(*settings, lambda *pair: X[pair])
        return {pair: w @ x for pair, x in X.items()}

    def grades(learn, episodes, lam, runs=10):
        tables = [learn(env, episodes, lam) for _ in range(runs)]
        return np.mean([(assignment.error(Q), bl.from_q(Q, assignment.key).regret) for Q in tables], axis=0)

    nothing = 0 * assignment.best.q
    zeros = np.array([assignment.error(nothing), bl.from_q(nothing, assignment.key).regret])
    tables, weights = ([grades(learn, 1_000, lam, runs=20) for lam in (0, 1)] for learn in (table, shared))
    assert zeros[0] < tables[0][0] < tables[1][0] - 0.04 and all(regret < 0.7 * zeros[1] for _, regret in tables)
    assert (np.max(weights, axis=0) < 0.7 * np.min(tables, axis=0)).all() and abs(weights[0][0] - weights[1][0]) < 0.03
    assert grades(table, 20_000, 0, runs=3)[0] < grades(shared, 20_000, 0, runs=3)[0]
    for _ in range(2):
        long_run = solution("easy21_monte_carlo")(env, 300_000)
        actions = bl.from_q(long_run, assignment.key).q[1:, 1:].argmax(axis=-1)
        wrong = actions[actions != assignment.best.q[1:, 1:].argmax(axis=-1)]
        assert 0.35 < assignment.error(long_run) / zeros[0] < 0.55 and np.mean(wrong == 0) > 0.8
