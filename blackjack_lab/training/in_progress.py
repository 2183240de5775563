"""A run in progress: its agent and its world, played in short bursts."""

import secrets
import time
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np

from blackjack_lab import arguments, learners
from blackjack_lab.exact.optimum import best_actions
from blackjack_lab.exact.result import Rows
from blackjack_lab.guard import guarded
from blackjack_lab.learners.agent import Agent
from blackjack_lab.model.mdp import share
from blackjack_lab.model.sampler import TOTAL_STEPS, make_sampler
from blackjack_lab.training import own_learner
from blackjack_lab.training.loop import compiled_loop, episode_loop
from blackjack_lab.training.plan import Plan
from blackjack_lab.training.run import Run
from blackjack_lab.training.schedules import Harmonic
from blackjack_lab.training.stepped import SteppedWorld

BURST_SECONDS = 0.02  # compiled code is deaf to Ctrl-C and to sliders, so it must come up for air


def check_seed(seed: Any) -> int:
    return secrets.randbelow(10**9) if seed is None else arguments.whole("seed", seed, 0, 2**64 - 1)


class Training:
    """A run in progress. Where it pauses makes no difference to what it learns."""

    def __init__(self, plan: Plan, seed: int | None) -> None:
        self.plan, self.seed, self.done = plan, check_seed(seed), 0
        self.ours = plan.learner in learners.SETTINGS
        self.agent = make_agent(plan, self.seed)
        max_steps = plan.settings["max_steps"]
        self.world = (
            make_sampler(plan.model, self.agent.rng, max_steps)
            if plan.model
            else SteppedWorld(plan.task, self.agent, max_steps)
        )
        self.inputs: tuple[Any, ...] = self.world, self.agent, plan.stage_ends, plan.dials
        if self.ours and not plan.model:
            self.inputs = self.world, _viewed(self.agent), plan.stage_ends.data, plan.dials.data
        self.loop = episode_loop(plan.learner if self.ours else guarded(plan.learner))
        self.to_compile, self.compiled, self.burst = plan.model is not None, False, 200

    def play(self, stop: int) -> Iterator[None]:
        """Play up to episode `stop`, yielding after each burst."""
        while self.done < stop:
            steps = int(self.world.now[TOTAL_STEPS])
            if self.to_compile and (self.ours or self._trial_is_over(steps)):
                self._compile()
            began = time.perf_counter()
            try:
                self.done = self.loop(*self.inputs, self.done, stop, steps + self.burst)
            except Exception as error:
                if self.compiled and not self.ours:
                    name = self.plan.learner.__name__
                    error.add_note(f"{name} was compiled by then. To see its line, train with compiled=False.")
                raise
            speed = (self.world.now[TOTAL_STEPS] - steps) / (time.perf_counter() - began + 1e-9)
            self.burst = max(int(speed * BURST_SECONDS), self.burst // 2, 1)
            yield

    def _compile(self) -> None:
        # Working out the types takes longer than a thousand hands, so we do it once, not at each burst.
        types = tuple(numba.typeof(argument) for argument in (*self.inputs, 0, 0, 0))
        learner, self.to_compile = self.plan.learner, False
        loop = compiled_loop(learner) if self.ours else own_learner.compile_own(self.plan, self.agent.q.shape, types)
        if loop:
            self.loop, self.compiled, self.burst = loop.compile(types), True, 20_000

    def _trial_is_over(self, steps: int) -> bool:
        if self.done == 0:
            return own_learner.has_passed_trial(self.plan.learner, self.agent.q.shape)
        return self.done >= own_learner.TRIAL_EPISODES or steps >= own_learner.TRIAL_STEPS

    def result(self) -> Run:
        plan, agent = self.plan, self.agent
        legal = np.zeros(agent.q.shape, dtype=bool)
        listed = np.arange(agent.q.shape[1]) < agent.n_legal[:, None]
        legal[np.nonzero(listed)[0], agent.legal[listed]] = True
        if not (np.isfinite(agent.q[legal]).all() and np.isfinite(agent.v).all()):
            raise ValueError(
                f"{plan.learner.__name__} left NaN or infinity in its table. Either the updates diverged, "
                "or a sum took in illegal actions, whose value is minus infinity."
            )
        q = np.where(legal, agent.q, -np.inf)
        predicts = len(agent.policy) > 0
        policy = agent.policy.copy() if predicts else share(best_actions(q, legal, tolerance=0))
        start = plan.settings["initial"]
        learns_v = (agent.v != start).any() or agent.state_visits.any()
        v = agent.v.copy() if learns_v else (policy * np.where(legal, q, 0)).sum(axis=1)
        visits = agent.visits.copy()
        seen = visits.any(axis=1) | (legal & (q != start)).any(axis=1) | (agent.v != start)
        return Run(
            *(plan.task, agent.gamma, Rows(q, v, policy, seen), plan.learner.__name__, plan.settings, self.seed),
            *(self.done, int(self.world.now[TOTAL_STEPS]), float(self.world.earned[0]), predicts, visits),
        )


def _viewed(agent: Agent) -> Agent:
    """The same tables as memoryviews, whose single entries plain Python reads much faster."""
    views: dict[str, Any] = {
        name: table.data if table.ndim < 3 else [layer.data for layer in table]
        for name, table in agent._asdict().items()
        if isinstance(table, np.ndarray)
    }
    views |= {name: list(views[name]) for name in ("dials", "states", "actions", "rewards", "chances")}  # faster still
    return agent._replace(**views)


def make_agent(plan: Plan, seed: int) -> Agent:
    settings, legal = plan.settings, plan.task.legal
    q = np.where(legal, settings["initial"], -np.inf)
    longest = settings["max_steps"] + 1
    return Agent(
        rng=np.random.Generator(np.random.SFC64(seed)),
        dials=plan.dials[0].copy(),
        gamma=settings["gamma"],
        n=settings["n"],
        lam=settings["lam"],
        weighted=settings["weighted"],
        harmonic=float(settings["alpha"].c) if isinstance(settings["alpha"], Harmonic) else 1.0,
        q=q,
        visits=np.zeros(q.shape, dtype=np.int64),
        v=np.full(len(q), settings["initial"]),
        state_visits=np.zeros(len(q), dtype=np.int64),
        twins=np.array([q, q]),
        twin_visits=np.zeros((2, *q.shape), dtype=np.int64),
        scratch=np.zeros(q.shape),
        n_legal=legal.sum(axis=1).astype(np.uint32),
        legal=np.argsort(~legal, axis=1, kind="stable").astype(np.uint32),
        policy=plan.policy.copy(),
        behaviour=plan.behaviour.copy(),
        # Unsigned numbers spare compiled code the test for a negative index.
        states=np.zeros(longest, dtype=np.uint32),
        actions=np.zeros(longest, dtype=np.uint32),
        rewards=np.zeros(longest),
        chances=np.zeros(longest),
    )
