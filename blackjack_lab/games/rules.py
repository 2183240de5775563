"""The house rules: what a player may do with a hand, and how much of it is worth seeing."""

from typing import NamedTuple

from blackjack_lab.games.cards import ACE, DOUBLE, HIT, SPLIT, STICK, SURRENDER, Deck, count
from blackjack_lab.model.jit import jit_methods, jitable

# A hand's stage. It is CLOSED when there is nothing to decide: a natural on either side, or a split ace.
DRAWN, TWO_CARDS, PAIR, CLOSED = range(4)


class Hand(NamedTuple):
    """All that matters about the player's side of the table."""

    total: int
    soft: bool
    stage: int
    splits: int  # made so far this round, while that matters
    waiting: int  # split hands still to be played
    waiting_card: int  # the card that each of them holds


class Rules(NamedTuple):
    hit_soft_17: bool
    double: bool
    double_after_split: bool
    max_hands: int
    surrender: bool
    natural_pays: float
    deck: Deck

    def shape(self) -> tuple[int, ...]:
        """How many values each entry of an observation can take."""
        return 32, 11, 2, 4, self.max_hands, self.max_hands, 11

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
        if hand.splits == 0 or hand.waiting:
            return hand
        same_choices = not self.surrender and (self.double_after_split or not self.double)
        if hand.stage == DRAWN or (hand.stage == TWO_CARDS and hand.total < 21 and same_choices):
            return Hand(hand.total, hand.soft, hand.stage, 0, 0, 0)
        return hand


jit_methods(Rules)


@jitable
def stage_of(first: int, second: int, total: int, splits: int) -> int:
    """The stage of a hand that has just been given its second card."""
    closed = first == ACE if splits else total == 21
    return CLOSED if closed else PAIR if first == second else TWO_CARDS


def two_card_hand(first: int, second: int, splits: int = 0, waiting: int = 0) -> Hand:
    total, soft = count([first, second])
    return Hand(total, soft, stage_of(first, second, total, splits), splits, waiting, first if waiting else 0)
