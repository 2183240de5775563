"""No check passes a wrong answer: each solution is mutated mechanically, and each mutant that differs is caught.

It must be caught by an exercise's fixed cases, since marking draws the others afresh.
"""

import ast
import difflib
import runpy

import pytest
from common import NOTEBOOKS
from mutants import mutants

from blackjack_lab import guard
from blackjack_lab.exercises.answers import answer, same
from blackjack_lab.exercises.catalogue import catalogue, solutions_file

EXERCISES = {name: one for name, one in catalogue(NOTEBOOKS).exercises.items() if not one.judge}
DEALS = 25  # of random cases, on which a mutant that passes must agree with the solution


@pytest.fixture(autouse=True)
def short_loops(monkeypatch):
    monkeypatch.setattr(guard, "MAX_TURNS", 2_000)


def mutants_of(exercise):
    """The solution, and each mutant as (what was edited, the function)."""
    file = solutions_file(exercise, NOTEBOOKS)
    names = runpy.run_path(str(file))
    [tree] = [node for node in ast.parse(file.read_bytes()).body if getattr(node, "name", "") == exercise.name]
    found = []
    for source in mutants(tree):
        own = dict(names)
        try:
            exec(compile(guard.CountTurns().visit(ast.parse(source)), "<mutant>", "exec"), own)
        except SyntaxError:  # such as a break that has left its loop
            continue
        lines = difflib.ndiff(ast.unparse(tree).splitlines(), source.splitlines())
        found.append((lines, own[exercise.name]))
    return names[exercise.name], found


def telling_case(exercise, solution, mutant, seeds, count=None):
    for seed in seeds:
        for case, twin, shown in list(zip(*(exercise.deal(seed) for _ in range(3)), strict=True))[:count]:
            if not same(answer(exercise, mutant, case)[0], answer(exercise, solution, twin)[0], exercise.tolerance):
                return shown
    return None


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("name", EXERCISES)
def test_each_mutant_that_differs_is_caught(name):
    exercise = EXERCISES[name]
    solution, found = mutants_of(exercise)
    passing = [pair for pair in found if not telling_case(exercise, solution, pair[1], [0], len(exercise.cases))]
    missed = [
        "\n".join([*(line for line in edit if line[0] in "+-"), f"passes, but is wrong on {case}"])
        for edit, mutant in passing
        if (case := telling_case(exercise, solution, mutant, range(DEALS)))
    ]
    assert not missed, "\n\n".join(missed)
    assert len(passing) < len(found) / 2
