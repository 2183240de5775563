"""Compiles a learner with its loop: ours on trust, and a student's with checks."""

import threading
import warnings
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, overload

from blackjack_lab.functions import copy_family, family
from blackjack_lab.guard import count_turns
from blackjack_lab.learners.agent import Agent, Learner
from blackjack_lab.model.jit import compile_keyed, spell_types
from blackjack_lab.training.loop import Loop, episode_loop
from blackjack_lab.training.traps import refusal, traps

LOOP_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
OWN_LOOP_OPTIONS = LOOP_OPTIONS | {"no_cpython_wrapper": True}  # see _doorway
# A student's function may make lists and arrays, so it keeps reference counting; the loop around it need not.
OWN_OPTIONS = OWN_LOOP_OPTIONS | {"_nrt": True, "forceinline": True, "boundscheck": True}

_types: dict[Any, tuple[Any, ...]] = {}
_compiled: dict[Any, "Outcome"] = {}
_lock = threading.Lock()


class Outcome(NamedTuple):
    loop: Loop | None
    why_not: str = ""
    owner: Any = None  # numba's object behind the loop, which must live as long


def types_of(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """The types of a loop's arguments. Working them all out takes longer than a thousand hands, so we remember."""
    world, agent = inputs[:2]
    key = type(world), type(agent), tuple(numba.typeof(own) for own in agent[len(Agent._fields) :])
    if key not in _types:
        _types[key] = tuple(numba.typeof(argument) for argument in (*inputs, 0, 0, 0))
    return _types[key]


@cache
def compile_ours(learner: Learner, types: tuple[Any, ...]) -> Loop:
    """The loop for one of our own learners, compiled once and kept on disk."""
    # A world that deals cards is made of the rules of its game.
    folders = "learners", "model", types[0].instance_class.__module__.split(".")[1]
    sources = (*(f"{folder}/*.py" for folder in folders), "training/loop.py")
    sources += ("/".join(Path(learner.__code__.co_filename).parts[-2:]),)
    name = learner.__name__ + spell_types(*types)
    return compile_keyed(episode_loop(learner), name, sources, **LOOP_OPTIONS).compile(types)


def compile_own(learner: Learner, key: Any, types: tuple[Any, ...]) -> Outcome:
    """The loop for a student's learner, or why there is none. `key` stands for its code and its constants."""
    with _lock:
        if (key, types) not in _compiled:
            _compiled[key, types] = _compile_own(learner, types)
        return _compiled[key, types]


def _compile_own(learner: Learner, types: tuple[Any, ...]) -> Outcome:
    parts = []

    def prepare(function: Any) -> Any:
        parts.append(numba.njit(function, **OWN_OPTIONS))
        return parts[-1]

    try:
        with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
            loop = episode_loop(copy_family(learner, recode=count_turns, prepare=prepare, own=_read_only))
            compiled = numba.njit(loop, **OWN_LOOP_OPTIONS)
            compiled.compile(types)
    except Exception as error:  # numba reports what it cannot compile in many ways
        return Outcome(None, refusal(error, {member.__code__.co_filename for member in family(learner)}))
    found = [trap for part in parts for trap in traps(part)]
    if found:
        return Outcome(None, found[0])
    code = compiled.overloads[types]
    address = code.library.get_pointer_to_function(code.fndesc.llvm_func_name)
    return Outcome(partial(_doorway(types), address), owner=compiled)


@cache
def _doorway(types: tuple[Any, ...]) -> Any:
    """The way from Python into a compiled loop is a third of its code, so all students' loops share one."""

    def enter(address: int, world: Any, agent: Any, ends: Any, dials: Any, done: int, stop: int, pause: int) -> int:
        return _call(address, (world, agent, ends, dials, done, stop, pause))

    return compile_keyed(enter, spell_types(*types), ("model/jit.py",), **LOOP_OPTIONS).compile((numba.intp, *types))


@intrinsic
def _call(_context: Any, address: Any, inputs: Any) -> Any:
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention = context.call_conv
        loop = builder.inttoptr(arguments[0], convention.get_function_type(numba.int64, inputs).as_pointer())
        values = cgutils.unpack_tuple(builder, arguments[1])
        status, done = convention.call_function(builder, loop, numba.int64, inputs, values)
        with builder.if_then(status.is_error):
            convention.return_status_propagate(builder, status)
        return done

    return numba.int64(address, inputs), call


def _read_only(value: Any) -> Any:
    """numba would write to a copy of a default argument's array. This way it refuses."""
    return np.broadcast_to(value, value.shape) if isinstance(value, np.ndarray) else value


@overload(reversed, strict=False)
def _reversed(items: Any) -> Any:
    """numba has no `reversed` of its own, and it is how most people walk an episode backwards."""
    if isinstance(items, numba.types.RangeType):
        return lambda items: range(items.start + (len(items) - 1) * items.step, items.start - items.step, -items.step)
    return lambda items: items[::-1]
