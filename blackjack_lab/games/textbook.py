"""The small examples of Sutton and Barto."""

import math

from blackjack_lab import arguments
from blackjack_lab.games.table_env import TableEnv


class RandomWalk(TableEnv):
    """Sutton and Barto's Example 6.2. States 1..`states` lie between two exits; the right one pays 1."""

    def __init__(self, states: int = 5, left_reward: float = 0.0) -> None:
        n = arguments.whole("states", states, 1, 999)
        left = arguments.number("left_reward", left_reward, -1000, 1000)
        P = {
            s: {0: [(0.5, s - 1, left if s == 1 else 0.0, s == 1), (0.5, s + 1, float(s == n), s == n)]}
            for s in range(1, n + 1)
        }
        super().__init__(P, start=(n + 1) // 2)


class WindyGridworld(TableEnv):
    """Sutton and Barto's Example 6.5. Actions: up, right, down, left. Each step costs 1."""

    shape = (7, 10)
    wind = (0, 0, 0, 1, 1, 1, 2, 2, 1, 0)
    goal = 37

    def __init__(self) -> None:
        def move(state: int, down: int, right: int) -> list[tuple[float, int, float, bool]]:
            row, column = divmod(state, 10)
            after = min(max(row + down - self.wind[column], 0), 6) * 10 + min(max(column + right, 0), 9)
            return [(1.0, after, -1.0, after == self.goal)]

        steps = [(-1, 0), (0, 1), (1, 0), (0, -1)]
        super().__init__({s: {a: move(s, *step) for a, step in enumerate(steps)} for s in range(70)}, start=30)


class MaximisationBias(TableEnv):
    """Sutton and Barto's Example 6.7. From state 0, action 0 (left) leads to state 1 and action 1 ends.

    Each of state 1's `bets` ends with a reward of mean -0.1 and variance 1. A model needs finitely
    many outcomes, so the reward is a scaled count of heads in 64 tosses: very nearly normal.
    """

    def __init__(self, bets: int = 10) -> None:
        bet = [(math.comb(64, heads) / 2**64, 2, (heads - 32) / 4 - 0.1, True) for heads in range(65)]
        choice = {0: [(1.0, 1, 0.0, False)], 1: [(1.0, 2, 0.0, True)]}
        super().__init__({0: choice, 1: dict.fromkeys(range(arguments.whole("bets", bets, 1, 100)), bet)})
