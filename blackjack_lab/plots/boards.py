"""Where each state goes on the page: card games as charts, other tasks as grids."""

import itertools
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.envs import toy_text

from blackjack_lab.charts.convert import shown_rows
from blackjack_lab.exact.result import Tables
from blackjack_lab.games import textbook
from blackjack_lab.games.strategy import COLUMNS, HARD, PAIRS, ROWS, SOFT, lookup
from blackjack_lab.games.task import Task
from blackjack_lab.model.spaces import Named, Spaces

MAX_CELLS = 1024


@dataclass
class Panel:
    title: str
    cells: np.ndarray  # a grid of indices into the board's `rows`
    row_labels: list[str] = field(default_factory=list)
    column_labels: list[str] = field(default_factory=list)
    walls: list[tuple[int, int]] = field(default_factory=list)  # on the right of these squares


@dataclass
class Board:
    panels: list[Panel]
    rows: np.ndarray  # the table row that each cell shows, or -1
    actions: list[str]
    notes: dict[int, str] = field(default_factory=dict)  # for cells such as the start and the goal
    is_map: bool = True  # whether neighbouring cells are neighbouring places

    @cached_property
    def shown(self) -> np.ndarray:
        """The cells that are on the page, and that hold a decision."""
        shown = np.zeros(len(self.rows), dtype=bool)
        for panel in self.panels:
            shown[panel.cells] = True
        return shown & (self.rows >= 0)

    def seen(self, result: Tables) -> np.ndarray:
        return self.shown & result.rows.seen[self.rows]

    def spell(self, chosen: np.ndarray) -> str:
        """The label for some actions. Arrows can stand side by side, but 1 and 2 must not read as 12."""
        names = list(itertools.compress(self.actions, chosen))
        if len(names) > 6:
            return f"{len(names)} tied"
        return ",".join(names) if any(map(str.isalnum, names)) else "".join(names)


def board_of(task: Task) -> Board:
    """In a card game, cells count along the rows of a chart. Elsewhere they are numbered like observations."""
    if task.is_cards:
        return _card_board(task)
    if task.spaces.size > MAX_CELLS:
        raise ValueError(f"{task.name} has {task.spaces.size:,} observations; a picture holds {MAX_CELLS:,} at most")
    rows = np.full(task.spaces.size + 1, -1)  # the spare cell pads a grid out
    rows[task.positions[task.decides]] = np.flatnonzero(task.decides)
    game: Any = task.env.unwrapped
    if task.spaces.space == game.observation_space and (board := _known_board(game, rows)):
        rows[[cell for cell, note in board.notes.items() if note != "start"]] = -1  # even if there is no model
        return board
    return _plain_board(task.spaces, rows)


def _card_board(task: Task) -> Board:
    def panel(title: str, names: list[str]) -> Panel:
        cells = np.array([ROWS.index(name) for name in names])[:, None] * 10 + np.arange(10)
        return Panel(f"{title} v dealer's card", cells, names, COLUMNS)

    panels = [panel("Hard total", HARD), panel("Soft hand", ["A,A", *SOFT])]
    if task.rules:
        panels[1:] = [panel("Soft hand", SOFT), panel("Pair", PAIRS)]
    return Board(panels, shown_rows(lookup(task)), [], is_map=False)


def _known_board(game: Any, rows: np.ndarray) -> Board | None:
    states = np.arange(len(rows) - 1)
    if isinstance(game, toy_text.CliffWalkingEnv):
        notes = {36: "start", 47: "goal"} | dict.fromkeys(range(37, 47), "cliff")
        return Board([Panel("", states.reshape(4, 12))], rows, list("↑→↓←"), notes)
    if isinstance(game, textbook.WindyGridworld):
        panel = Panel("Wind, blowing upwards", states.reshape(game.shape), [], [str(wind) for wind in game.wind])
        return Board([panel], rows, list("↑→↓←"), {30: "start", game.goal: "goal"})
    if isinstance(game, toy_text.FrozenLakeEnv):
        words = {b"S": "start", b"G": "goal", b"H": "hole"}
        lake = np.asarray(game.desc)
        notes = {cell: words[letter] for cell, letter in enumerate(lake.flat) if letter in words}
        return Board([Panel("", states.reshape(lake.shape))], rows, list("←↓→↑"), notes)
    if isinstance(game, toy_text.TaxiEnv):
        return _taxi_board(game, rows)
    if isinstance(game, textbook.RandomWalk) and len(states) <= 27:
        panel = Panel("State", states[None, :], [], ["", *map(str, states[1:-1]), ""])
        return Board([panel], rows, [""], {0: "end", len(states) - 1: "end"})
    return None


def _taxi_board(game: Any, rows: np.ndarray) -> Board:
    """Eight of Taxi's sixteen errands: fetching from each stand, and delivering to each."""
    walls = [(r, c) for r in range(5) for c in range(4) if game.desc[r + 1, 2 * c + 2] == b"|"]
    errands = [(f"Fetch at {'RGYB'[i]}, for {'RGYB'[3 - i]}", i, 3 - i) for i in range(4)]
    errands += [(f"Deliver to {'RGYB'[3 - i]}", 4, 3 - i) for i in range(4)]
    panels = [
        Panel(title, np.array([[game.encode(r, c, passenger, goal) for c in range(5)] for r in range(5)]), walls=walls)
        for title, passenger, goal in errands
    ]
    return Board(panels, rows, [*"↓↑→←", "in", "out"])


def _plain_board(spaces: Spaces, rows: np.ndarray) -> Board:
    """Any other task, with its actions by number."""
    actions = [str(spaces.first_action + action) for action in range(spaces.n_actions)]
    states, shape = np.arange(spaces.size), spaces.shape
    if len(shape) >= 2 and max(*shape[:2], math.prod(shape[2:])) <= 32:
        # An observation's first two numbers make a grid, with a panel for each value of the rest.
        grids = states.reshape(*shape[:2], -1).transpose(2, 0, 1)
        labels = [[str(spaces.starts[axis] + i) for i in range(shape[axis]) if len(grids) <= 8] for axis in (0, 1)]
        titles = [", ".join(["row", "col", *map(str, rest)]) for rest in spaces.integers(grids[:, 0, 0])[:, 2:]]
        panels = [Panel(f"({title})", cells, labels[0], labels[1]) for title, cells in zip(titles, grids, strict=True)]
        return Board(panels, rows, actions)
    width = min(spaces.size, 10 * math.ceil(spaces.size / 200))
    cells = np.pad(states, (0, -spaces.size % width), constant_values=spaces.size).reshape(-1, width)
    if isinstance(spaces.space, Named):
        return Board([Panel("", cells)], rows, actions, dict(enumerate(map(str, spaces.space.names))), is_map=False)
    firsts = [", ".join(map(str, numbers)) for numbers in spaces.integers(cells[:, 0])]
    panel = Panel("Observations, in reading order", cells, firsts, [f"+{i}" for i in range(width)])
    return Board([panel], rows, actions, is_map=False)
