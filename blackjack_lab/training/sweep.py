"""`sweep` and `leaderboard`: many runs, graded as they go."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd
from gymnasium.vector.utils import CloudpickleWrapper

from blackjack_lab import arguments
from blackjack_lab.games.task import task_of
from blackjack_lab.training.choices import MAX_ROWS, combinations, entries_of, seeds_of, stops_of
from blackjack_lab.training.in_progress import Training
from blackjack_lab.training.plan import Plan, check_names, make_plan, settings_for
from blackjack_lab.training.run import Run
from blackjack_lab.training.train import show_progress

Measure = Callable[[Run], Mapping[str, Any]]


def sweep(
    learners: Any,
    env: gym.Env,
    *,
    episodes: int = 100_000,
    seeds: int | Iterable[int] = 10,
    checkpoints: int | Iterable[int] = 9,
    measure: Measure | None = None,
    executor: Executor | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Train each learner with each combination of settings on each seed. One row per checkpoint.

    learners     one, a list, or {label: learner}, or {label: (learner, {its own settings})}
    seeds        how many, or which
    checkpoints  how many (evenly spaced on a log scale, from 1% of the run), or at which episodes
    measure      a function from a run to a dict of columns, in place of value, regret and error
    executor     any concurrent.futures executor; by default, a thread for each core
    settings     as for train. To try several values give a list, or a dict of {label: value}.
    """
    task, entries = task_of(env), entries_of(learners)
    check_names(settings, also=["episodes", "seeds", "checkpoints", "measure", "executor"])
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures executor, not {arguments.describe(executor)}")
    if measure is not None and not callable(measure):
        raise TypeError(f"measure must be a function of a run, not {arguments.describe(measure)}")
    plans, everyone = [], [learner for learner, _ in entries.values()]
    for label, (learner, own) in entries.items():
        shared = {name: value for name, value in settings_for(learner, everyone, settings).items() if name not in own}
        for columns, chosen in combinations(shared):
            plans.append(({"learner": label} | columns, make_plan(learner, task, episodes, chosen | own)))

    stops, all_seeds = stops_of(checkpoints, plans[0][1].episodes), seeds_of(seeds)
    if len(plans) * len(all_seeds) * len(stops) > MAX_ROWS:
        raise ValueError(f"learners x settings x seeds x checkpoints must be at most {MAX_ROWS:,}")
    jobs = [(columns | {"seed": seed}, plan, seed) for columns, plan in plans for seed in all_seeds]
    called_off = None if executor else threading.Event()  # it cannot travel to another process
    futures = []
    with nullcontext(executor) if executor else ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            for _, plan, seed in jobs:
                # The wrapper lets functions written in a notebook reach other processes.
                job: Any = partial(_curve, plan, seed, stops, measure, called_off)
                futures.append(pool.submit(CloudpickleWrapper(job)))
            show_progress(_finished(futures), len(jobs), " runs")
        finally:
            for future in futures:
                future.cancel()
            if called_off:
                called_off.set()
    return pd.DataFrame([job[0] | row for job, future in zip(jobs, futures, strict=True) for row in future.result()])


def leaderboard(
    learners: Any, env: gym.Env, *, episodes: int = 100_000, seeds: int = 50, **settings: Any
) -> pd.DataFrame:
    """Rank learners by their mean exact regret after the same number of episodes. Arguments as for sweep."""
    task_of(env).require_model()
    table = sweep(learners, env, episodes=episodes, seeds=seeds, checkpoints=1, measure=_regret, **settings)
    by = [column for column in table if column == "learner" or column in settings]
    regrets = table.groupby(by, sort=False, dropna=False)["regret"]
    board = regrets.agg(regret="mean", standard_error="sem").sort_values("regret", kind="stable").reset_index()
    return board.set_axis(pd.RangeIndex(1, len(board) + 1, name="rank"))


def _finished(futures: list[Future[Any]]) -> Iterator[int]:
    """Count the runs as they end, and raise the error of any that fails."""
    for done, future in enumerate(futures):
        while not wait([future], timeout=0.1).done:  # on Windows, one long wait would not hear Ctrl-C
            if done:
                yield done
        future.result()
        yield done + 1


def _regret(run: Run) -> dict[str, float]:
    return {"regret": run.regret}


def _grades(run: Run) -> dict[str, float]:
    if run.task.known_model is None:
        return {}
    return {"error": run.error} | ({} if run.predicts else {"value": run.value, "regret": run.regret})


def _curve(
    plan: Plan, seed: int, stops: list[int], measure: Measure | None, called_off: threading.Event | None
) -> list[dict[str, Any]]:
    training, rows = Training(plan.with_own_env(), seed), []
    done, earned = 0, 0.0
    for stop in stops:
        for _ in training.play(stop):
            if called_off and called_off.is_set():
                return []
        run = training.result()
        reward = (run.total_reward - earned) / (stop - done) if stop else np.nan
        measured = (measure or _grades)(run)
        if not isinstance(measured, Mapping):
            raise TypeError(f"measure must return a dict of columns, not {arguments.describe(measured)}")
        rows.append({"episodes": stop, "steps": run.steps, "reward": reward, **measured})
        done, earned = stop, run.total_reward
    return rows
