"""A round, dealt card by card. Both Gymnasium environments run these functions, and numba compiles them."""

import math
from collections.abc import Callable
from ctypes import Structure, c_bool, c_double, c_int64, c_uint8, c_uint32
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import overload, register_jitable, typeof_impl
from numpy.random import Generator

from blackjack_lab.games.cards import DOUBLE, HIT, SPLIT, SURRENDER, add_card, dealer_hits
from blackjack_lab.games.rules import CLOSED, DRAWN, Hand, Rules, stage_of
from blackjack_lab.model.jit import INLINED, compile_keyed, jitable
from blackjack_lab.model.uniform import uniform

MAX_DECKS = 8
DEALER = 4  # the player's hands have seats 0 to 3
MAX_COUNT = 6  # an observation shows the true count from -6 to +6

Function = TypeVar("Function", bound=Callable[..., Any])


class Table(Structure):
    """Every card, and where it lies. A C structure, for Python and compiled code both read that quickly."""

    _fields_ = (
        ("held", c_uint8 * 24 * 5),  # [seat]: its cards
        ("n_held", c_uint32 * 5),
        ("total", c_int64 * 5),
        ("soft", c_uint8 * 5),
        ("bet", c_uint32 * 4),
        ("splits", c_int64),
        ("playing", c_uint32),  # the seat whose turn it is
        ("stage", c_int64),
        ("in_play", c_bool),  # whether a round has been dealt, and is not over
        ("dealer_natural", c_bool),
        ("size", c_uint32),  # of the shoe; 0 if cards are drawn with replacement
        ("chances", c_double * 11),  # [card]: how likely it then is
        ("shoe", c_uint8 * (52 * MAX_DECKS)),  # in the order of dealing
        ("mixed", c_uint32),  # how many cards at its front are shuffled
        ("dealt", c_uint32),
        ("discards", c_uint32),  # how many of those are from earlier rounds
        ("cut", c_uint32),  # shuffle before a round, once so many have been dealt
        ("tags", c_double * 11),
        ("running", c_double * (52 * MAX_DECKS + 1)),  # [n]: the sum of the tags of the first n cards
        ("gone", c_uint32 * 11),  # [card]: how many are among the discards
        ("tallied", c_uint32),  # the discards that `gone` has taken in so far
        ("advanced", c_double),  # see shoe.advance
        ("row", c_int64),  # see ShoeWorld.look
        ("allowed", c_uint32),
    )

    @property
    def data(self) -> memoryview:
        """numba takes a table for a NumPy record, and looks here for its bytes."""
        return memoryview(self)


_RECORD = numba.from_dtype(np.dtype(Table))
typeof_impl.register(Table)(lambda value, context: _RECORD)


def precompiled(function: Function) -> Function:
    """Like `jitable`, but the machine code is kept on disk. That spares a student's learner seconds of compiling."""
    compiled = compile_keyed(function, function.__name__, ("games/*.py", "model/*.py"), **INLINED)
    overload(function, jit_options=INLINED)(lambda *inputs: lambda *inputs: compiled(*inputs))
    return function


@precompiled
def deal(table: Table, rng: Generator) -> None:
    """Begin a round."""
    if table.dealt >= table.cut:
        table.dealt = table.mixed = table.discards = 0
    if table.discards == 0:
        table.tallied = 0
        for card in range(11):
            table.gone[card] = 0
    table.discards, table.splits, table.playing, table.in_play, table.advanced = table.dealt, 0, 0, True, 0.0

    upcard, hidden, first = draw(table, rng), draw(table, rng), draw(table, rng)
    seat_with(table, DEALER, upcard)
    give(table, DEALER, hidden)
    table.dealer_natural = table.total[DEALER] == 21  # the dealer peeks
    begin_hand(table, rng, first)


@precompiled
def play(table: Table, rules: Rules, rng: Generator, action: int) -> float:
    """Take a legal action, and return what it is paid."""
    seat = table.playing
    if action == HIT or action == DOUBLE:  # noqa: SIM109
        hit(table, rng, seat)
        table.stage = DRAWN
        if action == HIT and table.total[seat] <= 21:
            return 0.0
    elif action == SPLIT:
        table.splits += 1
        begin_hand(table, rng, table.held[seat][0])
        return 0.0

    table.bet[seat] = 2 if action == DOUBLE else 1
    last, reward = seat == table.splits, 0.0
    if action == SURRENDER:
        reward = -0.5
    elif table.size == 0:
        # Each hand is paid as it ends, which betrays the dealer's cards. So the next one meets new ones.
        if seat > 0:
            hide_another(table, rng)
        reward = settle(table, rules, rng, seat)
    elif last:
        for each in range(seat + 1):
            reward += settle(table, rules, rng, each)

    if last:
        table.in_play = False
    else:
        table.playing += 1
        begin_hand(table, rng, table.held[seat][0])
    return reward


