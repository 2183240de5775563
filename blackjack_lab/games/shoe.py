"""The casino's game from a real shoe: as a Gymnasium environment, and as a world for compiled learners."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.games import card_table, dealing
from blackjack_lab.games.card_table import DEALER, FINISHED, MAX_COUNT, MAX_DECKS, PLAYER, POINT, Table
from blackjack_lab.games.cards import CARDS, ONE_DECK, SURRENDER, showdown
from blackjack_lab.games.casino import CasinoEnv, for_each_card
from blackjack_lab.games.casino_model import casino_model
from blackjack_lab.games.rules import Rules
from blackjack_lab.model.jit import jit_methods, jitable
from blackjack_lab.model.prefetch import prefetch
from blackjack_lab.model.tally import ILLEGAL, Tally

HI_LO = -1, 1, 1, 1, 1, 1, 0, 0, 0, -1
NO_MODEL = (
    "a shoe remembers every card, so it has far too many states. Grade a policy with bl.simulate(env, policy), or "
    'solve the answer key, which has a shoe\'s proportions: gym.make("blackjack_lab/Casino-v0", cards=...)'
)


class ShoeEnv(CasinoEnv):
    """An observation is the casino's. With `tags`, it ends with the true count.

    The dealer plays last, against all hands at once, so a round is paid at its end.
    """

    def __init__(
        self, decks: int = 6, penetration: float = 0.75, tags: Sequence[float] | None = None, **rules: Any
    ) -> None:
        if "cards" in rules:
            raise TypeError("cards is an option of Casino-v0. A shoe holds whole decks: give decks instead.")
        super().__init__(**rules)
        self.decks = arguments.whole("decks", decks, 1, MAX_DECKS)
        self.penetration = arguments.number("penetration", penetration, 0, 1)
        self.tags = None if tags is None else for_each_card("tags", tags, -100, 100)
        self.n_counts = 2 * MAX_COUNT + 1 if self.tags else 1
        if self.tags:
            counts = gym.spaces.Discrete(self.n_counts, start=-MAX_COUNT)
            self.observation_space = gym.spaces.Tuple([*self.observation_space, counts])
        self.sparse_space = self.observation_space  # see Spaces.of
        self.table = self.new_table()

    def new_table(self) -> Table:
        cards = np.repeat(CARDS, np.multiply(ONE_DECK, self.decks)).tolist()
        cut = min(math.ceil(self.penetration * len(cards)), len(cards) - 3)  # a round begins with four cards
        tags = 0, *(round(tag * POINT) for tag in self.tags or HI_LO)
        return Table(size=len(cards), shoe=tuple(cards), cut=cut, dealt=cut, tags=tags)  # so it begins by shuffling

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self.table = self.new_table()
        return super().reset(seed=seed, options=options)

    def in_shoe(self, card: int) -> int:
        return card_table.in_shoe(self.table, card)

    def advance(self, gamma: float) -> float:
        """The last step's advance, such that a round's advances add up to 0 under this discount."""
        return self._advance - (1 - gamma) * self.table.advanced

    def describe_count(self) -> str:
        running, decks = self.table.running / POINT, max(card_table.unseen(self.table), 1) / 52
        return f"Running count {running:+g}, with {decks:.1f} decks unseen: true count {running / decks:+.1f}."

    def _show(self) -> tuple[tuple[int, ...], dict[str, Any]]:
        table = self.table
        observation, info = super()._show()
        info["seen"] = np.bincount(np.frombuffer(table.shoe, np.uint32, table.dealt), minlength=11)[1:]
        info["seen"][table.held[DEALER][1] - 1] -= table.in_play  # the hidden card
        info["in_shoe"] = np.array([self.in_shoe(card) for card in CARDS])
        info["shuffled"] = table.discards == 0
        info["advance"] = self._advance = float(advance(table, _worth(self.rules)))
        return (*observation, card_table.true_count(table)) if self.tags else observation, info


@jitable
def advance(table: Table, worth: np.ndarray) -> float:
    """Lend a finished split hand what it can expect to win, and take that back as the round is paid.

    The next observation forgets that hand. Without this, a learner that bootstraps could not tell
    whether it had been played well, and would learn never to split.
    """
    before, table.advanced = table.advanced, 0.0
    for seat in range(FINISHED, FINISHED + table.playing if table.in_play else 0):
        table.advanced += table.bet[seat] * worth[dealing.total_at(table, seat), table.held[DEALER][0]]
    return table.advanced - before


@lru_cache(maxsize=4)
def _worth(rules: Rules) -> np.ndarray:
    """What a finished hand can expect to win from an endless deck, by total and upcard."""
    worth = np.full((32, 11), -1.0)
    for total in range(4, 22):
        lose, _, win = showdown(rules.deck, total, rules.hit_soft_17, peeked=True)
        worth[total, 1:] = win - lose
    return worth


class ShoeWorld(NamedTuple):
    """The world that compiled learners play in. Make one with `make_world`."""

    rng: np.random.Generator
    tally: Tally
    table: Table
    rules: Rules
    n_counts: int
    hands: np.ndarray  # for each hand and upcard: its row at the lowest count, and a bit for each legal action
    worth: np.ndarray
    gamma: float

    def reset(self) -> int:
        """Begin a round, and return its first state."""
        self.tally.begin_episode()
        dealing.deal(self.table, self.rng)
        return self.look()

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        """Take an action. Returns next_state, reward, terminated, truncated."""
        self.tally.begin_step()
        table = self.table
        if not 0 <= action <= SURRENDER or action != int(action) or not table.allowed >> int(action) & 1:
            raise ValueError(ILLEGAL)
        reward = dealing.play(table, self.rules, self.rng, int(action))
        terminated = not table.in_play
        truncated = self.tally.end_step(reward, terminated)
        if table.splits:
            reward += advance(table, self.worth) - (1 - self.gamma) * table.advanced
        return int(np.int64(table.row)) if terminated else self.look(), reward, terminated, truncated

    def look(self) -> int:
        """Find the row of the hand in play, and note what is legal there."""
        table = self.table
        total, _, stage, splits, waiting, card = dealing.hand_of(table, self.rules)
        upcard, score = table.held[DEALER][0], table.score[PLAYER]
        kind = 0 if splits == 0 else (splits * self.rules.max_hands + waiting) * 11 + card
        found = self.hands[np.uint32(((kind * 4 + stage) * 11 + upcard) * 64 + score)]
        count = card_table.true_count(table) + MAX_COUNT if self.n_counts > 1 else 0
        table.row, table.allowed = found["row"] + count, found["allowed"]
        # Only for speed: from which way this test goes, the processor learns to foresee the learner's slower choice.
        if total < (12 if 2 <= upcard <= 6 else 17):
            prefetch(dealing.SCORE_AFTER, score)
        return int(np.int64(table.row))

    def in_shoe(self, card: int) -> int:
        """How many of a card, from 1 to 10, the shoe held as this round began."""
        return card_table.in_shoe(self.table, card)


jit_methods(ShoeWorld)


def make_world(game: ShoeEnv, gamma: float, rng: np.random.Generator, tally: Tally) -> ShoeWorld:
    rules, n_counts = game.rules, game.n_counts
    return ShoeWorld(rng, tally, game.new_table(), rules, n_counts, _hands(rules, n_counts), _worth(rules), gamma)


@lru_cache(maxsize=2)
def _hands(rules: Rules, n_counts: int) -> np.ndarray:
    model = casino_model(rules)
    hands = np.zeros(rules.shape(), dtype=[("row", "u4"), ("allowed", "u4")])
    dealt = np.unravel_index(model.positions[model.row], rules.shape())
    hands["row"][dealt], hands["allowed"][dealt] = model.row * n_counts, model.legal @ 2 ** np.arange(model.n_actions)
    return hands.transpose(4, 5, 6, 3, 1, 0, 2).ravel()  # the usual hands lie together, in the processor's cache
