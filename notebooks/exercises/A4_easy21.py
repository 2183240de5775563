"""Checks for assignment A4. Each agent plays our table, and we replay its steps to see what it should have learned."""

from collections import Counter
from functools import cache, partial
from itertools import product

import gymnasium as gym
import numpy as np

import blackjack_lab as bl
from blackjack_lab import Exercise, Mistake

from .easy21_odds import judge_environment, outcomes

STATES = list(product(range(1, 22), range(1, 11)))
PAIRS = list(product(STATES, (0, 1)))
PLACE = {pair: i for i, pair in enumerate(PAIRS)}
PLAYER_BANDS, DEALER_BANDS = [(1, 6), (4, 9), (7, 12), (10, 15), (13, 18), (16, 21)], [(1, 4), (4, 7), (7, 10)]
NOWHERE = 0, 0  # no decision falls here, so its value stays 0

FLAWS = {
    "Traces are kept from the last episode": "A new game owes nothing to the last one. Start each with traces of 0.",
    "The traces never fade": "After each step, multiply them all by λ.",
    "Only the latest pair learns": "That is one-step SARSA. Every trace takes its share of the TD error.",
    "The traces fade too soon": "The pair that was just played should get the whole error. Fade after the update.",
    "max in SARSA's target": "That is Q-learning. SARSA uses the value of the action that is really taken next.",
    "Sign of the gradient step": "The TD error is target − estimate, and the update adds it.",
}
PAST_THE_END = Mistake(
    "Bootstrapping after the last step",
    "Nothing follows the end, so the target is the reward alone, whatever is shown.",
)


@cache
def _game():
    return bl.TableEnv(outcomes(), start={(total, dealer): 0.01 for total, dealer in STATES if total <= 10})


class Noted(gym.Wrapper):
    """Easy21, with each game kept as a list of (state, action, reward)."""

    def __init__(self, chance, ends_nowhere=False):
        super().__init__(_game())
        self.env.reset(seed=chance.randrange(2**31))
        self.games, self.ends_nowhere = [], ends_nowhere

    def reset(self, **arguments):
        self.state, info = self.env.reset(**arguments)
        self.steps = []
        return self.state, info

    def step(self, action):
        after, reward, terminated, truncated, info = self.env.step(action)
        self.steps.append((self.state, int(action), reward))
        self.state = after
        if terminated:
            self.games.append(self.steps)
        return NOWHERE if terminated and self.ends_nowhere else after, reward, terminated, truncated, info

    def check_played(self, episodes):
        assert len(self.games) == episodes, (
            f"Asked for {episodes:,} episodes, it finished {len(self.games):,} on the env that it was given."
        )
        assert len({game[0][0] for game in self.games}) > 10, (
            "Nearly every game began with the same cards. Give reset a seed once at most, not in each episode."
        )


class Choices:
    """How often an agent took the action that it rated lower, and how often it should have.

    A game's first choice is usually written apart from its later ones, so we count them apart.
    """

    def __init__(self, epsilon, rule):
        self.epsilon, self.rule, self.visits = epsilon, rule, Counter()
        self.count, self.worse, self.expected = Counter(), Counter(), Counter()

    def note(self, t, state, action, values):
        if abs(values[0] - values[1]) > 1e-6:
            when = "later" if t else "opening"
            self.count[when] += 1
            self.worse[when] += int(values[action] < values[1 - action])
            self.expected[when] += self.epsilon(self.visits[state]) / 2
        self.visits[state] += 1

    def verdict(self):
        for when, expected in self.expected.items():
            if abs(self.worse[when] - expected) > 7 * np.sqrt(expected) + 7:
                return (
                    f"The updates are right, but the exploring is not. In {self.count[when]:,} {when} choices it took "
                    f"the action that it rated lower {self.worse[when]:,} times. With {self.rule}, that would be about "
                    f"{expected:,.0f}. Does it look at the state that it is in, and explore among both actions?"
                )
        return True


falling = partial(Choices, lambda visits: 100 / (100 + visits), "ε = 100 / (100 + N(s))")
steady = partial(Choices, lambda visits: 0.05, "ε = 0.05")


