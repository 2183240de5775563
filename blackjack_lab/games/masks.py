"""Action spaces for games in which the legal actions change."""

import sys
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text import TaxiEnv
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv
from gymnasium.vector.utils import batch_space


def masks_bind(env: gym.Env) -> bool:
    """Taxi's mask is only advice: it allows every action, and charges for a silly one."""
    return not isinstance(env.unwrapped, TaxiEnv)


class LegalActions(gym.spaces.Discrete):
    """`sample()` keeps to the actions that are legal now, so random play and `check_env` just work."""

    mask: np.ndarray | None = None

    def allow(self, actions: Any) -> dict[str, Any]:
        """Set the legal actions, and return the `info` that announces them."""
        self.mask = np.zeros(self.n, dtype=np.int8)
        for action in actions:
            self.mask[action] = 1
        return {"action_mask": self.mask.copy()}

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if probability is None:
            return super().sample(self.mask if mask is None else mask)
        return super().sample(mask, probability)


class LegalBatch(gym.spaces.MultiDiscrete):
    """The same for a vector of games, as `gym.make_vec` builds."""

    games: Any

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if probability is not None:
            return super().sample(mask, probability)
        if mask is None:
            masks = tuple(space.mask for space in self.games.get_attr("action_space"))
            mask = None if masks[0] is None else masks
        return super().sample(mask)


@batch_space.register(LegalActions)
def _batch(space: LegalActions, n: int = 1) -> gym.Space:
    plain: Any = batch_space.dispatch(gym.spaces.Discrete)(space, n)
    # Gymnasium hands over only the first game's space. The vector that holds them all is our caller's caller.
    games = sys._getframe(2).f_locals.get("self")
    if not isinstance(games, SyncVectorEnv | AsyncVectorEnv):
        return plain
    batch = LegalBatch(plain.nvec, seed=plain.np_random)
    batch.games = games
    return batch
