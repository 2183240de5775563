"""Reads the many forms in which `sweep` takes learners, settings, seeds and checkpoints."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from blackjack_lab import arguments
from blackjack_lab.learners.declaration import check_learner, check_learners
from blackjack_lab.training.train import check_seed

MAX_ROWS = 1_000_000


def entries_of(learners: Any) -> dict[str, tuple[Any, dict[str, Any]]]:
    if not isinstance(learners, Mapping):
        listed = check_learners(learners)
        learners = {learner.__name__: learner for learner in listed}
        if len(learners) < len(listed):
            raise ValueError("two of the learners have the same name; label them with a dict, {label: learner}")
    if not learners:
        raise ValueError("learners must hold at least one learner")
    entries = {label: entry if isinstance(entry, tuple | list) else (entry, {}) for label, entry in learners.items()}
    if not all(len(entry) == 2 and isinstance(entry[1], dict) for entry in entries.values()):
        raise TypeError("learners must map each label to a learner, or to (learner, {settings})")
    return {label: (check_learner(learner), own) for label, (learner, own) in entries.items()}


def swept_of(settings: dict[str, Any], arrays: Iterable[str]) -> dict[str, dict[Any, Any]]:
    """{name: {label: value}} for the settings with several values. One value of those in `arrays` is an array."""
    return {name: choices for name, value in settings.items() if (choices := _choices(name, value, name in arrays))}


def combinations(swept: dict[str, dict[Any, Any]]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each combination of the swept settings, as labels for the table and as values for train."""
    for picked in itertools.product(*(choices.items() for choices in swept.values())):
        labels, values = ({name: pair[side] for name, pair in zip(swept, picked, strict=True)} for side in (0, 1))
        yield labels, values


def _choices(name: str, value: Any, is_array: bool) -> dict[Any, Any] | None:
    """{label: value} if a setting has several values, else None."""
    if is_array or name in ("policy", "behaviour"):  # one policy can itself be an array or a list
        if isinstance(value, dict) and not all(isinstance(label, str) for label in value) and _is_table(value):
            return None
        several = isinstance(value, list) and not all(isinstance(one, list | int | float) for one in value)
    elif name == "start":  # one observation can be a tuple
        several = isinstance(value, list)
    else:
        several = isinstance(value, list | tuple | range) or np.ndim(value) == 1
    if several:
        plain = all(isinstance(one, int | float | np.number) for one in value)
        labels = [one if plain else "1/N" if one is None else _label(one, i) for i, one in enumerate(value, 1)]
        if len(set(labels)) < len(labels):
            raise ValueError(f"two values of {name} look the same; drop one, or label them with a dict")
        value = dict(zip(labels, value, strict=True))
    if isinstance(value, dict) and not value:
        raise ValueError(f"{name} must have at least one value to try")
    return value if isinstance(value, dict) else None


def _is_table(given: dict[Any, Any]) -> bool:
    """Whether a dict is one policy, from states to actions or their values, and not {label: policy}."""
    return all(
        isinstance(one, int | float | np.number | dict) or np.size(one) > 1 == np.ndim(one) for one in given.values()
    )


def _label(value: Any, number: int) -> str:
    """A function's name, or a short description, or else its place in the list."""
    text = getattr(value, "__name__", str(value))
    return text if len(text) < 40 and text != "<lambda>" else f"no. {number}"


def stops_of(checkpoints: Any, episodes: int) -> list[int]:
    if isinstance(checkpoints, Iterable):
        return sorted({arguments.whole("checkpoints", stop, 1, episodes) for stop in checkpoints} | {episodes})
    spaced = np.geomspace(1, 0.01, arguments.whole("checkpoints", checkpoints, 1, 10_000))
    return sorted({min(max(round(episodes * part), 1), episodes) for part in spaced})


def seeds_of(seeds: Any) -> Sequence[int]:
    if not isinstance(seeds, Iterable):
        return range(arguments.whole("seeds", seeds, 1, MAX_ROWS))
    chosen = [check_seed(seed) for seed in itertools.islice(seeds, MAX_ROWS + 1)]
    if not chosen or len(set(chosen)) < len(chosen):
        raise ValueError("seeds must hold at least one seed, and none twice")
    return chosen
