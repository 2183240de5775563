"""Lesson 15's claims, on machines that the lesson does not use."""

import numpy as np
import pytest
from lesson_code import lesson_code, solutions_of
from matplotlib.figure import Figure
from scipy import stats

import blackjack_lab as bl

pytestmark = pytest.mark.slow
SOLUTIONS = solutions_of("15_bandits")


@pytest.fixture(scope="module")
def lesson():
    return lesson_code("15_bandits")


def fresh_means(seed, machines):
    return np.random.default_rng(7_000 + seed).normal(size=(machines, 10))


@pytest.fixture(scope="module")
def testbed(lesson):
    return lesson.row_of(fresh_means(0, 2_000))


@pytest.fixture(scope="module", params=range(1, 6))
def small(lesson, request):
    """As many machines as a slider has."""
    return lesson.row_of(fresh_means(request.param, 200))


def slope(result):
    return (result.regret[1_000] - result.regret[800]) / 200


def test_how_many_hands_tell_hit_from_stick(lesson):
    def chance(hand, hands):
        ax = Figure().add_subplot()
        lesson.experiments(ax, hand, hands)
        return int(ax.get_title().split()[5].rstrip("%"))

    assert 53 <= chance("16 v 10", 1_000) <= 61
    assert chance("16 v 10", 10_000) < 80 and chance("16 v 10", 100_000) >= 95
    assert chance("11 v 10", 10) >= 90 and chance("11 v 10", 20) >= 95
    gaps = {hand: hit - stick for hand, (stick, hit) in lesson.HANDS.items()}
    assert 95 < gaps["11 v 10"] / gaps["16 v 10"] < 105
    assert round(500 * gaps["16 v 10"]) == 3 and 300 < 500 * gaps["11 v 10"] < 330  # question 2


def test_bets_stand_in_for_real_hands(lesson, env):
    """A real hit can draw, which a bet cannot. It hardly changes the number of hands that are needed."""
    best = bl.solve(env).q.argmax(axis=-1)

    def real_hand(action):
        env.reset()
        env.unwrapped.player, env.unwrapped.dealer[0] = [10, 6], 10
        state, reward, terminated, _, _ = env.step(action)
        while not terminated:
            state, reward, terminated, _, _ = env.step(best[state])
        return reward

    env.reset(seed=7_000)
    variances = [np.var([real_hand(action) for _ in range(5_000)]) for action in (0, 1)]
    assert sum(variances) == pytest.approx((1 - lesson.HANDS["16 v 10"] ** 2).sum(), rel=0.1)
    assert 70_000 < sum(variances) * (stats.norm.ppf(0.95) / np.diff(lesson.HANDS["16 v 10"])[0]) ** 2 < 100_000


def test_each_machine_gets_one_pull_in_each_episode_and_the_learners_compile(lesson, testbed):
    for learner in lesson.epsilon_greedy, lesson.ucb, lesson.gradient_bandit:
        run = bl.train(learner, testbed[0], episodes=30, seed=0)
        assert not run.note and (run.visits.sum(axis=1) == 30).all()
    luck, chances = np.array(list(lesson.LUCK.items())).T
    assert (chances @ luck, chances @ luck**2) == (0, 1)


def test_figure_2_2(lesson, testbed):
    greedy, rare, usual = (lesson.history(lesson.epsilon_greedy, testbed, epsilon=e) for e in (0, 0.01, 0.1))
    assert 0.3 < greedy.best[1_000] < 0.41 and greedy.best[1_000] - greedy.best[40] < 0.03
    assert 0.77 < usual.best[1_000] < 0.83 and 0.55 < rare.best[1_000] < 0.65
    assert rare.best[1_000] > rare.best[700] + 0.03
    assert usual.reward[1_000] > rare.reward[1_000] > greedy.reward[1_000] + 0.2
    assert testbed[1].mean() == pytest.approx(1.54, abs=0.04)


def test_no_epsilon_levels_off(lesson, small):
    for epsilon in 0, 0.01, 0.03, 0.1, 0.2, 0.5:
        result = lesson.history(lesson.epsilon_greedy, small, epsilon=epsilon)
        assert slope(result) > max(0.1, 0.95 * epsilon * small[1].mean())


def test_optimistic_starts(lesson, small):
    def best(initial):
        return lesson.history(lesson.epsilon_greedy, small, epsilon=0, alpha=0.1, initial=initial).best

    five, usual = best(5), lesson.history(lesson.epsilon_greedy, small, epsilon=0.1).best
    assert five.loc[:10].mean() == pytest.approx(0.1)
    assert five[11] > 0.3 and five[11] > five.loc[12:19].max() + 0.05
    assert five.loc[40:100].mean() < usual.loc[40:100].mean() and five.loc[800:].mean() > usual.loc[800:].mean()
    assert best(0)[1_000] < five[1_000] - 0.2 and best(100).loc[100:200].mean() < 0.25


