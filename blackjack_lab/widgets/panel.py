"""What all the widgets share: controls, a line for messages, and a still for viewers without a kernel."""

import html
import re
import traceback
from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import display

from blackjack_lab.training import SYMBOLS

NOTICE = "padding:6px 10px;line-height:1.4;white-space:pre-wrap"
# JupyterLab shows an error for a widget whose kernel has gone. Then, and only then, this takes its place.
REOPENED = """<style>
.bl-saved {{ display: none }}
.jp-OutputArea:not(:has(.bl-panel)) :is(.bl-saved, .bl-saved > div) {{ display: block !important }}
.jp-OutputArea:not(:has(.bl-panel)) > :has(+ * .bl-saved) {{ display: none }}
</style><div class="bl-saved"><div style="display:none">{still}</div>
<p><i>This is a saved picture. To use the controls, choose Run &gt; Run All Cells.</i></p></div>"""


class Panel(widgets.VBox):
    """`controls` maps names to widgets."""

    def __init__(self, controls: dict[str, Any]) -> None:
        super().__init__()
        self.add_class("bl-panel")
        self.controls = controls
        self.message = widgets.HTML()

    def still(self) -> dict[str, str]:
        raise NotImplementedError

    def say(self, text: str, colours: str = "background:#FFF4D6;color:#4D3A00") -> None:
        self.message.value = f'<div role="alert" style="{NOTICE};{colours}">{html.escape(text)}</div>' if text else ""

    def report(self, error: BaseException) -> None:
        """An exception in a callback would otherwise vanish into a log."""
        self.say("".join(traceback.format_exception_only(error)), "background:#FDE7E2;color:#7A1C00")

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        words = f"Run this cell to use its controls: {', '.join(self.controls)}"
        return {"application/vnd.jupyter.widget-view+json": view, "text/plain": words, **self.still()}

    def _ipython_display_(self, **_: Any) -> None:
        shown = self._repr_mimebundle_()
        display(shown, raw=True)
        if running_cell()[0]:
            still = shown.get("text/html") or f'<img src="data:image/png;base64,{shown["image/png"]}">'
            display({"text/html": REOPENED.format(still=still)}, raw=True, metadata={"for_reopening": True})


def running_cell() -> tuple[str | None, str | None]:
    """The id of the cell that is running, which only an editor gives, and the id of this run of it."""
    request = getattr(get_ipython(), "parent_header", {})
    return request.get("metadata", {}).get("cellId"), request.get("msg_id")


def row_of(controls: Iterable[Any]) -> widgets.Box:
    return widgets.Box(list(controls), layout={"flex_flow": "row wrap", "align_items": "center"})


def slider(name: str, stops: dict[str, Any], value: Any) -> widgets.SelectionSlider:
    return widgets.SelectionSlider(options=list(stops.items()), value=value, **slider_look(name))


def slider_look(name: str) -> dict[str, Any]:
    description = SYMBOLS.get(name, name.replace("_", " "))
    layout = {"width": f"calc(170px + {len(description)}ch)"}
    # A slider's own readout clips long labels, and ignores what is typed into it.
    return {"description": description, "readout": False, "style": {"description_width": "initial"}, "layout": layout}


def switch(name: str, value: bool) -> widgets.Checkbox:
    layout = {"width": "auto", "margin": "2px 14px 2px 2px"}
    return widgets.Checkbox(value, description=name.replace("_", " "), indent=False, layout=layout)


def stops_of(control: widgets.Widget) -> dict[str, Any]:
    """A slider's or a menu's values, by their labels. A smooth slider has none."""
    options = getattr(control, "options", ())
    return dict(option if isinstance(option, tuple) else (str(option), option) for option in options)


def label_of(value: Any) -> str:
    return f"{value:,}" if type(value) is int else f"{value:g}" if isinstance(value, float) else str(value)


def read_number(text: str) -> float:
    """A number as people type it: 0.05 or 0,05; 20,000 or 20 000 or 2e4."""
    digits = "".join(text.split())
    in_thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", digits)
    try:
        number = float(digits.replace(",", "" if in_thousands else "."))
    except ValueError:
        raise ValueError(f"{text!r} is not a number") from None
    return int(number) if number.is_integer() else number
