"""Timings of what lessons 15 to 17 write in their own cells: Figure 2.6, and every slider."""

import inspect
import statistics
import time

import numpy as np
from benchmarks.package import ms
from lesson_code import lesson_code

import blackjack_lab as bl

# For each lesson's sliders: the function, and its costliest setting.
SLIDERS = {
    "15_bandits": {
        "experiments": {"hands": 1_000_000},
        "machine": {"A": 8},
        "exploring": {"epsilon": 0.5},
        "optimism": {"initial": 100},
        "confidence": {"c": 8},
        "climbing": {"alpha": 0.02},
    },
    "16_your_own_game": {
        "best_stakes": {"heads": 0.5},
        "walk": {"step": 1},
        "tempted": {"bonus": 5},
        "guided": {"bonus": 5},
    },
    "17_planning": {
        "thinking": {"planning": 50},
        "curiosity": {"kappa": 0.005},
        "brooding": {"planning": 50},
    },
}


def _seconds(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def bandits():
    lesson = lesson_code("15_bandits")

    def study(testbed):
        for learner, settings, dial, powers in lesson.STUDY.values():
            lesson.history(learner, testbed, stops=[1_000], **settings, **{dial: [2.0**power for power in powers]})

    yield "Figure 2.6, 26 points of 1,000 pulls", "Building the testbed", "First run", "Again", "Pulls a second"
    for machines in 2_000, 100, 5_000:  # the first includes compiling
        means = np.random.default_rng(1).normal(size=(machines, 10))
        built, testbed = _seconds(lesson.row_of, means), lesson.row_of(means)
        first, again = _seconds(study, testbed), _seconds(study, testbed)
        yield (
            f"{machines:,} machines",
            ms(built),
            f"{first:.1f} s",
            f"{again:.1f} s",
            f"{26_000 * machines / again:,.0f}",
        )


def lesson_sliders():
    yield "Lesson", "Slider", "At its start", "At its costliest"
    for stem, sliders in SLIDERS.items():
        for name, costliest in sliders.items():
            [(control, value)], function = costliest.items(), getattr(lesson_code(stem), name)
            start = inspect.signature(function).parameters[control].default
            panel = bl.slide(function, **{control: [start, value]})
            times = [_seconds(panel.move, {control: stop}) for _ in range(7) for stop in (value, start)]
            yield stem, name, ms(statistics.median(times[1::2])), ms(statistics.median(times[::2]))
