"""`simulate`: grade a policy by playing it, which needs no model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.games.fast import fast
from blackjack_lab.games.masks import masks_bind
from blackjack_lab.games.task import can_compile, env_first, task_of
from blackjack_lab.learners.agent import Agent, World
from blackjack_lab.learners.declaration import learner
from blackjack_lab.model.jit import jitable
from blackjack_lab.training.outside import seeded_plain
from blackjack_lab.training.plan import make_plan
from blackjack_lab.training.progress import show_progress
from blackjack_lab.training.settings import MAX_EPISODES, MAX_STEPS
from blackjack_lab.training.train import Training, check_seed

COUNT, MEAN, SQUARES, LONGEST = range(4)  # what we keep of the episodes so far


class EndlessEpisode(ValueError):
    """A policy has played so long that it may never finish."""


@dataclass(frozen=True)
class Estimate:
    value: float  # the mean return
    deviation: float  # the standard deviation of one episode's return
    episodes: int
    seed: int

    @property
    def error(self) -> float:
        """The standard error of `value`."""
        return self.deviation / math.sqrt(self.episodes)

    def __repr__(self) -> str:
        mean = f"{self.value:+.5f} ± {self.error:.5f}"
        return f"Mean return {mean} (one standard error), from {self.episodes:,} episodes, seed {self.seed}"


def simulate(
    env: gym.Env, policy: Any, *, episodes: int = 100_000, seed: int | None = None, gamma: float = 1.0
) -> Estimate:
    """Play a policy, and average its returns. The same `seed` gives the same answer; None picks a new one."""
    env, policy = env_first(env, policy)
    episodes, seed = arguments.whole("episodes", episodes, 2, MAX_EPISODES), check_seed(seed)
    gamma = arguments.number("gamma", gamma, 0, 1)
    if callable(policy) and not can_compile(env):  # no need for a table, which might not even fit
        arguments.takes("policy", policy, "observation")
        record = np.zeros(4)
        bursts = _ask_at_each_step(fast(env), policy, record, episodes, seed, gamma)
    else:
        settings = {"policy": policy, "episodes": episodes, "gamma": gamma, "max_steps": MAX_STEPS}
        training = Training(make_plan(follow, task_of(env), settings), seed, alone=True)
        record, bursts = training.agent.record, training.play(episodes)  # type: ignore[attr-defined]

    def progress() -> Iterator[int]:
        for _ in bursts:
            if record[LONGEST] >= MAX_STEPS and gamma**MAX_STEPS > 1e-9:
                raise EndlessEpisode(
                    f"policy played {MAX_STEPS:,} steps without finishing an episode. Give env a time limit, "
                    "with gym.wrappers.TimeLimit, or give a gamma below 1."
                )
            yield int(record[COUNT])

    show_progress(progress(), episodes, " episodes")
    return Estimate(float(record[MEAN]), math.sqrt(record[SQUARES] / (episodes - 1)), episodes, seed)


@learner(predicts=True, tables=lambda states, actions: {"record": np.zeros(4)})
def follow(world: World, agent: Agent) -> None:
    """Play an episode of the given policy, and learn nothing but its return."""
    state, G, discount, steps, over = world.reset(), 0.0, 1.0, 0, False
    while not over:
        state, reward, terminated, truncated = world.step(agent.act(state))
        G, discount, steps, over = G + discount * reward, discount * agent.gamma, steps + 1, terminated or truncated
    add_episode(agent.record, G, steps)  # type: ignore[attr-defined]


@jitable
def add_episode(record: np.ndarray, G: float, steps: int) -> None:
    """Welford's running mean and sum of squared deviations, which lose no digits to a large mean."""
    surprise = G - record[MEAN]
    record[COUNT] += 1
    record[MEAN] += surprise / record[COUNT]
    record[SQUARES] += surprise * (G - record[MEAN])
    record[LONGEST] = max(record[LONGEST], steps)


def _ask_at_each_step(
    env: gym.Env, policy: Any, record: np.ndarray, episodes: int, seed: int, gamma: float
) -> Iterator[None]:
    rng, actions = np.random.default_rng([seed, 2]), env.action_space

    def choose(observation: Any, info: dict[str, Any]) -> Any:
        choice = policy(observation)
        if not isinstance(actions, gym.spaces.Discrete):
            return choice
        if np.count_nonzero(info.get("action_mask", ())) == 1 and masks_bind(env):
            return actions.start + np.argmax(info["action_mask"])  # no choice to make
        if np.shape(choice) == (actions.n,) and min(choice) >= 0 and math.isclose(sum(choice), 1, abs_tol=1e-6):
            return actions.start + rng.choice(actions.n, p=np.divide(choice, sum(choice), dtype=float))
        if np.ndim(choice) or choice not in range(actions.start, actions.start + actions.n):
            wanted = f"one of the {actions.n} actions, or their probabilities"
            raise ValueError(f"policy gives {arguments.describe(choice)} at {observation}: it must give {wanted}")
        return int(choice)

    def play(stop: int) -> int:
        steps_in_all = 0
        while record[COUNT] < stop and steps_in_all < 2_000:
            observation, info = env.reset(seed=None if record[COUNT] else seed)
            G, steps, over = 0.0, 0, False
            while not over and steps < MAX_STEPS:
                observation, reward, terminated, truncated, info = env.step(choose(observation, info))
                G, steps, over = G + gamma**steps * float(reward), steps + 1, terminated or truncated
            add_episode(record, G, steps)
            steps_in_all += steps
        return steps_in_all

    actions.seed(int(rng.integers(2**63)))
    seeded = seeded_plain(play, seed)  # for a policy that draws its action
    while record[COUNT] < episodes:
        seeded(episodes)
        yield
