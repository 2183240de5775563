"""Lets numba compile our plain Python functions and methods without a second copy of them."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, overload_attribute, overload_method, register_jitable, register_model, typeof_impl

# Helpers are pasted into their callers. None of them allocates, so reference counting (_nrt),
# which would cost more than the learning, is switched off.
INLINED: dict[str, Any] = {"forceinline": True, "error_model": "numpy", "_nrt": False}

jitable = register_jitable(**INLINED)
_claimed: set[str] = set()


def compile_cached(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on the first call, and keep the machine code on disk where a folder is writable."""
    return numba.njit(function, cache=_can_cache(), **options)


def compile_keyed(function: Any, name: str, sources: tuple[str, ...], **options: Any) -> Any:
    """`compile_cached`, for a long loop that uses code from other files, whose patterns are `sources`."""
    return compile_cached(_keyed(function, name, sources), nogil=True, **options)


def _keyed(function: Any, name: str, sources: tuple[str, ...]) -> Any:
    """A copy for numba to file under a name of its own.

    It would not notice an edit to another file, and kernels that start together could mix up namesakes.
    """
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    copy.__annotations__ = function.__annotations__
    copy.__qualname__ = f"{function.__name__}_{hashlib.sha256(name.encode() + _digest(sources)).hexdigest()[:16]}"
    return copy


@functools.cache
def _digest(sources: tuple[str, ...]) -> bytes:
    files = sorted(file for pattern in sources for file in Path(__file__).parents[1].glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


@functools.cache
def _can_cache() -> bool:
    try:
        return bool(numba.njit(_keyed, cache=True))
    except RuntimeError:  # numba found nowhere to write
        return False


def spell_types(*kinds: Any) -> str:
    """numba's own names for types leave out which class a world or an agent is."""
    return str([(kind, getattr(kind, "instance_class", None)) for kind in kinds])


class Borrowed(types.NamedTuple):
    """numba's type for a world or an agent. Python owns their arrays for as long as a loop runs."""


@register_model(Borrowed)
class BorrowedModel(models.TupleModel):
    def traverse(self, builder: Any) -> list[Any]:
        return []  # nothing to count references to, even in a learner that allocates


@infer_getattr
class FieldsFirst(AttributeTemplate):
    """A learner's own setting may be called `step`, though a world has a method of that name."""

    key = Borrowed

    def generic_resolve(self, owner: Borrowed, name: str) -> Any:
        return owner[owner.fields.index(name)] if name in owner.fields else None


def jit_methods(cls: type, **options: Any) -> None:
    """Make the methods and properties of a NamedTuple class, and of its subclasses, usable in compiled code."""
    typeof_impl.register(cls)(lambda value, c: Borrowed([typeof_impl(part, c) for part in value], type(value)))
    options = INLINED | {"cache": _can_cache()} | options  # so a new kernel compiles only the student's own lines
    for name, member in inspect.getmembers(cls):
        function = member.fget if isinstance(member, property) else member
        # numba asks only the first to claim a name, so methods that share a name must share their parameters.
        if inspect.isfunction(function) and not name.startswith("_") and name not in _claimed:
            _claimed.add(name)
            attach: Any = overload_attribute if isinstance(member, property) else overload_method
            attach(Borrowed, name, jit_options=options)(_look_up(name, function))


def _look_up(name: str, like: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(like)
    def choose(self: Any, *args: Any, **kwargs: Any) -> Callable[..., Any] | None:
        member = getattr(self.instance_class, name, None)
        function = member.fget if isinstance(member, property) else member
        if not inspect.isfunction(function):
            return None
        sources = "model/*.py", f"{Path(function.__code__.co_filename).parent.name}/*.py"
        return _keyed(function, spell_types(self, *args, kwargs), sources)

    return choose
