"""`fast`: Gymnasium's Blackjack, less the time that it spends drawing cards one by one."""

from operator import attrgetter
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, blackjack
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

from blackjack_lab import arguments
from blackjack_lab.games.patches import DECK, layers_of, patched_function

CHECKERS = OrderEnforcing, PassiveEnvChecker  # these only watch how a game is called
PLAIN_NUMBERS = {int, np.int64, bool}
RULES = [name for name, value in vars(blackjack).items() if callable(value)]
rules_now = attrgetter(*RULES, "BlackjackEnv.reset", "BlackjackEnv.step", "BlackjackEnv._get_obs")


def fast(env: gym.Env) -> gym.Env:
    """Speed up Blackjack-v1 for a loop of your own. It stays the same game, and a seed deals the same cards.

    Wrappers of your own stay in force: the speed-up goes beneath them. Any other game is returned as it is.
    """
    if not isinstance(env, gym.Env):
        raise TypeError(f'env must be an environment, such as gym.make("Blackjack-v1"), not {arguments.describe(env)}')
    if type(env.unwrapped) is not BlackjackEnv or isinstance(env, Fast):
        return env
    if isinstance(env, gym.Wrapper) and any(type(layer) not in CHECKERS for layer in layers_of(env)[:-1]):
        env.env = fast(env.env)
        return env
    return Fast(env)


class Fast(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Deals into the game's own `player` and `dealer`. Whatever is out of the ordinary is left to the game itself."""

    def __init__(self, env: gym.Env) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self.action_space = QuickActions(2, seed=env.action_space.np_random)
        self._layers = layers_of(env)
        self._stock = None if patched_function(self._layers) else rules_now(blackjack)
        self._game: Any = env.unwrapped
        self._words: list[int] = []  # random numbers, fetched in bulk and used from the end
        self._source = None  # the generator that they came from
        self._quick = False  # whether this hand is ours to deal

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        game, words = self._game, self._words
        same_source = seed is None and self._source is not None and game._np_random is self._source
        self._quick = same_source and game.render_mode is None and self._is_unchanged()
        if not self._quick:
            first = self.env.reset(seed=seed, options=options)
            self._words, self._source = [], game.np_random
            return first
        if len(words) < 100:
            words[:0] = game.np_random.integers(2**32, size=2000, dtype=np.uint32)[::-1].tolist()
        take = words.pop  # word * 13 >> 32 is how NumPy itself turns a 32-bit word into one of 13 cards
        game.dealer = dealer = [DECK[take() * 13 >> 32], DECK[take() * 13 >> 32]]
        game.player = player = [DECK[take() * 13 >> 32], DECK[take() * 13 >> 32]]
        del words[-2 if dealer[0] == 10 else -1 :]  # Gymnasium spends these on the upcard's suit and face
        total, soft = _count(player)
        return (total, dealer[0], soft), {}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        game, words = self._game, self._words
        if not (self._quick and type(action) in PLAIN_NUMBERS and 0 <= action <= 1 and len(words) > 20):
            return self.env.step(action)
        player, dealer = game.player, game.dealer
        if action:
            player.append(DECK[words.pop() * 13 >> 32])
            total, soft = _count(player)
            return (total, dealer[0], soft), -1.0 if total > 21 else 0.0, total > 21, False, {}

        while (to_beat := _count(dealer)[0]) < 17:
            dealer.append(DECK[words.pop() * 13 >> 32])
        total, soft = _count(player)
        lead = (total if total <= 21 else 0) - (to_beat if to_beat <= 21 else 0)
        reward = 1.0 if lead > 0 else -1.0 if lead < 0 else 0.0
        if total == 21 and len(player) == 2:  # a natural
            if game.sab and not (to_beat == 21 and len(dealer) == 2):
                reward = 1.0
            elif not game.sab and game.natural and lead > 0:
                reward = 1.5
        return (total, dealer[0], soft), reward, True, False, {}

    def _is_unchanged(self) -> bool:
        """Whether nobody has swapped the deck, a rule or a method. This is asked at every hand, so it must be quick."""
        for layer in self._layers:
            own = layer.__dict__
            if "step" in own or "reset" in own or "_get_obs" in own:
                return False
        return rules_now(blackjack) == self._stock and blackjack.deck == DECK


class QuickActions(gym.spaces.Discrete):
    """An action space that draws its samples in bulk."""

    _drawn: list[np.int64] | None = None

    def seed(self, seed: Any = None) -> Any:
        self._drawn = None
        return super().seed(seed)

    def sample(self, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs:
            return super().sample(*args, **kwargs)
        if not self._drawn:
            self._drawn = list(self.np_random.integers(self.n, size=200)[::-1])
        return self._drawn.pop()


def _count(hand: list[int]) -> tuple[int, int]:
    total = sum(hand)
    return (total + 10, 1) if total <= 11 and 1 in hand else (total, 0)
