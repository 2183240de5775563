"""`plot_policy` and `plot_values`: what each view shows, and the words around it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import gymnasium as gym
import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba

from blackjack_lab import arguments
from blackjack_lab.charts.grading import cell_costs, loss_per_visit, mark
from blackjack_lab.exact.optimum import best_actions
from blackjack_lab.exact.result import Rows, Tables
from blackjack_lab.exact.solution import Solution, evaluate, optimum
from blackjack_lab.games.strategy import codes_of, lookup
from blackjack_lab.games.task import task_of
from blackjack_lab.model.mdp import END
from blackjack_lab.plots.boards import Board, card_board, grid_board
from blackjack_lab.plots.figure import Picture
from blackjack_lab.plots.sheet import BLANK, Paint, draw_sheet
from blackjack_lab.training import Run

VIEWS = {
    "policy": "Policy",
    "values": "State values",
    "gap": "Lead of the best action",
    "visits": "Visits",
    "cost": "Cost of mistakes",
}
PLAYS = {
    "H": (to_rgba("#F6C26B"), "H hit"),
    "S": (to_rgba("#7DBFEA"), "S stick"),
    "D": (to_rgba("#4DBD9A"), "D double (Ds: else stick)"),
    "P": (to_rgba("#E3AFCC"), "P split"),
    "R": (to_rgba("#FFF7A8"), "R surrender (Rs, Rp: else stick, split)"),
    "?": (to_rgba("#CFCFCF"), "? tied"),
}


def plot_policy(policy: Any, env: gym.Env | None = None, *, view: str = "policy", title: str | None = None) -> Picture:
    """Draw a run, a solution, a chart, or (given `env`) any other policy, with its mistakes outlined.

    `view` is policy, values, gap, visits or cost. Without `env`, a chart of hits and sticks is
    graded on Blackjack-v1, and any other on the default casino table.
    """
    arguments.one_of("view", view, VIEWS)
    if isinstance(policy, pd.DataFrame) and env is None:
        env = gym.make("Blackjack-v1" if set(codes_of(policy)) <= {"H", "S", ""} else "blackjack_lab/Casino-v0")
    if isinstance(policy, Tables) and (env is None or task_of(env).known_model is policy.task.known_model):
        return draw(policy, view, title)
    if env is None:
        raise TypeError(
            f"policy must be a run, a solution or a chart, or come with env=; got {arguments.describe(policy)}"
        )
    return draw(evaluate(env, policy), view, title)


def plot_values(values: Any, env: gym.Env | None = None, *, title: str | None = None) -> Picture:
    """Draw the state values of a run, a solution, a chart or a policy function; or an array like `run.v`."""
    if not isinstance(values, np.ndarray):
        return plot_policy(values, env, view="values", title=title)
    if env is None:
        raise TypeError("an array of values needs env=, to say which game it belongs to")
    task = task_of(env)
    if values.shape != task.spaces.shape:
        raise ValueError(f"values must have one entry per observation, shape {task.spaces.shape}, not {values.shape}")
    v, legal = task.fold(values).astype(float), task.legal
    return draw(Tables(task, 1.0, Rows(legal * v[:, None], v, legal * 1.0, ~np.isnan(v))), "values", title)


def views_of(result: Tables) -> list[str]:
    lacks = {"visits": not isinstance(result, Run), "cost": result.task.known_model is None}
    return [view for view in VIEWS if not lacks.get(view)]


def draw(result: Tables, view: str, title: str | None = None) -> Picture:
    if view not in views_of(result):
        raise ValueError(f"view {view!r} needs {'a run' if view == 'visits' else 'an exact model'}")
    task, tables = result.task, result.rows
    graded = task.known_model is not None and isinstance(result, Run | Solution)
    if task.is_cards:
        hands = lookup(task)
        board, marks = card_board(task, hands), mark(result, hands)
        wrong = marks.wrong
    else:
        board = grid_board(task)
        wrong = (_row_losses(result) > 0)[board.rows] if graded else np.zeros(len(board.rows), dtype=bool)
    drawn = np.zeros(len(board.rows), dtype=bool)
    drawn[np.concatenate([panel.cells.ravel() for panel in board.panels])] = True
    drawn[[cell for cell, note in board.notes.items() if note != "start"]] = False
    shown = drawn & (board.rows >= 0)
    seen = shown & tables.seen[board.rows]
    wrong = wrong & seen

    def per_cell(amounts: np.ndarray) -> np.ndarray:
        return np.where(seen, amounts[board.rows], np.nan)

    if view == "policy" and task.is_cards:
        paint = _letters(np.where(seen & (marks.codes == ""), "?", marks.codes), seen, wrong)
    elif view in ("policy", "values"):
        paint = _shades(per_cell(tables.v), wrong, "RdBu" if task.is_cards else "Blues", _short)
        if view == "policy":
            paint = _arrows(result, board, paint, seen)
    elif view == "gap":
        ranked = np.sort(np.column_stack([tables.q, np.full(len(tables.q), -np.inf)]), axis=1)
        lead = np.subtract(
            ranked[:, -1], ranked[:, -2], out=np.full(len(ranked), np.nan), where=ranked[:, -2] > -np.inf
        )
        paint = _shades(per_cell(lead), wrong, "Purples", _short)
    elif view == "visits" and isinstance(result, Run):
        paint = _shades(
            per_cell(np.log10(result.visit_rows.sum(axis=1) + 1)), wrong, "Greens", lambda x: _count(10**x - 1)
        )
    else:
        costs = cell_costs(result, hands) * 100_000 if task.is_cards else per_cell(_row_losses(result))
        paint = _shades(np.where(shown & (wrong | (costs > 0)), costs, np.nan), wrong, "Oranges", _count)
        paint.legend.append((BLANK, "bets per 100,000 rounds" if task.is_cards else "lost per visit"))

    if view in ("values", "visits"):  # these views do not show the choice
        paint.wrong = np.zeros_like(wrong)
    if paint.wrong.any():
        paint.legend.append((None, "differs from the optimum"))
    if view != "cost" and (drawn & ~seen).any():
        paint.legend.append((BLANK, "never visited" if (shown & ~seen).any() else "never reached"))
    verdict = _verdict(result, paint.wrong.sum(), (shown & ~seen).sum()) if graded else ""  # type: ignore[arg-type]
    return draw_sheet(board, paint, " ".join(str(title or f"{VIEWS[view]}: {_subject(result)}").split()), verdict)


def _row_losses(result: Tables) -> np.ndarray:
    return np.bincount(result.task.model.row, loss_per_visit(result), len(result.rows.v))


def _subject(result: Tables) -> str:
    if isinstance(result, Run):
        return f"{result.learner} on {result.task.name}, {result.episodes:,} episodes"
    return result.task.name


def _verdict(result: Run | Solution, wrong: int, unseen: int) -> str:
    if isinstance(result, Run) and result.predicts:
        return f"RMS error against the exact values: {result.error:.4f}"
    best = optimum(result.task, result.gamma).value
    places = 5 if abs(best) < 2 else 2
    if result.value == -np.inf:
        words = f"This policy may never finish, so its exact return is -∞; the best is {best:+.4g}"
    elif result.value >= best - 1e-12:
        words = f"Exact expected return {result.value:+.{places}f}" + ", the best possible" * (
            result.rows.q.shape[1] > 1
        )
    else:
        words = f"Exact expected return {result.value:+.{places}f}: {best - result.value:.{places}f} below the best"
    counts = [f"{wrong} wrong cell{'s' * int(wrong != 1)}"] * bool(wrong) + [f"{unseen} unvisited"] * bool(unseen)
    return "; ".join([words, *counts])


def _letters(codes: np.ndarray, seen: np.ndarray, wrong: np.ndarray) -> Paint:
    labels = np.where(seen, codes, "").tolist()
    colours = np.array([PLAYS[label[0]][0] if label else BLANK for label in labels])
    used = {label[:1] for label in labels}
    return Paint(colours, labels, [entry for letter, entry in PLAYS.items() if letter in used], wrong)


def _shades(amounts: np.ndarray, wrong: np.ndarray, palette: str, spell: Callable[[float], str]) -> Paint:
    """Colour each cell by a number, and write the number in it. NaN leaves a cell blank."""
    finite = amounts[np.isfinite(amounts)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    if palette == "RdBu":  # money: white at zero, on a fixed scale
        low, high = -1, 1

    def colour(amount: np.ndarray) -> np.ndarray:
        part = np.clip((amount - low) / ((high - low) or 1), 0, 1)
        return mpl.colormaps[palette](0.1 + 0.8 * part if palette == "RdBu" else 0.08 + 0.52 * part)

    colours = np.where(np.isnan(amounts)[:, None], BLANK, colour(np.nan_to_num(amounts, posinf=high, neginf=low)))
    labels = ["" if np.isnan(x) else spell(x) if np.isfinite(x) else "∞" if x > 0 else "-∞" for x in amounts.tolist()]
    ticks = np.unique(np.linspace(low, high, 3)) if len(finite) else np.zeros(0)
    return Paint(colours, labels, [(shade, spell(x)) for shade, x in zip(colour(ticks), ticks, strict=True)], wrong)


def _arrows(result: Tables, board: Board, values: Paint, seen: np.ndarray) -> Paint:
    policy = result.rows.policy
    chosen = best_actions(policy, policy > 0)
    labels = [
        "".join(np.compress(chosen[row], board.actions)) if known else ""
        for row, known in zip(board.rows, seen, strict=True)
    ]
    route = _route(result, chosen)
    legend = [(colour, f"value {amount}") for colour, amount in values.legend]
    legend += [(to_rgba("#ECB740"), "greedy route")] * bool(route)
    return replace(values, labels=labels, captions=values.labels, route=route, legend=legend)


def _route(result: Tables, chosen: np.ndarray) -> list[int]:
    """The observations that the policy passes through, in a task that leaves nothing to chance."""
    model = result.task.known_model
    if model is None or model.start.max() < 1 or model.probability.min() < 1:
        return []
    state = model.start.argmax()
    route = [int(model.row[state])]
    while state != END and route.count(route[-1]) == 1:
        outcome = model.pair.searchsorted(state * model.n_actions + chosen[route[-1]].argmax())
        state = model.next_state[outcome]
        route.append(int(model.next_row[outcome]))
    return route


def _short(x: float) -> str:
    """A value in few characters: -.54, 7.9, -13."""
    text = f"{x:.2f}".replace("0.", ".") if abs(x) < 0.995 else f"{x:.1f}" if abs(x) < 99.95 else f"{x:.0f}"
    return "0" if float(text) == 0 else text.removesuffix(".0")


def _count(x: float) -> str:
    """An amount in few characters: 0.4, 35, 1.2k."""
    thousands = sum(x >= 999.5 * 1000**power for power in range(3))
    x /= 1000**thousands
    return (f"{x:.1f}".removesuffix(".0") if x < 9.95 else f"{x:.0f}") + ["", "k", "M", "G"][thousands]
