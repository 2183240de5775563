"""Gymnasium's Blackjack-v1: whether its rules are still Gymnasium's own, and its model."""

from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from gymnasium.envs.toy_text import blackjack

from blackjack_lab.games import cards
from blackjack_lab.model.mdp import Model

DECK = [*range(1, 10), 10, 10, 10, 10]
_FUNCTIONS = "cmp draw_card draw_hand usable_ace sum_hand is_bust score is_natural _hand_sum_and_usable_ace"
_METHODS = "BlackjackEnv.reset", "BlackjackEnv.step", "BlackjackEnv._get_obs"
_NAMES = [name for name in _FUNCTIONS.split() if hasattr(blackjack, name)] + list(_METHODS)
_rules = attrgetter(*_NAMES)


def _if_stock(rule: Any, name: str) -> Any:
    """A rule may have been patched before we were imported. Its code tells where it was written."""
    code = getattr(rule, "__code__", None)
    return rule if code and (code.co_filename, code.co_qualname) == (blackjack.__file__, name) else None


_STOCK = tuple(map(_if_stock, _rules(blackjack), _NAMES))


def rules_are_stock(layers: list[Any]) -> bool:
    """Whether nobody has changed the deck, a rule, or a method of these wrappers and their game."""
    for layer in layers:
        own = layer.__dict__
        if "step" in own or "reset" in own or "_get_obs" in own:
            return False
    return _rules(blackjack) == _STOCK and blackjack.deck == DECK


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
