"""Moves every control of a widget, as a curious student would."""

from unittest import mock

import ipywidgets as widgets
import numpy as np

from blackjack_lab.plots.figure import to_png


def to_png_if_whole(figure):
    """A fixed axis keeps a picture still as a slider moves, but it must not cut off a line or a bar."""
    for ax in figure.axes:
        low, high = sorted(ax.get_ylim())
        heights = [y for line in ax.lines if line.get_transform() == ax.transData for y in line.get_xydata()[:, 1]]
        heights += [bar.get_y() + bar.get_height() for bars in ax.containers for bar in getattr(bars, "patches", [])]
        assert not [y for y in heights if np.isfinite(y) and not low <= y <= high], f"cut off at {low} or {high}"
    return to_png(figure)


def shown(panel):
    if hasattr(panel, "image"):
        _ = panel.result  # waits for a long run, and raises its error
        return bytes(panel.image.value)
    assert not panel.message.value
    return panel.picture.value


def ends(control):
    if isinstance(control, widgets.Checkbox):
        return [not control.value]
    if isinstance(control, widgets.Play):
        return [1, control.max // 2]
    if hasattr(control, "max"):
        return [control.min, control.max]
    values = [option[1] for option in control.options]
    return values if isinstance(control, widgets.Dropdown) else [values[0], values[-1]]


@mock.patch("blackjack_lab.widgets.live.to_png", to_png_if_whole)
def move_everything(panel, unheeded=()):
    """Take each control to its ends and back. Returns how many moves changed the picture."""
    moves = 0
    for name, control in sorted(panel.controls.items(), key=lambda item: isinstance(item[1], widgets.Button)):
        if isinstance(control, widgets.Button):
            if not control.disabled:
                before = shown(panel)
                control.click()
                assert shown(panel) != before, name
                moves += 1
            continue
        home, before = control.value, shown(panel)
        for value in ends(control):
            if value != home:
                control.value = value
                assert shown(panel) != before or name in unheeded, (name, value)
                moves += 1
        control.value = home
        assert shown(panel) == before, name
    return moves
