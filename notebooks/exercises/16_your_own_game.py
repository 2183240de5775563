"""Checks for lesson 16. In a mistake's imitation, `right` is the solution."""

from collections import Counter
from itertools import product

import numpy as np

import blackjack_lab as bl
from blackjack_lab import Exercise, Mistake

from .shared import discount, no_discount, numbers

# The dice game. A table is judged by what it means: its order, and the state shown at an ending, are free.

ONE_ONLY_EMPTIES = Mistake("A 1 does not end the game", "It does more than empty the pot: terminated is True.")
ONE_PAYS = Mistake("A 1 pays, or costs", "It ends the game with a reward of 0. The pot was never yours until banked.")
PAID_ON_THE_WAY = Mistake(
    "The pot is paid as it grows", "A roll that goes on pays 0. The pot is in the state, and is paid only at the end."
)
OLD_POT = Mistake(
    "The last roll is not paid", "A pot that reaches the limit is paid in full, with the face just rolled."
)
CAPPED = Mistake("The prize is cut to the limit", "A pot that passes the limit is paid in full.")
BANK_GOES_ON = Mistake("Banking does not end the game", "Then the same pot could be banked again, for ever.")


def _meaning(outcomes):
    chances = Counter()
    for chance, after, reward, terminated in outcomes:
        chances[None if terminated else after, reward] += chance
    return {outcome: round(chance, 9) for outcome, chance in chances.items() if chance}


def _dice(pot, action, limit, flaw=None):
    if action == 0:
        return _meaning([(1, 0, pot, flaw is not BANK_GOES_ON)])
    outcomes = [(1 / 6, 0, -pot if flaw is ONE_PAYS else 0, flaw is not ONE_ONLY_EMPTIES)]
    for after in range(pot + 2, pot + 7):
        prize = {OLD_POT: pot, CAPPED: limit}.get(flaw, after)
        on_the_way = after - pot if flaw is PAID_ON_THE_WAY else 0
        outcomes.append((1 / 6, after, prize if after >= limit else on_the_way, after >= limit))
    return _meaning(outcomes)


def _spell(meaning):
    return "; ".join(
        f"{chance:.3f}: pays {reward:g} and {'ends' if after is None else f'goes to {after}'}"
        for (after, reward), chance in meaning.items()
    )


def _judge_dice(dice_game, chance):
    for limit in 8, 3, 1, chance.randint(9, 30):
        P = dice_game(limit)
        try:
            bl.TableEnv(P)
        except (TypeError, ValueError) as error:
            return f"bl.TableEnv refuses dice_game({limit}): {error}"
        pots = [pot for pot in P if P[pot]]
        if set(pots) != set(range(limit)):
            return f"The states of dice_game({limit}) should be the pots 0 to {limit - 1}, and are {pots}."
        for pot in [*range(1, limit), 0]:  # an empty pot hides most slips
            if set(P[pot]) != {0, 1}:
                return f"P[{pot}] should have the actions 0 (bank) and 1 (roll), and has {list(P[pot])}."
            for action in 0, 1:
                found, wanted = _meaning(P[pot][action]), _dice(pot, action, limit)
                if found == wanted:
                    continue
                if found == _dice(pot, 1 - action, limit):
                    return "The actions are swapped: 0 banks, and 1 rolls."
                if action == 0 and None not in (after for after, _ in found):
                    return BANK_GOES_ON
                for flaw in ONE_ONLY_EMPTIES, ONE_PAYS, PAID_ON_THE_WAY, OLD_POT, CAPPED:
                    if found == _dice(pot, action, limit, flaw):
                        return flaw
                return (
                    f"Look at dice_game({limit})[{pot}][{action}].\nExpected {_spell(wanted)}\nYours is {_spell(found)}"
                )
    return True


# The lesson's town, with free steps. A check cannot rely on the notebook's own copy, which a student may edit.

TOWN = [".......", ".##.##.", ".##B##H", "S......", "~~~~~~~"]
SQUARES = {(row, column): sign for row, line in enumerate(TOWN) for column, sign in enumerate(line) if sign != "#"}
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
START = (3, 0)

TOO_IMPATIENT = Mistake(
    "γ is too small for home", "Home is three steps further than the bus. Its 10 must outlast them."
)
TOO_PATIENT = Mistake("γ is too large for the bus", "Only an impatient walker takes 3 now over 10 three steps later.")


def town(canal):
    endings = {"H": 10, "B": 3, "~": canal}

    def outcome(chance, square, move):
        after = square[0] + MOVES[move % 4][0], square[1] + MOVES[move % 4][1]
        after = after if after in SQUARES else square
        return chance, after, endings.get(SQUARES[after], 0), SQUARES[after] in endings

    def outcomes(square, move):
        return [outcome(0.9, square, move), outcome(0.05, square, move - 1), outcome(0.05, square, move + 1)]

    streets = [square for square, sign in SQUARES.items() if sign not in endings]
    return bl.TableEnv({square: {move: outcomes(square, move) for move in range(4)} for square in streets}, start=START)


