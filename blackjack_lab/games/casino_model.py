"""The casino table as a model."""

from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from blackjack_lab.games import cards
from blackjack_lab.games.rules import CLOSED, DRAWN, Hand, Rules, two_card_hand
from blackjack_lab.model.mdp import Model


@lru_cache(maxsize=3)
def casino_model(rules: Rules) -> Model:
    deck = rules.deck
    dealer_natural = cards.dealer_natural(deck)

    def showdown(total: int) -> np.ndarray:
        return cards.showdown(deck, total, rules.hit_soft_17, peeked=True)

    @cache
    def one_card_showdown(total: int, soft: bool) -> np.ndarray:
        safe, bust = cards.draws(deck, total, soft)
        return sum((chance * showdown(after) for after, _, chance in safe), np.outer([bust, 0, 0], np.ones(10)))

    @cache
    def second_card(card: int, splits: int, waiting: int) -> cards.Following[Hand]:
        return tuple((rules.as_seen(two_card_hand(card, c, splits, waiting)), p) for c, p in enumerate(deck, 1))

    @cache
    def after_a_hit(total: int, soft: bool, *split: int) -> cards.Following[Hand]:
        return tuple((rules.as_seen(Hand(t, s, DRAWN, *split)), p) for t, s, p in cards.draws(deck, total, soft)[0])

    def moves(hand: Hand) -> Iterator[cards.Move[Hand]]:
        if hand.stage == CLOSED and hand.splits == 0:  # decided at the deal
            if hand.total == 21:
                odds = np.array([dealer_natural, 1 - dealer_natural])
                yield cards.STICK, (0, rules.natural_pays), odds, cards.OVER
            else:
                yield cards.STICK, (-1,), cards.CERTAIN, cards.OVER
            return

        # When this hand ends, the next split hand, if there is one, gets its second card.
        then = second_card(hand.waiting_card, hand.splits, hand.waiting - 1) if hand.waiting else cards.OVER
        for action in rules.legal_actions(hand):
            if action == cards.STICK:
                yield action, (-1, 0, 1), showdown(hand.total), then
            elif action == cards.HIT:
                safe, bust = cards.draws(deck, hand.total, hand.soft)
                if safe:
                    yield action, (0,), cards.CERTAIN, after_a_hit(hand.total, hand.soft, *hand[3:])
                if bust:
                    yield action, (-1,), bust * cards.CERTAIN, then
            elif action == cards.DOUBLE:
                yield action, (-2, 0, 2), one_card_showdown(hand.total, hand.soft), then
            elif action == cards.SPLIT:
                card = cards.ACE if hand.soft else hand.total // 2
                yield action, (0,), cards.CERTAIN, second_card(card, hand.splits + 1, hand.waiting + 1)
            else:
                yield action, (-0.5,), cards.CERTAIN, cards.OVER

    starts = []
    for first, second, chance in cards.deals(deck):
        hand = two_card_hand(first, second)
        starts.append((hand, chance * (1 - dealer_natural)))
        starts.append((hand._replace(stage=CLOSED), chance * dealer_natural))
    return cards.card_model(rules.shape(), len(cards.ACTION_NAMES), deck, starts, moves, tuple)
