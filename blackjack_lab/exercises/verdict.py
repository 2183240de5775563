"""What a check returns."""

import html
from dataclasses import dataclass
from typing import Any

from IPython.display import display

COLOURS = {"passed": "#009E73", "not started": "#888888", "failed": "#D55E00", "fault": "#E69F00"}
unseen: dict[int, "Verdict"] = {}  # this cell's verdicts that nobody has looked at


@dataclass(repr=False)
class Verdict:
    """True if the exercise is solved. `mistake` names what went wrong, when we recognise it."""

    status: str
    text: str
    mistake: str | None = None

    def __bool__(self) -> bool:
        unseen.pop(id(self), None)
        return self.status == "passed"

    def __repr__(self) -> str:
        unseen.pop(id(self), None)
        return self.text

    def _repr_html_(self) -> str:
        style = f"border-left:5px solid {COLOURS[self.status]};padding:6px 12px;white-space:pre-wrap;word-break:normal"
        return f'<pre style="{style}">{html.escape(self.text)}</pre>'


def show_unseen(_result: Any = None) -> None:
    """Jupyter shows only a cell's last value, so a verdict with a line under it would be lost."""
    while unseen:
        display(unseen.pop(next(iter(unseen))))
