"""The shoe, `simulate` and `fast`."""

from collections import defaultdict
from functools import partial
from statistics import median
from timeit import timeit

import gymnasium as gym
import numpy as np
from benchmarks.baselines import seconds, tutorial_rate

import blackjack_lab as bl

HI_LO = -1, 1, 1, 1, 1, 1, 0, 0, 0, -1


def shoe():
    """Each job at a small and a large size, and the large one's rate against the tutorial's loop."""
    make = partial(gym.make, "blackjack_lab/Shoe-v0")
    counted, basic = make(tags=HI_LO), bl.solve(gym.make("blackjack_lab/Casino-v0"))
    jobs = {
        "q_learning, six decks with a count": (partial(bl.train, bl.q_learning, counted), 50_000_000),
        "mc_control, six decks with a count": (partial(bl.train, bl.mc_control, counted), 20_000_000),
        "q_learning, one deck, shuffled each round": (
            partial(bl.train, bl.q_learning, make(decks=1, penetration=0)),
            20_000_000,
        ),
        "simulate, six decks": (partial(bl.simulate, make(), basic), 100_000_000),
        "simulate, six decks with a count": (partial(bl.simulate, counted, basic), 100_000_000),
        "simulate, a wrapped shoe": (partial(bl.simulate, gym.Wrapper(make()), basic), 30_000),
    }
    yield "Job", "1,000 rounds", "Rounds", "Seconds", "Against the tutorial's loop", "Worst to best"
    for name, (job, rounds) in jobs.items():
        small = seconds(partial(job, episodes=1_000))
        # The two take turns, since the machine's own speed drifts.
        turns = [(timeit(partial(job, episodes=rounds), number=1), tutorial_rate()) for _ in range(7)]
        ratios = sorted(rounds / took / rate for took, rate in turns)
        worst, middle, best = (f"{ratio:,.{int(ratio < 10)}f}x" for ratio in ratios[::3])
        took = f"{median(took for took, _ in turns):.1f}"
        yield name, f"{1000 * small:.0f} ms", f"{rounds:,}", took, middle, f"{worst} to {best}"


def students_loop(env, episodes):
    q, rng = defaultdict(lambda: np.zeros(2)), np.random.default_rng(0)
    for _ in range(episodes):
        state, done = env.reset()[0], False
        while not done:
            action = env.action_space.sample() if rng.random() < 0.1 else int(q[state].argmax())
            next_state, reward, done, _, _ = env.step(action)
            q[state][action] += 0.05 * (reward + (0 if done else max(q[next_state])) - q[state][action])
            state = next_state


def fast():
    """A student's own Q-learning, unchanged, on Blackjack-v1."""
    yield "Hands", "Gymnasium", "`fast`", "`record` and `fast`"
    for hands in 1_000, 30_000:
        wraps = lambda env: env, bl.fast, lambda env: bl.record(bl.fast(env))
        plain, *quick = (seconds(partial(students_loop, wrap(gym.make("Blackjack-v1")), hands)) for wrap in wraps)
        yield f"{hands:,}", f"{1000 * plain:.0f} ms", *(f"{plain / time:.1f}x" for time in quick)
