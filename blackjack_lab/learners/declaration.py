"""`learner`: the decorator that tells `train` what it cannot see in a learner's code."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from blackjack_lab import arguments, functions
from blackjack_lab.model.jit import jitable


@dataclass(frozen=True)
class Declaration:
    defaults: Mapping[str, Any] = field(default_factory=dict)
    tables: Callable[..., Mapping[str, Any]] | None = None
    uses: tuple[str, ...] | None = None
    predicts: bool = False
    averages: bool = False
    pessimist: bool = False
    advice: str = ""


def learner(
    function: Any = None,
    /,
    *,
    tables: Callable[..., Mapping[str, Any]] | None = None,
    uses: Iterable[str] | None = None,
    predicts: bool = False,
    averages: bool = False,
    pessimist: bool = False,
    advice: str = "",
    **defaults: Any,
) -> Any:
    """Declare a learner. `@learner(c=2.0)` gives it `agent.c`, and lets train, sweep and explore take `c=`.

    tables     a function of (states, actions, any of its settings) that gives {name: array}, for `agent.name`
    uses       which of train's optional settings make sense for it; by default, all
    predicts   True if it needs a policy to predict
    averages   True if it is taught with steps of 1/N, so that explore offers no α unless it is given one
    pessimist  True if, where steps only cost, its table must start below the true values
    advice     what a run should say if it has failed to learn a game
    """
    if tables is not None and not callable(tables):
        raise TypeError('tables must be a function, such as lambda states, actions: {"seen": np.zeros(states)}')
    uses = None if uses is None else tuple(uses)
    declaration = Declaration(defaults, tables, uses, predicts, averages, pessimist, advice)

    def declare(function: Any) -> Any:
        check_learner(function).declaration = declaration
        return jitable(function) if is_ours(function) else function

    return declare if function is None else declare(function)


def declaration_of(function: Any) -> Declaration:
    """A function that has no declaration takes that of a learner which it calls."""
    if hasattr(function, "declaration"):
        return function.declaration
    called = {value for value in functions.reached(function).values() if inspect.isfunction(value)}
    declared = [value.declaration for value in called if hasattr(value, "declaration")]
    return declared[0] if len(declared) == 1 else Declaration()


def is_ours(function: Any) -> bool:
    """The package's own learners are compiled on trust, and kept on disk."""
    return str(function.__module__).startswith("blackjack_lab.")


def check_learner(function: Any) -> Any:
    plain_agent = (
        " To grade an agent that plays a Gymnasium env itself, call it as usual, and give its table to "
        "bl.from_q(Q, env); bl.diagnose checks its updates."
    )
    if not inspect.isfunction(function):
        advice = "" if isinstance(function, str) else plain_agent
        raise TypeError(f"learner must be a function such as bl.sarsa, not {arguments.describe(function)}.{advice}")
    signature = inspect.signature(function)
    names = list(signature.parameters)
    try:
        signature.bind("world", "agent")
        fits = len(names) < 2 or not (names[0].startswith("env") and names[1] != "agent")
    except TypeError:
        fits = False
    if not fits:
        raise TypeError(f"learner must be a function that takes (world, agent), and plays one episode.{plain_agent}")
    return function


def check_learners(given: Any) -> list[Any]:
    """One learner, or a list of them, as a list."""
    return [check_learner(one) for one in (given if isinstance(given, list | tuple) else [given])]
