"""Recognises a Gymnasium environment, and finds its model when it is sure to be the same game."""

import inspect
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import wrappers
from gymnasium.envs import toy_text

from blackjack_lab import arguments
from blackjack_lab.games import table_env, textbook
from blackjack_lab.games.blackjack import blackjack_model
from blackjack_lab.games.casino import CasinoEnv
from blackjack_lab.games.casino_model import casino_model
from blackjack_lab.games.fast import Fast
from blackjack_lab.games.patches import DECK, layers_of, patched_function
from blackjack_lab.games.rules import Rules
from blackjack_lab.games.shoe import NO_MODEL, ShoeEnv
from blackjack_lab.model.mdp import Model
from blackjack_lab.model.spaces import Spaces, name_of

# These change no observation, action or reward. A time limit is not part of the MDP.
HARMLESS = wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.TimeLimit, wrappers.RecordEpisodeStatistics
TABLE_GAMES = (
    *(toy_text.CliffWalkingEnv, toy_text.FrozenLakeEnv, toy_text.TaxiEnv),
    *(table_env.TableEnv, textbook.RandomWalk, textbook.WindyGridworld, textbook.MaximisationBias),
)
OLD_GYM = (
    "env is written for the old Gym. Use `import gymnasium as gym`, let reset(self, seed=None, options=None) return "
    "(observation, info), and let step return (observation, reward, terminated, truncated, info)."
)


class Watching(gym.Wrapper):
    """A wrapper of ours that changes nothing in the game."""


@dataclass(frozen=True, eq=False)
class Task:
    """An environment, and what we know of it.

    Our tables have a row for every observation, in order; but in a card game with a model, and at
    a shoe, only for the hands that can be dealt. `unfold` gives them the shape that users index.
    """

    env: gym.Env
    spaces: Spaces
    known_model: Model | None
    why_unknown: str
    time_limit: int | None
    rules: Rules | None  # at the casino table
    shoe: ShoeEnv | None  # a shoe that nothing has changed, which compiled code can therefore deal

    @property
    def name(self) -> str:
        return name_of(self.env)

    @property
    def model(self) -> Model:
        return self.require_model()

    def require_model(self) -> Model:
        if self.known_model is None:
            advice = "train can still learn it by playing, and simulate can estimate a policy's return."
            raise ValueError(f"env has no exact model: {self.why_unknown}. {advice}")
        return self.known_model

    def stock_model(self) -> Model:
        """For a card game, the model with any wrappers ignored: it tells which hands exist."""
        return self.known_model or _model_of(self.env.unwrapped, self.spaces)

    @cached_property
    def n_counts(self) -> int:
        """At a shoe, each row of its `key` becomes so many: one for each true count shown. Elsewhere 0."""
        game = self.env.unwrapped
        return game.n_counts if isinstance(game, ShoeEnv) and self.is_cards else 0

    @cached_property
    def key(self) -> "Task":
        """A shoe's answer key: the same rules, at the endless casino."""
        assert self.rules
        return task_of(CasinoEnv(**{name: rule for name, rule in self.rules._asdict().items() if name != "deck"}))

    @property
    def is_cards(self) -> bool:
        game: Any = self.env.unwrapped
        return isinstance(game, toy_text.BlackjackEnv | CasinoEnv) and self.spaces == Spaces.of(game)

    @cached_property
    def positions(self) -> np.ndarray:
        if self.n_counts:
            return np.add.outer(self.key.positions * self.n_counts, range(self.n_counts)).ravel()
        return self.known_model.positions if self.known_model else np.arange(self.spaces.size)

    @cached_property
    def decides(self) -> np.ndarray:
        """The rows at which a decision can fall: not a goal, say. Without a model, all of them."""
        if self.known_model is None:
            return np.ones(len(self.positions), dtype=bool)
        return np.bincount(self.known_model.row, minlength=len(self.positions)) > 0

    @cached_property
    def legal(self) -> np.ndarray:
        """Which actions each row allows. Without a model, masks only come to light in play."""
        legal = np.ones((len(self.positions), self.spaces.n_actions), dtype=bool)
        if self.known_model:
            legal[self.known_model.row] = self.known_model.legal
        elif self.n_counts:
            legal = self.key.legal.repeat(self.n_counts, axis=0)
        legal.flags.writeable = False
        return legal

    def row_of(self, observation: Any) -> int:
        position = self.spaces.position(observation)
        row = int(self.positions.searchsorted(position))
        if row == len(self.positions) or self.positions[row] != position or not self.decides[row]:
            raise ValueError(f"{self.name} never asks for a decision at {observation!r}")
        return row

    def final_row(self, observation: Any, last: int) -> int:
        """The row that an episode's last step shows. If its observation has none, that of the state it left."""
        try:
            return self.spaces.position(observation) if len(self.positions) == self.spaces.size else last
        except ValueError:
            return last

    def unfold(self, table: np.ndarray, elsewhere: float = 0) -> np.ndarray:
        full = np.full((self.spaces.size, *table.shape[1:]), elsewhere, dtype=table.dtype)
        full[self.positions] = table
        return self.spaces.to_axes(full)


