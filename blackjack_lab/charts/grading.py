"""Which cells of a chart are wrong, and what each costs."""

from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import pandas as pd

from blackjack_lab.charts.convert import chart_codes, shown_rows
from blackjack_lab.exact.evaluation import action_values, expected_visits, state_values
from blackjack_lab.exact.result import Tables
from blackjack_lab.exact.solution import evaluate, optimum
from blackjack_lab.games.strategy import COLUMNS, N_CELLS, ROWS, Lookup, codes_of, lookup
from blackjack_lab.games.task import task_of


class Marks(NamedTuple):
    """One entry for each cell of a chart."""

    codes: np.ndarray
    best: np.ndarray
    wrong: np.ndarray  # false for a blank cell, and for one that this game never consults


def mark(result: Tables, hands: Lookup) -> Marks:
    codes = chart_codes(result.rows, hands)
    if result.task.known_model is None:
        return Marks(codes, codes, np.zeros(N_CELLS, dtype=bool))
    best = chart_codes(optimum(result.task, result.gamma).rows, hands)
    return Marks(codes, best, (codes != best) & (codes != "") & (best != "") & (shown_rows(hands) >= 0))


def loss_per_visit(result: Tables) -> np.ndarray:
    """For each state of the model, what its choice gives away, if play is perfect afterwards."""
    model, gamma = result.task.model, result.gamma
    v = state_values(model, optimum(result.task, gamma).rows.policy[model.row], gamma)
    q, v, policy = action_values(model, v, gamma), v[:, None], result.rows.policy[model.row]
    lost = np.subtract(v, q, out=np.zeros_like(q), where=(policy > 0) & (q < v - 1e-9))
    return (policy * lost).sum(axis=1)


def cell_costs(result: Tables, hands: Lookup) -> np.ndarray:
    """For each cell, its loss per visit times its visits per round. The costs add up to the regret."""
    model = result.task.model
    visits = expected_visits(model, result.rows.policy[model.row], result.gamma)
    return np.bincount(hands.cell, np.bincount(model.row, visits * loss_per_visit(result))[hands.row], N_CELLS)


def grade(env: gym.Env, policy: Any) -> pd.DataFrame:
    """List the cells where a chart, or any other policy, departs from the best play, dearest first.

    `cost` is in bets per round. The costs add up to the distance from the best expected return.
    """
    hands = lookup(task_of(env))
    result = evaluate(env, policy)
    marks, costs = mark(result, hands), cell_costs(result, hands)
    played = codes_of(policy) if isinstance(policy, pd.DataFrame) else marks.codes
    cells = [cell for cell in np.argsort(-costs.round(14), kind="stable") if marks.wrong[cell] or costs[cell] > 0]
    rows = [(ROWS[c // 10], COLUMNS[c % 10], str(played[c]), str(marks.best[c]), costs[c]) for c in cells]
    return pd.DataFrame(rows, columns=["hand", "dealer", "played", "best", "cost"]).astype({"cost": float})
