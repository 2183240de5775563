"""An action space for games in which the legal actions change."""

from typing import Any

import gymnasium as gym
import numpy as np


class LegalActions(gym.spaces.Discrete):
    """`sample()` keeps to the actions that are legal now, so random play and `check_env` just work."""

    mask: np.ndarray | None = None

    def allow(self, actions: Any) -> dict[str, Any]:
        """Set the legal actions, and return the `info` that announces them."""
        self.mask = np.zeros(self.n, dtype=np.int8)
        self.mask[list(actions)] = 1
        return {"action_mask": self.mask.copy()}

    def sample(self, mask: Any = None, *args: Any, **kwargs: Any) -> Any:
        return super().sample(self.mask if mask is None and not args and not kwargs else mask, *args, **kwargs)
