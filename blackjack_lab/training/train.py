"""`train`, and the run in progress behind it."""

import copy
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numba
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.games.task import env_first, task_of
from blackjack_lab.guard import guarded
from blackjack_lab.learners.agent import Agent, Learner, World
from blackjack_lab.learners.declaration import check_learner, is_ours
from blackjack_lab.model.tally import make_tally
from blackjack_lab.training import outside
from blackjack_lab.training.compile import Outcome, compile_ours, compile_own, types_of
from blackjack_lab.training.loop import Loop, episode_loop
from blackjack_lab.training.plan import Plan, make_plan
from blackjack_lab.training.progress import show_progress
from blackjack_lab.training.run import Run, make_run
from blackjack_lab.training.settings import takes_settings
from blackjack_lab.training.traps import suspects
from blackjack_lab.training.worlds import SteppedWorld, viewed

BURST_SECONDS = 0.02  # compiled code is deaf to Ctrl-C and to sliders, so it must come up for air
# A student's learner begins as plain Python, where a slip gives an ordinary traceback.
TRIAL_EPISODES, TRIAL_STEPS = 200, 2_000
TRIAL_SECONDS = 0.2  # in all of its runs: a planner does much work in a few steps

_verdicts: dict[Any, Outcome] = {}
_seconds_on_trial: dict[Any, float] = defaultdict(float)


@takes_settings
def train(learner: Learner, env: gym.Env, *, episodes: int = 100_000, seed: int | None = None, **settings: Any) -> Run:
    """Run a learner on an environment. The same `seed` gives the same run; None picks a new one.

    `bl.Settings??` explains each setting. The usual ones are epsilon, alpha and gamma.
    """
    env, learner = env_first(env, learner)
    check_learner(learner)
    training = Training(make_plan(learner, task_of(env), settings | {"episodes": episodes}), seed, alone=True)
    total = training.plan.settings.episodes
    show_progress((training.done for _ in training.play(total)), total, " episodes")
    if training.note:
        print(training.note)
    return training.result()


def start(learner: Learner, env: gym.Env, *, seed: int | None = None, **settings: Any) -> "Training":
    """A run for the caller to play, burst by burst. The arguments are those of `train`."""
    return Training(make_plan(learner, task_of(env), settings), seed)


def check_seed(seed: Any) -> int:
    return secrets.randbelow(10**9) if seed is None else arguments.whole("seed", seed, 0, 2**64 - 1)


