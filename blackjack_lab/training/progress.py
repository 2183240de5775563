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
    last_time, last_done, slow = began, 0, 0
    for done in reports:
        now = time.perf_counter()
        if watcher:
            watcher(done / total)
        elif done > last_done:
            # One slow report proves nothing, for it may have waited for the compiler.
            slow = slow + 1 if (now - last_time) * (total - done) > 10 * (done - last_done) else 0
            last_time, last_done = now, done
        if slow > 2 and now - began > 4:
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
