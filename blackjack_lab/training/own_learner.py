"""Compiles a learner that a student wrote, with the checks that ours can do without."""

import re
import threading
import types
import warnings
import weakref
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from blackjack_lab.guard import guarded, is_helper, outside_names
from blackjack_lab.learners.agent import Learner
from blackjack_lab.training.loop import episode_loop
from blackjack_lab.training.plan import Plan

# The first episodes run as plain Python, where a slip gives an ordinary traceback.
TRIAL_EPISODES = 200
TRIAL_STEPS = 2_000


_compiled: dict[Any, Any] = {}
_tried: set[Any] = set()
_told: weakref.WeakSet[Plan] = weakref.WeakSet()
_lock = threading.Lock()


def has_passed_trial(learner: Learner, shape: tuple[int, ...]) -> bool:
    """Whether this very code has got through its first episodes on a table of this shape."""
    return (_fingerprint(learner, set()), shape) in _tried


def compile_own(plan: Plan, shape: tuple[int, ...], signature: tuple[Any, ...]) -> Any:
    """The compiled loop for arguments of these types, or None if numba cannot make one."""
    with _lock:
        key = _fingerprint(plan.learner, set())
        _tried.add((key, shape))
        if key not in _compiled:
            _compiled[key] = _compile(plan.learner, signature)
        loop, excuse = _compiled[key]
        if excuse and plan not in _told:  # once, not for each seed of a sweep
            _told.add(plan)
            print(excuse)
        return loop


def _compile(learner: Learner, signature: tuple[Any, ...]) -> tuple[Any, str]:
    # The learner may make lists and arrays, so it keeps reference counting; the loop around it need not.
    loop = episode_loop(guarded(learner, register_jitable(forceinline=True, boundscheck=True, _nrt=True)))
    options: dict[str, Any] = {"nogil": True, "_nrt": False}
    compiled = numba.njit(loop, **options)
    try:
        with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
            compiled.compile(signature)
        return compiled, ""
    except Exception as error:  # numba reports what it cannot compile in many ways
        reasons = re.findall(r"(?:Untyped|Unknown|Cannot|Use of|Unsupported) [^\x1b\n]*", str(error))
    reason = f" ({reasons[-1][:100]})" if reasons else ""
    return None, f"numba cannot compile {learner.__name__}{reason}, so it runs as plain Python, much more slowly."


def _fingerprint(value: Any, seen: set[Any]) -> Any:
    """Changes with a function's code, helpers or constants, all of which compiling freezes."""
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, value.tobytes()
    if isinstance(value, tuple):
        return tuple(_fingerprint(part, seen) for part in value)
    if isinstance(value, types.FunctionType) and value not in seen:
        seen.add(value)
        uses = outside_names(value).values()
        parts = [part if callable(part) and not is_helper(part, value) else _fingerprint(part, seen) for part in uses]
        return value.__code__, _fingerprint(value.__defaults__, seen), *parts
    return repr(value) if isinstance(value, int | float | str | np.generic) else id(value)
