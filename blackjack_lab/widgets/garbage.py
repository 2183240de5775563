"""Keeps Python's garbage collector from stalling a slider.

A full collection looks at every object that the libraries hold, which takes as long as several moves.
"""

import gc

from IPython import get_ipython


def skip_old_objects() -> None:
    """Until the next cell runs, collect only what is made from now on."""
    if (shell := get_ipython()) and _skip_nothing not in shell.events.callbacks["pre_run_cell"]:
        shell.events.register("pre_run_cell", _skip_nothing)
        gc.freeze()


def _skip_nothing(_cell: object) -> None:
    gc.unfreeze()
    if shell := get_ipython():
        shell.events.unregister("pre_run_cell", _skip_nothing)
