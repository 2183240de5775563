"""Notices a function that has been swapped for another: a model would not play by it."""

import inspect
import sys
from typing import Any

import gymnasium as gym

DECK = [*range(1, 10), 10, 10, 10, 10]  # as Gymnasium's Blackjack comes


def layers_of(env: Any) -> list[Any]:
    """An environment's wrappers, outermost first, and then the game."""
    return [env, *layers_of(env.env)] if isinstance(env, gym.Wrapper) else [env]


def patched_function(layers: list[Any]) -> str:
    """The name of a replaced function in a game or its wrappers, their classes, or Gymnasium's module for the game.

    A patch may be older than our import, so each function is asked where it was written.
    """
    for layer in layers:
        for name in vars(layer):
            if callable(getattr(type(layer), name, None)):
                return f"its method {name}"
    homes: list[Any] = [cls for layer in layers for cls in type(layer).__mro__]
    if type(layers[-1]).__module__.startswith("gymnasium."):
        homes.append(sys.modules[type(layers[-1]).__module__])
    for home in dict.fromkeys(homes):
        for name, value in vars(home).items():
            if callable(value) and not isinstance(value, type) and name[:2] != "__" and not _is_original(name, value):
                return f"{home.__name__}.{name}"
    return ""


def _is_original(name: str, function: Any) -> bool:
    # functools.wraps copies a function's __module__, but not its globals.
    module = function.__globals__.get("__name__") if inspect.isfunction(function) else inspect.getmodule(function)
    package = str(getattr(module, "__name__", module)).partition(".")[0]
    return package in ("gymnasium", "blackjack_lab", "typing") and getattr(function, "__name__", "") == name
