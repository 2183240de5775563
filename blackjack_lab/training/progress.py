"""Shows how far a long job has got."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar

from tqdm import tqdm

_watcher: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)


@contextlib.contextmanager
def watching(callback: Callable[[float], None]) -> Iterator[None]:
    """In place of a progress bar, call `callback` with the fraction done. It may raise, to abandon the job."""
    token = _watcher.set(callback)
    try:
        yield
    finally:
        _watcher.reset(token)


def show_progress(counts: Iterable[int], total: int, unit: str) -> None:
    """Run through a job's progress reports. A bar appears after 4 seconds, if over 10 more are to come."""
    began, reports, watcher = time.perf_counter(), iter(counts), _watcher.get()
    for done in reports:
        elapsed = time.perf_counter() - began
        if watcher:
            watcher(done / total)
        elif done and elapsed > 4 and elapsed * (total - done) > 10 * done:
            with _bar(total, done, unit) as bar:
                for later in reports:
                    bar.update(later - bar.n)


def _bar(total: int, done: int, unit: str) -> tqdm:
    """In a notebook the bar is an output that we redraw and then empty: text sent to stderr would stay, in red."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    kind = _OutputBar if hasattr(shell, "kernel") else tqdm
    return kind(total=total, initial=done, unit=unit, unit_scale=total > 9999, leave=False)


class _OutputBar(tqdm):
    output = None

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        from IPython.display import display

        shown = {} if msg == "" else {"text/plain": str(self)}  # tqdm ends with an empty message
        if self.output:
            self.output.update(shown, raw=True)
        else:
            self.output = display(shown, raw=True, display_id=True)
