"""From learned or exact tables to a chart."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd

from blackjack_lab import arguments
from blackjack_lab.exact.from_q import from_q
from blackjack_lab.exact.optimum import best_actions
from blackjack_lab.exact.result import Rows, Tables
from blackjack_lab.exact.solution import result_of
from blackjack_lab.games.cards import HIT, SPLIT, STICK, SURRENDER
from blackjack_lab.games.strategy import COLUMNS, N_CELLS, PAIRS, ROWS, Lookup, lookup, make_chart

LETTERS = np.array(["S", "H", "D", "P", "R"], dtype="U2")
# Each cell itself; but for a pair other than aces, the cell of its total.
AS_TOTAL = np.array(
    [
        ROWS.index(str(2 * int(row.split(",")[0])) if row in PAIRS[:-1] else row) * 10 + column
        for row in ROWS
        for column in range(len(COLUMNS))
    ]
)


def to_chart(policy: Any, env: gym.Env | None = None) -> pd.DataFrame:
    """The chart of a result, or (given `env`) of any policy or your own Q. A cell never visited, or tied, is blank."""
    result = result_of(policy, env)
    return make_chart(chart_codes(result.rows, lookup(result.task)))


def shown_rows(hands: Lookup, among: Any = slice(None)) -> np.ndarray:
    """For each cell, the table row that stands for it: its most ordinary hand. -1 if it has none."""
    order = np.argsort(hands.rarity[among], kind="stable")
    cells, first = np.unique(hands.cell[among][order], return_index=True)
    rows = np.full(N_CELLS, -1)
    rows[cells] = hands.row[among][order][first]
    return rows


def chart_codes(tables: Rows, hands: Lookup) -> np.ndarray:
    rows = shown_rows(hands)
    # Without splitting a pair is just its total; and the only hard 4 may be the pair 2,2.
    rows = np.where(rows < 0, rows[AS_TOTAL], rows)
    twos = ROWS.index("2,2") * 10
    rows[:10] = np.where(rows[:10] < 0, rows[twos : twos + 10], rows[:10])

    policy, q = tables.policy[rows], tables.q[rows]
    top = best_actions(policy, np.ones(policy.shape, dtype=bool))
    action = top.argmax(axis=1)
    # The second choice is what the same total does after a hit, when only two actions are left.
    later = shown_rows(hands, hands.drawn)[AS_TOTAL]
    second = np.where(((later >= 0) & tables.seen[later])[:, None], tables.policy[later], q)
    sticks = second[:, STICK] > second[:, HIT]

    codes = LETTERS[action]
    codes[(codes == "D") & sticks] = "Ds"
    codes[(codes == "R") & sticks] = "Rs"
    if q.shape[1] > SURRENDER:
        codes[(action == SURRENDER) & (q[:, SPLIT] > q[:, [STICK, HIT]].max(axis=1))] = "Rp"
    codes[(top.sum(axis=1) > 1) | ~tables.seen[rows]] = ""
    return codes


def doubling_shortcut(values: Any) -> pd.DataFrame:
    """A guess at doubling from hit-or-stick values: double where hitting is greedy and worth more than 0.

    `values` is a result for Blackjack-v1, or a Q table.
    """
    if isinstance(values, Mapping):
        values = from_q(values, gym.make("Blackjack-v1"))
    q = values.q if isinstance(values, Tables) else values
    if not isinstance(q, np.ndarray):
        raise TypeError(f"values must be a result or a Q table, not {arguments.describe(values)}")
    if q.shape != (32, 11, 2, 2) or not np.isfinite(q).all():
        raise ValueError(f"values must be Blackjack-v1's finite action values, of shape (32, 11, 2, 2), not {q.shape}")
    hands = [(total, 0) for total in range(4, 22)] + [(total, 1) for total in range(13, 22)]
    hands += [(2 * card, 0) for card in range(2, 11)] + [(12, 1)]
    stick, hit = np.array([q[total, upcard, soft] for total, soft in hands for upcard in [*range(2, 11), 1]]).T
    return make_chart(np.select([(hit > stick) & (hit > 0), hit > stick, hit < stick], ["D", "H", "S"], ""))
