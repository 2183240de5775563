"""Which cells of a chart are wrong, and what each costs."""

from functools import lru_cache
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd

from blackjack_lab.charts.convert import chart_codes, shown_rows
from blackjack_lab.exact.evaluation import action_values, chain, expected_visits, state_values
from blackjack_lab.exact.optimum import optimal_policy
from blackjack_lab.exact.result import Tables
from blackjack_lab.exact.solution import evaluate, optimum
from blackjack_lab.games.strategy import COLUMNS, N_CELLS, ROWS, codes_of, lookup
from blackjack_lab.games.task import env_first, task_of
from blackjack_lab.model.mdp import Model, spread


def grade(env: gym.Env, policy: Any) -> pd.DataFrame:
    """List the cells where a chart, or any other policy, departs from the best play, dearest first.

    `cost` is in bets per round. The costs add up to the distance from the best expected return.
    """
    env, policy = env_first(env, policy)
    hands, result = lookup(task_of(env)), evaluate(env, policy)
    wrong, costs = wrong_cells(result), cell_costs(result)
    played = codes_of(policy) if isinstance(policy, pd.DataFrame) else chart_codes(result.rows, hands)
    best = chart_codes(optimum(result.task, result.gamma).rows, hands)
    cells = [cell for cell in np.argsort(-costs.round(14), kind="stable") if wrong[cell] or costs[cell] > 0]
    rows = [(ROWS[c // 10], COLUMNS[c % 10], str(played[c]), str(best[c]), costs[c]) for c in cells]
    return pd.DataFrame(rows, columns=["hand", "dealer", "played", "best", "cost"]).astype({"cost": float})


def wrong_cells(result: Tables) -> np.ndarray:
    """The cells whose play is not the best. A blank is not wrong, nor is a cell that this game never consults."""
    hands = lookup(result.task)
    codes, best = chart_codes(result.rows, hands), chart_codes(optimum(result.task, result.gamma).rows, hands)
    return (codes != best) & (codes != "") & (best != "") & (shown_rows(hands) >= 0)


def wrong_rows(result: Tables) -> np.ndarray:
    """The rows whose choice loses something. So does walking into a wall for ever, though any one such step is free."""
    model = result.task.model
    policy, best = result.rows.policy[model.row], optimal_policy(model, result.gamma, 0.0)
    finishes = spread(chain(model, policy, 1.0), ((policy > 0) & model.may_end).any(axis=1))
    stuck = ~finishes & ((policy > 0) & (best == 0)).any(axis=1)
    return row_losses(result) + np.bincount(model.row, stuck, len(result.rows.v)) > 0


def row_losses(result: Tables, visits: np.ndarray | float = 1.0) -> np.ndarray:
    """For each row, what its choice gives away in some visits to each state, if play is perfect afterwards."""
    model = result.task.model
    policy = result.rows.policy[model.row]
    lost = (policy * np.where(policy > 0, _shortfalls(model, result.gamma), 0)).sum(axis=1)
    return np.bincount(model.row, visits * lost, len(result.rows.v))


def cell_costs(result: Tables) -> np.ndarray:
    """For each cell, its loss per visit times its visits per round. The costs add up to the regret."""
    model, hands = result.task.model, lookup(result.task)
    visits = expected_visits(model, result.rows.policy[model.row], result.gamma)
    return np.bincount(hands.cell, row_losses(result, visits)[hands.row], N_CELLS)


@lru_cache(maxsize=2)
def _shortfalls(model: Model, gamma: float) -> np.ndarray:
    """v* - q*, for each state and action."""
    v = state_values(model, optimal_policy(model, gamma, 0.0), gamma)
    q = action_values(model, v, gamma)
    return np.subtract(v[:, None], q, out=np.zeros_like(q), where=q < v[:, None] - 1e-9)