class Training:
    """A run in progress. Where it pauses makes no difference to what it learns.

    Unless it is `alone`, it works on copies of the environment and of its learner's variables.
    """

    def __init__(self, plan: Plan, seed: int | None, alone: bool = False) -> None:
        self.plan, self.seed, self.alone = plan, check_seed(seed), alone
        self.task, self.settings, self.in_use = plan.task, plan.settings, plan.in_use
        self.done, self.note, self.compiled = 0, "", False
        self.world, self.agent = self._deal()
        self._loop: Loop | None = None
        self._on_trial, self._burst = False, 200

    def play(self, stop: int) -> Iterator[None]:
        """Play up to episode `stop`, yielding after each burst."""
        while self.done < stop:
            steps = self._steps()
            if self._loop is None:
                self._choose_loop()
            elif self._on_trial and self._has_shown_enough():
                self._end_trial()
            last, pause = stop, steps + self._burst
            if self._on_trial:
                last, pause = min(last, TRIAL_EPISODES), min(pause, TRIAL_STEPS)
            began = time.perf_counter()
            self.done = self._run(last, pause)
            took = time.perf_counter() - began
            if self._on_trial:
                _seconds_on_trial[self._key] += took
            speed = (self._steps() - steps) / (took + 1e-9)
            self._burst = max(int(speed * BURST_SECONDS), self._burst // 2, 1)
            yield

    def result(self) -> Run:
        if self._loop and not (self.alone or self.compiled or is_ours(self.plan.learner)):
            for name in outside.changed_since(self._original, self.plan.learner):
                raise ValueError(
                    f"{self.plan.learner.__name__} changes {name}, which we cannot copy, so one run would leak into "
                    "the next. Keep it in a table of the learner's own: see @bl.learner(tables=...)."
                )
        return make_run(self.plan, self.agent, self.world.tally, self.seed, self.done, self.note)

    def _deal(self) -> tuple[World, Agent]:
        plan = self.plan
        agent, tally = plan.make_agent(self.seed), make_tally(plan.settings.max_steps)
        if plan.make_world:
            return plan.make_world(agent.rng, tally), agent
        task = plan.task if self.alone else replace(plan.task, env=copy.deepcopy(plan.task.env))
        return SteppedWorld(task, agent, tally), agent

    def _steps(self) -> int:
        return int(self.world.tally.total_steps())

    def _run(self, stop: int, pause: int) -> int:
        assert self._loop
        try:
            return self._loop(*self._inputs, self.done, stop, pause)
        except Exception as error:
            if self.compiled and not is_ours(self.plan.learner):
                name = self.plan.learner.__name__
                error.add_note(f"{name} was compiled by then. To see its line, train with compiled=False.")
            raise

    def _choose_loop(self) -> None:
        plan, learner = self.plan, self.plan.learner
        self._inputs: tuple[Any, ...] = self.world, self.agent, plan.stage_ends, plan.dials
        may_compile = plan.make_world is not None and not numba.config.DISABLE_JIT
        if is_ours(learner):
            if may_compile:
                return self._use_compiled(compile_ours(learner, types_of(self._inputs)))
            self._inputs = self.world, viewed(self.agent), plan.stage_ends.data, plan.dials.data
        else:
            self._original = outside.snapshot(learner)
            if may_compile:
                self._key = tuple(self._original.items()), types_of(self._inputs), self.agent.q.shape
                verdict = _verdicts.get(self._key)
                if verdict and verdict.loop:
                    return self._use_compiled(self._seeded(verdict.loop))
                self._on_trial, self.note = verdict is None, self._explain(verdict)
            learner = self._own_copy = outside.isolated(learner, wholly=not self.alone)
            self._at_first = outside.snapshot(learner)
            learner = guarded(learner)
        self._loop = outside.seeded_plain(episode_loop(learner), self.seed)

    def _use_compiled(self, loop: Loop) -> None:
        self._loop, self.compiled, self._burst = loop, True, 20_000

    def _seeded(self, loop: Loop) -> Loop:
        return outside.seeded_compiled(loop, self.seed) if outside.draws_globally(self.plan.learner) else loop

    def _has_shown_enough(self) -> bool:
        played = self.done >= TRIAL_EPISODES or self._steps() >= TRIAL_STEPS
        return played or _seconds_on_trial[self._key] > TRIAL_SECONDS

    def _end_trial(self) -> None:
        """Compile a student's learner, play the same episodes again with that, and switch over if they agree."""
        self._on_trial = False
        if changed := outside.changed_since(self._at_first, self._own_copy):
            advice = "Declare tables with @bl.learner(tables=...), and draw random numbers from agent.rng."
            verdict = Outcome(None, f"it changes {changed[0]}, which lives outside the agent. {advice}")
        else:
            verdict = compile_own(self.plan.learner, self._key[0], self._key[1])
        if verdict.loop:
            (world, agent), loop = self._deal(), self._seeded(verdict.loop)
            inputs = world, agent, self.plan.stage_ends, self.plan.dials
            if fault := _disagreement(loop, inputs, self.done, self.agent):
                verdict = Outcome(None, fault + suspects(self.plan.learner))
            else:
                self.world, self.agent, self._inputs = world, agent, inputs
                self._use_compiled(loop)
        _verdicts[self._key], self.note = verdict, self._explain(verdict)

    def _explain(self, verdict: Outcome | None) -> str:
        if verdict is None or verdict.loop:
            return ""
        return f"{self.plan.learner.__name__} runs as plain Python, much more slowly: {verdict.why_not}"


def _disagreement(loop: Loop, inputs: tuple[Any, ...], episodes: int, expected: Agent) -> str:
    """How a compiled loop departs from the agent that Python left after the same episodes, if it does."""
    try:
        loop(*inputs, 0, episodes, 2**62)
    except Exception as error:
        return f"compiled, it raises {type(error).__name__} ({error}), where Python does not."
    for name, found, wanted in zip(expected._fields, inputs[1], expected, strict=True):
        if isinstance(wanted, np.ndarray) and not np.allclose(found, wanted, rtol=1e-9, atol=1e-12, equal_nan=True):
            return f"compiled, it learns another agent.{name} from the same seed."
    return ""
