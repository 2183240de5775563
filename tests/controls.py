"""Moves every control of a widget, as a curious student would."""

import ipywidgets as widgets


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
