"""The casino table: Blackjack with doubling, splitting and surrender, from an endless deck."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.games import dealing
from blackjack_lab.games.card_table import DEALER, FINISHED, PLAYER, Table
from blackjack_lab.games.cards import ACE, ACTION_NAMES, ONE_DECK, STICK, count
from blackjack_lab.games.masks import LegalActions
from blackjack_lab.games.rules import Rules


class CasinoEnv(gym.Env):
    """An observation is (total, upcard, usable ace, stage, splits, waiting, waiting card).

    Each hand is paid as it ends, and each hand of a split meets hidden cards of its own. So
    nothing about a finished hand matters to the next, and an observation is a Markov state.
    """

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        hit_soft_17: bool = False,
        double: bool = True,
        double_after_split: bool = True,
        max_hands: int = 2,
        surrender: bool = False,
        natural_pays: float = 1.5,
        render_mode: str | None = None,
        cards: Sequence[float] = ONE_DECK,
    ) -> None:
        shares = for_each_card("cards", cards, 0, 10**9)
        if not any(shares):
            raise ValueError("cards must not all be 0")
        self.rules = Rules(
            arguments.flag("hit_soft_17", hit_soft_17),
            arguments.flag("double", double),
            arguments.flag("double_after_split", double_after_split),
            arguments.whole("max_hands", max_hands, 1, 4),
            arguments.flag("surrender", surrender),
            arguments.number("natural_pays", natural_pays, 0, 10),
            tuple(share / sum(shares) for share in shares),
        )
        if render_mode is not None:
            arguments.one_of("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode = render_mode
        self.observation_space: gym.spaces.Tuple = gym.spaces.Tuple(map(gym.spaces.Discrete, self.rules.shape()))
        self.action_space: LegalActions = LegalActions(5)
        self.table = Table(below=(0, 0, *np.cumsum(self.rules.deck[:-1])))
        self.dealers: list[list[int]] = []  # the dealer's cards against each hand that has been paid

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        dealing.deal(self.table, self.np_random)
        self.dealers = []
        return self._show()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self.over:
            raise gym.error.ResetNeeded("The round is over. Call reset() to deal the next one.")
        whole = isinstance(action, (int, np.integer)) or (isinstance(action, np.ndarray) and action.ndim == 0)
        if not whole or action not in self._legal:
            allowed = ", ".join(f"{choice} ({ACTION_NAMES[choice]})" for choice in self._legal)
            raise ValueError(f"action {action!r} is not legal for this hand; choose from {allowed}")
        seat = self.playing
        reward = dealing.play(self.table, self.rules, self.np_random, int(action))
        if self.over or (self.playing > seat and self.table.size == 0):
            self.dealers.append(self.dealer)
        observation, info = self._show()
        return observation, reward, self.over, False, info

    def render(self) -> Any:
        def spell(held: list[int]) -> str:
            return " ".join("A" if card == ACE else str(card) for card in held)

        lines = [f"Dealer: {spell(self.dealer[:1])} ?"]
        if self.over:
            lines = [f"Dealer: {spell(held)} ({count(held)[0]})" for held in self.dealers]
        for seat, held in enumerate(self.hands):
            marker = " <- to play" if seat == self.playing and not self.over else ""
            lines.append(f"Player: {spell(held)} ({count(held)[0]}){marker}")
        if self.render_mode == "human":
            return print("\n".join(lines))
        return "\n".join(lines)

    @property
    def over(self) -> bool:
        return not self.table.in_play

    @property
    def playing(self) -> int:
        """Which of the hands is in play."""
        return self.table.playing

    @property
    def dealer(self) -> list[int]:
        return self._cards(DEALER)

    @property
    def hands(self) -> list[list[int]]:
        """The player's cards. A hand that waits its turn holds one of the pair that was split."""
        held, waiting = self._cards(PLAYER), self.table.splits - self.playing
        return [*(self._cards(FINISHED + i) for i in range(self.playing)), held, *(held[:1] for _ in range(waiting))]

    def _cards(self, seat: int) -> list[int]:
        return self.table.held[seat][: self.table.n_held[seat]]

    def _show(self) -> tuple[tuple[int, ...], dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        hand = dealing.hand_of(self.table, self.rules)
        self._legal = [STICK] if self.over else self.rules.legal_actions(hand)
        total, soft, *rest = hand
        return (total, self.table.held[DEALER][0], int(soft), *rest), self.action_space.allow(self._legal)


def for_each_card(name: str, values: Any, low: float, high: float) -> tuple[float, ...]:
    """Check an option that has a number for each card."""
    if np.shape(np.asarray(values, dtype=object)) != (10,):
        raise ValueError(f"{name} must be ten numbers, for the ace, 2 to 9 and tens, not {arguments.describe(values)}")
    return tuple(arguments.number(f"each of {name}", value, low, high) for value in values)
