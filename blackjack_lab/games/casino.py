"""The casino table: Blackjack with doubling, splitting and surrender, dealt card by card."""

import numbers
from dataclasses import dataclass
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.games.cards import ACE, ACTION_NAMES, DOUBLE, HIT, SPLIT, STICK, SURRENDER, count, dealer_hits
from blackjack_lab.games.masks import LegalActions

# A hand's stage. It is CLOSED when there is nothing to decide: a natural on either side, or a split ace.
DRAWN, TWO_CARDS, PAIR, CLOSED = range(4)


class Hand(NamedTuple):
    """All that matters about the player's side of the table."""

    total: int
    soft: bool
    stage: int
    splits: int = 0  # made so far this round, while that matters
    waiting: int = 0  # split hands still to be played
    waiting_card: int = 0  # the card that each of them holds


@dataclass(frozen=True)
class Rules:
    hit_soft_17: bool
    double: bool
    double_after_split: bool
    max_hands: int
    surrender: bool
    natural_pays: float

    def legal_actions(self, hand: Hand) -> list[int]:
        if hand.stage == CLOSED:
            return [STICK]
        actions = [STICK, HIT]
        if hand.stage != DRAWN and self.double and (hand.splits == 0 or self.double_after_split):
            actions.append(DOUBLE)
        if hand.stage == PAIR and hand.splits + 1 < self.max_hands:
            actions.append(SPLIT)
        if hand.stage != DRAWN and self.surrender and hand.splits == 0:
            actions.append(SURRENDER)
        return actions

    def as_seen(self, hand: Hand) -> Hand:
        """Forget the splits once they make no difference. Fewer states are quicker to learn."""
        unsplit = hand._replace(splits=0)
        ordinary = hand.stage == DRAWN or (hand.stage == TWO_CARDS and hand.total < 21)
        if ordinary and not hand.waiting and self.legal_actions(hand) == self.legal_actions(unsplit):
            return unsplit
        return hand


def two_card_hand(first: int, second: int, splits: int = 0, waiting: int = 0) -> Hand:
    total, soft = count([first, second])
    closed = first == ACE if splits else total == 21
    stage = CLOSED if closed else PAIR if first == second else TWO_CARDS
    return Hand(total, soft, stage, splits, waiting, first if waiting else 0)


class CasinoEnv(gym.Env):
    """An observation is (total, upcard, usable ace, stage, splits, waiting, waiting card).

    All hands of a round face one dealer hand. Each is paid as it ends, so that an observation need
    not remember finished hands. The dealer's cards stay out of sight until the round is over.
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
    ) -> None:
        self.rules = Rules(
            arguments.flag("hit_soft_17", hit_soft_17),
            arguments.flag("double", double),
            arguments.flag("double_after_split", double_after_split),
            arguments.whole("max_hands", max_hands, 1, 4),
            arguments.flag("surrender", surrender),
            arguments.number("natural_pays", natural_pays, 0, 10),
        )
        if render_mode is not None:
            arguments.one_of("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode = render_mode
        sizes = 32, 11, 2, 4, self.rules.max_hands, self.rules.max_hands, 11
        self.observation_space = gym.spaces.Tuple([gym.spaces.Discrete(size) for size in sizes])
        self.action_space: LegalActions = LegalActions(5)
        self.dealer: list[int] = []
        self.hands: list[list[int]] = []
        self.playing = 0  # which of the hands
        self.over = True

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.dealer = [self._draw(), self._draw()]
        self.hands = [[self._draw(), self._draw()]]
        self.playing, self.over = 0, False
        return self._show()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self.over:
            raise gym.error.ResetNeeded("The round is over. Call reset() to deal the next one.")
        legal = self.rules.legal_actions(self._hand())
        if np.ndim(action) or not isinstance(action, numbers.Integral | np.ndarray) or action not in legal:
            allowed = ", ".join(f"{choice} ({ACTION_NAMES[choice]})" for choice in legal)
            raise ValueError(f"action {action!r} is not legal for this hand; choose from {allowed}")

        held, reward = self.hands[self.playing], 0.0
        if action == SPLIT:
            self.hands.insert(self.playing + 1, [held.pop()])
        if action in (HIT, DOUBLE, SPLIT):
            held.append(self._draw())
        if action in (STICK, DOUBLE, SURRENDER) or count(held)[0] > 21:
            reward = -0.5 if action == SURRENDER else self._settle(held) * (2 if action == DOUBLE else 1)
            self.over = self.playing == len(self.hands) - 1
            if not self.over:
                self.playing += 1
                self.hands[self.playing].append(self._draw())
        observation, info = self._show()
        return observation, reward, self.over, False, info

    def render(self) -> Any:
        def spell(held: list[int]) -> str:
            return " ".join("A" if card == ACE else str(card) for card in held)

        dealer = f"{spell(self.dealer)} ({count(self.dealer)[0]})" if self.over else f"{spell(self.dealer[:1])} ?"
        lines = [f"Dealer: {dealer}"]
        for i, held in enumerate(self.hands):
            marker = " <- to play" if i == self.playing and not self.over else ""
            lines.append(f"Player: {spell(held)} ({count(held)[0]}){marker}")
        if self.render_mode == "human":
            return print("\n".join(lines))
        return "\n".join(lines)

    def _draw(self) -> int:
        return min(int(self.np_random.random() * 13) + 1, 10)

    def _settle(self, held: list[int]) -> float:
        """What one finished hand wins, per unit bet."""
        total = count(held)[0]
        natural = total == 21 and len(held) == 2 and len(self.hands) == 1
        if self._dealer_has_natural():
            return 0.0 if natural else -1.0
        if natural:
            return self.rules.natural_pays
        if total > 21:
            return -1.0
        while dealer_hits(*count(self.dealer), self.rules.hit_soft_17):  # draws only once a round
            self.dealer.append(self._draw())
        dealer = count(self.dealer)[0]
        return 1.0 if dealer > 21 or total > dealer else 0.0 if total == dealer else -1.0

    def _dealer_has_natural(self) -> bool:
        return count(self.dealer[:2])[0] == 21

    def _hand(self) -> Hand:
        held = self.hands[self.playing]
        splits = len(self.hands) - 1
        hand = two_card_hand(held[0], held[1], splits, splits - self.playing)
        if len(held) > 2:
            return Hand(*count(held), DRAWN, *hand[3:])
        return hand._replace(stage=CLOSED) if self._dealer_has_natural() else hand

    def _show(self) -> tuple[tuple[int, ...], dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        hand = self.rules.as_seen(self._hand())
        info = self.action_space.allow([STICK] if self.over else self.rules.legal_actions(hand))
        return (hand.total, self.dealer[0], int(hand.soft), *hand[2:]), info
