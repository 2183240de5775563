"""`plot_policy` and `plot_values`: choose a view, and put the words around it."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd

from blackjack_lab import arguments
from blackjack_lab.exact.result import Rows, Tables
from blackjack_lab.exact.solution import result_of
from blackjack_lab.games.own_tables import read_table
from blackjack_lab.games.strategy import codes_of
from blackjack_lab.games.task import env_first, task_of
from blackjack_lab.plots.boards import board_of
from blackjack_lab.plots.figure import Picture
from blackjack_lab.plots.page import Heading, lay_out
from blackjack_lab.plots.paint import cost_view, gap_view, policy_view, values_view, visits_view
from blackjack_lab.plots.sheet import Sheet

VIEWS = {
    "policy": "Policy",
    "values": "State values",
    "gap": "Lead of the best action",
    "visits": "Visits",
    "cost": "Cost of mistakes",
}
PAINTERS = {"policy": policy_view, "values": values_view, "gap": gap_view, "visits": visits_view, "cost": cost_view}


class StateValues(Tables):
    """Values that came with no policy, so there is nothing to grade."""

    def verdict(self) -> str:
        return ""


def plot_policy(policy: Any, env: gym.Env | None = None, *, view: str = "policy", title: str | None = None) -> Picture:
    """Draw a result, a chart, or (given `env`) any other policy or your own Q, with its mistakes outlined.

    `view` is policy, values, gap, visits or cost. Without `env`, a chart of hits and sticks is
    graded on Blackjack-v1, and any other on the default casino table.
    """
    if isinstance(policy, pd.DataFrame) and env is None:
        env = gym.make("Blackjack-v1" if set(codes_of(policy)) <= {"H", "S", ""} else "blackjack_lab/Casino-v0")
    return draw(result_of(policy, env), view, title)


def plot_values(values: Any, env: gym.Env | None = None, *, title: str | None = None) -> Picture:
    """Draw state values: your own V, as a dict or an array, or those of anything that `plot_policy` takes."""
    env, values = env_first(env, values)
    if env is not None and isinstance(values, Mapping | np.ndarray | list | pd.Series):
        task = task_of(env)
        v = read_table(task.spaces, values, "values")[task.positions]
        if v.ndim == 1:
            return draw(StateValues(task, 1.0, Rows(v[:, None], v, task.legal, ~np.isnan(v))), "values", title)
    return plot_policy(values, env, view="values", title=title)


def draw(result: Tables, view: str, title: str | None = None) -> Picture:
    return compose(result, view, title).finish()


def compose(result: Tables, view: str, title: str | None = None) -> Sheet:
    """Every box and word of a picture, and where it goes."""
    board = board_of(result.task)
    paint = PAINTERS[arguments.one_of("view", view, VIEWS)](result, board)
    if view in ("values", "gap") and result.rows.seen.any() and np.isnan(result.rows.v).all():
        raise ValueError(f"a policy has no values to draw, for {result.task.why_unknown}. Pass your Q instead.")
    unvisited = (board.shown & ~board.seen(result)).sum()
    return lay_out(board, paint, _heading(result, view, title, len(paint.wrong), unvisited))


def _heading(result: Tables, view: str, title: str | None, wrong: int, unvisited: int) -> Heading:
    verdict, _, remark = result.verdict().partition("\n") if result.task.known_model else ("", "", "")
    findings = [verdict]
    if wrong:
        findings.append("1 wrong cell" if wrong == 1 else f"{wrong} wrong cells")
    if unvisited:
        findings.append(f"{unvisited} unvisited")
    subject, settings = result.origin()
    if result.task.n_counts > 1:
        subject += ", true count 0"
    if title:  # it must not hide what made the picture
        settings = ", ".join(filter(None, [subject, settings]))
    title = " ".join(str(title or f"{VIEWS[view]}: {subject}").split())
    return Heading(title, "; ".join(filter(None, findings)), " ".join(filter(None, [remark, settings])))
