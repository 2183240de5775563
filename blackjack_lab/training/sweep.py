"""`sweep` and `leaderboard`: many runs, graded as they go."""

import copy
import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd
from gymnasium.vector.utils import CloudpickleWrapper

from blackjack_lab import arguments
from blackjack_lab.games.task import task_of
from blackjack_lab.training.plan import Plan, check_learner, check_names, make_plan, understands
from blackjack_lab.training.run import Run
from blackjack_lab.training.train import Training, check_seed, progress_bar

MAX_ROWS = 1_000_000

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
    task, entries = task_of(env), _entries(learners)
    check_names(settings, also=["episodes", "seeds", "checkpoints", "measure", "executor"])
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures executor, not {arguments.describe(executor)}")
    if measure is not None and not callable(measure):
        raise TypeError(f"measure must be a function of a run, not {arguments.describe(measure)}")
    plans = []
    for label, (learner, own) in entries.items():
        # A setting that nobody uses is passed on, so that make_plan refuses it.
        unused = {name for name in settings if not any(understands(other, name) for other, _ in entries.values())}
        shared = {k: v for k, v in settings.items() if k not in own and (understands(learner, k) or k in unused)}
        for columns, chosen in _combinations(shared):
            plans.append(({"learner": label} | columns, make_plan(learner, task, episodes, chosen | own)))

    stops, all_seeds = _stops(checkpoints, plans[0][1].episodes), _seeds(seeds)
    if len(plans) * len(all_seeds) * len(stops) > MAX_ROWS:
        raise ValueError(f"learners x settings x seeds x checkpoints must be at most {MAX_ROWS:,}")
    jobs = [(columns | {"seed": seed}, plan, seed) for columns, plan in plans for seed in all_seeds]
    called_off = None if executor else threading.Event()  # it cannot travel to another process
    rows, futures = [], []
    with nullcontext(executor) if executor else ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            for _, plan, seed in jobs:
                # The wrapper lets functions written in a notebook reach other processes.
                job: Any = partial(_curve, plan, seed, stops, measure, called_off)
                futures.append(pool.submit(CloudpickleWrapper(job)))
            _wait_for(futures[0])  # may have to compile, which is no reason for a progress bar
            with progress_bar(len(jobs), " runs") as bar:
                for (columns, _, _), future in zip(jobs, futures, strict=True):
                    rows += [columns | row for row in _wait_for(future)]
                    bar.update()
        finally:
            for future in futures:
                future.cancel()
            if called_off:
                called_off.set()
    return pd.DataFrame(rows)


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


def _wait_for(future: Future[Any]) -> Any:
    while not wait([future], timeout=0.1).done:  # on Windows, one long wait would not hear Ctrl-C
        pass
    return future.result()


def _regret(run: Run) -> dict[str, float]:
    return {"regret": run.regret}


def _grades(run: Run) -> dict[str, float]:
    if run.task.known_model is None:
        return {}
    return {"error": run.error} | ({} if run.predicts else {"value": run.value, "regret": run.regret})


def _curve(
    plan: Plan, seed: int, stops: list[int], measure: Measure | None, called_off: threading.Event | None
) -> list[dict[str, Any]]:
    if plan.model is None:  # runs that share an environment would deal each other's cards
        plan = replace(plan, task=replace(plan.task, env=copy.deepcopy(plan.task.env)))
    training, rows = Training(plan, seed), []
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


def _entries(learners: Any) -> dict[str, tuple[Any, dict[str, Any]]]:
    if not isinstance(learners, Mapping):
        listed = [check_learner(one) for one in (learners if isinstance(learners, list | tuple) else [learners])]
        learners = {learner.__name__: learner for learner in listed}
        if len(learners) < len(listed):
            raise ValueError("two of the learners have the same name; label them with a dict, {label: learner}")
    if not learners:
        raise ValueError("learners must hold at least one learner")
    entries = {label: entry if isinstance(entry, tuple | list) else (entry, {}) for label, entry in learners.items()}
    if not all(len(entry) == 2 and isinstance(entry[1], dict) for entry in entries.values()):
        raise TypeError("learners must map each label to a learner, or to (learner, {settings})")
    return {label: (check_learner(learner), own) for label, (learner, own) in entries.items()}


def _combinations(settings: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each combination of the settings, as labels for the table and as values for train."""
    swept = {name: choices for name, value in settings.items() if (choices := _choices(name, value))}
    for picked in itertools.product(*(choices.items() for choices in swept.values())):
        labels, values = ({name: pair[side] for name, pair in zip(swept, picked, strict=True)} for side in (0, 1))
        yield labels, settings | values


def _choices(name: str, value: Any) -> dict[Any, Any] | None:
    """{label: value} if a setting has several values, else None."""
    if name in ("policy", "behaviour"):  # one policy can itself be an array or a list
        several = isinstance(value, list) and not all(isinstance(one, list | int | float) for one in value)
    elif name == "start":  # one observation can be a tuple
        several = isinstance(value, list)
    else:
        several = isinstance(value, list | tuple | range) or np.ndim(value) == 1
    if several:
        plain = all(isinstance(one, int | float | np.number) for one in value)
        labels = [one if plain else "1/N" if one is None else _label(one, i) for i, one in enumerate(value, 1)]
        if len(set(labels)) < len(labels):
            raise ValueError(f"two values of {name} look the same; drop one, or label them with a dict")
        value = dict(zip(labels, value, strict=True))
    if isinstance(value, dict) and not value:
        raise ValueError(f"{name} must have at least one value to try")
    return value if isinstance(value, dict) else None


def _label(value: Any, number: int) -> str:
    """A function's name, or a short description, or else its place in the list."""
    text = getattr(value, "__name__", str(value))
    return text if len(text) < 40 and text != "<lambda>" else f"no. {number}"


def _stops(checkpoints: Any, episodes: int) -> list[int]:
    if isinstance(checkpoints, Iterable):
        return sorted({arguments.whole("checkpoints", stop, 1, episodes) for stop in checkpoints} | {episodes})
    spaced = np.geomspace(1, 0.01, arguments.whole("checkpoints", checkpoints, 1, 10_000))
    return sorted({min(max(round(episodes * part), 1), episodes) for part in spaced})


def _seeds(seeds: Any) -> list[int]:
    if not isinstance(seeds, Iterable):
        return list(range(arguments.whole("seeds", seeds, 1, MAX_ROWS)))
    chosen = [check_seed(seed) for seed in itertools.islice(seeds, MAX_ROWS + 1)]
    if not chosen or len(set(chosen)) < len(chosen):
        raise ValueError("seeds must hold at least one seed, and none twice")
    return chosen