def env_first(env: Any, other: Any) -> tuple[Any, Any]:
    """Put an environment and another argument in that order, whichever way round they were given."""
    return (other, env) if isinstance(other, gym.Env) and not isinstance(env, gym.Env) else (env, other)


def task_of(env: Any) -> Task:
    layers = _checked_layers(env)
    spaces, game = Spaces.of(env), layers[-1]
    limits = [layer._max_episode_steps for layer in layers if isinstance(layer, wrappers.TimeLimit)]
    doubt = _reason_to_doubt(layers)
    shoe = game if isinstance(game, ShoeEnv) and not doubt else None
    why_unknown = NO_MODEL if shoe else doubt
    model = None if why_unknown else _model_of(game, spaces)
    rules = game.rules if isinstance(game, CasinoEnv) else None
    return Task(env, spaces, model, why_unknown, min(limits, default=None), rules, shoe)


def can_compile(env: Any) -> bool:
    """Whether we know this game well enough to play it without the environment."""
    return not _reason_to_doubt(_checked_layers(env))


def _checked_layers(env: Any) -> list[Any]:
    if _is_old_gym(env):
        raise TypeError(OLD_GYM)
    if not isinstance(env, gym.Env):
        raise TypeError(
            f'env must be a Gymnasium environment, such as gym.make("Blackjack-v1"), not {arguments.describe(env)}'
        )
    return layers_of(env)


def _is_old_gym(env: Any) -> bool:
    if isinstance(env, gym.Env):
        return len(inspect.signature(env.unwrapped.reset).parameters) == 0  # it cannot be given a seed
    return hasattr(env, "step") and hasattr(env, "reset") and not isinstance(env, type | gym.vector.VectorEnv)


def _reason_to_doubt(layers: list[Any]) -> str:
    *around, game = layers
    for wrapper in around:
        if type(wrapper) not in (*HARMLESS, Fast) and not isinstance(wrapper, Watching):
            return f"the wrapper {type(wrapper).__name__} may change observations, actions or rewards"
    known = toy_text.BlackjackEnv, CasinoEnv, ShoeEnv, *TABLE_GAMES
    if type(game) not in known:
        kind = "a subclass, which may change the rules" if isinstance(game, known) else "not a game that we know"
        return f"{type(game).__name__} is {kind}"
    if patched := patched_function(layers):
        return f"{patched} has been replaced"
    if getattr(game, "fickle_passenger", False):
        return "Taxi's table P does not describe fickle_passenger"
    if type(game) is toy_text.BlackjackEnv and sorted(toy_text.blackjack.deck) != DECK:
        return "Gymnasium's deck has been changed"
    return ""


def _model_of(game: Any, spaces: Spaces) -> Model:
    if isinstance(game, toy_text.BlackjackEnv):
        return blackjack_model(bool(game.sab), bool(game.natural))
    if isinstance(game, CasinoEnv):
        return casino_model(game.rules)
    return table_env.table_model(game, spaces)