def _table(Q):
    """A student's table, with an entry for each of PAIRS."""
    try:
        return bl.from_q(Q, _game()).q[1:, 1:].ravel()
    except (TypeError, ValueError) as error:
        raise AssertionError(f"It must return its table, Q. {error}") from None


def _judge_monte_carlo(agent, chance):
    env = Noted(chance)
    recorded = bl.record(env)
    Q = agent(recorded, 20_000)
    env.check_played(20_000)
    table = _table(Q)
    for visits in list, dict.fromkeys:  # every visit, or the first alone
        q, counts, choices = np.zeros((22, 11, 2)), np.zeros((22, 11, 2)), falling()
        for game in env.games:
            for t, (state, action, _) in enumerate(game):
                choices.note(t, state, action, q[state])
            for pair in visits((*state, action) for state, action, _ in game):
                counts[pair] += 1
                q[pair] += (game[-1][2] - q[pair]) / counts[pair]
        if np.allclose(table, q[1:, 1:].ravel(), atol=1e-4):
            return choices.verdict()
    report = bl.diagnose(Q, recorded, meant=bl.mc_control, alpha=None, gamma=1)
    told = [part for part in report.paragraphs if "What to try" not in part]  # that is advice on how to record a run
    return "\n\n".join(["Each entry should be the mean of the returns that followed it, or 0 if none did.", *told])


def _replay(games, x, lam, choices, alpha=None, traces="accumulating", own_steps=True, flaw=""):
    """SARSA(λ) with the features x[place of a pair]. With no alpha, the steps are 1/N."""
    w, z, counts = np.zeros((3, x.shape[1]))
    for game in games:
        if flaw != "Traces are kept from the last episode":
            z = 0 * z
        places = [PLACE[state, 0] for state, _, _ in game]
        choices.note(0, *game[0][:2], x[places[0] : places[0] + 2] @ w)
        for t, (_, action, reward) in enumerate(game):
            target, here = reward, x[places[t] + action]
            if t + 1 < len(game):
                values = x[places[t + 1] : places[t + 1] + 2] @ w
                choices.note(t + 1, *game[t + 1][:2], values)
                target += values.max() if flaw == "max in SARSA's target" else values[game[t + 1][1]]
            error = here @ w - target if flaw == "Sign of the gradient step" else target - here @ w
            if traces == "replacing, for both actions":
                z[x[places[t] + 1 - action] > 0] = 0
            z = z + here if traces == "accumulating" else np.maximum(z, here)
            counts += here
            step = alpha or 1 / (np.maximum(counts, 1) if own_steps else counts @ here)
            w += step * error * (lam * z if flaw == "The traces fade too soon" else z)
            z *= {"The traces never fade": 1, "Only the latest pair learns": 0}.get(flaw, lam)
    return w


def _judge_traces(learn, chance, x, make_choices, episodes, alpha=None):
    """`learn(env, episodes, lam)` gives the student's weights for the features x."""
    kinds = list(
        product(["accumulating", "replacing", "replacing, for both actions"], [True] if alpha else [True, False])
    )

    def explain(env, episodes, lam, flaws):
        found = learn(env, episodes, lam)
        env.check_played(episodes)
        for flaw, (traces, own_steps) in product(flaws, kinds):
            choices = make_choices()
            with np.errstate(all="ignore"):
                expected = _replay(env.games, x, lam, choices, alpha, traces, own_steps, flaw)
            if np.allclose(found, expected, rtol=1e-4, atol=1e-4):
                return Mistake(flaw, FLAWS[flaw]) if flaw else choices
        return None

    for lam in round(chance.uniform(0.3, 0.8), 2), 0, 1:
        found = explain(Noted(chance), 300, lam, ["", *FLAWS])
        if isinstance(found, Mistake):
            return found
        if found is None:
            if explain(Noted(chance, ends_nowhere=True), 300, lam, [""]):
                return PAST_THE_END
            plain = (
                "It is right at λ = 0, so look at the traces."
                if explain(Noted(chance), 300, 0, [""])
                else (
                    "It is wrong at λ = 0 too. Do the values start at 0? Is the step size as the assignment gives it? "
                    "Is the A′ in the target the very action that is played next?"
                )
            )
            return f"With λ = {lam:g} we replayed SARSA(λ) on your own steps, and got other values. {plain}"
    found = explain(Noted(chance), episodes, 0.5, [""])  # long enough for the exploring to show
    return found.verdict() if found else f"It is right for 300 episodes, but not for {episodes:,}. Does α change?"


