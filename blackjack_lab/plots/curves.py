"""`plot_curves`: the table of a sweep, or a student's own returns, as lines with a band over their seeds."""

import itertools
from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from blackjack_lab import arguments
from blackjack_lab.plots.figure import PALETTE, Picture
from blackjack_lab.plots.sheet import width_of
from blackjack_lab.training import SETTING_NAMES

AXIS_LABELS = {
    "regret": "exact regret of the greedy policy",
    "value": "exact return of the greedy policy",
    "error": "RMS error against the exact values",
    "reward": "reward per episode, while learning",
    "alpha": "step size α",
    "epsilon": "ε",
    "lam": "λ",
}
SYMBOLS = {"alpha": "α", "epsilon": "ε", "lam": "λ", "gamma": "γ"}
POINTS = 50  # on a curve of one's own returns


def plot_curves(
    table: Any, y: str | None = None, *, x: str = "episodes", log: bool = True, title: str | None = None
) -> Picture:
    """A line for each learner and setting: the mean over seeds, in a band of two standard errors.

    `table` is a sweep; or a list of your own returns, a list of such lists, or a dict of either by label.
    `y` is by default the regret, or else the error, or else the reward. If `x` is a setting, the
    last checkpoint is shown. An axis that spans a factor of ten or more is logarithmic, unless `log` is False.
    """
    notes = []
    if not isinstance(table, pd.DataFrame):
        table, block = _own_table(table, y or "reward")
        log = False
        if block > 1:
            notes.append(f"each point averages {block:,} episodes")
    y = y or next((name for name in ("regret", "error") if name in table), "reward")
    curves = curves_of(table, x, y)
    if table["seed"].nunique() > 1:
        notes.append(f"mean of {table['seed'].nunique()} seeds ± 2 standard errors")
    if np.isinf(table[y]).any():
        notes.append("no point where a policy never ends")

    picture = _draw(curves, log, top=0.86 if title and notes else 0.92)
    ax = picture.axes[0]
    if x in ("episodes", "steps"):
        ax.xaxis.set_major_formatter("{x:,.10g}")
    ax.set(xlabel=AXIS_LABELS.get(x, x), ylabel=AXIS_LABELS.get(y, y))
    ax.set_title("; ".join(notes), loc="right", fontsize=11, color="#555555", y=1)
    ax.set_title(title or "", loc="left", y=1.07 if notes else 1)
    return picture


def curves_of(table: pd.DataFrame, x: str, y: str) -> dict[str, pd.DataFrame]:
    """For each line's label, its points: x, the mean of y over seeds, and that mean's standard error."""
    if not {"learner", "seed", "episodes"} <= set(table):
        raise TypeError("a DataFrame must be the result of sweep, with the columns learner, seed and episodes")
    if table.empty:
        raise ValueError("table has no rows")
    arguments.one_of("y", y, table.select_dtypes("number"))
    arguments.one_of("x", x, table)
    columns = list(table)
    settings = columns[columns.index("learner") + 1 : columns.index("seed")]
    settings += [name for name in SETTING_NAMES if name in table and name not in settings]  # pd.concat moves them
    if table.duplicated(["learner", *settings, "seed", "episodes"]).any():
        raise ValueError("table has several runs with one learner, settings and seed. Give each its own learner label.")
    if x not in ("episodes", "steps"):
        table = table[table["episodes"] == table["episodes"].max()]

    varied = [name for name in settings if name not in (x, "episodes") and table[name].nunique(dropna=False) > 1]
    named = table["learner"].nunique() > 1 or not varied
    curves = {}
    for (learner, *values), runs in table.groupby(["learner", *varied], sort=False, dropna=False):
        words = [str(learner)] if named else []
        words += [f"{SYMBOLS.get(k, k)} = {v}" for k, v in zip(varied, values, strict=True) if pd.notna(v)]
        # Seeds differ in their steps at a checkpoint, so they are matched by its episode.
        at = runs["episodes" if x == "steps" else x]
        seeds = runs[y].groupby(at, sort=pd.api.types.is_numeric_dtype(at))
        points = pd.DataFrame({"y": seeds.mean(), "error": seeds.sem()})
        points["x"] = runs[x].groupby(at).mean() if x == "steps" else points.index
        points.loc[~np.isfinite(points["y"]), "y"] = np.nan  # to average the seeds that finish would flatter
        curves[", ".join(words) or str(learner)] = points
    return curves


