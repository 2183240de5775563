"""Makes a student's function safe to call: a loop that never ends raises an error instead."""

import ast
import inspect
import types
from collections.abc import Callable, Iterator
from typing import Any

MAX_TURNS = 1_000_000  # for one loop: ten times the longest episode

Function = Callable[..., Any]


class CountTurns(ast.NodeTransformer):
    """Gives every loop a counter. The added code takes the loop's line number, for tracebacks."""

    def count(self, loop: ast.While | ast.For) -> list[ast.stmt]:
        self.generic_visit(loop)
        turns = f"_turns_{loop.lineno}"
        message = f"The loop on line {loop.lineno} went round {MAX_TURNS:,} times. Can it ever end?"
        added = ast.parse(f"{turns} = 0\n{turns} += 1\nif {turns} > {MAX_TURNS}: raise RuntimeError({message!r})")
        for node in ast.walk(added):
            ast.copy_location(node, loop.test if isinstance(loop, ast.While) else loop.iter)
        loop.body[:0] = added.body[1:]
        return [added.body[0], loop]

    visit_For = visit_While = count  # type: ignore[assignment]


def guarded(function: Function, prepare: Function = lambda copy: copy) -> Function:
    """A copy of a function, and of the helpers written beside it, with their loops counted.

    `prepare` is applied to each copy.
    """
    copies: dict[Function, Function] = {}

    def copy_of(original: Any) -> Function:
        if original not in copies:
            names = original.__globals__ | inspect.getclosurevars(original).nonlocals
            copies[original] = prepare(_rebuild(original, names))
            for name, value in outside_names(original).items():
                if is_helper(value, original):
                    names[name] = copy_of(value)
        return copies[original]

    return copy_of(function) if inspect.isfunction(function) else function


def outside_names(function: Any) -> dict[str, Any]:
    """The globals and enclosing variables that a function uses."""

    def used(code: types.CodeType) -> Iterator[str]:
        yield from code.co_names
        for inner in code.co_consts:
            if isinstance(inner, types.CodeType):
                yield from used(inner)

    found = {name: function.__globals__[name] for name in used(function.__code__) if name in function.__globals__}
    return found | dict(inspect.getclosurevars(function).nonlocals)


def is_helper(value: Any, function: Function) -> bool:
    return inspect.isfunction(value) and value.__module__ == function.__module__


def _rebuild(function: Any, names: dict[str, Any]) -> Function:
    code, closure = function.__code__, function.__closure__
    definition = _definition(code)
    if definition is not None:
        module = compile(ast.Module([CountTurns().visit(definition)], []), code.co_filename, "exec")
        code = next(part for part in module.co_consts if getattr(part, "co_name", "") == code.co_name)
        closure = None
    else:
        names = function.__globals__
    copy = types.FunctionType(code, names, function.__name__, function.__defaults__, closure)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _definition(code: types.CodeType) -> ast.FunctionDef | None:
    """A function's syntax tree. None if there is no source, or if a copy would behave differently."""
    try:
        tree = ast.parse(_source(code))
    except (OSError, SyntaxError):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            ast.increment_lineno(node, code.co_firstlineno - first_line)
            return None if any(isinstance(part, ast.Global | ast.Nonlocal) for part in ast.walk(node)) else node
    return None


def _source(code: types.CodeType) -> str:
    source = inspect.getsource(code)
    return "if True:\n" + source if source[0].isspace() else source  # keeps the columns of a nested function