def _judge_sarsa(agent, chance):
    return _judge_traces(lambda *given: _table(agent(*given)), chance, np.eye(len(PAIRS)), falling, 20_000)


def _features(state, action):
    total, dealer = state
    inside = [[low <= n <= high for low, high in bands] for n, bands in [(total, PLAYER_BANDS), (dealer, DEALER_BANDS)]]
    return np.einsum("i,j,k->ijk", *inside, np.eye(2)[int(action)]).ravel()


def _vector(given, what):
    try:
        return np.array(given, dtype=float).reshape(36)
    except (TypeError, ValueError):
        raise AssertionError(f"It must return 36 {what}, and gave {given!r:.200}") from None


def _judge_features(features, _chance):
    yours, ours = (
        np.array([_vector(function(*pair), "features") for pair in PAIRS]) for function in (features, _features)
    )
    if Counter(map(tuple, yours.T)) == Counter(map(tuple, ours.T)):  # in any order
        return True
    if not np.isin(yours, [0, 1]).all():
        return "Each feature must be 0 or 1."
    if np.array_equal(yours[::2], yours[1::2]):
        return Mistake("The action is left out", "Each action has 18 features of its own, and the other 18 are then 0.")
    for (state, action), on, should in zip(PAIRS, yours.sum(axis=1), ours.sum(axis=1), strict=True):
        if on != should:
            return (
                f"For the state {state} and action {action}, {should:.0f} of the features should be 1, and yours has "
                f"{on:.0f}. A state is (sum, dealer). Bands overlap, and each includes both its ends."
            )
    return "As many features are 1 as should be, but the wrong ones. Each stands for two bands and one action."


def _judge_linear(agent, chance):
    x = np.array([_features(*pair) for pair in PAIRS])
    return _judge_traces(
        lambda *given: _vector(agent(*given, _features), "weights"), chance, x, steady, 12_000, alpha=0.01
    )


EXERCISES = [
    Exercise(
        "Easy21()",
        judge=judge_environment,
        points=3,
        seconds=120,
        hints=[
            "Write a helper that draws a card, as a negative number if it is red, and one that says if a sum is bust.",
            "In reset, call super().reset(seed=seed) first. self.np_random.integers(1, 11) is then a card's value.",
            "On a stick, the dealer draws while on 1 to 16. Look for their bust before you compare the sums.",
        ],
    ),
    Exercise(
        "easy21_monte_carlo(env, episodes)",
        judge=_judge_monte_carlo,
        points=2,
        hints=[
            "Start from lesson 05's whole agent. Only ε changes.",
            "N(s) is the sum of N(s, a) over both actions.",
        ],
    ),
    Exercise(
        "easy21_sarsa(env, episodes, lam)",
        judge=_judge_sarsa,
        points=2,
        hints=[
            "Start from lesson 07's whole agent, and add the traces. Begin each episode with none.",
            "A dict of traces, by (state, action), holds only the few pairs that this episode has met.",
            "After each step, for each of those pairs: add error * trace / N to Q, and then multiply the trace by lam.",
        ],
    ),
    Exercise(
        "coarse_features(state, action)",
        judge=_judge_features,
        hints=[
            "Lesson 18's first exercise gives the six answers for the player, and the three for the dealer.",
            "A feature is 1 when its two bands and its action all fit. Three nested loops list them all.",
        ],
    ),
    Exercise(
        "linear_sarsa(env, episodes, lam, features)",
        judge=_judge_linear,
        points=2,
        hints=[
            "It is your SARSA(λ), with w @ features(state, action) wherever it read Q.",
            "The traces are an array like w. Add features(state, action) to it, update w, and then multiply it by lam.",
        ],
    ),
]
