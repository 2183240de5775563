"""Checks the arguments of a run, all before any training starts."""

import copy
import inspect
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from blackjack_lab import arguments, learners
from blackjack_lab.exact.policies import policy_rows
from blackjack_lab.games.task import Task
from blackjack_lab.learners.agent import Learner
from blackjack_lab.model.mdp import Model, share
from blackjack_lab.training.schedules import Harmonic, by_stage, stage_starts

MAX_EPISODES = 10_000_000_000
MAX_STEPS = 100_000
DEFAULT_MAX_STEPS = 10_000
DEFAULTS: dict[str, Any] = {
    "epsilon": 0.1,
    "alpha": None,
    "gamma": 1.0,
    "policy": None,
    "behaviour": None,
    "target_epsilon": None,
    "weighted": True,
    "n": 4,
    "lam": 0.9,
    "initial": 0.0,
    "exploring_starts": False,
    "start": None,
    "max_steps": None,
    "compiled": True,
}
SPECIAL = set().union(*learners.SETTINGS.values())


@dataclass(frozen=True, eq=False)
class Plan:
    """All that decides a run, except its seed."""

    learner: Learner
    task: Task
    episodes: int
    settings: dict[str, Any]
    model: Model | None  # what to sample; None to step the real environment
    stage_ends: np.ndarray
    dials: np.ndarray  # the agent's dials in each stage
    policy: np.ndarray  # in rows; empty if there is none
    behaviour: np.ndarray

    def with_own_env(self) -> "Plan":
        """For runs that may overlap: if they shared an environment, they would deal each other's cards."""
        return self if self.model else replace(self, task=replace(self.task, env=copy.deepcopy(self.task.env)))


def understands(learner: Learner, setting: str) -> bool:
    """Whether a setting means anything to a learner. A learner of your own may use them all."""
    return setting not in SPECIAL or setting in learners.SETTINGS.get(learner, SPECIAL)


def settings_for(learner: Learner, among: list[Learner], settings: dict[str, Any]) -> dict[str, Any]:
    """One learner's part of the settings that several share. One that nobody uses is kept, for make_plan to refuse."""
    return {
        name: value
        for name, value in settings.items()
        if understands(learner, name) or not any(understands(other, name) for other in among)
    }


def check_learner(learner: Any) -> Learner:
    if not inspect.isfunction(learner):
        raise TypeError(f"learner must be a function such as bl.sarsa, not {arguments.describe(learner)}")
    arguments.takes("learner", learner, "world", "agent")
    return learner


def check_learners(given: Any) -> list[Learner]:
    """One learner, or a list of them, as a list."""
    return [check_learner(one) for one in (given if isinstance(given, list | tuple) else [given])]


def check_names(given: dict[str, Any], also: list[str]) -> None:
    for name in given:
        if name not in DEFAULTS:
            hint = arguments.guess(name, [*DEFAULTS, *also])
            raise TypeError(f"unknown setting {name!r}.{hint} The settings are {', '.join(DEFAULTS)}.")


def make_plan(learner: Any, task: Task, episodes: Any, given: dict[str, Any]) -> Plan:
    learner = check_learner(learner)
    check_names(given, also=["episodes", "seed"])
    for name, value in given.items():
        if value is not None and not understands(learner, name):
            users = ", ".join(other.__name__ for other in learners.SETTINGS if understands(other, name))
            raise TypeError(f"{learner.__name__} does not use {name}; it is for {users}")
    episodes = arguments.whole("episodes", episodes, 0, MAX_EPISODES)
    settings = DEFAULTS | given
    if settings["max_steps"] is None:
        settings["max_steps"] = min(task.time_limit or DEFAULT_MAX_STEPS, MAX_STEPS)
    settings["max_steps"] = min(
        arguments.whole("max_steps", settings["max_steps"], 1, MAX_STEPS), task.time_limit or MAX_STEPS
    )
    settings["n"] = arguments.whole("n", settings["n"], 1, 1000)
    for name, low, high in ("gamma", 0, 1), ("lam", 0, 1), ("initial", -(10**9), 10**9):
        settings[name] = arguments.number(name, settings[name], low, high)
    for name in "weighted", "exploring_starts", "compiled":
        settings[name] = arguments.flag(name, settings[name])

    ends = np.append(stage_starts(episodes)[1:], episodes)
    dials = _dials(learner, settings, episodes)
    return Plan(
        learner, task, episodes, settings, _model(task, settings), ends, dials, *_policies(learner, task, settings)
    )


def _dials(learner: Learner, settings: dict[str, Any], episodes: int) -> np.ndarray:
    epsilon = by_stage("epsilon", settings["epsilon"], episodes)
    first = np.ones_like(epsilon) if settings["exploring_starts"] else epsilon
    target = epsilon * (learner is not learners.off_policy_mc)
    if settings["target_epsilon"] is not None:
        target = by_stage("target_epsilon", settings["target_epsilon"], episodes)
    alpha = np.zeros_like(epsilon)  # 0 tells the agent to go by its visit counts
    if settings["alpha"] is not None and not isinstance(settings["alpha"], Harmonic):
        alpha = by_stage("alpha", settings["alpha"], episodes)
        if alpha[0] == 0:
            raise ValueError("alpha must be above 0 and at most 1, or None for the 1/N average")
        alpha = np.maximum(alpha, 1e-300)  # a schedule may still fall to nothing
    return np.column_stack([epsilon, first, target, alpha])


def _policies(learner: Learner, task: Task, settings: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """The policy to predict, and the fixed policy to play."""
    policy = behaviour = np.zeros((0, task.spaces.n_actions))
    if settings["policy"] is not None:
        policy = behaviour = policy_rows(task, settings["policy"])
    elif learner in (learners.mc_prediction, learners.td_prediction):
        if task.spaces.n_actions > 1:
            raise ValueError(f"{learner.__name__} needs policy=, the policy whose values it is to predict")
        policy = behaviour = task.legal.astype(float)
    elif not settings["weighted"] and learner is learners.off_policy_mc:
        raise ValueError("weighted=False is for prediction: give policy= too")

    if settings["behaviour"] is not None:
        behaviour = policy_rows(task, settings["behaviour"], "behaviour")
    elif len(policy) and learner is learners.off_policy_mc:  # play the target, softened
        epsilon = arguments.number("epsilon", settings["epsilon"], 0, 1)
        behaviour = (1 - epsilon) * policy + epsilon * share(task.legal)
    if len(policy) and ((policy > 0) & (behaviour == 0)).any():
        raise ValueError("behaviour must sometimes take every action that policy takes, or some returns are never seen")
    return np.ascontiguousarray(policy), np.ascontiguousarray(behaviour)


def _model(task: Task, settings: dict[str, Any]) -> Model | None:
    model = task.known_model if settings["compiled"] else None
    if not settings["exploring_starts"] and settings["start"] is None:
        return model
    if settings["exploring_starts"] and settings["start"] is not None:
        raise ValueError("give exploring_starts or start, not both")
    if model is None:
        raise ValueError(
            "exploring_starts and start need a model, because a real environment chooses its own start; "
            f"here {task.why_unknown or 'compiled=False'}"
        )
    return _started(model, None if settings["start"] is None else task.row_of(settings["start"]))


@lru_cache(maxsize=2)
def _started(model: Model, row: int | None) -> Model:
    """The same game from one observation, or from all alike."""
    start = 1 / np.bincount(model.row)[model.row] * (row is None or model.row == row)
    return replace(model, start=start / start.sum())
