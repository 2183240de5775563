"""`leaderboard`: a fair race."""

from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd

from blackjack_lab.exact.solution import evaluate, solve
from blackjack_lab.games.task import env_first, task_of
from blackjack_lab.learners.declaration import declaration_of
from blackjack_lab.training.run import Run
from blackjack_lab.training.settings import takes_settings
from blackjack_lab.training.sweep import sweep
from blackjack_lab.training.sweep_arguments import entries_of, swept_of


@takes_settings
def leaderboard(
    learners: Any, env: gym.Env, *, episodes: int = 100_000, seeds: int = 50, **settings: Any
) -> pd.DataFrame:
    """Rank learners by their mean exact regret after the same number of episodes. Arguments as for sweep."""
    env, learners = env_first(env, learners)
    task_of(env).require_model()
    measure = partial(_regret, gamma=_yardstick(learners, env, settings))
    table = sweep(learners, env, episodes=episodes, seeds=seeds, checkpoints=1, measure=measure, **settings)
    endless = np.isinf(table["regret"])
    table = table.assign(regret=table["regret"].mask(endless), endless=endless)
    entries = table.groupby(list(table.columns[: list(table).index("seed")]), sort=False, dropna=False)
    board = entries.agg(regret=("regret", "mean"), standard_error=("regret", "sem"), endless=("endless", "sum"))
    board = board.sort_values(["endless", "regret"], kind="stable").reset_index()
    if not endless.any():
        return board.drop(columns="endless").set_axis(pd.RangeIndex(1, len(board) + 1, name="rank"))
    # An entry with no policy that finishes has nothing to be ranked by.
    places = [place if finishes else None for place, finishes in enumerate(board["regret"].notna(), 1)]
    return board.set_axis(pd.Index(places, dtype="Int64", name="rank"))


def _yardstick(learners: Any, env: gym.Env, settings: dict[str, Any]) -> float:
    """The one discount that all are graded at. A smaller γ shrinks every regret, so each cannot have its own."""
    gammas = set()
    for learner, own in entries_of(learners).values():
        given = ({"gamma": 1.0} | dict(declaration_of(learner).defaults) | settings | own)["gamma"]
        gammas |= set(swept_of({"gamma": given}, []).get("gamma", {"": given}).values())
    try:
        return gammas.pop() if len(gammas) == 1 else solve(env).gamma
    except ValueError:  # the undiscounted rewards have no total
        return max(gammas)


def _regret(run: Run, gamma: float) -> dict[str, float]:
    env = run.task.env
    return {
        "regret": run.regret
        if run.gamma == gamma
        else solve(env, gamma=gamma).value - evaluate(env, run, gamma=gamma).value
    }
