"""`plot_curves`: the table of a sweep as lines, with a band over its seeds."""

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from blackjack_lab import arguments
from blackjack_lab.plots.figure import PALETTE, Picture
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


def plot_curves(
    table: pd.DataFrame, y: str | None = None, *, x: str = "episodes", log: bool = True, title: str | None = None
) -> Picture:
    """A line for each learner and setting: the mean over seeds, in a band of two standard errors.

    `y` is by default the regret, or else the error, or else the reward. If `x` is a setting, the
    last checkpoint is shown. An axis that spans a factor of ten or more is logarithmic, unless `log` is False.
    """
    import seaborn as sns  # slow to import, and most lessons open without it

    if not isinstance(table, pd.DataFrame) or not {"learner", "seed", "episodes"} <= set(table):
        raise TypeError(f"table must be the result of sweep, not {arguments.describe(table)}")
    if table.empty:
        raise ValueError("table has no rows")
    y = y or next((name for name in ("regret", "error") if name in table), "reward")
    arguments.one_of("y", y, table.select_dtypes("number"))
    arguments.one_of("x", x, table)
    if x not in ("episodes", "steps"):
        table = table[table["episodes"] == table["episodes"].max()]

    varied = [name for name in SETTING_NAMES if name in table and name != x and table[name].nunique() > 1]
    named = table["learner"].nunique() > 1 or not varied
    lines = [
        ", ".join(
            [str(row["learner"])] * named + [f"{SYMBOLS.get(k, k)} = {row[k]}" for k in varied if pd.notna(row[k])]
        )
        for row in table.to_dict("records")
    ]
    data = table.assign(line=lines)
    if x == "steps":  # seeds differ in their steps at a checkpoint
        data["steps"] = data.groupby(["line", "episodes"])["steps"].transform("mean")
    # seaborn would drop an infinite run and average the rest, which flatters the learner.
    endless = np.isinf(data[y]).groupby([data["line"], data[x]]).transform("any").fillna(False).astype(bool)
    order = list(dict.fromkeys(lines))
    data = data[~endless]

    picture = Picture(1000, 440)
    picture.set_layout_engine("constrained")
    ax = picture.add_subplot()
    if not data.empty:
        palette = PALETTE[: len(order)] if len(order) <= len(PALETTE) else "viridis"
        sns.lineplot(
            data, x=x, y=y, hue="line", style="line", hue_order=order, style_order=order, palette=palette,
            markers=data[x].nunique() <= 20, dashes=data[x].nunique() > 20, errorbar=("se", 2), ax=ax,
        )  # fmt: skip
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if len(order) > 2 else {"loc": "best"}
        sns.move_legend(ax, title=None, **beside)
        means = data.groupby(["line", x])[y].mean()
        for axis, set_scale, values in (ax.xaxis, ax.set_xscale, data[x]), (ax.yaxis, ax.set_yscale, means):
            if log and _is_wide(values):
                set_scale("log")
                axis.set_major_locator(LogLocator(subs=(1, 2, 5) if values.max() < 50 * values.min() else (1,)))
                axis.set_minor_formatter(NullFormatter())
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10f}".rstrip("0").rstrip(".")))
        if ax.get_yscale() == "log":
            ax.set_ylim(means.min() / 1.6, means.max() * 1.4)
    note = f"mean of {table['seed'].nunique()} seeds ± 2 standard errors"
    note += "; no point where a policy never ends" * bool(endless.any())
    ax.set(xlabel=AXIS_LABELS.get(x, x), ylabel=AXIS_LABELS.get(y, y))
    ax.set_title(note, loc="right", fontsize=11, color="#555555")
    ax.set_title(title or "", loc="left")
    return picture


def _is_wide(values: pd.Series) -> bool:
    """Whether numbers span a factor of ten, and not in even steps, which ask for a linear axis."""
    if not pd.api.types.is_numeric_dtype(values) or not 0 < 10 * values.min() <= values.max():
        return False
    gaps = np.diff(np.unique(values))
    return len(gaps) < 3 or not np.allclose(gaps, gaps[0])
