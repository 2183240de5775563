"""A picture that follows its controls, and `slide`, which makes one from any function."""

import base64
import html
import inspect
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from blackjack_lab import arguments
from blackjack_lab.exact.result import Tables
from blackjack_lab.plots.figure import Picture, to_png
from blackjack_lab.plots.views import plot_policy

PATIENCE = 0.1  # seconds; a longer job moves to the background, so the next move can replace it
LABELS = {"epsilon": "ε", "alpha": "α", "gamma": "γ", "lam": "λ"}
_drawing = threading.RLock()  # matplotlib must not draw on two threads at once

# A job yields its progress, from 0 to 1, and at last a result with a function that draws it.
Job = Iterator[float | tuple[Any, Callable[[], Figure]]]


class Panel(widgets.VBox):
    """Widgets that also leave a still for viewers without a kernel, and show their errors."""

    def __init__(self, controls: dict[str, Any]) -> None:
        super().__init__()
        self.controls = controls
        self.message = widgets.HTML()
        self._error: BaseException | None = None

    def still(self) -> dict[str, str]:
        raise NotImplementedError

    def report(self, error: BaseException | None) -> None:
        """An exception in a callback would otherwise vanish into a log."""
        self._error = error
        text = html.escape("".join(traceback.format_exception_only(error))) if error else ""
        style = "background:#FDE7E2;color:#7A1C00;padding:6px 10px;line-height:1.4;white-space:pre-wrap"
        self.message.value = f'<div role="alert" style="{style}">{text}</div>' if error else ""

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        words = f"Run this cell to use its controls: {', '.join(self.controls)}"
        return super()._repr_mimebundle_(**kwargs) | self.still() | {"text/plain": words}


def row_of(controls: Iterable[Any]) -> widgets.Box:
    return widgets.Box(list(controls), layout={"flex_flow": "row wrap", "align_items": "center"})


class Live(Panel):
    """Redraws when a control moves. Only the latest move is ever shown."""

    def __init__(self, controls: dict[str, Any], job: Callable[[], Job]) -> None:
        super().__init__(controls)
        self._make_job, self._job = job, job()
        self._worker: threading.Thread | None = None
        self.image = widgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self.progress = widgets.FloatProgress(
            max=1, layout={"width": "98%", "height": "14px", "margin": "0", "visibility": "hidden"}
        )
        self.children = row_of(controls.values()), self.progress, self.message, self.image
        for step in self._job:  # the first picture is waited for, and its errors are raised
            self._show(self._job, step)
        for control in controls.values():
            if control.has_trait("value"):
                control.observe(self.refresh, "value")

    @property
    def result(self) -> Any:
        """What the picture shows, once it has caught up with the controls."""
        while self._worker and self._worker.is_alive():
            self._worker.join(0.1)  # on Windows, one long wait would not hear Ctrl-C
        if self._error:
            raise self._error
        return self._result

    def refresh(self, _change: Any = None) -> None:
        with _drawing:
            job = self._job = self._make_job()
        if not self._advance(job, time.perf_counter() + PATIENCE):
            self._worker = threading.Thread(target=self._advance, args=(job, float("inf")), daemon=True)
            self._worker.start()

    def _advance(self, job: Job, deadline: float) -> bool:
        """Work on a job until it ends or is replaced (True), or the deadline passes (False)."""
        try:
            for step in job:
                if job is not self._job:
                    break
                if isinstance(step, tuple) or deadline == float("inf"):
                    self._show(job, step)
                elif time.perf_counter() > deadline:
                    return False
        except (Exception, KeyboardInterrupt) as error:
            if job is self._job:
                self.report(error)
                self.image.layout.display = "none"  # the old picture no longer matches the controls
                self.progress.layout.visibility = "hidden"
        return True

    def _show(self, job: Job, step: Any) -> None:
        with _drawing:
            if job is not self._job:
                return
            if isinstance(step, tuple):
                result, draw = step
                self.image.value, self._result = to_png(draw()), result
                self.image.layout.display = None
                self.report(None)
            else:
                self.progress.value = round(step, 2)
            self.progress.layout.visibility = "hidden" if isinstance(step, tuple) else "visible"

    def still(self) -> dict[str, str]:
        return {"image/png": base64.b64encode(self.image.value).decode()}


def slider(name: str, options: Any, value: Any) -> widgets.SelectionSlider:
    return widgets.SelectionSlider(options=options, value=value, **slider_look(name))


def slider_look(name: str) -> dict[str, Any]:
    description = LABELS.get(name, name.replace("_", " "))
    return {
        "description": description,
        "style": {"description_width": "initial"},
        "layout": {"margin": "2px 14px 2px 2px", "width": "290px"},
    }


def slide(function: Callable[..., Any], /, **choices: Any) -> Live:
    """Give a function a control for each named argument, and show its picture as they move.

    A control is a list or range of values, a dict of {label: value}, or True or False for a switch.
    It starts at the function's default. The function draws on its argument `ax`, if it has one;
    otherwise it returns a run, a solution or a figure.
    """
    if not callable(function):
        raise TypeError(f"function must be a function, not {arguments.describe(function)}")
    parameters = inspect.signature(function).parameters
    controls = {}
    for name, options in choices.items():
        if isinstance(options, bool):
            controls[name] = widgets.Checkbox(
                options,
                description=name.replace("_", " "),
                indent=False,
                layout={"width": "auto", "margin": "2px 14px 2px 2px"},
            )
            continue
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise TypeError(f"{name} must be a list of values to slide over, or True or False")
        labelled = dict(options) if isinstance(options, Mapping) else {_label(value): value for value in options}
        if not labelled:
            raise ValueError(f"{name} must have at least one value")
        values = list(labelled.values())
        default = parameters[name].default if name in parameters else None
        controls[name] = slider(
            name, list(labelled.items()), default if default in values else labelled.get(_label(default), values[0])
        )

    canvas = Picture(900, 380)
    ax = canvas.add_axes((0.1, 0.15, 0.87, 0.76))

    def job() -> Job:
        values = {name: control.value for name, control in controls.items()}
        if "ax" in parameters:
            ax.clear()
            yield function(ax=ax, **values), lambda: canvas
        else:
            result = function(**values)
            if not isinstance(result, Tables | Figure):
                raise TypeError("function must draw on an argument called ax, or return a run, a solution or a figure")
            yield result, lambda: plot_policy(result) if isinstance(result, Tables) else result

    return Live(controls, job)


def _label(value: Any) -> str:
    return f"{value:,}" if type(value) is int else f"{value:g}" if isinstance(value, float) else str(value)
