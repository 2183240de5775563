"""Work on a thread of its own, so that the kernel still hears the sliders. It never touches a widget."""

import threading
import time
from collections.abc import Callable
from typing import Any

from numba.core.compiler_lock import global_compiler_lock

from blackjack_lab.guard import raise_in
from blackjack_lab.training import watching

GRACE = 1.0  # seconds in which an unwanted job may stop by itself

Report = Callable[[float], None]


class Job(threading.Thread):
    """Calls `work(report)` once the job before it has ended. Leaves an `outcome` or an `error`."""

    def __init__(self, work: Callable[[Report], Any], before: "Job | None") -> None:
        super().__init__(daemon=True)
        self._work, self._before, self._wanted = work, before, True
        self.outcome: Any = None
        self.error: BaseException | None = None
        self.fraction, self.began = 0.0, time.perf_counter()
        self.start()

    def run(self) -> None:
        try:
            if self._before:
                self._before.join()
                self._before = None
            self._report(0)
            with watching(self._report):
                self.outcome = self._work(self._report)
        except BaseException as error:
            self.error = error

    def stop(self) -> None:
        if self._wanted and self.is_alive():
            self._wanted = False
            threading.Thread(target=self._insist, daemon=True).start()

    def _report(self, fraction: float) -> None:
        if not self._wanted:
            raise SystemExit  # which ends a thread quietly
        self.fraction = fraction

    def _insist(self) -> None:
        """A loop of the student's own reports nothing, so break into it."""
        self.join(GRACE)
        while self.is_alive():
            with global_compiler_lock:  # but not into numba's compiler, which may not recover
                raise_in(self.ident or 0, SystemExit)
            self.join(GRACE)
