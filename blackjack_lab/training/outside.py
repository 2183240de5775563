"""What a student's learner uses beside its world and its agent: variables of its own, and global random numbers."""

import copy
import pickle
import random
import threading
import types
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from blackjack_lab.functions import copy_family, family, reached
from blackjack_lab.learners.agent import Learner
from blackjack_lab.model.jit import compile_cached
from blackjack_lab.training.loop import Loop

_borrowing = threading.RLock()  # Python has one `random` and one `np.random` for all its threads


def snapshot(learner: Learner) -> dict[Any, Any]:
    """A learner's code and all that it takes from outside, in a form that can be compared. Compiling freezes these."""
    codes = {number: member.__code__ for number, member in enumerate(family(learner))}
    return codes | {name: _content(value) for name, value in reached(learner).items()}


def changed_since(before: dict[Any, Any], learner: Learner) -> list[str]:
    return [name for name, content in snapshot(learner).items() if before.get(name) != content]


def isolated(learner: Learner, wholly: bool) -> Learner:
    """A learner with fresh copies of its default arguments; or, `wholly`, of all its variables."""
    visible = {id(value) for value in learner.__globals__.values()}
    private = {id(value) for member in family(learner) for value in member.__defaults__ or ()} - visible
    memo: dict[int, Any] = {}

    def own(value: Any) -> Any:
        try:
            return copy.deepcopy(value, memo)
        except (TypeError, copy.Error):  # a module or an open file
            return value

    if wholly:
        return copy_family(learner, own=own)

    def with_own_defaults(member: Any) -> Any:
        member.__defaults__ = tuple(own(one) if id(one) in private else one for one in member.__defaults__ or ())
        return member

    return copy_family(learner, prepare=with_own_defaults)


def seeded_plain(loop: Loop, seed: int) -> Loop:
    """The loop, with `random` and `np.random` following the seed while it runs, and put back afterwards."""
    numpy_seed, python_seed = _two_seeds(seed)
    # numba seeds its `random` in NumPy's way, and the two must agree.
    words = np.random.RandomState(python_seed).get_state(legacy=False)["state"]["key"].tolist()
    states: list[Any] = [np.random.RandomState(numpy_seed).get_state(), (3, (*words, len(words)), None)]

    def swap() -> None:
        others = [np.random.get_state(), random.getstate()]
        np.random.set_state(states[0])
        random.setstate(states[1])
        states[:] = others

    def run(*inputs: Any) -> int:
        with _borrowing:
            swap()
            try:
                return loop(*inputs)
            finally:
                swap()

    return run


def seeded_compiled(loop: Loop, seed: int) -> Loop:
    """The same for compiled code. numba has generators of its own for each thread, so a run gets its own thread."""
    thread = ThreadPoolExecutor(1)
    thread.submit(_seed_numba, *_two_seeds(seed)).result()
    return lambda *inputs: thread.submit(loop, *inputs).result()


def draws_globally(learner: Learner) -> bool:
    return any(_draws(value) for value in reached(learner).values())


def _draws(value: Any) -> bool:
    return isinstance(getattr(value, "__self__", None), random.Random | np.random.RandomState)


def _two_seeds(seed: int) -> list[int]:
    return np.random.SeedSequence([seed, 1]).generate_state(2).tolist()


@compile_cached
def _seed_numba(numpy_seed: int, python_seed: int) -> None:
    np.random.seed(numpy_seed)
    random.seed(python_seed)


def _content(value: Any) -> Any:
    if isinstance(value, types.FunctionType):
        return value.__code__
    if _draws(value):
        return value.__name__  # its generator's state is ours to look after
    if isinstance(value, types.ModuleType | type) or (callable(value) and not hasattr(value, "__dict__")):
        return id(getattr(value, "__func__", value))
    try:
        return pickle.dumps(value)
    except Exception:  # objects refuse to be pickled in many ways
        return id(value)
