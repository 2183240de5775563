"""Makes a student's function safe to call: a loop that never ends raises an error instead."""

import ast
import ctypes
import inspect
import types
from typing import Any

from blackjack_lab.functions import Function, copy_family

MAX_TURNS = 1_000_000  # for one loop: ten times the longest episode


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


def raise_in(thread: int, error: type[BaseException]) -> None:
    """Break into another thread, as Ctrl-C would."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


def guarded(function: Function) -> Function:
    """A copy of a function, and of the helpers written beside it, with their loops counted."""
    return copy_family(function, recode=count_turns) if inspect.isfunction(function) else function


def count_turns(code: types.CodeType) -> types.CodeType:
    """The same code with its loops counted, if its source can be found."""
    try:
        source = inspect.getsource(code)
        tree = ast.parse("if True:\n" + source if source[0].isspace() else source)  # keeps a nested function's columns
    except (OSError, SyntaxError):
        return code
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            ast.increment_lineno(node, code.co_firstlineno - first_line)
            # Compiled inside a function that has the same variables, it fits the same closure.
            scope = "pass" if node.name in code.co_freevars else f"global {node.name}"
            module: Any = ast.parse(f"def outer({', '.join(code.co_freevars)}): {scope}")
            module.body[0].body.append(CountTurns().visit(node))
            counted = _inner(_inner(compile(module, code.co_filename, "exec"), "outer"), node.name)
            return counted if counted.co_freevars == code.co_freevars else code
    return code


def _inner(code: types.CodeType, name: str) -> types.CodeType:
    return next(part for part in code.co_consts if getattr(part, "co_name", "") == name)