def _own_table(returns: Any, y: str) -> tuple[pd.DataFrame, int]:
    """A student's returns as the table of a sweep, and how many episodes each of its rows averages."""
    labelled = {}
    for label, runs in returns.items() if isinstance(returns, Mapping) else [("", returns)]:
        try:
            labelled[label] = np.atleast_2d(np.array(list(runs), dtype=float))
        except (TypeError, ValueError):
            forms = "the result of sweep; or a list of returns, several of one length, or a dict of those"
            raise TypeError(f"table must be {forms}, not {arguments.describe(runs)}") from None
        if labelled[label].ndim > 2 or not labelled[label].size or np.isnan(labelled[label]).any():
            raise ValueError(f"returns must be one number for each episode, not {arguments.describe(runs)}")
    longest = max((runs.shape[1] for runs in labelled.values()), default=0)
    block = max(longest // POINTS, 1)
    rows = [
        {"learner": label, "seed": seed, "episodes": end, y: run[max(end - block, 0) : end].mean()}
        for label, runs in labelled.items()
        for seed, run in enumerate(runs)
        for end in [*range(block, len(run), block), len(run)]
    ]
    return pd.DataFrame(rows, columns=["learner", "seed", "episodes", y]), block


def _draw(curves: dict[str, pd.DataFrame], log: bool, top: float) -> Picture:
    picture, beside = Picture(1000, 440), len(curves) > 2
    legend_width = min(70 + 17 * max(map(width_of, curves)), 480) if beside else 0  # in pixels
    ax = picture.add_axes((0.11, 0.14, 0.86 - legend_width / 1000, top - 0.14))
    colours = PALETTE if len(curves) <= len(PALETTE) else mpl.colormaps["viridis"](np.linspace(0, 1, len(curves)))
    points = pd.concat(curves.values()).dropna(subset="y")
    # Lines differ in more than colour: by their markers, or if those would crowd, by their dashes.
    crowded = max(map(len, curves.values())) > 20
    styles = ["-", "--", ":", "-."] if crowded else ["o-", "s-", "^-", "D-", "v-"]
    for (label, curve), colour, style in zip(curves.items(), colours, itertools.cycle(styles), strict=False):
        x, y, band = curve["x"].to_numpy(), curve["y"].to_numpy(), 2 * curve["error"].to_numpy()
        x = x if x.dtype.kind in "iuf" else x.astype(str)
        ax.plot(x, y, style, color=colour, label=label, markeredgecolor="white", markeredgewidth=0.75)
        ax.fill_between(x, y - band, y + band, color=colour, alpha=0.2, linewidth=0)
    if beside:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    elif any(curves):
        ax.legend()
    if log and _is_wide(points["x"]):
        ax.set_xscale("log")
        _plain_ticks(ax.xaxis, points["x"])
    if log and _is_wide(points["y"]):
        ax.set(yscale="log", ylim=(points["y"].min() / 1.6, points["y"].max() * 1.4))
        _plain_ticks(ax.yaxis, points["y"])
    return picture


def _plain_ticks(axis: Axis, values: pd.Series) -> None:
    """Mark a logarithmic axis with 0.01 and 1,000, not with powers."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if values.max() < 50 * values.min() else (1,)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10f}".rstrip("0").rstrip(".")))


def _is_wide(values: pd.Series) -> bool:
    """Whether numbers span a factor of ten, and not in even steps, which ask for a linear axis."""
    if not pd.api.types.is_numeric_dtype(values) or not 0 < 10 * values.min() <= values.max():
        return False
    gaps = np.diff(np.unique(values))
    return len(gaps) < 3 or not np.allclose(gaps, gaps[0])
