"""The exercise checks, from a student's side."""

import functools
import runpy
from collections import Counter

import numpy as np
import other_solutions
import pytest
from common import NOTEBOOKS

import blackjack_lab as bl
from blackjack_lab.exercises import EXERCISES

SOURCE = (NOTEBOOKS / "solutions.py").read_text(encoding="utf-8")
SOLUTIONS = runpy.run_path(str(NOTEBOOKS / "solutions.py"))


def test_each_lesson_has_two_to_four():
    counts = Counter(exercise.lesson for exercise in EXERCISES.values())
    assert sorted(counts) == list(range(1, 15)) and set(counts.values()) <= {2, 3, 4}


@pytest.mark.parametrize("name", EXERCISES)
def test_both_solutions_pass_and_the_key_is_fresh(name):
    for solution in SOLUTIONS[name], getattr(other_solutions, name):
        assert bl.check(solution), bl.check(solution)
    assert not bl.check(lambda *case: None, name)


@pytest.mark.parametrize("name", EXERCISES)
def test_known_mistakes_are_told_apart(name):
    for mistake in EXERCISES[name].mistakes:
        verdict = bl.check(functools.partial(mistake.imitate, SOLUTIONS[name]), name)
        assert verdict.mistake == mistake.name, verdict


# Slips as students make them: one small edit to a solution.
SLIPS = [
    ("td_update", "reward if terminated else reward + gamma * next_value", "reward + gamma * next_value", "after the last step"),
    ("sarsa_update", "reward if terminated else reward + gamma * next_q[", "reward + gamma * next_q[", "after the last step"),
    ("td_episode", "target = reward if last", "target = reward + v[state] if last", "after the last step"),
    ("sarsa_episode", "alpha * (reward - q", "alpha * (reward + gamma * q[next_state, choose(next_state)] - q", "after the last step"),
    ("sarsa_episode", "next_state, next_action\n", "next_state, choose(next_state)\n", "fresh action"),
    ("sarsa_episode", "q[next_state, next_action]", "q[next_state].max()", "max in SARSA"),
    ("sarsa_update", "next_q[next_action]", "max(next_q)", "max in SARSA"),
    ("gradient_step", "estimate - alpha * slope", "estimate + alpha * slope", "Sign of the gradient"),
    ("update_mean", "/ (count + 1)", "/ count", "old count"),
    ("learn_from_hand", "/ counts[state, action]", "/ (counts[state, action] - 1)", "old count"),
    ("epsilon_greedy_policy", "(1 - epsilon) * best / best.sum() + epsilon / len(q)",
     "[1 - epsilon if a == q.argmax() else epsilon / (len(q) - 1) for a in range(len(q))]", "other actions only"),
    ("greedy_policy", "best = q == q.max()", "best = np.arange(len(q)) == np.argmax(q)", "ties to action 0"),
    ("best_action", "int(np.argmax(q))", "max([(0, 0), *zip(q, range(9))])[1]", "starts at 0"),
    ("q_learning_target", "gamma * next_q.max()\n", "gamma * max(0, *next_q)\n", "starts at 0"),
    ("all_returns", "G = reward + gamma * G\n        returns.append(G)", "returns.append(G)\n        G = reward + gamma * G", "off by one"),
    ("all_returns", "reversed(rewards):\n        G = reward + gamma * G\n        returns.append(G)",
     "rewards:\n        G = reward + gamma * G\n        returns.insert(0, G)", "Discounting forwards"),
    ("every_visit_values", "G += reward\n            returns.setdefault", "G += reward\n        returns.setdefault", "Only the first state"),
    ("learn_from_hand", "        counts[state, action] += 1\n        q[", "    counts[state, action] += 1\n    q[", "Only the first state"),
    ("first_visit_values", "earliest[state] = G", "returns.setdefault(state, []).append(G)", "First visit never checked"),
    ("sample_for_q", "np.prod(target[1:]) / np.prod(behaviour[1:])", "np.prod(target) / np.prod(behaviour)", "ratio of A_t"),
    ("hand_value", "1 in cards and total + 10 <= 21", "1 in cards", "Aces"),
    ("hand_value", "return total, False", "return total, 1 in cards", "Aces"),
    ("hand_value", "total + 10 <= 21", "total + 10 * cards.count(1) <= 21", "Aces"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "right", "wrong", "named"), SLIPS)
def test_real_slips_are_named(name, right, wrong, named):
    assert right in SOURCE
    student = {}
    exec(SOURCE.replace(right, wrong), student)
    verdict = bl.check(student[name])
    assert named in (verdict.mistake or ""), verdict
    assert "on this input" in verdict.text and "Expected" in verdict.text


def test_a_wrong_answer_shows_input_expected_and_actual():
    def td_update(value, reward, next_value, terminated, alpha, gamma):
        return value + alpha * (reward + gamma * next_value - value)

    text = bl.check(td_update).text
    assert "terminated = True" in text and "Expected answer: 0.35" in text and "Your answer: 0.4" in text


def test_an_unknown_mistake_is_not_given_a_name():
    for name in EXERCISES:
        assert bl.check(lambda *case: 12.5, name).mistake is None


def test_an_exception_points_at_the_students_line():
    def best_action(q):
        print("<thinking>")
        return np.reshape(q, 99)

    verdict = bl.check(best_action)
    assert "ValueError" in verdict.text and "return np.reshape(q, 99)" in verdict.text
    assert "&lt;thinking&gt;" in verdict._repr_html_()


def test_an_endless_loop_is_stopped():
    def best_action(q):
        while len(q):
            pass

    assert "Can it ever end" in bl.check(best_action).text


def test_misuse():
    assert "best_action(q)" in bl.check(lambda: 0, "best_action").text
    with pytest.raises(ValueError, match="Did you mean 'best_action'"):
        bl.hint("best_actoin")
    with pytest.raises(TypeError, match="without calling it"):
        bl.check(0.35)


def test_hints_come_one_at_a_time(capsys):
    bl.hint("backup")
    assert capsys.readouterr().out.count("Hint") == 1
    bl.hint(SOLUTIONS["backup"])
    assert capsys.readouterr().out.count("Hint") == 2


def test_solutions_can_be_withheld(tmp_path, monkeypatch):
    monkeypatch.chdir(NOTEBOOKS)
    assert "def backup(" in bl.solution("backup").data
    monkeypatch.chdir(tmp_path)
    assert "without a solution" in bl.solution("backup").data
    assert bl.check(other_solutions.backup)
