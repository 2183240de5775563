"""`train`: one run, from start to finish."""

import time
from collections.abc import Iterable
from typing import Any

import gymnasium as gym
from tqdm import tqdm

from blackjack_lab.games.task import task_of
from blackjack_lab.learners.agent import Learner
from blackjack_lab.training.in_progress import Training
from blackjack_lab.training.plan import make_plan
from blackjack_lab.training.run import Run


def train(learner: Learner, env: gym.Env, *, episodes: int = 100_000, seed: int | None = None, **settings: Any) -> Run:
    """Run a learner on an environment. The same `seed` gives the same run; None picks a new one.

    Settings, with their defaults:
      epsilon=0.1             the chance of a random action: a number, a Decay, or f(episode)
      alpha=None              the step size: as for epsilon, or a Harmonic; None is the 1/N average
      gamma=1                 the discount
      policy=None             predict this policy's values instead of learning to play
      behaviour=None          for off-policy learners, play this policy instead of ε-greedily
      target_epsilon=None     for expected_sarsa, the target policy's ε, if it is not epsilon
      weighted=True           for off_policy_mc, weighted or ordinary importance sampling
      n=4, lam=0.9            for n_step_sarsa, and for sarsa_lambda
      initial=0               the value that every table entry starts from
      exploring_starts=False  begin in a random state, with a random action
      start=None              begin every episode at this observation
      max_steps=None          cut episodes here; by default at the env's time limit, else at 10,000
      compiled=True           False steps the real environment, in plain Python
    """
    training = Training(make_plan(learner, task_of(env), episodes, settings), seed)
    total = training.plan.episodes
    show_progress((training.done for _ in training.play(total)), total, " episodes")
    return training.result()


def show_progress(counts: Iterable[int], total: int, unit: str) -> None:
    """Run through a job's progress reports. A bar appears after 4 seconds, if over 10 more are to come."""
    began, reports = time.perf_counter(), iter(counts)
    for done in reports:
        elapsed = time.perf_counter() - began
        if elapsed > 4 and elapsed * (total - done) > 10 * done:
            with tqdm(total=total, initial=done, unit=unit, unit_scale=total > 9999, leave=False) as bar:
                for later in reports:
                    bar.update(later - bar.n)
