"""`sweep`: many runs, graded as they go."""

import math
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
from blackjack_lab.games.task import env_first, task_of
from blackjack_lab.learners.declaration import declaration_of
from blackjack_lab.training.plan import Plan, make_plan
from blackjack_lab.training.progress import show_progress
from blackjack_lab.training.run import Run
from blackjack_lab.training.settings import MAX_EPISODES, settings_for, takes_settings
from blackjack_lab.training.sweep_arguments import MAX_ROWS, combinations, entries_of, seeds_of, stops_of, swept_of
from blackjack_lab.training.train import Training

Measure = Callable[[Run], Mapping[str, Any]]


@takes_settings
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
    env, learners = env_first(env, learners)
    if "seed" in settings:
        raise TypeError("a sweep takes seeds=, which is a count or a list, and not seed=")
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures executor, not {arguments.describe(executor)}")
    if measure is not None and not callable(measure):
        raise TypeError(f"measure must be a function of a run, not {arguments.describe(measure)}")
    episodes = arguments.whole("episodes", episodes, 0, MAX_EPISODES)
    stops, all_seeds = stops_of(checkpoints, episodes), seeds_of(seeds)
    plans = _plans(learners, env, settings | {"episodes": episodes}, MAX_ROWS // (len(all_seeds) * len(stops)))
    jobs = [(columns | {"seed": seed}, plan, seed) for columns, plan in plans for seed in all_seeds]

    called_off = None if executor else threading.Event()  # it cannot travel to another process
    futures = []
    # So few hands take less time than threads would spend passing Python's lock to and fro.
    threads = 1 if episodes <= 2_000 and plans[0][1].task.is_cards else usable_cores()
    with nullcontext(executor) if executor else ThreadPoolExecutor(threads) as pool:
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
    results = [future.result() for future in futures]
    for note in dict.fromkeys(note for _, note in results if note):
        print(note)
    table = pd.DataFrame([job[0] | row for job, (rows, _) in zip(jobs, results, strict=True) for row in rows])
    labels = dict.fromkeys(name for columns, _ in plans for name in columns)
    return table[list(labels | dict.fromkeys(table))]  # the settings come first, though only some learners have them


def usable_cores() -> int:
    """A shared server may have many more than it lets one process use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _plans(learners: Any, env: gym.Env, settings: dict[str, Any], most: int) -> list[tuple[dict[str, Any], Plan]]:
    """A plan for each learner and combination of settings, with its labels for the table."""
    entries = entries_of(learners)
    everyone, grids = [learner for learner, _ in entries.values()], {}
    for label, (learner, own) in entries.items():
        shared = {name: value for name, value in settings_for(learner, everyone, settings).items() if name not in own}
        arrays = [name for name, value in declaration_of(learner).defaults.items() if isinstance(value, np.ndarray)]
        grids[label] = learner, shared | own, swept_of(shared, arrays)
    if sum(math.prod(map(len, swept.values())) for _, _, swept in grids.values()) > most:
        raise ValueError(f"learners x settings x seeds x checkpoints must be at most {MAX_ROWS:,}")
    if any({"episodes", "seed"} & set(own) for _, own in entries.values()):
        raise TypeError("episodes and seeds are the same for every learner in a sweep; give them to sweep itself")
    task = task_of(env)
    return [
        ({"learner": label} | columns, make_plan(learner, task, fixed | chosen))
        for label, (learner, fixed, swept) in grids.items()
        for columns, chosen in combinations(swept)
    ]


def _finished(futures: list[Future[Any]]) -> Iterator[int]:
    """Count the runs as they end, and raise the error of any that fails."""
    for done, future in enumerate(futures):
        while not wait([future], timeout=0.05).done:  # on Windows, one long wait would not hear Ctrl-C
            yield done
        future.result()
        yield done + 1


def _grades(run: Run) -> dict[str, float]:
    if run.task.known_model is None:
        return {}
    return {"error": run.error} | ({} if run.predicts else {"value": run.value, "regret": run.regret})


def _curve(
    plan: Plan, seed: int, stops: list[int], measure: Measure | None, called_off: threading.Event | None
) -> tuple[list[dict[str, Any]], str]:
    """One run's rows, and its note."""
    training, rows = Training(plan, seed), []
    done, earned = 0, 0.0
    for stop in stops:
        for _ in training.play(stop):
            if called_off and called_off.is_set():
                return [], ""
        run = training.result()
        reward = (run.total_reward - earned) / (stop - done) if stop else np.nan
        measured = (measure or _grades)(run)
        if not isinstance(measured, Mapping):
            raise TypeError(f"measure must return a dict of columns, not {arguments.describe(measured)}")
        rows.append({"episodes": stop, "steps": run.steps, "reward": reward, **measured})
        done, earned = stop, run.total_reward
    return rows, training.note