def test_ucb_bends(lesson, small):
    none, one, eight = (lesson.history(lesson.ucb, small, c=c) for c in (0, 1, 8))
    greedy = lesson.history(lesson.epsilon_greedy, small, epsilon=0)
    assert slope(one) < 0.03 and one.regret[100] / 100 > 10 * slope(one)
    assert slope(one) < slope(none) < slope(greedy) / 2
    assert eight.regret[1_000] > 5 * one.regret[1_000]


def test_figure_2_5(lesson):
    generous = lesson.row_of(fresh_means(9, 1_000) + 4)

    def best(rate, baseline):
        return lesson.history(lesson.gradient_bandit, generous, rate=rate, baseline=baseline).best[1_000]

    assert 0.8 < best(0.1, True) < 0.88 and 0.42 < best(0.1, False) < 0.56
    assert best(0.4, False) < 0.35 and best(2, True) < best(0.4, True) < best(0.1, True)


def test_the_gradient_step_climbs_the_expected_reward_whatever_the_baseline():
    means, H = fresh_means(0, 2)

    def chances(H):
        return np.exp(H) / np.exp(H).sum()

    uphill = [(chances(H + 1e-6 * nudge) - chances(H)) @ means / 1e-6 for nudge in np.eye(10)]
    for baseline in 0, 4:
        steps = [SOLUTIONS.new_preferences(H, arm, means[arm], baseline, 1) - H for arm in range(10)]
        assert chances(H) @ steps == pytest.approx(uphill, abs=1e-5)


def with_normal_luck(name, dial, means, rng):
    """Each machine's total regret on the textbook's own testbed, by a program that shares nothing with the lesson."""
    rows, (Q, N, H) = np.arange(len(means)), np.zeros((3, *means.shape))
    Q += dial if name == "initial" else 0
    earned = np.zeros(len(means))
    for t in range(1, 1_001):
        noise = rng.gumbel(size=means.shape)
        scores = Q + 1e-9 * noise
        if name == "epsilon":
            scores = np.where(rng.random((len(means), 1)) < dial, noise, scores)
        elif name == "c":
            scores = np.where(N == 0, np.inf, Q + dial * np.sqrt(np.log(t) / np.maximum(N, 1)))
        elif name == "rate":
            scores = H + noise
        arms = scores.argmax(axis=1)
        rewards = rng.normal(means[rows, arms])
        N[rows, arms] += 1
        Q[rows, arms] += (rewards - Q[rows, arms]) * (0.1 if name == "initial" else 1 / N[rows, arms])
        earned += rewards
        if name == "rate":
            chances = np.exp(H) / np.exp(H).sum(axis=1, keepdims=True)
            H += dial * (rewards - earned / t)[:, None] * (np.eye(10)[arms] - chances)
    return (N * (means.max(axis=1, keepdims=True) - means)).sum(axis=1)


def test_figure_2_6_and_that_coins_stand_in_for_normal_luck(lesson, testbed):
    least = {}
    for learner, settings, dial, powers in lesson.STUDY.values():
        values = [2.0**power for power in powers]
        study = lesson.history(learner, testbed, stops=[1_000], **settings, **{dial: values}).set_index(dial)
        top = study.regret.idxmin()
        assert values[0] < top < values[-1]  # a hill
        least[dial] = study.regret[top]
        textbook = with_normal_luck(dial, top, fresh_means(0, 2_000), np.random.default_rng(0))
        assert abs(least[dial] - textbook.mean()) < 4 * np.hypot(study.error[top], stats.sem(textbook))
    assert sorted(least, key=least.get) == ["c", "initial", "rate", "epsilon"]
    rewards = [1.539 - regret / 1_000 for regret in sorted(least.values())]  # the mean of the best of ten is 1.539
    assert rewards == pytest.approx([1.47, 1.44, 1.40, 1.32], abs=0.025)


def test_the_optimists_step_size_is_near_its_best(lesson, testbed):
    settings = {"epsilon": 0, "alpha": [0.05, 0.1, 0.2, 0.4], "initial": [0.5, 1, 2]}
    least = lesson.history(lesson.epsilon_greedy, testbed, stops=[1_000], **settings).groupby("alpha").regret.min()
    assert least[0.1] < 1.1 * least.min()


def test_question_1_a_longer_game_wants_a_smaller_epsilon(lesson, small):
    table = lesson.history(lesson.epsilon_greedy, small, stops=[20_000], epsilon=[0, 0.01, 0.1])
    regret = table.set_index("epsilon").regret
    assert regret[0.01] < 0.5 * regret[0.1] < 0.5 * regret[0]


def test_pencil_and_paper():
    counts = np.array([16, 4])
    roots = SOLUTIONS.upper_bounds(np.zeros(2), counts, 1) * np.sqrt(3 / np.log(21))  # with ln t = 3
    assert np.round([[1, 0.5] + c * roots for c in (1, 2)], 2).tolist() == [[1.43, 1.37], [1.87, 2.23]]
    assert SOLUTIONS.total_regret(np.array([1, 0.5]), 16 * [0] + 4 * [1]) == 2
