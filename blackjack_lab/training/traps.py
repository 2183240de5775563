"""Finds the lines of a student's learner to which numba would give another meaning than Python does."""

import dis
import linecache
import operator
import re
from collections.abc import Iterator
from typing import Any

from numba import types
from numba.core import ir

from blackjack_lab.functions import family


def traps(compiled: Any) -> Iterator[str]:
    """A trial may never reach such a line, so we read the types that numba worked out for it."""
    for version in compiled.overloads.values():
        type_of = version.type_annotation.typemap
        for block in version.type_annotation.blocks.values():
            for statement in block.body:
                if fault := _fault(statement, type_of):
                    yield f"{quote(statement.loc.filename, statement.loc.line)} {fault}"


def refusal(error: Exception, files: set[str]) -> str:
    """numba's long account of what it cannot compile, in a line."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    reasons = re.findall(r"(?:Untyped|Unknown|Cannot|Use of|Unsupported) [^\n]*", text)
    places = re.findall(r'File "([^"]+)", line (\d+)', text)
    # numba shortens the paths, and names the innermost place first.
    lines = [quote(file, int(line)) for path, line in places for file in files if file.endswith(path.lstrip("./\\"))]
    reason = f" ({reasons[-1][:100]})" if reasons else ""
    return f"numba cannot compile {lines[0].rstrip(',') if lines else 'it'}{reason}."


def suspects(learner: Any) -> str:
    """When all we know is that the two ways differ: the lines that use what most often does."""
    risky = r"\*\*|<<|\bround\(|\b(arg)?sort|\bset\(|(?<!rng)\.(choice|shuffle|permutation)|\brandom\.|\bu?int(8|16|32)"
    lines = []
    for member in family(learner):
        numbers = sorted({line for _, line in dis.findlinestarts(member.__code__) if line})
        lines += [quote(member.__code__.co_filename, line) for line in numbers]
    found = [line for line in lines if re.search(risky, line)]
    if found:
        return f" Try changing {' or '.join(found[:3]).rstrip(',')}."
    return " Look for a whole number that outgrows 64 bits, or that should be a float."


def quote(file: str, line: int) -> str:
    source = linecache.getline(file, line).strip()
    return f"line {line}, `{source}`," if source else f"line {line}"


def _fault(statement: Any, type_of: Any) -> str:
    value: Any = getattr(statement, "value", None)
    holder = stored = None
    if isinstance(statement, ir.SetItem | ir.StaticSetItem):
        holder, stored = type_of[statement.target.name], type_of[statement.value.name]
    elif isinstance(value, ir.Expr) and value.op == "inplace_binop":  # rewards += [reward]
        holder, stored = type_of[value.lhs.name], type_of[value.rhs.name]
    if isinstance(holder, types.List | types.DictType):
        held = holder.dtype if isinstance(holder, types.List) else holder.value_type
        stored = stored.dtype if isinstance(stored, types.List) and not isinstance(held, types.List) else stored
        if _loses(held, stored):
            return "stores a float among whole numbers, where numba would cut it. Start them as 0.0, not 0."
    if isinstance(value, ir.Expr) and (operands := _power(value, type_of)):
        base, power = (type_of[operand.name] for operand in operands[:2])
        if isinstance(base, types.Integer) and isinstance(power, types.Integer):
            fixed = getattr(power, "literal_value", None if value.op == "call" else value.static_rhs)
            if not isinstance(fixed, int) or fixed < 0:
                return "raises a whole number to a power, which numba rounds to 0 if negative. Make the base a float."
    inverts = isinstance(value, ir.Expr) and value.op == "unary" and value.fn is operator.invert
    if inverts and isinstance(type_of[value.value.name], types.Boolean):
        return "puts ~ before True or False, where Python gives -2 or -1. Write `not`."
    return ""


def _loses(held: Any, value: Any) -> bool:
    if isinstance(held, types.BaseTuple) and isinstance(value, types.BaseTuple):
        return any(map(_loses, held, value))
    if isinstance(held, types.Boolean):
        return isinstance(value, types.Number)
    return isinstance(held, types.Integer) and isinstance(value, types.Float)


def _power(expression: Any, type_of: Any) -> list[Any]:
    """The operands, if an expression is a power."""
    if expression.op in ("binop", "inplace_binop") and expression.fn in (operator.pow, operator.ipow):
        return [expression.lhs, expression.rhs]
    if expression.op == "call" and getattr(type_of[expression.func.name], "typing_key", None) is pow:
        return list(expression.args)
    return []
