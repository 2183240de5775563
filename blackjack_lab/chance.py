"""Notices a function that draws its answer at random, even if the draw seldom changes it."""

import gc
import inspect
import pickle
import random
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from blackjack_lab import arguments
from blackjack_lab.functions import reached

GENERATORS = np.random.Generator, np.random.RandomState, random.Random
SOURCES = np.random.default_rng, *GENERATORS, random.SystemRandom
LIBRARIES = {"blackjack_lab", "gymnasium", "numba", "numpy", "pandas", "scipy", *sys.stdlib_module_names}
ENOUGH = 20_000  # objects to look through, or answers to compare


def answers_of(name: str, policy: Callable[[Any], Any], observations: list[Any]) -> list[Any]:
    """What a policy function gives for each observation, if it always gives the same."""

    def ask() -> list[Any]:
        return [np.asarray(policy(observation), dtype=object).tolist() for observation in observations]

    arguments.takes(name, policy, "observation")
    answers = ask()  # first, for some generators are made on first use
    nearby = _within_reach(policy)
    generators = [thing for thing in nearby if type(thing) in GENERATORS]
    before = pickle.dumps(generators)
    # A generator that is made afresh for each call leaves no trace, except in the answers.
    makes_one = any(thing is source or type(thing) is random.SystemRandom for thing in nearby for source in SOURCES)
    repeats = 1 + ENOUGH // len(observations) if makes_one else 1
    if any(repr(ask()) != repr(answers) for _ in range(repeats)) or pickle.dumps(generators) != before:
        raise ValueError(
            f"{name} draws random numbers, or changes its mind, so one call for each observation cannot tell what it "
            "does. Have it return each action's probability, such as [0.8, 0.2]. For a greedy policy, pass Q itself."
        )
    return answers


def _within_reach(policy: Any) -> list[Any]:
    """The objects that a function or an agent can get at, nearest first."""
    found = [policy, np.random.random, random.random]
    met = set(map(id, found))
    for thing in found:  # the list grows as we go
        for part in _parts(thing):
            if id(part) not in met and len(found) < ENOUGH:
                met.add(id(part))
                found.append(part)
    return found


def _parts(thing: Any) -> Iterable[Any]:
    """What an object holds, or a function uses. A library's code would lead everywhere, so we stay out of it."""
    is_code = inspect.isfunction(thing) or inspect.isclass(thing)
    if inspect.ismodule(thing) or (is_code and str(thing.__module__).partition(".")[0] in LIBRARIES):
        return (thing.__closure__ or []) if inspect.isfunction(thing) else []
    if inspect.isfunction(thing):
        return reached(thing).values()
    if inspect.isroutine(thing):  # a method, or a compiled function
        return [getattr(thing, name, None) for name in ("__self__", "__func__", "__wrapped__")]
    return [] if isinstance(thing, GENERATORS) else gc.get_referents(thing)[:200]
