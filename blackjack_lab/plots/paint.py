"""The views. Each is a function that says, as data, which label and colour every cell of a board gets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_rgba

from blackjack_lab.charts.convert import chart_codes
from blackjack_lab.charts.grading import cell_costs, row_losses, wrong_cells, wrong_rows
from blackjack_lab.exact.optimum import best_actions
from blackjack_lab.exact.result import Tables
from blackjack_lab.exact.solution import judge
from blackjack_lab.games.strategy import lookup
from blackjack_lab.model.mdp import END
from blackjack_lab.plots.boards import Board
from blackjack_lab.training import Run

BLANK, ROUTE = to_rgba("#F4F4F4"), to_rgba("#ECB740")
PLAYS = {
    "H": (to_rgba("#F6C26B"), "H hit"),
    "S": (to_rgba("#7DBFEA"), "S stick"),
    "D": (to_rgba("#4DBD9A"), "D double (Ds: else stick)"),
    "P": (to_rgba("#E3AFCC"), "P split"),
    "R": (to_rgba("#FFF7A8"), "R surrender (Rs, Rp: else stick, split)"),
    "?": (to_rgba("#CFCFCF"), "? tied"),
}


@dataclass
class Paint:
    """What a view puts in each cell of a board."""

    labels: list[str]
    colours: np.ndarray
    legend: list[tuple[Any, str]]  # a colour of None stands for the outline of a wrong cell
    wrong: list[int] = field(default_factory=list)  # the cells to outline
    captions: list[str] = field(default_factory=list)  # in small type, under the labels
    route: list[int] = field(default_factory=list)


def policy_view(result: Tables, board: Board) -> Paint:
    paint = _letters(result, board) if result.task.is_cards else _arrows(result, board)
    return _with_mistakes(paint, result, board)


def values_view(result: Tables, board: Board) -> Paint:
    paint = _shades(_per_cell(result, board, result.rows.v), "RdBu" if result.task.is_cards else "Blues", _short)
    paint.legend += _blanks(result, board)
    return paint


def gap_view(result: Tables, board: Board) -> Paint:
    """How far the best action's value is above the next. The starting value of an untried action is no estimate."""
    q, tried, remark = result.rows.q, result.rows.tried, []
    if isinstance(result, Run) and result.predicts and result.task.known_model and tried is not None:
        # However long it plays, a fixed policy leaves actions untried.
        q, tried = np.where(tried, q, judge(result.task, result.rows.policy, result.gamma).rows.q), None
        remark = [(to_rgba("white"), "an action that was never tried has its exact value")]
    second, best = np.sort(np.pad(q, [(0, 0), (1, 0)], constant_values=-np.inf), axis=1)[:, -2:].T
    known = np.isfinite(second)
    if tried is not None:
        known &= (tried | np.isneginf(q)).all(axis=1)
    gaps = _per_cell(result, board, np.subtract(best, second, out=np.full(len(q), np.nan), where=known))
    paint = _shades(gaps, "Purples", _short)
    if np.isnan(gaps[board.shown]).any():
        paint.legend.append((BLANK, "nothing to compare" if tried is None else "an action was never tried"))
    paint.legend += remark
    return _with_mistakes(paint, result, board)


def visits_view(result: Tables, board: Board) -> Paint:
    if not isinstance(result, Run):
        raise ValueError("view 'visits' needs a run")
    powers = np.log10(result.visit_rows.sum(axis=1) + 1)
    paint = _shades(_per_cell(result, board, powers), "Greens", lambda power: _count(10**power - 1))
    paint.legend += _blanks(result, board)
    return paint


def cost_view(result: Tables, board: Board) -> Paint:
    if result.task.known_model is None:
        raise ValueError("view 'cost' needs an exact model")
    if result.task.is_cards:
        costs, unit = 100_000 * cell_costs(result), "bets per 100,000 rounds"
    else:
        costs, unit = _per_cell(result, board, row_losses(result)), "lost per visit"
    paint = _shades(np.where(board.shown & (costs > 0), costs, np.nan), "Oranges", _count)
    paint.legend.append((BLANK, unit))
    return _with_mistakes(paint, result, board)


def _per_cell(result: Tables, board: Board, amounts: np.ndarray) -> np.ndarray:
    """One number for each row of the tables, as one for each cell; NaN where nothing is known."""
    return np.where(board.seen(result), amounts[board.rows], np.nan)