def best_route(gamma, canal):
    """Where the optimal policy leads if nothing slips: (goal, path), or a sentence if it reaches no prize."""
    game, route = town(canal), [START]
    q = bl.solve(game, gamma=gamma).q
    while route[-1] in game.P:
        second, first = np.sort(q[route[-1]])[-2:]
        if np.isclose(first, second, rtol=1e-9, atol=1e-14):
            return f"two moves tie at {route[-1]}, so no one route is best"
        route.append(game.P[route[-1]][q[route[-1]].argmax()][0][1])
        if route.count(route[-1]) > 1:
            return f"the best policy gets no further than {route[-1]}"
    if SQUARES[route[-1]] == "~":
        return "the best policy jumps into the canal"
    return "home" if SQUARES[route[-1]] == "H" else "bus", "top" if (0, 1) in route else "canal"


def _judge_instructions(instructions, _chance):
    for goal, path in product(["home", "bus"], ["top", "canal"]):
        given = instructions(goal, path)
        said = f"instructions({goal!r}, {path!r}) gives {given!r}"
        try:
            gamma, canal = given
            found = best_route(gamma, canal)
        except (TypeError, ValueError):
            return f"{said}. Return (gamma, canal): a discount from 0 to 1, and then a reward."
        if isinstance(found, str):
            return f"{said}, and then {found}."
        if found[0] != goal:
            mistake = TOO_IMPATIENT if goal == "home" else TOO_PATIENT
            return mistake._replace(why=f"{said}, and the walker chooses {found[0]!r}. {mistake.why}")
        if found[1] != path:
            return f"{said}. The goal is right, but the best route takes the {found[1]} path. How bad should a fall be?"
    return True


def _episode(chance):
    states = [chance.choice("ABC") for _ in range(chance.randint(2, 5))]
    potential = dict(zip("ABC", numbers(chance, 3, 0, 5), strict=True))
    return states, numbers(chance, len(states) - 1), chance.random() < 0.5, potential, discount(chance)


def _shaping(hint):
    def shape(_right, states, rewards, terminated, potential, gamma):
        heights = [potential[state] for state in states[:-1]] + [0 if terminated else potential[states[-1]]]
        return [reward + hint(heights[t], heights[t + 1], gamma) for t, reward in enumerate(rewards)]

    return shape


EXERCISES = [
    Exercise(
        "dice_game(limit)",
        judge=_judge_dice,
        hints=[
            "Banking has one outcome, and rolling has six, each with chance 1/6. An ending's next state may be None.",
            "A roll is (1/6, pot + face, 0, False), unless the face is 1 or the new pot reaches the limit.",
        ],
        mistakes=[ONE_ONLY_EMPTIES, ONE_PAYS, PAID_ON_THE_WAY, OLD_POT, CAPPED, BANK_GOES_ON],
        points=2,
    ),
    Exercise(
        "instructions(goal, path)",
        judge=_judge_instructions,
        hints=[
            "One number mostly chooses the prize, and the other the path. Which is which?",
            "Home is 3 steps beyond the bus, so compare 10γ³ with 3. Then make the canal mild, or dreadful.",
        ],
        mistakes=[TOO_IMPATIENT, TOO_PATIENT],
        points=2,
    ),
    Exercise(
        "shaped_rewards(states, rewards, terminated, potential, gamma)",
        [
            (["A", "B", "C"], [0, 10], True, {"A": 1, "B": 2, "C": 4}, 0.9),
            (["A", "B", "A", "C"], [-1, 0.5, 2], False, {"A": 3, "B": 7, "C": 2}, 0.5),
            (["A", "B", "C", "B"], [0.3, 0, -1], True, {"A": -1, "B": 2.5, "C": 4}, 0.8),
            (["C", "A"], [1], False, {"A": 2, "C": 5}, 1.0),
        ],
        _episode,
        [
            "Step t gains gamma × the potential of states[t + 1], and loses the potential of states[t].",
            "If terminated, the last state counts as 0, but only in that last place: it may have come up earlier too.",
        ],
        [
            Mistake(
                "The end keeps its potential",
                "Then some endings pay more than others, and the best policy can change. After termination Φ is 0.",
                lambda right, states, rewards, terminated, *rest: right(states, rewards, False, *rest),
            ),
            Mistake(
                "Truncation taken for the end",
                "An episode that is only cut short could have gone on, so its last state keeps its potential.",
                lambda right, states, rewards, terminated, *rest: right(states, rewards, True, *rest),
            ),
            Mistake(
                "The last state is 0 wherever it comes",
                "Only the ending counts as 0. An earlier visit to the same state keeps its potential.",
                lambda right, states, rewards, terminated, potential, gamma: right(
                    states, rewards, terminated, potential | ({states[-1]: 0} if terminated else {}), gamma
                ),
            ),
            no_discount(_shaping(lambda here, there, gamma: there - here)),
            Mistake(
                "γ on both potentials",
                "Only the next state's is discounted. That is what makes the terms cancel in a return.",
                _shaping(lambda here, there, gamma: gamma * (there - here)),
            ),
            Mistake(
                "The hint points the wrong way",
                "Climbing to a higher potential should pay: it is γΦ(next) − Φ(now).",
                _shaping(lambda here, there, gamma: here - gamma * there),
            ),
            Mistake(
                "Nothing is taken back",
                "A bonus that is never repaid can be farmed. Subtract the potential of the state that is left.",
                _shaping(lambda here, there, gamma: gamma * there),
            ),
            Mistake(
                "The hint alone",
                "The hint is added to the true reward. It does not replace it.",
                lambda right, states, rewards, *rest: right(states, [0] * len(rewards), *rest),
            ),
        ],
    ),
]
