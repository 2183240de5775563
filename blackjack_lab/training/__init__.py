"""`train`, `sweep` and `simulate`. The layers above this one use only the names below."""

from blackjack_lab.learners.declaration import check_learners, declaration_of
from blackjack_lab.training.progress import watching
from blackjack_lab.training.run import Run
from blackjack_lab.training.schedules import Harmonic
from blackjack_lab.training.settings import DEFAULTS, SYMBOLS, settings_for, takes_settings, understands
from blackjack_lab.training.train import Training, check_seed, start

SETTING_NAMES = [name for name in DEFAULTS if name not in ("episodes", "seed")]

__all__ = [
    "SYMBOLS",
    "Harmonic",
    "Run",
    "Training",
    "check_learners",
    "check_seed",
    "declaration_of",
    "settings_for",
    "start",
    "takes_settings",
    "understands",
    "watching",
]
