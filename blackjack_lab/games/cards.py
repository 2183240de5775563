"""Card arithmetic and dealer odds, shared by both Blackjack games. The deck is infinite."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import Any, TypeVar

import numpy as np

from blackjack_lab.model.mdp import END, Model, build_model
from blackjack_lab.model.spaces import Spaces

STICK, HIT, DOUBLE, SPLIT, SURRENDER = range(5)
ACTION_NAMES = ["stick", "hit", "double", "split", "surrender"]
ACE = 1
CHANCE = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
UPCARDS = np.arange(1, 11)
# For each upcard, the chance that the hidden card makes a natural: an ace and a ten.
DEALER_NATURAL = np.array([CHANCE[10], 0, 0, 0, 0, 0, 0, 0, 0, CHANCE[ACE]])


def add_card(total: int, soft: bool, card: int) -> tuple[int, bool]:
    """The total after one more card, and whether an ace still counts as 11."""
    low = total - 10 * soft + card
    if (soft or card == ACE) and low + 10 <= 21:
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


@cache
def dealer_totals(total: int, soft: bool, hit_soft_17: bool) -> np.ndarray:
    """The chance of each final total for a dealer who holds this hand. A bust counts as 0."""
    if not dealer_hits(total, soft, hit_soft_17):
        return np.eye(22)[total if total <= 21 else 0]
    return np.sum([p * dealer_totals(*add_card(total, soft, card), hit_soft_17) for card, p in CHANCE.items()], axis=0)


@cache
def showdown(total: int, hit_soft_17: bool, peeked: bool) -> np.ndarray:
    """The chances that sticking on `total` loses, draws and wins (rows), by upcard (columns)."""
    finals = np.array([dealer_totals(*count([card]), hit_soft_17) for card in CHANCE])
    if peeked:  # the dealer is known to have no natural
        finals[:, 21] -= DEALER_NATURAL
        finals /= finals.sum(axis=1, keepdims=True)
    return np.array([finals[:, total + 1 :].sum(axis=1), finals[:, total], finals[:, :total].sum(axis=1)])


@cache
def draws(total: int, soft: bool) -> tuple[list[tuple[int, bool, float]], float]:
    """Take a card. Returns each total that can result, with its softness and chance; and the chance of a bust."""
    results = [(*add_card(total, soft, card), chance) for card, chance in CHANCE.items()]
    return [result for result in results if result[0] <= 21], sum(p for after, _, p in results if after > 21)


def deals() -> Iterator[tuple[int, int, float]]:
    """The player's two first cards, and their chance."""
    return ((first, second, p * r) for first, p in CHANCE.items() for second, r in CHANCE.items())


Hand = TypeVar("Hand", bound=Hashable)
Following = tuple[tuple[Hand | None, float], ...]  # the hands that may come next, with their chances
# An action; some rewards; each reward's chance by upcard; and what follows any of them.
Move = tuple[int, tuple[float, ...], np.ndarray, Following[Hand]]
CERTAIN = np.ones((1, 10))
OVER = ((None, 1.0),)


def card_model(
    spaces: Spaces,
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
    start[: len(dealt)] = [chance * np.array(list(CHANCE.values())) for chance in dealt.values()]
    total, *rest = np.array([shown(hand) for hand in hands]).T
    positions = np.ravel_multi_index((total, UPCARDS[:, None], *rest), spaces.shape)
    outcomes = np.broadcast_arrays(base + source, actions, probability, reward, next_state)
    return build_model(spaces.n_actions, start.T.ravel(), positions.ravel(), outcomes)
