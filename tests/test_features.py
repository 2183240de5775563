"""The claims of lesson 18, tried with its own cells on seeds that it does not show."""

import numpy as np
import pytest
from lesson_code import lesson_code

import blackjack_lab as bl

pytestmark = pytest.mark.slow
SEEDS = range(100, 120)


@pytest.fixture(scope="module")
def lesson():
    return lesson_code("18_features")


def learned(lesson, features, seed, **settings):
    run = bl.train(lesson.semi_gradient_sarsa, lesson.env, features=lesson.FEATURES[features], seed=seed, **settings)
    assert not run.note  # it was compiled
    return lesson.estimates(run)


def typical_regret(lesson, features, **settings):
    return np.median([bl.from_q(learned(lesson, features, seed, **settings), lesson.env).regret for seed in SEEDS])


@pytest.mark.parametrize("alpha", [0.1, None])
def test_one_hot_features_are_a_table(lesson, alpha):
    for seed in SEEDS[:5]:
        table = bl.train(bl.sarsa, lesson.env, episodes=20_000, alpha=alpha, seed=seed)
        assert np.allclose(learned(lesson, "one-hot", seed, episodes=20_000, alpha=alpha), table.q)


def test_who_learns_from_one_hand(lesson):
    def spread(*tiling):
        features = lesson.tiled(*tiling)
        return features @ features[14, 8, 0] / features[14, 8, 0].sum()

    assert spread(1).sum() == 1 and spread(4).sum() == 16 and spread(4)[14, 7, 0] == 0
    assert spread(4, 4)[14:19, 8, 0].tolist() == [1, 0.75, 0.5, 0.25, 0]


def test_the_slider(lesson):
    early = {name: typical_regret(lesson, name, episodes=1_000, alpha=0.1) for name in lesson.FEATURES}
    assert early["coarse"] < early["one-hot"] / 2
    small, large = (typical_regret(lesson, "coarse", episodes=30_000, alpha=alpha) for alpha in (0.01, 0.5))
    assert 3 * small < large


def test_which_totals_are_told_apart(lesson):
    blocks, coarse, finer = lesson.FEATURES["blocks"], lesson.FEATURES["coarse"], lesson.tiled(4, 4)
    assert (blocks[16:20] == blocks[16]).all()
    assert (coarse[16] == coarse[17]).all() and (coarse[17] != coarse[18]).any() and (finer[16] != finer[17]).any()


def test_faster_early_and_worse_in_the_end(lesson):
    race = bl.sweep(
        lesson.entries, lesson.env, episodes=500_000, checkpoints=lesson.stops, seeds=SEEDS, measure=lesson.grade
    )
    regret, error = (race.groupby(["learner", "episodes"])[column].mean() for column in ("regret", "error"))
    assert regret["table", 30_000] < regret["coarse", 1_000] < regret["table", 3_000]
    for name in "blocks", "coarse":
        assert 1.5 * regret[name, 1_000] < regret["table", 1_000] and error[name, 1_000] < error["table", 1_000]
        assert regret[name, 500_000] > 2 * regret["table", 500_000] and error[name, 500_000] > error["table", 500_000]
        assert regret[name, 500_000] == pytest.approx(bl.from_q(lesson.FITS[name], lesson.env).regret, rel=0.2)
