import gymnasium as gym
import pytest
from hypothesis import settings

import blackjack_lab  # noqa: F401  # registers our environments

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def env():
    return gym.make("Blackjack-v1")


@pytest.fixture
def casino():
    return gym.make("blackjack_lab/Casino-v0")


@pytest.fixture
def cliff():
    return gym.make("CliffWalking-v1")
