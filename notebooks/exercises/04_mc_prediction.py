"""Checks for lesson 04. In a mistake's imitation, `right` is the solution."""

from collections import Counter
from functools import partial
from itertools import accumulate, pairwise

from blackjack_lab import Exercise, Mistake

from .shared import first_state_only, last_reward_only, one_return, own_reward_lost, own_reward_only, summed_forwards


def _episodes(chance):
    def episode():
        return [(chance.choice("ABC"), chance.randint(-1, 2)) for _ in range(chance.randint(1, 4))]

    return ([episode() for _ in range(chance.randint(1, 3))],)


def _tails(episodes):
    """Each visit as an episode of its own: one step, paid the whole return."""
    return [[(state, sum(r for _, r in e[t:]))] for e in episodes for t, (state, _) in enumerate(e)]


def _sums_so_far(right, episodes):
    """With these rewards, each step's return is the sum of the real ones up to it."""
    turned = [[(state, -next_reward) for (state, _), (_, next_reward) in pairwise(e)] for e in episodes]
    return right([[*steps, (e[-1][0], sum(r for _, r in e))] for steps, e in zip(turned, episodes, strict=True)])


def _rewards_a_step_early(right, episodes):
    return right([[(state, reward) for (state, _), (_, reward) in pairwise([*e, (None, 0)])] for e in episodes])


def _return_kept(right, episodes):
    totals = [0, *accumulate(sum(r for _, r in e) for e in episodes)]
    return right([[*e[:-1], (e[-1][0], e[-1][1] + kept)] for e, kept in zip(episodes, totals, strict=False)])


def _seen_kept(right, episodes):
    return {state: value for e in reversed(episodes) for state, value in right([e]).items()}


def _sum_of_returns(right, episodes):
    visits = Counter(state for e in episodes for state, _ in e)
    return {state: mean * visits[state] for state, mean in right(episodes).items()}


not_averaged = partial(Mistake, "The returns are not averaged")
IN_BOTH = [
    first_state_only(lambda right, episodes: right([_tails([e])[0] for e in episodes])),
    summed_forwards(_sums_so_far),
    own_reward_lost(_rewards_a_step_early),
    Mistake(
        "G is kept from the last episode",
        "Each episode's return starts from nothing. Set G = 0 inside the loop over episodes.",
        _return_kept,
    ),
]

EXERCISES = [
    Exercise(
        "every_visit_values(episodes)",
        [
            ([[(13, 0), (17, 1)]],),
            ([[(13, 0), (17, 1)], [(17, -1)]],),
            ([[("A", 1)] * 10],),
            ([[("A", 1), ("B", 2)], [("B", -1), ("A", 0), ("B", 2)], [("A", 7)]],),
        ],
        _episodes,
        [
            "Keep a list of returns for each state.",
            "Walk each episode backwards with G += reward, and file G under that step's state.",
        ],
        [
            *IN_BOTH,
            own_reward_only(lambda right, episodes: right([[step] for e in episodes for step in e])),
            one_return(
                lambda right, episodes: right([[(s, sum(r for _, r in e))] for e in episodes for s, _ in e]),
            ),
            not_averaged("This is their sum. Divide it by their number.", _sum_of_returns),
            last_reward_only(lambda right, episodes: right([[(s, e[-1][1])] for e in episodes for s, _ in e])),
            not_averaged(
                "Each overwrites the one before. Keep all of a state's returns, and take their mean.",
                lambda right, episodes: dict(step for e in episodes for [step] in reversed(_tails([e]))),
            ),
        ],
    ),
    Exercise(
        "first_visit_values(episodes)",
        [
            ([[(13, 0), (17, 1)]],),
            ([[("A", 1)] * 10],),
            ([[("A", 1), ("B", 0), ("A", 2)], [("A", 1)]],),
            ([[("A", 1), ("B", 2)], [("B", -1), ("A", 0), ("B", 2)], [("A", 7)]],),
        ],
        _episodes,
        [
            "Start from your every-visit answer, and skip some returns.",
            "Step t is a first visit if its state is not among the states before t.",
        ],
        [
            Mistake(
                "First visit never checked",
                "This averages every visit. "
                "One state with ten rewards of 1 is worth 10 by first visit, and 5.5 by every visit.",
                lambda right, episodes: right(_tails(episodes)),
            ),
            Mistake(
                "The last visit, not the first",
                "A backward pass meets a state's last visit first. "
                "Ask whether the state occurs earlier in the episode.",
                lambda right, episodes: right(
                    [[step] for e in episodes for step in dict(t[0] for t in _tails([e])).items()]
                ),
            ),
            *IN_BOTH,
            own_reward_only(
                lambda right, episodes: right([[step] for e in episodes for step in dict(reversed(e)).items()])
            ),
            Mistake(
                "seen is kept from the last episode",
                "A first visit is the first in its own episode. Start each episode with nothing seen.",
                _seen_kept,
            ),
            not_averaged(
                "Each episode overwrites those before it. Keep all of a state's returns, and take their mean.",
                lambda right, episodes: _seen_kept(right, episodes[::-1]),
            ),
            one_return(lambda right, episodes: right([[(s, sum(r for _, r in e))] for e in episodes for s in dict(e)])),
        ],
    ),
]