def _blanks(result: Tables, board: Board) -> list[tuple[Any, str]]:
    return [(BLANK, "never visited")] if (board.shown & ~board.seen(result)).any() else []


def _with_mistakes(paint: Paint, result: Tables, board: Board) -> Paint:
    try:
        wrong = wrong_cells(result) if result.task.is_cards else wrong_rows(result)[board.rows]
    except ValueError:  # there is no optimum to compare with, and the verdict says why
        return paint
    paint.wrong = np.flatnonzero(wrong & board.seen(result)).tolist()
    if paint.wrong:
        paint.legend.append((None, "differs from the optimum"))
    return paint


def _letters(result: Tables, board: Board) -> Paint:
    codes = chart_codes(result.rows, lookup(result.task))
    labels = np.where(board.seen(result), np.where(codes == "", "?", codes), "").tolist()
    colours = np.array([PLAYS[label[0]][0] if label else BLANK for label in labels])
    used = {label[:1] for label in labels}
    return Paint(labels, colours, [PLAYS[letter] for letter in PLAYS if letter in used] + _blanks(result, board))


def _arrows(result: Tables, board: Board) -> Paint:
    chosen = best_actions(result.rows.policy, result.rows.policy > 0)
    labels = [""] * len(board.rows)
    for cell in np.flatnonzero(board.seen(result)):
        labels[cell] = board.spell(chosen[board.rows[cell]])
    values = _shades(_per_cell(result, board, result.rows.v), "Blues", _short)
    legend = [(colour, f"value {amount}") for colour, amount in values.legend] + _blanks(result, board)
    route = _route(result, chosen) if board.is_map and len(board.panels) == 1 else []
    if route:
        legend.append((ROUTE, "greedy route"))
    return Paint(labels, values.colours, legend, captions=values.labels, route=route)


def _route(result: Tables, chosen: np.ndarray) -> list[int]:
    """The observations that the policy passes through, in a task that leaves nothing to chance."""
    model = result.task.known_model
    if model is None or model.start.max() < 1 or model.probability.min() < 1:
        return []
    state = model.start.argmax()
    route = [int(model.row[state])]
    while state != END and route.count(route[-1]) == 1 and result.rows.seen[route[-1]]:
        outcome = model.pair.searchsorted(state * model.n_actions + chosen[route[-1]].argmax())
        state = model.next_state[outcome]
        route.append(int(model.next_row[outcome]))
    return route if len(set(route)) > 1 else []


def _shades(amounts: np.ndarray, palette: str, spell: Callable[[float], str]) -> Paint:
    """Colour each cell by a number, and write the number in it. NaN leaves a cell blank."""
    finite = amounts[np.isfinite(amounts)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    palest, darkest = 0.08, 0.6  # dark type must stay legible
    if palette == "RdBu":  # money: white at zero, on a fixed scale
        low, high, palest, darkest = -1, 1, 0.1, 0.9

    def colour(amount: np.ndarray) -> np.ndarray:
        return mpl.colormaps[palette](np.interp(amount, [low, high + 1e-12], [palest, darkest]))

    colours = np.where(np.isnan(amounts)[:, None], BLANK, colour(amounts))
    labels = [spell(x) if np.isfinite(x) else {"inf": "∞", "-inf": "-∞", "nan": ""}[str(x)] for x in amounts.tolist()]
    ticks = np.unique(np.linspace(low, high, 3)) if len(finite) else np.zeros(0)
    return Paint(labels, colours, [(shade, spell(x)) for shade, x in zip(colour(ticks), ticks, strict=True)])


def _short(x: float) -> str:
    """A value in few characters: -.54, 7.9, -13."""
    text = f"{x:.2f}".replace("0.", ".") if abs(x) < 0.995 else f"{x:.1f}" if abs(x) < 99.95 else f"{x:.0f}"
    return "0" if float(text) == 0 else text.removesuffix(".0")


def _count(x: float) -> str:
    """An amount in few characters: .04, 35, 1.2k."""
    for size, suffix in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if x >= 0.9995 * size:
            return _count(max(x / size, 1)) + suffix
    return _short(x) if x < 9.95 else f"{x:.0f}"
