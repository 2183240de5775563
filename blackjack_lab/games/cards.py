"""Card arithmetic, and the odds of cards that are drawn with replacement."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np

from blackjack_lab.model.mdp import END, Model, build_model

STICK, HIT, DOUBLE, SPLIT, SURRENDER = range(5)
ACTION_NAMES = ["stick", "hit", "double", "split", "surrender"]
ACE = 1
CARDS = range(1, 11)
ONE_DECK = 4, 4, 4, 4, 4, 4, 4, 4, 4, 16  # how many of each card, ace first

Deck = tuple[float, ...]  # the chance of each card, ace first
USUAL: Deck = tuple(number / 52 for number in ONE_DECK)


def add_card(total: int, soft: bool, card: int) -> tuple[int, bool]:
    """The total after one more card, and whether an ace still counts as 11."""
    low = total - 10 * soft + card
    if (soft or card == ACE) and low <= 11:
        return low + 10, True
    return low, False


def count(cards: Iterable[int]) -> tuple[int, bool]:
    """The total of some cards, and whether an ace counts as 11."""
    total, soft = 0, False
    for card in cards:
        total, soft = add_card(total, soft, card)
    return total, soft


def dealer_hits(total: int, soft: bool, hit_soft_17: bool) -> bool:
    return total < 17 or (total == 17 and soft and hit_soft_17)


def dealer_natural(deck: Deck) -> np.ndarray:
    """For each upcard, the chance that the hidden card makes a natural: an ace and a ten."""
    return np.array([deck[-1], 0, 0, 0, 0, 0, 0, 0, 0, deck[0]])


@lru_cache(maxsize=256)
def dealer_totals(deck: Deck, total: int, soft: bool, hit_soft_17: bool) -> np.ndarray:
    """The chance of each final total for a dealer who holds this hand. A bust counts as 0."""
    if not dealer_hits(total, soft, hit_soft_17):
        return np.eye(22)[total if total <= 21 else 0]
    return np.dot(deck, [dealer_totals(deck, *add_card(total, soft, card), hit_soft_17) for card in CARDS])


@lru_cache(maxsize=256)
def showdown(deck: Deck, total: int, hit_soft_17: bool, peeked: bool) -> np.ndarray:
    """The chances that sticking on `total` loses, draws and wins (rows), by upcard (columns)."""
    finals = np.array([dealer_totals(deck, *count([card]), hit_soft_17) for card in CARDS])
    if peeked:  # the dealer is known to have no natural
        finals[:, 21] -= dealer_natural(deck)
        finals /= finals.sum(axis=1, keepdims=True).clip(min=1e-12)  # 0 only for an upcard that the deck lacks
    return np.array([finals[:, total + 1 :].sum(axis=1), finals[:, total], finals[:, :total].sum(axis=1)])


@lru_cache(maxsize=256)
def draws(deck: Deck, total: int, soft: bool) -> tuple[list[tuple[int, bool, float]], float]:
    """Take a card. Returns each total that can result, with its softness and chance; and the chance of a bust."""
    results: list[Any] = [(*add_card(total, soft, card), deck[card - 1]) for card in CARDS]
    return [result for result in results if result[0] <= 21], sum(p for after, _, p in results if after > 21)


def deals(deck: Deck) -> Iterator[tuple[int, int, float]]:
    """The player's two first cards, and their chance."""
    return ((first, second, deck[first - 1] * deck[second - 1]) for first in CARDS for second in CARDS)


Hand = TypeVar("Hand", bound=Hashable)
Following = tuple[tuple[Hand | None, float], ...]  # the hands that may come next, with their chances
# An action; some rewards; each reward's chance by upcard; and what follows any of them.
Move = tuple[int, tuple[float, ...], np.ndarray, Following[Hand]]
CERTAIN = np.ones((1, 10))
OVER = ((None, 1.0),)


def card_model(
    shape: tuple[int, ...],
    n_actions: int,
    deck: Deck,
    starts: Iterable[tuple[Hand, Any]],
    moves: Callable[[Hand], Iterable[Move[Hand]]],
    shown: Callable[[Hand], tuple[int, ...]],
) -> Model:
    """Build a model whose states are an upcard and a hand.

    The upcard changes the odds but never where a hand can go. So we explore each hand once, and
    NumPy repeats it for the ten upcards. `shown` gives a hand's observation, less the upcard.
    """
    dealt: dict[Hand, Any] = defaultdict(float)
    for hand, chance in starts:
        dealt[hand] = dealt[hand] + chance
    hands = list(dealt)
    number: dict[Hand | None, int] = {None: END} | {hand: i for i, hand in enumerate(hands)}

    @cache
    def spell_out(rewards: tuple[float, ...], following: Following[Hand]) -> np.ndarray:
        """One row for each reward and next hand: which reward, the reward, the hand, its chance."""
        for after, _ in following:
            if after is not None and after not in number:
                number[after] = len(hands)
                hands.append(after)
        return np.array([(k, reward, number[after], p) for k, reward in enumerate(rewards) for after, p in following])

    heads, blocks, all_odds, n_odds = [], [], [], 0
    for i, hand in enumerate(hands):  # the list grows as new hands turn up
        for action, rewards, odds, following in moves(hand):
            heads.append((i, action, n_odds))
            blocks.append(spell_out(rewards, following))
            all_odds.append(odds)
            n_odds += len(odds)

    source, actions, first_odds = np.repeat(heads, [len(block) for block in blocks], axis=0).T
    which, reward, target, chance = np.concatenate(blocks).T
    probability = np.concatenate(all_odds).T[:, first_odds + which.astype(int)] * chance
    base = np.arange(10)[:, None] * len(hands)
    next_state = np.where(target == END, END, base + target.astype(int))
    start = np.zeros((len(hands), 10))
    start[: len(dealt)] = [chance * np.array(deck) for chance in dealt.values()]
    total, *rest = np.array([shown(hand) for hand in hands]).T
    positions = np.ravel_multi_index((total, np.array(CARDS)[:, None], *rest), shape)
    outcomes = np.broadcast_arrays(base + source, actions, probability, reward, next_state)
    return build_model(n_actions, start.T.ravel(), positions.ravel(), outcomes)
