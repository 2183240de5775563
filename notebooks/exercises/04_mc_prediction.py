"""Checks for lesson 04. In a mistake's imitation, `right` is the solution."""

from blackjack_lab import Exercise, Mistake

from .shared import (
    first_state_only,
    own_reward_only,
)


def _episodes(chance):
    def episode():
        return [(chance.choice("ABC"), chance.randint(-1, 2)) for _ in range(chance.randint(1, 4))]

    return ([episode() for _ in range(chance.randint(1, 3))],)


def _tails(episodes):
    """Each visit as an episode of its own: one step, paid the whole return."""
    return [[(state, sum(r for _, r in e[t:]))] for e in episodes for t, (state, _) in enumerate(e)]


EXERCISES = [
    Exercise(
        "every_visit_values(episodes)",
        [([[(13, 0), (17, 1)]],), ([[(13, 0), (17, 1)], [(17, -1)]],), ([[("A", 1)] * 10],)],
        _episodes,
        [
            "Keep a list of returns for each state.",
            "Walk each episode backwards with G += reward, and file G under that step's state.",
        ],
        [
            first_state_only(lambda right, episodes: right([_tails([e])[0] for e in episodes])),
            own_reward_only(lambda right, episodes: right([[step] for e in episodes for step in e])),
            Mistake(
                "One return for the whole episode",
                "A state gets only the rewards that come after it.",
                lambda right, episodes: right([[(s, sum(r for _, r in e))] for e in episodes for s, _ in e]),
            ),
        ],
    ),
    Exercise(
        "first_visit_values(episodes)",
        [([[(13, 0), (17, 1)]],), ([[("A", 1)] * 10],), ([[("A", 1), ("B", 0), ("A", 2)], [("A", 1)]],)],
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
            first_state_only(lambda right, episodes: right([_tails([e])[0] for e in episodes])),
        ],
    ),
]
