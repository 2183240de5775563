"""A picture that follows its controls."""

import asyncio
import base64
import contextlib
import math
import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from blackjack_lab.plots.figure import to_png
from blackjack_lab.training import Run
from blackjack_lab.widgets.garbage import skip_old_objects
from blackjack_lab.widgets.job import Job, Report
from blackjack_lab.widgets.panel import Panel, label_of, read_number, row_of, running_cell, stops_of

# The seconds for which a move waits for its picture. After that the kernel's event loop looks out for it,
# and the next move can replace it. Colab may drop what is sent between requests, so there a move waits it out.
PATIENCE = math.inf if "COLAB_RELEASE_TAG" in os.environ else 0.3
TICK = 0.05
_showing = threading.RLock()  # JupyterLab delivers moves on a thread of its own
_busy: dict["Live", Job] = {}

Work = Callable[[dict[str, Any], Report], tuple[Any, Callable[[], Figure]]]  # gives a result, and how to draw it


class Live(Panel):
    """Redraws when a control moves. Only the latest move is ever shown."""

    def __init__(self, controls: dict[str, Any], work: Work) -> None:
        super().__init__(controls)
        self._cell, self._request = running_cell()
        for other in list(_busy):
            if other._cell == self._cell and other._request != self._request:  # this cell is being run again
                other.stop()
        self._work, self._quiet = work, False
        self._job: Job | None = None
        self._error: BaseException | None = None
        self._loop = None
        with contextlib.suppress(RuntimeError):  # a script has no event loop
            self._loop = asyncio.get_running_loop()
        self.image = widgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self.progress = widgets.FloatProgress(max=1, layout={"width": "98%", "height": "14px", "margin": "0"})
        self.boxes: dict[str, widgets.Text] = {}
        self.children = row_of(map(self._with_box, controls)), self.progress, self.message, self.image
        self._asked = self.values()
        self._show(*work(self._asked, lambda fraction: None))  # here an error, or Interrupt, reaches the cell
        for control in controls.values():
            if control.has_trait("value"):
                control.observe(self.refresh, "value")

    @property
    def result(self) -> Any:
        """What the picture shows, once it has caught up with the controls."""
        self.wait()
        if self._error:
            raise self._error
        return self._result

    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def move(self, values: dict[str, Any]) -> None:
        """Set several controls, and redraw once."""
        self._set(values)
        self.refresh()

    def refresh(self, _change: Any = None) -> None:
        if self._quiet:
            return
        with _showing:
            skip_old_objects()
            if self._job:
                self._job.stop()
            self._asked = self.values()
            job = self._job = _busy[self] = Job(partial(self._work, self._asked), self._job)
        if self._loop:
            self._loop.call_soon_threadsafe(self._follow, self._loop, job)
        with contextlib.suppress(KeyboardInterrupt):
            self.wait(PATIENCE)

    def wait(self, seconds: float = math.inf) -> bool:
        """Whether the picture caught up in time."""
        began = time.perf_counter()
        try:
            while (job := _busy.get(self)) and time.perf_counter() - began < seconds:
                job.join(TICK)
                self._catch_up(job)
        except KeyboardInterrupt:
            self.stop()
            raise
        return self not in _busy

    def stop(self) -> None:
        """Give up a run, and put the controls back, so that they match the picture."""
        with _showing:
            if job := _busy.pop(self, None):
                job.stop()
                self._set(self._on_show)
                self._settle(None)
                self.say("Stopped. The controls are back at the settings of this picture.")

    def still(self) -> dict[str, str]:
        return {"image/png": base64.b64encode(self.image.value).decode()}

    def _set(self, values: dict[str, Any]) -> None:
        self._quiet = True
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            self._quiet = False

    def _follow(self, loop: asyncio.AbstractEventLoop, job: Job) -> None:
        if _busy.get(self) is job:
            if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # an idle kernel is deaf to Interrupt
                signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(_stop_all))
            if time.perf_counter() - job.began > PATIENCE:
                self._catch_up(job)
            loop.call_later(TICK, self._follow, loop, job)

    def _catch_up(self, job: Job) -> None:
        with _showing:
            if _busy.get(self) is not job:
                return
            if job.is_alive():
                if time.perf_counter() - job.began > 4 * TICK:
                    self.progress.value, self.progress.layout.visibility = round(job.fraction, 2), "visible"
                return
            try:
                if job.error:
                    raise job.error
                self._show(*job.outcome)
            except (Exception, SystemExit) as error:
                self._settle(error)
                self.report(error)
            job.outcome = None  # the event loop holds each job until the cell ends, and a cell may make many moves
            _busy.pop(self)

    def _show(self, result: Any, draw: Callable[[], Figure]) -> None:
        self.image.value, self._result, self._on_show = to_png(draw()), result, self._asked
        self._settle(None)
        self.say(result.note if isinstance(result, Run) else "")

    def _settle(self, error: BaseException | None) -> None:
        self._error, self.progress.layout.visibility = error, "hidden"
        self.image.layout.display = "none" if error else None  # the old picture no longer matches the controls

    def _with_box(self, name: str) -> widgets.Widget:
        """Beside a slider goes a box that shows its value, and takes a typed one."""
        control = self.controls[name]
        if not control.has_trait("readout"):
            return control
        box = self.boxes[name] = widgets.Text(continuous_update=False, layout={"margin": "2px 14px 2px 8px"})

        def label() -> str:
            return list(stops_of(control))[control.index] if stops_of(control) else label_of(control.value)

        def show_value(_change: Any = None) -> None:
            longest = max(map(len, [*stops_of(control), label(), "0.00"]))
            box.value, box.layout.width = label(), f"calc({longest}ch + 26px)"

        def take_typed(_change: Any) -> None:
            if box.value != label():
                try:
                    self._type(name, box.value.strip())
                except (ValueError, TypeError) as error:
                    self.say(f"{error}. The slider has not moved.")
                show_value()

        show_value()
        control.observe(show_value, ["value", "index"])
        box.observe(take_typed, "value")
        return widgets.HBox([control, box], layout={"align_items": "center"})

    def _type(self, name: str, text: str) -> None:
        stops = stops_of(self.controls[name])
        label = text
        with contextlib.suppress(ValueError):
            label = text if text in stops else label_of(read_number(text))
        if label not in stops:
            raise ValueError(f"{name} must be one of {'; '.join(stops)}")
        self.move({name: stops[label]})


def _stop_all() -> None:
    for panel in list(_busy):
        panel.stop()
