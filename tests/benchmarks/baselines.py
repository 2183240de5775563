"""What we measure against: the loops and the drawing of a typical tutorial."""

import io
import statistics
import time
from collections import defaultdict

import gymnasium as gym
import numpy as np
import seaborn as sns
from matplotlib.figure import Figure


def seconds(function, repeats=3):
    """The median time of some calls, after one to warm up."""
    times = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:])


def tutorial_rate(episodes=5_000):
    """Episodes a second for ε-greedy Monte Carlo control, on Gymnasium's Blackjack."""
    env, rng = gym.make("Blackjack-v1"), np.random.default_rng(0)
    q, counts = defaultdict(lambda: np.zeros(2)), defaultdict(lambda: np.zeros(2))

    def learn():
        for _ in range(episodes):
            state, hand, done = env.reset()[0], [], False
            while not done:
                action = int(rng.integers(2) if rng.random() < 0.1 else q[state].argmax())
                next_state, reward, done, _, _ = env.step(action)
                hand.append((state, action, reward))
                state = next_state
            G = 0
            for state, action, reward in reversed(hand):
                G += reward
                counts[state][action] += 1
                q[state][action] += (G - q[state][action]) / counts[state][action]

    return episodes / seconds(learn)


def numpy_step_rate(env, steps=40_000):
    """Steps a second for Q-learning, with a NumPy table over a Gymnasium environment."""
    q, rng = np.zeros((env.observation_space.n, env.action_space.n)), np.random.default_rng(0)

    def learn():
        state = env.reset()[0]
        for _ in range(steps):
            action = int(rng.integers(q.shape[1]) if rng.random() < 0.1 else q[state].argmax())
            after, reward, terminated, truncated, _ = env.step(action)
            q[state, action] += 0.5 * (reward + (0 if terminated else q[after].max()) - q[state, action])
            state = env.reset()[0] if terminated or truncated else after

    return steps / seconds(learn)


def seaborn_seconds(run):
    """The time for seaborn to draw a run's two annotated heatmaps afresh."""

    def draw():
        figure = Figure(figsize=(10, 5.2), dpi=100)
        for ax, hits in zip(
            figure.subplots(1, 2), [run.policy[4:22, 1:, 0, 1], run.policy[12:22, 1:, 1, 1]], strict=True
        ):
            sns.heatmap(hits, annot=np.where(hits, "H", "S"), fmt="", cbar=False, linewidths=1, ax=ax)
        figure.savefig(io.BytesIO(), format="png")

    return seconds(draw)
