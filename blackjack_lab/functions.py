"""Looks inside a student's function, and makes altered copies of it and of its helpers."""

import contextlib
import dis
import inspect
import types
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

Function = Callable[..., Any]


def unchanged(value: Any) -> Any:
    return value


def family(function: Any) -> list[Any]:
    """A function, and the helpers written beside it that it uses."""
    members = [function]
    for member in members:  # the list grows as helpers turn up
        for value in outside_names(member).values():
            if inspect.isfunction(value) and value.__globals__ is function.__globals__ and value not in members:
                members.append(value)
    return members


def outside_names(function: Any) -> dict[str, Any]:
    """The globals and enclosing variables that a function uses."""
    found = {name: function.__globals__[name] for name in _globals(function.__code__) if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not assigned yet
            found[name] = cell.cell_contents
    return found


def reached(function: Any) -> dict[str, Any]:
    """All that a family takes from outside, by name: default arguments too, and attributes such as params.EPS."""
    found: dict[str, Any] = {}
    for member in family(function):
        parameters = inspect.signature(member).parameters.values()
        defaults = {one.name: one.default for one in parameters if one.default is not one.empty}
        waiting, names = list((outside_names(member) | defaults).items()), sorted(_attributes(member.__code__))
        for name, value in waiting:
            found[name if found.get(name, value) is value else f"{name} in {member.__name__}"] = value
            if isinstance(value, types.ModuleType | type | types.FunctionType) and name.count(".") < 2:
                waiting += [(f"{name}.{part}", vars(value)[part]) for part in names if part in vars(value)]
    return found


def copy_family(function: Any, *, recode: Function = unchanged, prepare: Function = unchanged, own: Any = None) -> Any:
    """Copy a function and its helpers, with `recode` applied to their code, and `prepare` to each copy.

    `own(value)` gives the copies their own version of each thing that they take from outside.
    """
    members = family(function)
    # A function that assigns a global must keep the real ones, or its writes would be lost.
    shares = own is None and any(_globals(member.__code__, "STORE_GLOBAL") for member in members)
    names = function.__globals__ if shares else dict(function.__globals__)
    cells = {id(cell): cell for member in members for cell in member.__closure__ or ()}
    new_cells = {key: types.CellType() if own or _holds(cell, members) else cell for key, cell in cells.items()}
    own, copies = own or unchanged, {}
    for member in members:
        closure = tuple(new_cells[id(cell)] for cell in member.__closure__ or ())
        defaults = tuple(own(value) for value in member.__defaults__ or ())
        copy = types.FunctionType(recode(member.__code__), names, member.__name__, defaults or None, closure)
        copy.__kwdefaults__, copy.__dict__ = own(member.__kwdefaults__), own(member.__dict__)
        copies[id(member)] = prepare(copy)

    for member in members:
        enclosed = dict(zip(member.__code__.co_freevars, member.__closure__ or (), strict=True))
        for name, value in outside_names(member).items():
            replacement = copies[id(value)] if id(value) in copies else own(value)
            if name in enclosed:
                new_cells[id(enclosed[name])].cell_contents = replacement
            elif not shares:
                names[name] = replacement
    return copies[id(function)]


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _codes(inner)


@lru_cache(maxsize=1000)
def _attributes(code: types.CodeType) -> set[str]:
    """The names that follow a dot in some code. Those of `agent.rng` would be taken for `np.random`."""
    steps = [one for part in _codes(code) for one in dis.get_instructions(part)]
    dotted = "LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"
    return {one.argval for before, one in pairwise(steps) if one.opname in dotted and before.argval != "rng"}


@lru_cache(maxsize=1000)
def _globals(code: types.CodeType, use: str = "_GLOBAL") -> list[str]:
    """The global names in some code. `agent.w` has nothing to do with a global `w`."""
    return [one.argval for part in _codes(code) for one in dis.get_instructions(part) if one.opname.endswith(use)]


def _holds(cell: types.CellType, members: list[Any]) -> bool:
    with contextlib.suppress(ValueError):  # not assigned yet
        return any(cell.cell_contents is member for member in members)
    return False
