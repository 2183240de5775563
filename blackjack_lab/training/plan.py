"""Turns the settings of a run into arrays, all before any training starts."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from blackjack_lab import arguments
from blackjack_lab.exact.policies import policy_rows
from blackjack_lab.games.task import Task
from blackjack_lab.learners.agent import Agent, Learner, agent_with
from blackjack_lab.learners.declaration import Declaration, check_learner, declaration_of
from blackjack_lab.model.mdp import share
from blackjack_lab.model.uniform import make_rng
from blackjack_lab.training.schedules import Harmonic, by_stage, stage_starts
from blackjack_lab.training.settings import DEFAULTS, Settings, check_own_name, check_settings, spell, understands
from blackjack_lab.training.worlds import WorldMaker, world_maker

LEARNED = "q", "visits", "v", "state_visits", "twins", "twin_visits", "scratch"


@dataclass(frozen=True, eq=False)
class Plan:
    """All that the runs of one learner and one choice of settings share, whatever their seeds."""

    learner: Learner
    declared: Declaration
    task: Task
    settings: Settings
    make_world: WorldMaker | None  # None to step the real environment
    stage_ends: np.ndarray
    dials: np.ndarray  # the agent's dials in each stage
    policy: np.ndarray  # in rows; empty if there is none
    behaviour: np.ndarray

    @cached_property
    def in_use(self) -> dict[str, Any]:
        """The settings that shape this run: ε and α where they count, and those declared, given or changed."""
        settings = self.settings
        explores = not len(self.behaviour) or (_is_soft(settings.behaviour) and len(self.policy) > 0)
        names = ["epsilon"] if explores else []
        names += ["alpha"] if understands(self.learner, "alpha") else []
        for name, value in settings.items():
            default = DEFAULTS.get(name)
            changed = value is not None if default is None else value != default
            if name in ("episodes", "seed", "epsilon", "max_steps") or _is_soft(value):
                continue
            if changed or name in self.declared.defaults:
                names.append(name)
        if settings.max_steps != check_settings(self.learner, self.task, {}).max_steps:
            names.append("max_steps")
        return {name: settings[name] for name in names}

    @cached_property
    def spelled(self) -> list[str]:
        return [spell(name, value) for name, value in self.in_use.items()]

    @cached_property
    def first_values(self) -> np.ndarray:
        return np.where(self.task.decides, self.settings.first_value, 0.0)  # nothing follows a goal

    def make_agent(self, seed: int) -> Agent:
        settings = self.settings
        legal, n_legal, packed, observations = _states_of(self.task)
        v = self.first_values.copy()
        q = np.where(legal, v[:, None], -np.inf)
        longest = settings.max_steps + 1
        own = {name: np.copy(value) if np.ndim(value) else value for name, value in settings.own.items()}
        own |= self.make_tables(*q.shape)
        agent = agent_with(tuple(own))(
            rng=make_rng(seed),
            dials=self.dials[0].copy(),
            gamma=settings.gamma,
            n=settings.n,
            lam=settings.lam,
            weighted=settings.weighted,
            harmonic=float(settings.alpha.c) if isinstance(settings.alpha, Harmonic) else 1.0,
            q=q,
            visits=np.zeros(q.shape, dtype=np.int64),
            v=v,
            state_visits=np.zeros(len(q), dtype=np.int64),
            twins=np.array([q, q]),
            twin_visits=np.zeros((2, *q.shape), dtype=np.int64),
            scratch=np.zeros(q.shape),
            observations=observations,
            n_legal=n_legal.copy(),
            legal=packed.copy(),
            policy=self.policy.copy(),
            behaviour=self.behaviour.copy(),
            # Unsigned numbers spare compiled code the test for a negative index.
            states=np.zeros(longest, dtype=np.uint32),
            actions=np.zeros(longest, dtype=np.uint32),
            rewards=np.zeros(longest),
            chances=np.zeros(longest),
            **own,
        )
        if hasattr(settings.initial, "memory"):
            _carry_on(settings.initial.memory, self.memory_of(agent))
        return agent

    def memory_of(self, agent: Agent) -> dict[str, np.ndarray]:
        """All the tables in which an agent may keep what it has learned."""
        return {name: getattr(agent, name) for name in (*LEARNED, *self.table_names(agent))}

    def table_names(self, agent: Agent) -> list[str]:
        return [name for name in agent._fields[len(Agent._fields) :] if name not in self.settings.own]

    def make_tables(self, states: int, actions: int) -> dict[str, np.ndarray]:
        """The tables that the learner declares, new for each run."""
        make = self.declared.tables
        if make is None:
            return {}
        names = list(inspect.signature(make).parameters)
        if len(names) < 2:
            raise TypeError("tables must be a function that takes (states, actions)")
        tables = make(states, actions, **{name: self.settings[name] for name in names[2:] if name in self.settings})
        if not isinstance(tables, Mapping) or not all(isinstance(table, np.ndarray) for table in tables.values()):
            raise TypeError(f"tables must return a dict of NumPy arrays, not {arguments.describe(tables)}")
        for name in tables:
            check_own_name(name)
            if name in self.settings:
                raise ValueError(f"{name!r} cannot be both a setting and a table")
        return {name: table.copy() for name, table in tables.items()}


def make_plan(learner: Any, task: Task, given: Mapping[str, Any]) -> Plan:
    declared = declaration_of(check_learner(learner))
    settings = check_settings(learner, task, given)
    ends = np.append(stage_starts(settings.episodes)[1:], settings.episodes)
    dials, make_world = _dials(settings), world_maker(task, settings)
    policy, behaviour = _policies(learner, declared, task, settings)
    return Plan(learner, declared, task, settings, make_world, ends, dials, policy, behaviour)


@lru_cache(maxsize=1)
def _states_of(task: Task) -> tuple[np.ndarray, ...]:
    """What every agent on a task is told of each state."""
    legal = task.legal
    packed = np.argsort(~legal, axis=1, kind="stable").astype(np.uint32)
    observations = np.ascontiguousarray(task.spaces.integers(task.positions))
    observations.flags.writeable = False
    return legal, legal.sum(axis=1).astype(np.uint32), packed, observations


def _carry_on(earlier: dict[str, np.ndarray], memory: dict[str, np.ndarray]) -> None:
    """Fill a new agent's tables with those of an earlier run."""
    if not earlier:
        raise ValueError("initial must be a number, or a run that was played to its end")
    for name in earlier.keys() & memory.keys():
        if earlier[name].shape != memory[name].shape or (np.isneginf(earlier["q"]) != np.isneginf(memory["q"])).any():
            raise ValueError("initial must be a run on a game with the same states, actions and tables as this one")
        memory[name][...] = earlier[name]


