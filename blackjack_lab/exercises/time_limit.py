"""Stopping code that runs too long, in any thread and on Windows too, where signals cannot."""

import contextlib
import threading
import time
from collections.abc import Iterator

from blackjack_lab.guard import raise_in


class TimeUp(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise TimeUp in this thread after so much processor time."""
    thread, deadline, done = threading.get_ident(), time.process_time() + seconds, threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            if time.process_time() > deadline:
                raise_in(thread, TimeUp)
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
