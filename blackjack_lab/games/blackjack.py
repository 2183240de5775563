"""Gymnasium's Blackjack-v1, as a model."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from blackjack_lab.games import cards
from blackjack_lab.model.mdp import Model


class Hand(NamedTuple):
    total: int
    soft: bool
    natural: bool = False  # hidden from the player: the observation is that of any soft 21


@cache
def blackjack_model(sab: bool, natural: bool) -> Model:
    """With `sab` a natural beats any other 21. Without it, `natural` pays a winning natural 1.5."""
    deck = cards.USUAL
    dealer_natural = cards.dealer_natural(deck)

    def moves(hand: Hand) -> Iterator[cards.Move[Hand]]:
        odds = cards.showdown(deck, hand.total, hit_soft_17=False, peeked=False)
        if hand.natural and sab:
            odds = np.array([np.zeros(10), dealer_natural, 1 - dealer_natural])
        yield cards.STICK, (-1, 0, 1.5 if hand.natural and natural and not sab else 1), odds, cards.OVER

        safe, bust = cards.draws(deck, hand.total, hand.soft)
        if safe:
            yield cards.HIT, (0,), cards.CERTAIN, tuple((Hand(total, soft), chance) for total, soft, chance in safe)
        yield cards.HIT, (-1,), bust * cards.CERTAIN, cards.OVER

    starts = [(Hand(*cards.count([a, b]), {a, b} == {cards.ACE, 10}), chance) for a, b, chance in cards.deals(deck)]
    return cards.card_model((32, 11, 2), 2, deck, starts, moves, lambda hand: (hand.total, hand.soft))
