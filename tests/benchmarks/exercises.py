"""Checks that judge a whole program, the making of keys, and lesson 18's sliders."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.baselines import seconds
from common import NOTEBOOKS
from lesson_code import lesson_code

import blackjack_lab as bl
from blackjack_lab.exercises.authoring import make_keys
from blackjack_lab.exercises.catalogue import find, solution_of
from blackjack_lab.plots.figure import to_png


def exercises():
    def check(name):
        return partial(bl.check, solution_of(find(name)))

    def draw(function, **settings):
        return lambda: to_png(function(**settings))

    lesson = lesson_code("18_features")
    with tempfile.TemporaryDirectory() as folder:
        course = shutil.copytree(NOTEBOOKS, Path(folder) / "course")
        rows = {
            "`check` in A4: the features; the environment": [check("coarse_features"), check("Easy21")],
            "`check` in A4: SARSA(λ); Monte Carlo": [check("easy21_sarsa"), check("easy21_monte_carlo")],
            "`key`: one lesson; 01 to 09": [partial(make_keys, course, (start,)) for start in ("05", "0")],
            "Lesson 18, one update: blocks; four layers of single cells": [
                draw(lesson.one_update),
                draw(lesson.one_update, width=1, layers=4),
            ],
            "Lesson 18, learning: 1,000 hands, coarse; 30,000, one-hot": [
                draw(lesson.learn),
                draw(lesson.learn, features="one-hot", hands=30_000),
            ],
        }
        yield "Call", "Small", "Large"
        for name, calls in rows.items():
            yield name, *(f"{1000 * seconds(call):,.0f} ms" for call in calls)
