"""The engine that checks exercises. The exercises themselves are in notebooks/exercises/."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name != "EXERCISES":
        raise AttributeError(name)
    from blackjack_lab.exercises.catalogue import PACKAGED, catalogue

    return {name: one for name, one in catalogue(PACKAGED).exercises.items() if one.notebook < "15"}
