"""`slide`: controls for any function that makes a picture."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from blackjack_lab import arguments
from blackjack_lab.exact.result import Tables
from blackjack_lab.plots.figure import Picture
from blackjack_lab.plots.views import plot_policy
from blackjack_lab.widgets.job import Report
from blackjack_lab.widgets.live import Live
from blackjack_lab.widgets.panel import label_of, slider, switch


def slide(function: Callable[..., Any], /, **choices: Any) -> Live:
    """Give a function a control for each named argument, and show its picture as they move.

    A control is a list or range of values, a dict of {label: value}, or True or False for a switch.
    It starts at the function's default. The function draws on its argument `ax`, if it has one;
    otherwise it returns a run, a solution or a figure.
    """
    if not callable(function):
        raise TypeError(f"function must be a function, not {arguments.describe(function)}")
    parameters = inspect.signature(function).parameters
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    controls = {name: _control(name, options, defaults.get(name)) for name, options in choices.items()}
    canvas = Picture(900, 380)
    ax = canvas.add_axes((0.1, 0.15, 0.87, 0.76))

    def work(values: dict[str, Any], _report: Report) -> tuple[Any, Callable[[], Figure]]:
        if "ax" in parameters:
            ax.clear()
            return function(ax=ax, **values), lambda: canvas
        result = function(**values)
        if not isinstance(result, Tables | Figure):
            raise TypeError("function must draw on an argument called ax, or return a run, a solution or a figure")
        if isinstance(result, Figure) and result.canvas.manager:
            import matplotlib.pyplot as plt  # slow to load, but then the function has loaded it

            plt.close(result)  # or pyplot would show it again, under the next cell
        return result, lambda: plot_policy(result) if isinstance(result, Tables) else result

    return Live(controls, work)


def _control(name: str, options: Any, default: Any) -> widgets.Widget:
    if isinstance(options, bool):
        return switch(name, options)
    if isinstance(options, str) or not isinstance(options, Iterable):
        raise TypeError(f"{name} must be a list of values to slide over, or True or False")
    pairs = options.items() if isinstance(options, Mapping) else ((value, value) for value in options)
    stops = {label_of(label): value for label, value in pairs}
    if not stops:
        raise ValueError(f"{name} must have at least one value")
    values = list(stops.values())
    return slider(name, stops, default if default in values else stops.get(label_of(default), values[0]))
