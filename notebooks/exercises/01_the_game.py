"""Checks for lesson 01. In a mistake's imitation, `right` is the solution."""

from blackjack_lab import Exercise, Mistake

from .scripted import Chooser, Corridor
from .shared import aces, corridor, last_step_lost, never_advanced, old_gym


def _records_next_state(right, env, policy):
    return [(env.after(state), action, reward) for state, action, reward in right(env, policy)]


def _stays_put(right, env, policy):
    return [(0, action, reward) for _, action, reward in right(env, lambda state: policy(0))]


def _asks_twice(right, env, policy):
    return [(state, 1 - action, reward) for state, action, reward in right(env, lambda state: 1 - policy(state))]


def _play_case(chance):
    rewards, actions = corridor(chance)
    return Corridor(rewards), Chooser(actions[:-1])


EXERCISES = [
    Exercise(
        "hand_value(cards)",
        [
            ([10, 7],),
            ([1, 6],),
            ([1, 5, 1],),
            ([2, 9, 1],),
            ([1, 10, 1],),
            ([1, 10],),
            ([1, 5, 10],),
            ([10, 9, 5],),
            ([5, 6],),
            ([2, 3, 4],),
        ],
        lambda chance: (chance.choices([1, 1, 1, 2, 3, 4, 5, 6, 9, 10], k=chance.randint(2, 4)),),
        [
            "Begin by counting every ace as 1.",
            "Two aces at 11 would make 22, so at most one is promoted. When is there room for 10 more?",
        ],
        [
            aces("An ace counts as 11 whenever that fits: A, 6 is soft 17.", lambda right, cards: (sum(cards), False)),
            aces(
                "An ace counts as 11 only while the total stays within 21: A, 5, A is soft 17, and 2, 9, A is hard 12.",
                lambda right, cards: (sum(cards) + 10 * cards.count(1), 1 in cards),
            ),
            aces(
                "Even one ace at 11 can bust a hand, and then it counts as 1: 2, 9, A is hard 12.",
                lambda right, cards: (sum(cards) + 10 * (1 in cards), 1 in cards),
            ),
            aces(
                "Holding an ace does not make a hand soft. It must count as 11: soft 21 plus an ace is hard 12.",
                lambda right, cards: (right(cards)[0], 1 in cards),
            ),
            aces(
                "An ace that was 11 drops to 1 when a later card would bust the hand: A, 5, 10 is hard 16.",
                lambda right, cards: (
                    (sum(cards) + 10, True) if 1 in cards and sum(cards[: cards.index(1)]) <= 10 else right(cards)
                ),
            ),
            aces(
                "21 is no bust, so an ace may take the total right up to it: A, 10 is soft 21.",
                lambda right, cards: (11, False) if sum(cards) == 11 else right(cards),
            ),
            aces(
                "When an ace counts as 11, the total must include its extra 10.",
                lambda right, cards: (sum(cards), right(cards)[1]),
            ),
            aces(
                "With two aces, one can still count as 11: A, 5, A is soft 17.",
                lambda right, cards: (sum(cards), False) if cards.count(1) > 1 else right(cards),
            ),
            aces(
                "The sum already holds the ace's 1, so counting it as 11 adds only 10.",
                lambda right, cards: (
                    (sum(cards) + 11, True) if 1 in cards and sum(cards) <= 10 else (sum(cards), False)
                ),
            ),
        ],
    ),
    Exercise(
        "play_hand(env, policy)",
        [
            (Corridor([[0, 0], [1, -1]]), Chooser([1, 0])),
            (Corridor([[0.1, 0.2], [0.3, 0.4], [1, -1]]), Chooser([0, 0, 1])),
        ],
        _play_case,
        [
            "env.reset() returns (state, info). env.step(action) returns five things.",
            "Append to the list before you replace state with next_state.",
        ],
        [
            Mistake(
                "The next state is recorded",
                "An action belongs with the state in which it was chosen, not the one it led to.",
                _records_next_state,
            ),
            last_step_lost(lambda right, env, policy: right(env, policy)[:-1]),
            never_advanced(_stays_put),
            Mistake(
                "The policy is asked twice",
                "It may answer differently, so you would record one action and play another. Keep its answer.",
                _asks_twice,
            ),
            *old_gym,
            Mistake(
                "Only one step is played",
                "A hand may take several. Loop until it is over.",
                lambda right, env, policy: right(env, policy)[:1],
            ),
        ],
    ),
]
