"""`leaderboard`: a fair race."""

import copy
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd

from blackjack_lab.exact.optimum import best_return
from blackjack_lab.games.task import Task, env_first, task_of
from blackjack_lab.learners.declaration import declaration_of
from blackjack_lab.training.run import Run
from blackjack_lab.training.settings import takes_settings
from blackjack_lab.training.simulate import EndlessEpisode, simulate
from blackjack_lab.training.sweep import sweep
from blackjack_lab.training.sweep_arguments import entries_of, swept_of


@takes_settings
def leaderboard(
    learners: Any, env: gym.Env, *, episodes: int = 100_000, seeds: int = 50, **settings: Any
) -> pd.DataFrame:
    """Rank learners by their mean exact regret or, with no model, their simulated return. Arguments as for sweep."""
    env, learners = env_first(env, learners)
    task = task_of(env)
    score = "regret" if task.known_model else "value"
    measure = partial(_grade, gamma=_yardstick(learners, task, settings))
    table = sweep(learners, env, episodes=episodes, seeds=seeds, checkpoints=1, measure=measure, **settings)
    endless = np.isinf(table[score])
    table = table.assign(score=table[score].mask(endless), endless=endless)
    entries = table.groupby(list(table.columns[: list(table).index("seed")]), sort=False, dropna=False)
    board = entries.agg(**{score: ("score", "mean")}, standard_error=("score", "sem"), endless=("endless", "sum"))
    board = board.sort_values(["endless", score], ascending=[True, score == "regret"], kind="stable").reset_index()
    if not endless.any():
        return board.drop(columns="endless").set_axis(pd.RangeIndex(1, len(board) + 1, name="rank"))
    # An entry with no policy that finishes has nothing to be ranked by.
    places = [place if finishes else None for place, finishes in enumerate(board[score].notna(), 1)]
    return board.set_axis(pd.Index(places, dtype="Int64", name="rank"))


def _yardstick(learners: Any, task: Task, settings: dict[str, Any]) -> float:
    """The one discount that all are graded at. A smaller γ shrinks every regret, so each cannot have its own."""
    gammas = set()
    for learner, own in entries_of(learners).values():
        given = ({"gamma": 1.0} | dict(declaration_of(learner).defaults) | settings | own)["gamma"]
        gammas |= set(swept_of({"gamma": given}, []).get("gamma", {"": given}).values())
    if len(gammas) == 1:
        return gammas.pop()
    try:
        has_total = not task.known_model or np.isfinite(best_return(task.model, 1.0, task.time_limit))
    except ValueError:
        has_total = False
    return 1.0 if has_total else max(gammas)


def _grade(run: Run, gamma: float) -> dict[str, float]:
    if run.task.known_model:
        return {"regret": replace(run, gamma=gamma).regret}
    env, unseen = copy.deepcopy(run.task.env), run.seed ^ 2**63  # a test needs luck that training did not have
    try:
        return {"value": simulate(env, run, episodes=max(run.episodes, 100), seed=unseen, gamma=gamma).value}
    except EndlessEpisode:
        return {"value": -np.inf}
