"""Gymnasium's Blackjack-v1 as a model."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from blackjack_lab.games import cards
from blackjack_lab.model.mdp import Model
from blackjack_lab.model.spaces import Spaces


class Hand(NamedTuple):
    total: int
    soft: bool
    natural: bool = False  # hidden from the player: the observation is that of any soft 21


def blackjack_model(spaces: Spaces, sab: bool, natural: bool) -> Model:
    """With `sab` a natural beats any other 21. Without it, `natural` pays a winning natural 1.5."""

    def moves(hand: Hand) -> Iterator[cards.Move[Hand]]:
        odds = cards.showdown(hand.total, hit_soft_17=False, peeked=False)
        if hand.natural and sab:
            odds = np.array([np.zeros(10), cards.DEALER_NATURAL, 1 - cards.DEALER_NATURAL])
        yield cards.STICK, (-1, 0, 1.5 if hand.natural and natural and not sab else 1), odds, cards.OVER

        safe, bust = cards.draws(hand.total, hand.soft)
        if safe:
            yield cards.HIT, (0,), cards.CERTAIN, tuple((Hand(total, soft), chance) for total, soft, chance in safe)
        yield cards.HIT, (-1,), bust * cards.CERTAIN, cards.OVER

    starts = [(Hand(*cards.count([a, b]), {a, b} == {cards.ACE, 10}), chance) for a, b, chance in cards.deals()]
    return cards.card_model(spaces, starts, moves, lambda hand: (hand.total, hand.soft))
