"""A round, dealt card by card. Both Gymnasium environments run these functions, and numba compiles them."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba.extending import overload
from numpy.random import Generator

from blackjack_lab.games.card_table import DEALER, FINISHED, PLAYER, Table, draw, first_cards, turn_over
from blackjack_lab.games.cards import DOUBLE, HIT, SPLIT, SURRENDER, add_card, dealer_hits
from blackjack_lab.games.rules import CLOSED, DRAWN, Hand, Rules, stage_of
from blackjack_lab.model.jit import INLINED, compile_keyed, jitable

# A hand's score is 2 * total + soft. To look a thing up by it is quicker than to work it out.
_HANDS, _CARDS = [(score // 2, score % 2 == 1) for score in range(64)], range(16)
SCORE_AFTER = (np.array([[add_card(*hand, card) for card in _CARDS] for hand in _HANDS]) @ (2, 1)).astype(np.uint8)
SCORE_OF_TWO = SCORE_AFTER[SCORE_AFTER[0]]
_HITS = [[dealer_hits(*hand, hit_soft_17) for hand in _HANDS] for hit_soft_17 in (False, True)]
DEALER_TAKES = np.multiply.outer(_HITS, _CARDS).astype(np.uint8)  # the card offered, or 0 if the dealer sticks

Function = TypeVar("Function", bound=Callable[..., Any])


def precompiled(function: Function) -> Function:
    """Like `jitable`, but the machine code is kept on disk. That spares a student's learner seconds of compiling."""
    compiled = compile_keyed(function, function.__name__, ("games/*.py", "model/*.py"), **INLINED)
    overload(function, jit_options=INLINED)(lambda *inputs: lambda *inputs: compiled(*inputs))
    return function


@precompiled
def deal(table: Table, rng: Generator) -> None:
    """Begin a round."""
    if table.in_play:  # the last one was abandoned
        end_round(table)
    upcard, hidden, first, second = first_cards(table, rng)
    table.splits, table.playing, table.in_play, table.advanced = 0, 0, True, 0.0
    seat_with(table, DEALER, upcard, hidden)
    table.dealer_natural = total_at(table, DEALER) == 21  # the dealer peeks
    begin_hand(table, first, second)


@precompiled
def play(table: Table, rules: Rules, rng: Generator, action: int) -> float:
    """Take a legal action, and return what it is paid."""
    if action == HIT or action == DOUBLE:  # noqa: SIM109
        give(table, PLAYER, draw(table, rng))
        table.stage = DRAWN
        if action == HIT and total_at(table, PLAYER) <= 21:
            return 0.0
    elif action == SPLIT:
        table.splits += 1
        begin_hand(table, table.held[PLAYER][0], draw(table, rng))
        return 0.0

    table.bet[PLAYER] = 2 if action == DOUBLE else 1
    last, reward = table.playing == table.splits, 0.0
    if action == SURRENDER:
        reward = -0.5
    elif table.size == 0:
        # Each hand is paid as it ends, which betrays the dealer's cards. So the next one meets new ones.
        if table.playing > 0:
            hide_another(table, rng)
        reward = settle(table, rules, rng, PLAYER)
    elif last:
        reward = settle(table, rules, rng, PLAYER)
        for seat in range(FINISHED, FINISHED + table.playing):
            reward += settle(table, rules, rng, seat)

    if last:
        end_round(table)
    else:
        put_aside(table)
        begin_hand(table, table.held[PLAYER][0], draw(table, rng))
    return reward


@jitable
def settle(table: Table, rules: Rules, rng: Generator, seat: int) -> float:
    """What a finished hand wins. The dealer draws only when some hand needs it."""
    total = total_at(table, seat)
    if table.stage == CLOSED and table.splits == 0:  # a natural, on one side or both
        return -1.0 if total < 21 else 0.0 if table.dealer_natural else rules.natural_pays
    if total > 21:
        return -table.bet[seat]
    play_dealer(table, rules, rng)
    dealer = total_at(table, DEALER)
    to_beat = dealer if dealer <= 21 else 0
    return table.bet[seat] * (int(total > to_beat) - int(total < to_beat))


@jitable
def play_dealer(table: Table, rules: Rules, rng: Generator) -> None:
    takes, top = DEALER_TAKES[np.uint32(rules.hit_soft_17)], table.dealt
    # A processor that guesses wrongly whether the dealer hits loses time. So we offer two cards, without asking.
    if top + 2 <= table.mixed:
        for k in range(2):
            give(table, DEALER, turn_over(table, takes[table.score[DEALER], table.shoe[top + k]]))
    while takes[table.score[DEALER], 1]:
        give(table, DEALER, draw(table, rng))


@jitable
def end_round(table: Table) -> None:
    table.in_play = False
    table.running += table.tags[table.held[DEALER][1]]  # the hidden card is shown


@jitable
def total_at(table: Table, seat: int) -> int:
    return table.score[seat] // 2


@jitable
def hand_of(table: Table, rules: Rules) -> Hand:
    """The hand in play, as the player sees it."""
    soft, waiting = table.score[PLAYER] % 2 == 1, table.splits - table.playing
    card = table.held[PLAYER][0] if waiting else 0
    return rules.as_seen(Hand(total_at(table, PLAYER), soft, table.stage, table.splits, waiting, card))


@jitable
def begin_hand(table: Table, first: int, second: int) -> None:
    seat_with(table, PLAYER, first, second)
    stage = stage_of(first, second, total_at(table, PLAYER), table.splits)
    table.stage = CLOSED if table.dealer_natural else stage


@jitable
def put_aside(table: Table) -> None:
    """Move a finished split hand to a seat of its own."""
    seat, held = FINISHED + table.playing, table.held[PLAYER]
    seat_with(table, seat, held[0], held[1])
    for i in range(2, table.n_held[PLAYER]):
        give(table, seat, held[i])
    table.bet[seat] = table.bet[PLAYER]
    table.playing += 1


@jitable
def hide_another(table: Table, rng: Generator) -> None:
    """Leave the dealer the upcard, and a new hidden card that makes no natural."""
    while True:
        seat_with(table, DEALER, table.held[DEALER][0], draw(table, rng))
        if total_at(table, DEALER) < 21:
            return


@jitable
def seat_with(table: Table, seat: int, first: int, second: int) -> None:
    table.held[seat][0], table.held[seat][1], table.n_held[seat] = first, second, 2
    table.score[seat] = SCORE_OF_TWO[first, second]


@jitable
def give(table: Table, seat: int, card: int) -> None:
    place, score = table.n_held[seat], table.score[seat]
    table.held[seat][place] = card
    table.n_held[seat], table.score[seat] = place + (card > 0), SCORE_AFTER[score, card]
