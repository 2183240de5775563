"""The loop over episodes, in plain Python or compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from blackjack_lab.learners.agent import ALPHA, EPSILON, NEXT_EPSILON, TARGET_EPSILON, Agent, Learner
from blackjack_lab.model.jit import compile_cached
from blackjack_lab.model.mdp import END
from blackjack_lab.model.sampler import READY, STATE, TOTAL_STEPS

Loop = Callable[..., int]


def episode_loop(learner: Learner) -> Loop:
    def loop(world: Any, agent: Agent, ends: np.ndarray, dials: np.ndarray, done: int, stop: int, pause: int) -> int:
        """Play from episode `done` to `stop`, or until the world has taken `pause` steps in all."""
        stage, stage_end, first_epsilon = 0, 0, 0.0
        while done < stop and world.now[TOTAL_STEPS] < pause:
            if done >= stage_end:
                while ends[stage] <= done:
                    stage += 1
                stage_end, first_epsilon = ends[stage], dials[stage, NEXT_EPSILON]
                for dial in EPSILON, TARGET_EPSILON, ALPHA:
                    agent.dials[dial] = dials[stage, dial]
            agent.dials[NEXT_EPSILON] = first_epsilon
            world.now[STATE] = READY
            learner(world, agent)
            if world.now[STATE] != END:
                raise RuntimeError(
                    "The learner returned early. It must reset, then step until terminated or truncated."
                )
            done += 1
        return done

    return loop


@cache
def compiled_loop(learner: Learner) -> Any:
    """The loop for one of our own learners, compiled once and kept on disk."""
    loop = episode_loop(learner)
    # numba files its cache under this name. It would not notice an edit to another file, and
    # kernels that start together could mix up learners that shared a name.
    loop.__qualname__ = f"{learner.__name__}_{_source_digest()}"
    return compile_cached(loop, error_model="numpy", _nrt=False)


@cache
def _source_digest() -> str:
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("learners/*.py"), *package.glob("model/*.py"), Path(__file__)])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
