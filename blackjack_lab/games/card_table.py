"""Where every card lies, and how the shoe is shuffled, drawn from and counted. Python runs this, and so does numba."""

from ctypes import Structure, c_bool, c_double, c_int64, c_uint8, c_uint32

import numba
import numpy as np
from numba.extending import register_jitable, typeof_impl
from numpy.random import Generator

from blackjack_lab.model.jit import INLINED, jitable
from blackjack_lab.model.uniform import random_bits, uniform

DEALER, PLAYER, FINISHED = range(3)  # seats. A split hand moves to FINISHED, or beyond, once it has been played.
MAX_DECKS = 8
MAX_COUNT = 6  # an observation shows the true count from -6 to +6
POINT = 10_000  # tags and the running count are whole numbers of ten-thousandths, which add up exactly

# [unseen cards]: what to multiply the running count by, in binary fixed point. Dividing would take longer.
PLACES = 41
PER_DECK = (52 << PLACES) // (POINT * np.arange(52 * MAX_DECKS + 1).clip(min=1))


class Table(Structure):
    """A C structure, for Python and compiled code both read that quickly."""

    _fields_ = (
        ("held", c_uint8 * 24 * 5),  # [seat]: its cards
        ("n_held", c_uint32 * 5),
        ("score", c_uint32 * 5),  # 2 * total + soft
        ("bet", c_double * 5),
        ("splits", c_int64),
        ("playing", c_uint32),  # how many of the round's hands came before this one
        ("stage", c_int64),
        ("in_play", c_bool),  # whether a round has been dealt, and is not over
        ("dealer_natural", c_bool),
        ("size", c_uint32),  # of the shoe; 0 if cards are drawn with replacement
        ("below", c_double * 11),  # [card]: the chance, then, of a lower one
        ("shoe", c_uint32 * (52 * MAX_DECKS + 3)),  # in the order of dealing
        ("mixed", c_uint32),  # how many cards at its front are shuffled
        ("dealt", c_uint32),
        ("discards", c_uint32),  # how many of those are from earlier rounds
        ("cut", c_uint32),  # shuffle before a round, once so many have been dealt
        ("tags", c_int64 * 11),
        ("running", c_int64),  # the sum of the tags of the cards seen since the shuffle
        ("gone", c_uint32 * 11),  # [card]: how many are among the discards
        ("tallied", c_uint32),  # the discards that `gone` has taken in so far
        ("advanced", c_double),  # see shoe.advance
        ("row", c_uint32),  # see ShoeWorld.look
        ("allowed", c_uint32),
    )

    @property
    def data(self) -> memoryview:
        """numba takes a table for a NumPy record, and looks here for its bytes."""
        return memoryview(self)


_RECORD = numba.from_dtype(np.dtype(Table))
typeof_impl.register(Table)(lambda value, context: _RECORD)


@jitable
def first_cards(table: Table, rng: Generator) -> tuple[int, int, int, int]:
    """Shuffle if it is time, and take the upcard, the hidden card and the player's two."""
    if table.dealt >= table.cut:
        table.dealt = table.discards = table.running = 0
        mix(table, rng, 4)
    if table.discards == 0:
        table.tallied = 0
        for card in range(11):
            table.gone[card] = 0
    top, shoe = table.dealt, table.shoe
    upcard, hidden, first, second = shoe[top], shoe[top + 1], shoe[top + 2], shoe[top + 3]
    table.running += table.tags[upcard] + table.tags[first] + table.tags[second]
    table.discards, table.dealt = top, top + 4
    return upcard, hidden, first, second


@jitable
def draw(table: Table, rng: Generator) -> int:
    if table.dealt == table.mixed:
        mix(table, rng, 1)
    return turn_over(table, table.shoe[table.dealt])


@jitable
def turn_over(table: Table, card: int) -> int:
    """Count the top card as dealt, and seen. Card 0 is no card."""
    table.dealt += card > 0
    table.running += table.tags[card]
    return card


@register_jitable(**INLINED | {"forceinline": False})  # seldom called, and large
def mix(table: Table, rng: Generator, needed: int) -> None:
    """Make more cards ready to deal. A shuffle need not reach far past the cut card."""
    shoe, below = table.shoe, table.below
    if table.size == 0:
        for top in range(needed):
            spin, card = uniform(rng), 10
            while spin < below[card]:
                card -= 1
            shoe[top] = card
        table.dealt, table.mixed = 0, needed
        return
    if table.dealt == table.size:
        return_discards(table)
    size, mixed = table.size, min(max(table.dealt, table.cut) + 8, table.size)
    for first in range(table.dealt, mixed, 4):
        bits = random_bits(rng)  # plenty for four cards
        for k in range(4):  # past the last card, this swaps a spare place with itself
            top = first + k
            bits = bits % 2**53 * (size - top)
            here, chosen = np.uint64(top), np.uint64(top + (bits >> 53))
            shoe[here], shoe[chosen] = shoe[chosen], shoe[here]
    table.mixed = mixed


@jitable
def return_discards(table: Table) -> None:
    """The shoe ran out in the middle of a round. As in a casino, the earlier rounds' cards go back in."""
    tally_discards(table)
    shoe, discards = table.shoe, table.discards
    table.dealt, table.discards = table.size - discards, 0
    table.running = -table.tags[table.held[DEALER][1]]  # the loop would count the hidden card
    for i in range(table.dealt):
        shoe[i], shoe[discards + i] = shoe[discards + i], shoe[i]
        table.running += table.tags[shoe[i]]


@jitable
def tally_discards(table: Table) -> None:
    while table.tallied < table.discards:
        table.gone[table.shoe[table.tallied]] += 1
        table.tallied += 1


@jitable
def in_shoe(table: Table, card: int) -> int:
    """How many of a card the shoe held as this round began."""
    if not 1 <= card <= 10:
        raise ValueError("in_shoe takes a card from 1, the ace, to 10")
    tally_discards(table)
    return table.size // 13 * (4 if card == 10 else 1) - table.gone[card]


@jitable
def unseen(table: Table) -> int:
    return table.size - table.dealt + table.in_play  # the dealer's hidden card is still unseen


@jitable
def true_count(table: Table) -> int:
    """The running count for each unseen deck, rounded down."""
    scaled = table.running * PER_DECK[np.uint32(unseen(table))] + 2**20  # a nudge, for what PER_DECK rounds off
    return int(min(max(scaled >> PLACES, -MAX_COUNT), MAX_COUNT))
