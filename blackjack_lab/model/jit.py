"""Lets numba compile our plain Python functions and methods without a second copy of them."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.extending import models, overload_attribute, overload_method, register_jitable, register_model, typeof_impl

# Helpers are pasted into their callers. None of them allocates, so reference counting (_nrt),
# which would cost more than the learning, is switched off.
INLINED: dict[str, Any] = {"forceinline": True, "error_model": "numpy", "_nrt": False}

jitable = register_jitable(**INLINED)


def compile_cached(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on the first call, and keep the machine code on disk where a folder is writable."""
    try:
        return numba.njit(function, cache=True, nogil=True, **options)
    except RuntimeError:  # numba found nowhere to write
        return numba.njit(function, nogil=True, **options)


class Borrowed(types.NamedTuple):
    """numba's type for a world or an agent. Python owns their arrays for as long as a loop runs."""


@register_model(Borrowed)
class BorrowedModel(models.TupleModel):
    def traverse(self, builder: Any) -> list[Any]:
        return []  # nothing to count references to, even in a learner that allocates


def jit_methods(cls: type, **options: Any) -> None:
    """Make the methods and properties of a NamedTuple class usable in compiled code."""
    typeof_impl.register(cls)(lambda value, context: Borrowed([typeof_impl(part, context) for part in value], cls))
    for name, member in inspect.getmembers(cls):
        function = member.fget if isinstance(member, property) else member
        if inspect.isfunction(function) and not name.startswith("_"):
            attach: Any = overload_attribute if isinstance(member, property) else overload_method
            attach(types.NamedTuple, name, jit_options=INLINED | options)(_only_for(cls, function))


def _only_for(cls: type, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def choose(self: Any, *args: Any, **kwargs: Any) -> Callable[..., Any] | None:
        return function if self.instance_class is cls else None

    return choose
