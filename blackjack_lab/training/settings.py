"""The settings of a run, stated once."""

import inspect
import numbers
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

import numpy as np

from blackjack_lab import arguments
from blackjack_lab.games.task import Task
from blackjack_lab.learners.agent import Agent, Learner
from blackjack_lab.learners.declaration import declaration_of
from blackjack_lab.training.schedules import Harmonic

MAX_EPISODES = 10_000_000_000
MAX_STEPS = 100_000
DEFAULT_MAX_STEPS = 10_000
# 1/N never forgets the first, worthless targets, so it cannot carry a reward along a long episode.
LONG_EPISODE_ALPHA = Harmonic(10)
PESSIMISTIC_START = -300
OPTIONAL = "alpha", "policy", "behaviour", "target_epsilon", "weighted", "n", "lam"  # only some learners use these
SYMBOLS = {"epsilon": "ε", "alpha": "α", "gamma": "γ", "lam": "λ", "target_epsilon": "target ε"}


@dataclass(frozen=True, eq=False)
class Settings(Mapping[str, Any]):
    """All that decides a run. It reads as a dict too, so `train(learner, env, **run.settings)` repeats one."""

    episodes: int = 100_000
    seed: int | None = None  # None picks a new one
    epsilon: Any = 0.1  # the chance of a random action: a number, a Decay, or f(episode)
    alpha: Any = None  # the step size: as for epsilon, or a Harmonic. None is 1/N, the default on the card games
    gamma: float = 1.0  # the discount
    policy: Any = None  # predict this policy's values, instead of learning to play
    behaviour: Any = None  # for off-policy learners, a policy to play; "soft" is `policy` softened by epsilon
    target_epsilon: Any = None  # for expected_sarsa: the target policy's ε, if it is not epsilon
    weighted: bool = True  # for off_policy_mc: weighted or ordinary importance sampling
    n: int = 4  # for n_step_sarsa
    lam: float = 0.9  # for sarsa_lambda
    initial: Any = 0.0  # the value that every table entry starts from, or an earlier run to carry on from
    exploring_starts: bool = False  # begin in a random state, with a random action
    start: Any = None  # begin every episode at this observation
    max_steps: Any = None  # cut episodes here; by default at the env's time limit, else at 10,000
    compiled: bool = True  # False steps the real environment, in plain Python
    own: Mapping[str, Any] = field(default_factory=dict)  # those that the learner declares for itself

    @property
    def first_value(self) -> float:
        """The value of an entry that has never been updated."""
        return self.initial if isinstance(self.initial, float) else self.initial.settings.first_value

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name) if name in DEFAULTS else self.own[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*DEFAULTS, *self.own])

    def __len__(self) -> int:
        return len(DEFAULTS) + len(self.own)

    def __or__(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        return {**self, **changes}


DEFAULTS: dict[str, Any] = {one.name: one.default for one in fields(Settings) if one.name != "own"}
# The other arguments of sweep and explore, and the columns of a sweep's table.
RESERVED = "seeds checkpoints measure executor view play learner steps reward value regret error".split()  # noqa: SIM905

Call = TypeVar("Call")


def takes_settings(function: Call) -> Call:
    """Spell out a function's **settings in its signature, where help and tab completion find them."""
    target: Any = function
    signature = inspect.signature(target)
    *named, rest = signature.parameters.values()
    missing = [name for name in DEFAULTS if name not in signature.parameters and f"{name}s" not in signature.parameters]
    added = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=DEFAULTS[name]) for name in missing]
    target.__signature__ = signature.replace(parameters=[*named, *added, rest])
    return function


def understands(learner: Learner, name: str) -> bool:
    """Whether a setting means anything to a learner."""
    declared = declaration_of(learner)
    if name in declared.defaults or (name == "policy" and declared.predicts):
        return True
    return name in DEFAULTS and (name not in OPTIONAL or declared.uses is None or name in declared.uses)


def settings_for(learner: Learner, among: list[Learner], given: Mapping[str, Any]) -> dict[str, Any]:
    """One learner's part of the settings that several share. One that nobody uses is kept, to be refused."""
    return {
        name: value
        for name, value in given.items()
        if understands(learner, name) or not any(understands(other, name) for other in among)
    }


