"""The loop over episodes. The same function runs as plain Python, or is compiled."""

from collections.abc import Callable

import numpy as np

from blackjack_lab.learners.agent import ALPHA, EPSILON, NEXT_EPSILON, TARGET_EPSILON, Agent, Learner, World

Loop = Callable[..., int]


def episode_loop(learner: Learner) -> Loop:
    def loop(world: World, agent: Agent, ends: np.ndarray, dials: np.ndarray, done: int, stop: int, pause: int) -> int:
        """Play from episode `done` to `stop`, or until the world has taken `pause` steps in all."""
        stage, stage_end, first_epsilon = 0, 0, 0.0
        while done < stop and world.tally.total_steps() < pause:
            if done >= stage_end:
                while ends[stage] <= done:
                    stage += 1
                stage_end, first_epsilon = ends[stage], dials[stage, NEXT_EPSILON]
                for dial in EPSILON, TARGET_EPSILON, ALPHA:
                    agent.dials[dial] = dials[stage, dial]
            agent.dials[NEXT_EPSILON] = first_epsilon
            learner(world, agent)
            world.tally.end_episode()
            done += 1
        return done

    return loop
