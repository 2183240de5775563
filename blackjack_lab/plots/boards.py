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
from blackjack_lab.model.spaces import Spaces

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
    square: bool = True

    @cached_property
    def shown(self) -> np.ndarray:
        """The cells that are on the page, and that hold a decision."""
        shown = np.zeros(len(self.rows), dtype=bool)
        for panel in self.panels:
            shown[panel.cells] = True
        shown[[cell for cell, note in self.notes.items() if note != "start"]] = False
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
    return _card_board(task) if task.is_cards else _grid_board(task)


def _card_board(task: Task) -> Board:
    def panel(title: str, names: list[str]) -> Panel:
        cells = np.array([ROWS.index(name) for name in names])[:, None] * 10 + np.arange(10)
        return Panel(f"{title} v dealer's card", cells, names, COLUMNS)

    panels = [panel("Hard total", HARD), panel("Soft hand", ["A,A", *SOFT])]
    if task.rules:
        panels[1:] = [panel("Soft hand", SOFT), panel("Pair", PAIRS)]
    return Board(panels, shown_rows(lookup(task)), [], square=False)


def _grid_board(task: Task) -> Board:
    """Cells are numbered like observations."""
    if task.spaces.size > MAX_CELLS:
        raise ValueError(f"{task.name} has {task.spaces.size:,} observations; a picture holds {MAX_CELLS:,} at most")
    rows = np.full(task.spaces.size + 1, -1)  # the spare cell pads a grid out
    rows[task.positions[task.decides]] = np.flatnonzero(task.decides)
    states = np.arange(task.spaces.size)
    game: Any = task.env.unwrapped
    if task.spaces.shape != (getattr(game.observation_space, "n", None),) or task.spaces != Spaces.of(game):
        game = None  # a wrapper has changed what the numbers mean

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

    # Any other task: its observations in reading order, with actions by number.
    shape, starts = task.spaces.shape, task.spaces.starts
    width = shape[1] if len(shape) == 2 else min(len(states), 10 * math.ceil(len(states) / 200))
    cells = np.pad(states, (0, -len(states) % width), constant_values=len(states)).reshape(-1, width)
    firsts = task.spaces.observations(cells[:, 0])
    if len(shape) == 2:
        panel = Panel(
            "Observation (row, column)", cells, [str(o[0]) for o in firsts], [str(starts[1] + i) for i in range(width)]
        )
    else:
        panel = Panel("Observations, in reading order", cells, list(map(str, firsts)), [f"+{i}" for i in range(width)])
    return Board([panel], rows, [str(task.spaces.first_action + a) for a in range(task.spaces.n_actions)])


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