def check_settings(learner: Learner, task: Task, given: Mapping[str, Any]) -> Settings:
    """Fill in the defaults, and check the plain values. Schedules and policies are checked as they are read."""
    declared = declaration_of(learner)
    for name, value in given.items():
        _check_name(learner, name, value)
    chosen = dict(DEFAULTS)
    if not task.is_cards and understands(learner, "alpha"):
        chosen["alpha"] = LONG_EPISODE_ALPHA
    if declared.pessimist and given.get("policy") is None and _may_only_cost(task):
        chosen["initial"] = PESSIMISTIC_START
    chosen |= {**declared.defaults, **given}
    if chosen["behaviour"] is None:
        chosen["behaviour"] = declared.defaults.get("behaviour")

    chosen["episodes"] = arguments.whole("episodes", chosen["episodes"], 0, MAX_EPISODES)
    longest = min(task.time_limit or MAX_STEPS, MAX_STEPS)
    if chosen["max_steps"] is None:
        chosen["max_steps"] = longest if task.time_limit else DEFAULT_MAX_STEPS
    chosen["max_steps"] = min(arguments.whole("max_steps", chosen["max_steps"], 1, MAX_STEPS), longest)
    chosen["n"] = arguments.whole("n", chosen["n"], 1, 1000)
    for name in "gamma", "lam":
        chosen[name] = arguments.number(name, chosen[name], 0, 1)
    if not hasattr(chosen["initial"], "memory"):
        chosen["initial"] = arguments.number("initial", chosen["initial"], -(10**9), 10**9)
    for name in "weighted", "exploring_starts", "compiled":
        chosen[name] = arguments.flag(name, chosen[name])
    own_names = [name for name in declared.defaults if name not in DEFAULTS]
    own = {name: _own_value(name, chosen.pop(name), declared.defaults[name]) for name in own_names}
    return Settings(own=own, **chosen)


def check_own_name(name: str) -> None:
    if name in vars(Agent) or name in RESERVED:
        raise ValueError(f"the name {name!r} is taken; give the learner's own setting or table another")


def spell(name: str, value: Any) -> str:
    """A setting, as a picture's heading shows it."""
    symbol = SYMBOLS.get(name, name.replace("_", " "))
    if isinstance(value, bool):
        return symbol if value else f"not {symbol}"
    if name == "initial" and not isinstance(value, float):
        return f"after {value.episodes:,} earlier episodes"
    if name in ("policy", "behaviour") or callable(value) or isinstance(value, np.ndarray):
        title = getattr(value, "__name__", "<lambda>")
        return f"a given {symbol}" if title == "<lambda>" else f"{symbol} = {title}"
    if isinstance(value, numbers.Real):
        return f"{symbol} = {float(value):g}"
    return f"{symbol} = {'1/N' if value is None else value}"


def _may_only_cost(task: Task) -> bool:
    return task.known_model.reward.max() <= 0 if task.known_model else not task.is_cards


def _check_name(learner: Learner, name: str, value: Any) -> None:
    if understands(learner, name):
        return
    if name not in DEFAULTS:
        known = [one for one in DEFAULTS | dict(declaration_of(learner).defaults) if understands(learner, one)]
        raise TypeError(
            f"unknown setting {name!r}.{arguments.guess(name, known + RESERVED[:5])} "
            f"{learner.__name__} takes {', '.join(known)}; @bl.learner declares more."
        )
    is_default = isinstance(value, numbers.Real) and value == DEFAULTS[name]  # as another run's settings hold it
    if value is not None and not is_default:
        takes = ", ".join(one for one in OPTIONAL if understands(learner, one))
        raise TypeError(f"{learner.__name__} does not use {name}; of the optional settings it takes {takes or 'none'}")


def _own_value(name: str, value: Any, default: Any) -> Any:
    """A value of the same kind as the default, so that moving a slider does not compile anew."""
    check_own_name(name)
    if isinstance(default, bool | np.bool_):
        return arguments.flag(name, value)
    if isinstance(default, np.ndarray) or isinstance(value, np.ndarray):
        array = np.array(value, order="C")
        if array.dtype.kind not in "biuf":
            raise TypeError(f"{name} must be an array of numbers, not {arguments.describe(value)}")
        return array
    if not isinstance(value, numbers.Real) or isinstance(value, bool) or np.isnan(float(value)):
        raise TypeError(f"{name} must be a number, not {arguments.describe(value)}")
    number = float(value)
    return int(number) if isinstance(default, numbers.Integral) and number.is_integer() else number
