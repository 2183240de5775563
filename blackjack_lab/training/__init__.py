"""`train`, `sweep` and `simulate`. The layers above this one use only the names below."""

from typing import Any

from blackjack_lab.games.task import task_of
from blackjack_lab.training.in_progress import Training, check_seed
from blackjack_lab.training.plan import DEFAULTS, make_plan
from blackjack_lab.training.run import Run

SETTING_NAMES = list(DEFAULTS)

__all__ = ["SETTING_NAMES", "Run", "Training", "check_seed", "start"]


def start(learner: Any, env: Any, *, episodes: int = 0, seed: int | None = None, **settings: Any) -> Training:
    return Training(make_plan(learner, task_of(env), episodes, settings), seed)
