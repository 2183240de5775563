"""What a strategy chart means: its rows and codes, and the cell that each hand looks up."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from blackjack_lab.games.cards import DOUBLE, HIT, SPLIT, STICK, SURRENDER
from blackjack_lab.games.rules import CLOSED, DRAWN, PAIR
from blackjack_lab.games.task import Task
from blackjack_lab.model.mdp import Model, share

HARD = [str(total) for total in range(4, 22)]
SOFT = [f"A,{card}" for card in range(2, 11)]
PAIRS = [f"{card},{card}" for card in range(2, 11)] + ["A,A"]
ROWS = HARD + SOFT + PAIRS
COLUMNS = [str(card) for card in range(2, 11)] + ["A"]
N_CELLS = len(ROWS) * len(COLUMNS)

# Each code's actions, first choice first. A pair that has none left is played as its total.
# A blank cell is undecided, and plays any legal action.
CODES = {
    "H": [HIT],
    "S": [STICK],
    "D": [DOUBLE, HIT],
    "Ds": [DOUBLE, STICK],
    "P": [SPLIT],
    "Ph": [SPLIT],
    "R": [SURRENDER, HIT],
    "Rs": [SURRENDER, STICK],
    "Rp": [SURRENDER, SPLIT],
    "": [],
}


def make_chart(codes: np.ndarray) -> pd.DataFrame:
    grid = np.reshape(codes, (len(ROWS), len(COLUMNS)))
    return pd.DataFrame(grid, index=pd.Index(ROWS, name="Player"), columns=COLUMNS, dtype=object)


def codes_of(chart: pd.DataFrame) -> np.ndarray:
    """A chart's cells in our order, as one flat array, if it is a whole and valid chart."""
    if not isinstance(chart, pd.DataFrame):
        raise TypeError(f"chart must be a DataFrame from to_chart or read_chart, not a {type(chart).__name__}")
    for kind, labels, wanted in ("row", list(chart.index), ROWS), ("column", list(chart.columns), COLUMNS):
        for label in labels:
            if label not in wanted:
                raise ValueError(f"chart has an unknown {kind} {label!r}; labels are strings such as {wanted[-2]!r}")
        for label in wanted:
            if labels.count(label) != 1:
                raise ValueError(f"chart must have the {kind} {label!r} once, not {labels.count(label)} times")
    codes = chart.loc[ROWS, COLUMNS].to_numpy(dtype=object).ravel()
    for cell, code in enumerate(codes):
        row, column = ROWS[cell // 10], COLUMNS[cell % 10]
        if not isinstance(code, str) or code not in CODES:
            raise ValueError(f"chart row {row}, column {column}: {code!r} is not one of {' '.join(CODES).strip()}")
        if SPLIT in CODES[code] and row not in PAIRS:
            raise ValueError(f"chart row {row}, column {column}: {code} splits, but {row} is not a pair")
    return codes.astype("U2")


class Lookup(NamedTuple):
    """One entry for each decision in a card game. Cells count along the rows of a chart."""

    row: np.ndarray  # in the task's tables
    legal: np.ndarray
    cell: np.ndarray
    total_cell: np.ndarray  # where a pair looks next; -1 for two aces, which then hit
    rarity: np.ndarray  # 0 for a first decision, 1 after a hit, more after a split
    drawn: np.ndarray


def lookup(task: Task) -> Lookup:
    if not task.is_cards:
        raise ValueError(f"strategy charts are for the Blackjack games, not for {task.name}")
    if not task.n_counts:
        return _lookup(task.stock_model(), task.spaces.shape, has_all_rows=task.known_model is None)
    # At a shoe a chart is played at every count, and drawn for a count of 0.
    hands = Lookup(*(part.repeat(task.n_counts, axis=0) for part in lookup(task.key)))
    count = np.arange(len(hands.row)) % task.n_counts
    rarity = hands.rarity + 10 * (count != task.n_counts // 2)
    return hands._replace(row=hands.row * task.n_counts + count, rarity=rarity)


@lru_cache(maxsize=2)
def _lookup(model: Model, shape: tuple[int, ...], has_all_rows: bool) -> Lookup:
    legal = np.zeros((len(model.positions), model.n_actions), dtype=bool)
    legal[model.row] = model.legal
    total, upcard, soft, *casino = np.unravel_index(model.positions, shape)
    stage, splits = casino[:2] if casino else (np.full_like(total, DRAWN), np.zeros_like(total))

    column = (upcard - 2) % 10
    aces = (soft == 1) & (total == 12)
    total_row = np.where(soft, len(HARD) + total - 13, total - 4)
    pair_row = np.where(aces, len(ROWS) - 1, len(HARD + SOFT) + total // 2 - 2)
    as_pair = aces | (stage == PAIR) & ((splits == 0) | legal[:, SPLIT % model.n_actions])
    found = Lookup(
        row=model.positions if has_all_rows else np.arange(len(model.positions)),
        legal=legal,
        cell=np.where(as_pair, pair_row, total_row) * 10 + column,
        total_cell=np.where(aces, -1, total_row * 10 + column),
        rarity=2 * splits + (stage == DRAWN),
        drawn=stage == DRAWN,
    )
    return Lookup(*(part[stage != CLOSED] for part in found))


def play_chart(task: Task, chart: pd.DataFrame) -> np.ndarray:
    """The policy that follows a chart: each hand takes the first legal choice of its cell."""
    hands = lookup(task)
    codes = np.append(codes_of(chart), "H")
    if not (task.rules and task.rules.double_after_split):
        codes[codes == "Ph"] = "H"
    policy = share(task.legal)
    policy[hands.row] = share(hands.legal)
    undecided = codes[hands.cell] != ""
    for cell in hands.cell, hands.total_cell:
        for code, actions in CODES.items():
            for action in actions:
                if action < task.spaces.n_actions:
                    takes = undecided & (codes[cell] == code) & hands.legal[:, action]
                    policy[hands.row[takes]] = np.eye(task.spaces.n_actions)[action]
                    undecided &= ~takes
    return policy