@jitable
def settle(table: Table, rules: Rules, rng: Generator, seat: int) -> float:
    """What a finished hand wins. The dealer draws only when some hand needs it."""
    total = table.total[seat]
    if table.stage == CLOSED and table.splits == 0:  # a natural, on one side or both
        return -1.0 if total < 21 else 0.0 if table.dealer_natural else rules.natural_pays
    if total > 21:
        return -1.0 * table.bet[seat]
    while dealer_hits(table.total[DEALER], table.soft[DEALER], rules.hit_soft_17):
        hit(table, rng, DEALER)
    to_beat = table.total[DEALER] if table.total[DEALER] <= 21 else 0
    return float(table.bet[seat]) * (int(total > to_beat) - int(total < to_beat))


@jitable
def hand_of(table: Table, rules: Rules) -> Hand:
    """The hand in play, as the player sees it."""
    seat, splits = table.playing, table.splits
    card = table.held[seat][0] if seat < splits else 0
    return rules.as_seen(Hand(table.total[seat], table.soft[seat], table.stage, splits, splits - seat, card))


@jitable
def unseen(table: Table) -> int:
    return table.size - table.dealt + table.in_play  # the dealer's hidden card is still unseen


@jitable
def in_shoe(table: Table, card: int) -> int:
    """How many of a card the shoe held as this round began."""
    if not 1 <= card <= 10:
        raise ValueError("in_shoe takes a card from 1, the ace, to 10")
    tally_discards(table)
    return table.size // 13 * (4 if card == 10 else 1) - table.gone[card]


@jitable
def running_count(table: Table) -> float:
    return table.running[table.dealt] - (table.tags[table.held[DEALER][1]] if table.in_play else 0)


@jitable
def true_count(table: Table) -> int:
    """The running count for each unseen deck, rounded down."""
    return min(max(math.floor(running_count(table) * 52 / max(unseen(table), 1)), -MAX_COUNT), MAX_COUNT)


@jitable
def begin_hand(table: Table, rng: Generator, first: int) -> None:
    seat = table.playing
    seat_with(table, seat, first)
    hit(table, rng, seat)
    stage = stage_of(first, table.held[seat][1], table.total[seat], table.splits)
    table.stage = CLOSED if table.dealer_natural else stage


@jitable
def hide_another(table: Table, rng: Generator) -> None:
    """Leave the dealer the upcard, and a new hidden card that makes no natural."""
    while True:
        seat_with(table, DEALER, table.held[DEALER][0])
        give(table, DEALER, draw(table, rng))
        if table.total[DEALER] < 21:
            return


@jitable
def seat_with(table: Table, seat: int, card: int) -> None:
    table.n_held[seat], table.total[seat], table.soft[seat] = 0, 0, False
    give(table, seat, card)


@jitable
def hit(table: Table, rng: Generator, seat: int) -> None:
    give(table, seat, draw(table, rng))


@jitable
def give(table: Table, seat: int, card: int) -> None:
    table.held[seat][table.n_held[seat]] = card
    table.n_held[seat] += 1
    table.total[seat], table.soft[seat] = add_card(table.total[seat], table.soft[seat], card)


@jitable
def draw(table: Table, rng: Generator) -> int:
    if table.dealt == table.mixed:
        mix(table, rng)
    table.dealt += 1
    return table.shoe[np.uint32(table.dealt - 1)]


@register_jitable(**INLINED | {"forceinline": False})  # seldom called, and large
def mix(table: Table, rng: Generator) -> None:
    """Make more cards ready to deal. A shuffle need not reach far past the cut card."""
    shoe = table.shoe
    if table.size == 0:
        spin, card = uniform(rng), 1
        while card < 10 and spin >= table.chances[card]:
            spin, card = spin - table.chances[card], card + 1
        shoe[0], table.dealt, table.mixed = card, 0, 1
        return
    if table.dealt == table.size:
        return_discards(table)
    first, size, running, bits = table.dealt, table.size, table.running[table.dealt], 0
    table.mixed = min(max(first, table.cut) + 8, size)
    for top in range(first, table.mixed):
        if (top - first) % 4 == 0:  # the 53 bits of one random number are plenty for four cards
            bits = int(uniform(rng) * 2**53)
        bits = bits % 2**53 * (size - top)
        chosen = np.uint32(top + (bits >> 53))
        card = shoe[chosen]
        shoe[chosen], shoe[np.uint32(top)] = shoe[np.uint32(top)], card
        running += table.tags[card]
        table.running[np.uint32(top + 1)] = running


@jitable
def return_discards(table: Table) -> None:
    """The shoe ran out in the middle of a round. As in a casino, the earlier rounds' cards go back in."""
    tally_discards(table)
    shoe, discards = table.shoe, table.discards
    table.dealt, table.discards = table.size - discards, 0
    for i in range(table.dealt):
        shoe[i], shoe[discards + i] = shoe[discards + i], shoe[i]
        table.running[i + 1] = table.running[i] + table.tags[shoe[i]]


@jitable
def tally_discards(table: Table) -> None:
    while table.tallied < table.discards:
        table.gone[table.shoe[table.tallied]] += 1
        table.tallied += 1