def _is_soft(behaviour: Any) -> bool:
    return isinstance(behaviour, str) and behaviour == "soft"


def _dials(settings: Settings) -> np.ndarray:
    target = epsilon = by_stage("epsilon", settings.epsilon, settings.episodes)
    first = np.ones_like(epsilon) if settings.exploring_starts else epsilon
    if settings.target_epsilon is not None:
        target = by_stage("target_epsilon", settings.target_epsilon, settings.episodes)
    alpha = np.zeros_like(epsilon)  # 0 tells the agent to go by its visit counts
    if settings.alpha is not None and not isinstance(settings.alpha, Harmonic):
        alpha = by_stage("alpha", settings.alpha, settings.episodes)
        if alpha[0] == 0:
            raise ValueError("alpha must be above 0 and at most 1, or None for the 1/N average")
        alpha = np.maximum(alpha, 1e-300)  # a schedule may still fall to nothing
    return np.column_stack([epsilon, first, target, alpha])


def _policies(learner: Learner, declared: Declaration, task: Task, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """The policy to predict, and the fixed policy to play."""
    policy = behaviour = np.zeros((0, task.spaces.n_actions))
    if settings.policy is not None:
        policy = behaviour = policy_rows(task, settings.policy)
    elif declared.predicts:
        if (task.legal[task.decides].sum(axis=1) > 1).any():
            raise ValueError(f"{learner.__name__} needs policy=, the policy whose values it is to predict")
        policy = behaviour = share(task.legal)
    elif not settings.weighted and "weighted" in (declared.uses or ()):
        raise ValueError("weighted=False is for prediction: give policy= too")

    if _is_soft(settings.behaviour):
        if len(policy):
            epsilon = arguments.number("epsilon", settings.epsilon, 0, 1)
            behaviour = (1 - epsilon) * policy + epsilon * share(task.legal)
    elif settings.behaviour is not None:
        behaviour = policy_rows(task, settings.behaviour, "behaviour")
    if len(policy) and ((policy > 0) & (behaviour == 0)).any():
        raise ValueError("behaviour must sometimes take every action that policy takes, or some returns are never seen")
    return np.ascontiguousarray(policy), np.ascontiguousarray(behaviour)
