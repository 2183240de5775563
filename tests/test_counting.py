"""The claims of lesson 19: its own cells, run on seeds that it does not use."""

from functools import cache

import nbformat
import numpy as np
import pytest
from common import NOTEBOOKS

import blackjack_lab as bl

pytestmark = pytest.mark.slow
CELLS = nbformat.read(NOTEBOOKS / "19_counting_cards.ipynb", as_version=4).cells


@cache
def run_lesson(seed):
    names = {}
    for cell in CELLS:
        if cell.cell_type == "code" and "exercise" not in cell.metadata.get("tags", []):
            lines = [
                line for line in cell.source.splitlines() if not line.startswith(("bl.slide", "bl.play", "bl.use"))
            ]
            exec("\n".join(lines).replace("SEED = 0", f"SEED = {seed}").replace("plt.show()", "plt.close()"), names)
    return names


@pytest.fixture(scope="module", params=range(7_000, 7_005))
def lesson(request):
    return run_lesson(request.param)


def test_the_weights_are_the_effects_of_removal_on_any_seed():
    lesson = run_lesson(7_000)
    runs = bl.sweep(
        lesson["gradient_mc"],
        lesson["shoe"](decks=1),
        policy=lesson["basic"],
        episodes=10_000_000,
        checkpoints=[10_000, 1_000_000, 10_000_000],
        seeds=range(7_101, 7_111),
        measure=lambda run: {"fit": np.corrcoef(run.tables["w"], lesson["exact"])[0, 1]},
    )
    fit = runs.groupby("episodes").fit
    assert fit.mean()[10_000] < 0.6 and fit.min()[1_000_000] > 0.9 and fit.min()[10_000_000] > 0.99


def test_the_tags_are_hi_lo(lesson):
    assert lesson["tags"].tolist() == lesson["HI_LO"].tolist() and lesson["w"].argmax() == 4
    left = np.array([20, 9, 14, 11, 12, 15, 8, 13, 10, 61])
    running = (6 * lesson["DECK"] - left) @ lesson["HI_LO"]
    assert lesson["HI_LO"] @ lesson["features"](left) == pytest.approx(running * 52 / left.sum())


@pytest.mark.parametrize(("total", "upcard", "index"), [(16, 10, 0), (15, 10, 4), (12, 3, 1)])
def test_learned_plays_tip_where_the_lesson_says(lesson, total, upcard, index):
    weights = np.sqrt(lesson["run"].visits[total, upcard, 0].sum(axis=(0, 1, 2, 3, 5)))[np.arange(-6, 7)]
    slope, at_0 = np.polyfit(lesson["COUNTS"], lesson["learned_lead"](total, upcard), 1, w=weights)
    assert slope > 0.004 and -at_0 / slope == pytest.approx(index, abs=1.5)


def test_the_spread_wins_thinly_and_not_against_an_early_shuffle(lesson):
    def per_100(*table):
        return 100 * lesson["winnings"](*table)[0]

    gain, deviation, rounds = lesson["winnings"](6, 0.75, 12)
    assert 1 < 100 * gain < 2 and gain > 10 * deviation / rounds**0.5
    assert 60_000 < (deviation / gain) ** 2 < 150_000
    assert 10_000 < (lesson["winnings"](2, 0.75, 12)[1] / lesson["winnings"](2, 0.75, 12)[0]) ** 2 < 30_000
    assert per_100(6, 0.75, 1) < 0 and abs(per_100(6, 0.75, 4)) < 0.2
    assert per_100(1, 0.75, 12) > per_100(2, 0.75, 12) > 2.5 * per_100(6, 0.75, 12)
    assert per_100(2, 0.25, 12) < per_100(6, 0.75, 12) + 0.3 and per_100(2, 0.25, 12) < per_100(2, 0.75, 12) / 2
    assert per_100(6, 0.25, 12) < 0 and (lesson["purses"][-1] < 0).mean() > 0.02


def test_claims_that_need_a_run_of_their_own():
    lesson = run_lesson(7_000)
    shoe, basic, gain, deviation = (lesson[name] for name in ("shoe", "basic", "gain", "deviation"))

    best = {count: lesson["best_play"](count) for count in range(-6, 7)}
    assert np.diff([best[count].value for count in range(-6, 7)]) == pytest.approx(0.005, abs=0.0007)
    assert abs(best[1].value) < 0.001 < best[2].value
    assert "".join(bl.to_chart(best[6]).loc["10,10"]) == "SSSPPSSSSS"

    counted, settings = shoe(tags=lesson["HI_LO"]), {"episodes": 100_000_000, "seed": 1}
    plain = bl.simulate(counted, basic, **settings)
    informed = bl.simulate(counted, lambda seen: best[seen[-1]].policy[seen[:-1]], **settings)
    assert plain.value + 3 * plain.error < informed.value < -10 * informed.error  # better, but still losing

    rng, purses, ruined = np.random.default_rng(0), np.full(2_000, 500.0), np.zeros(2_000, dtype=bool)
    for _ in range(20_000):  # 25 rounds at a time
        purses += rng.normal(25 * gain, 5 * deviation, len(purses))
        ruined |= purses <= 0
    assert ruined.mean() == pytest.approx(np.exp(-2 * gain * 500 / deviation**2), abs=0.05)


def test_leaving_out_deep_rounds_is_the_same_as_shuffling_early():
    lesson = run_lesson(7_000)
    early = lesson["gym"].make("blackjack_lab/Shoe-v0", decks=2, penetration=0.25)
    books = bl.train(lesson["bookkeeper"], early, decks=2, policy=lesson["basic"], episodes=2_000_000, seed=0)
    found, cut_short = books.tables["books"].sum(axis=(0, 2)), lesson["books"][2][:5].sum(axis=(0, 2))
    assert found / found.sum() == pytest.approx(cut_short / cut_short.sum(), abs=0.003)
