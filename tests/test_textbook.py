"""Sutton and Barto's small examples, and the lessons' claims, on seeds that the lessons do not use."""

import ast
from collections import defaultdict
from functools import cache
from itertools import pairwise

import gymnasium as gym
import nbformat
import numpy as np
import pandas as pd
import pytest
from common import LESSONS, NOTEBOOKS, TAXI, bold
from common import table as casino

import blackjack_lab as bl

STICK, HIT = 0, 1
slow = pytest.mark.slow


@pytest.fixture
def walk():
    return gym.make("blackjack_lab/RandomWalk-v0")


@pytest.fixture
def windy():
    return gym.make("blackjack_lab/WindyGridworld-v0")


def functions_of(lesson, edit=("", ""), **known):
    """The functions that a lesson's cells define, after an edit to their source. `known` has the globals they need."""
    known |= {"np": np, "bl": bl, "defaultdict": defaultdict, "pairwise": pairwise}
    for cell in nbformat.read(LESSONS[lesson], as_version=4).cells:
        if cell.cell_type == "code":
            for node in ast.parse(cell.source.replace(*edit)).body:
                if isinstance(node, ast.FunctionDef):
                    exec(ast.unparse(node), known)
    return known


def finals(learners, env, seeds, **settings):
    """A row for the end of each run."""
    return bl.sweep(learners, env, seeds=fresh(seeds), checkpoints=1, **settings)


def wrong_cells(env):
    def measure(run):
        wrong = bl.grade(env, bl.to_chart(run))
        return {"regret": run.regret, "wrong": len(wrong), "timid": (wrong.played == "S").mean()}

    return measure


def route_on(cliff):
    """Measures the greedy route's length, which is 0 if it never arrives."""

    def measure(run):
        state, seen = 36, []
        while state != 47 and state not in seen:
            seen.append(state)
            [(_, state, _, _)] = cliff.unwrapped.P[state][int(run.q[state].argmax())]
        return {"route": len(seen) if state == 47 else 0}

    return measure


def fresh(count):
    return range(7_000, 7_000 + count)


def beats(lower, higher):
    """Whether one sample's mean is below another's by three standard errors."""
    return higher.mean() - lower.mean() > 3 * np.hypot(lower.sem(), higher.sem())


def by(table, column, key="learner"):
    return {name: group[column] for name, group in table.groupby(key)}


# 00 to 04


def test_too_little_and_too_much_exploring_both_hurt(env):
    table = finals(bl.mc_control, env, 6, epsilon=[0, 0.1, 1], episodes=500_000, measure=wrong_cells(env))
    regrets, usual = by(table, "regret", "epsilon"), table[table.epsilon == 0.1]
    assert min(regrets[0].min(), regrets[1].min()) > 5 * usual.regret.max()
    assert (by(table, "timid", "epsilon")[1] > 0.9).all()
    assert 8 <= usual.wrong.mean() <= 20 and usual.regret.max() < 0.01


def test_the_hand_that_lesson_01_deals_first(env):
    state, _ = env.reset(seed=6)
    assert state == (12, 6, 0) and bl.solve(env).policy[state][STICK] == 1


def test_what_lesson_02_reads_from_its_pictures(env):
    best, exact = bl.solve(env), bl.evaluate(env, bold)
    assert (best.v[19, 2:10, 0] > 0).all() and (best.v[12:17, 1:, 0] < 0).all()
    assert (exact.v[4:22, 1:, 0].argmin(axis=0) == 19 - 4).all()
    assert set(bl.grade(env, bl.to_chart(bl.solve(env, gamma=0.5))).played) == {"S"}
    thresholds = {at: bl.evaluate(env, lambda state, at=at: int(state[0] < at)).value for at in range(12, 22)}
    assert max(thresholds, key=thresholds.get) < 17


def test_the_slot_machine_of_lesson_02():
    machine = bl.TableEnv({0: {0: [(0.75, 0, 1, False), (0.25, 0, 1, True)]}})
    assert [bl.solve(machine, gamma=gamma).value for gamma in (1, 2 / 3)] == pytest.approx([4, 2])


def test_each_step_size_condition_can_be_broken():
    samples = np.random.default_rng(7_000).choice([-1, 1], size=(3_000, 400))

    def errors(step):
        """The RMS error of 400 runs after 300 samples and after 3,000, and how far they moved between."""
        Q = [np.zeros(400)]
        for N, G in enumerate(samples, start=1):
            Q.append(Q[-1] + step(N) * (G - Q[-1]))
        return [np.sqrt(np.mean(gaps**2)) for gaps in (Q[300], Q[-1], Q[-1] - Q[300])]

    for power in 0.7, 1:
        early, late, _ = errors(lambda N, power=power: N**-power)
        assert late < 0.55 * early
    assert errors(lambda N: 0.05)[:2] == pytest.approx([np.sqrt(0.05 / 2)] * 2, rel=0.15)
    _, late, moved = errors(lambda N: N**-2)
    assert late > 0.4 and moved < 0.01


def test_rare_hands_have_the_poorest_estimates(env):
    exact = bl.evaluate(env, bold).v

    def measure(run):
        soft, hard = ((run.v - exact)[12:20, 1:, ace] ** 2 for ace in (1, 0))
        visits = run.visits.sum(axis=(0, 2, 3))
        return {"errors": np.sqrt(soft.mean() / hard.mean()), "tens": visits[10] / visits[1:10].mean()}

    table = finals(bl.mc_prediction, env, 10, policy=bold, episodes=10_000, measure=measure)
    assert table.errors.min() > 2 and table.tens.between(3.7, 4.3).all()


# 05


@pytest.mark.parametrize("epsilon", [0, 0.2])
def test_improving_never_hurts_any_state_and_ends_at_the_best(env, epsilon):
    best = bl.solve(env, epsilon=epsilon)
    for seed in fresh(3):
        anything = np.random.default_rng(seed).dirichlet([1, 1], size=(32, 11, 2))
        values = bl.evaluate(env, (1 - epsilon) * anything + epsilon / 2)
        for _ in range(6):
            before, values = values, bl.evaluate(env, (1 - epsilon) * np.eye(2)[values.q.argmax(-1)] + epsilon / 2)
            gain = values.v - before.v
            gain[21, :, 1] = 0  # lesson 01's exception: soft 21 is two states, mixed by how often each is met
            assert gain.min() > -1e-12
        assert values.value == pytest.approx(best.value)


@pytest.mark.parametrize(
    ("lesson", "name", "settings", "spoiling", "mistake"),
    [
        (5, "monte_carlo", {}, ("reversed(hand)", "hand"), "reward-for-return"),
        (7, "sarsa", {"alpha": 0.05}, ("if not terminated", "if True"), "bootstraps-at-end"),
    ],
)
def test_the_whole_agents_are_right_until_they_are_spoiled(lesson, name, settings, spoiling, mistake):
    def report(edit):
        recorded = bl.record(bl.fast(gym.make("Blackjack-v1")))
        recorded.reset(seed=7_000)
        agent = functions_of(lesson, edit, rng=np.random.default_rng(7_000))[name]
        return bl.diagnose(agent(recorded, 3_000, epsilon=0.1, **settings), recorded)

    assert report(("", ""))
    assert mistake in report(spoiling).mistakes


@slow
def test_the_spoiled_monte_carlo_agent_plays_better_at_first(env):
    def regret(edit, seed):
        dealer = bl.fast(gym.make("Blackjack-v1"))
        dealer.reset(seed=seed)
        agent = functions_of(5, edit, rng=np.random.default_rng(seed + 100))["monte_carlo"]
        return bl.from_q(agent(dealer, 20_000, epsilon=0.1), env).regret

    assert np.mean([regret(("reversed(hand)", "hand"), seed) < regret(("", ""), seed) for seed in fresh(8)]) > 0.8


def test_exploring_starts_cure_greed(env):
    assert finals(bl.mc_control, env, 5, epsilon=0, exploring_starts=True, episodes=500_000).regret.max() < 0.005


def test_the_more_a_policy_explores_the_sooner_it_sticks(env):
    best, some, much = (bl.solve(env, epsilon=epsilon).q[4:22, 1:].argmax(-1) == STICK for epsilon in (0, 0.1, 0.5))
    assert np.argwhere(some != best).tolist() == [[12 - 4, 3 - 1, 0], [16 - 4, 10 - 1, 0]]
    assert (much >= some).all() and much.sum() > some.sum() + 10


@slow
def test_ten_million_hands_leave_the_bias(env):
    def measure(run):
        return {"sixteen": run.policy[16, 10, 0, STICK], "twelve": run.policy[12, 3, 0, STICK]} | wrong_cells(env)(run)

    table = finals(bl.mc_control, env, 12, episodes=10_000_000, measure=measure)
    assert table.sixteen.mean() > 0.9 and table.twelve.mean() >= 0.3 and table.wrong.mean() < 6


@slow
def test_how_much_monte_carlo_should_explore(env):
    choices = {"0.01": 0.01, "0.1": 0.1, "0.5": 0.5, "falling": bl.Decay(0.5, 0.02)}
    table = bl.sweep(bl.mc_control, env, epsilon=choices, episodes=2_000_000, checkpoints=1, seeds=fresh(12))
    regrets = by(table, "regret", "epsilon")
    assert beats(regrets["0.1"], regrets["0.01"])
    assert beats(regrets["0.1"], regrets["falling"]) and beats(regrets["falling"], regrets["0.5"])


# 06


def test_td_methods_need_fewer_hands_than_monte_carlo(env):
    errors = by(
        bl.sweep([bl.mc_prediction, bl.td_prediction], env, policy=bold, checkpoints=1, seeds=fresh(20)), "error"
    )
    assert 1.6 < (errors["mc_prediction"].mean() / errors["td_prediction"].mean()) ** 2 < 2.6
    regrets = by(bl.sweep([bl.mc_control, bl.sarsa], env, checkpoints=1, seeds=fresh(20)), "regret")
    assert beats(regrets["sarsa"], regrets["mc_control"])


def test_on_the_walk_td_needs_a_step_that_forgets(walk):
    entries = {
        "MC": (bl.mc_prediction, {"alpha": None}),
        "TD": (bl.td_prediction, {"alpha": None}),
        "forgetful TD": (bl.td_prediction, {"alpha": bl.Harmonic(10)}),
    }
    errors = finals(entries, walk, 50, episodes=1_000).groupby("learner").error.mean()
    assert 7 < errors["TD"] / errors["MC"] < 13 and errors["forgetful TD"] < 1.1 * errors["MC"]


def test_one_episode_changes_one_of_tds_values(walk):
    settings = {"episodes": 1, "alpha": 0.1, "initial": 0.5}
    table = finals(bl.td_prediction, walk, 30, measure=lambda run: {"moved": (run.v[1:6] != 0.5).sum()}, **settings)
    assert (table.moved == 1).all()


def test_6_2_td_beats_monte_carlo_on_the_walk(walk):
    entries = {f"MC {a}": (bl.mc_prediction, {"alpha": a}) for a in [0.01, 0.02, 0.04]}
    entries["TD"] = bl.td_prediction, {"alpha": 0.05}
    errors = by(bl.sweep(entries, walk, initial=0.5, episodes=100, checkpoints=1, seeds=fresh(100)), "error")
    td = errors.pop("TD")
    assert all(beats(td, other) for other in errors.values())


def test_6_3_batch_td_is_certainty_equivalence_and_beats_batch_monte_carlo(walk):
    exact = bl.solve(walk)
    lesson, gains = functions_of(6, exact=exact), []
    for seed in fresh(60):
        rng = np.random.default_rng(seed)
        states, afters, ends = np.concatenate([lesson["one_walk"](rng) for _ in range(30)]).T
        gains.append(lesson["replay"](states, ends) - lesson["replay"](states, afters))
    assert np.mean(gains) > 3 * pd.Series(gains).sem()

    seen = {s: afters[states == s] for s in range(1, 6)}
    P = {s: {0: [(1 / len(seen[s]), int(to), float(to == 6), to in (0, 6)) for to in seen[s]]} for s in seen}
    error = np.sqrt(np.mean((bl.solve(bl.TableEnv(P, start=3)).v[1:6] - exact.v[1:6]) ** 2))
    assert lesson["replay"](states, afters) == pytest.approx(error, abs=1e-3)


# 07


def test_each_exploration_condition_can_be_broken(env):
    powers = {power: lambda k, power=power: 1 / (k + 1) ** power for power in [0, 0.1, 0.2, 0.5, 1, 2]}
    table = finals(bl.sarsa, env, 5, epsilon=powers, episodes=300_000, measure=wrong_cells(env))
    means = table.groupby("epsilon")[["regret", "timid"]].mean()
    assert means.regret.idxmin() == 0.2 and (means.regret[[0, 1, 2]] > 10 * means.regret[0.2]).all()
    assert means.timid[0] > 0.95 > means.timid[2]


def test_on_blackjack_the_average_beats_a_constant_step(env):
    table = finals(bl.sarsa, env, 5, alpha={"1/N": None, "0.1": 0.1, "0.001": 0.001}, episodes=500_000)
    regrets = by(table, "regret", "alpha")
    assert min(regrets["0.1"].min(), regrets["0.001"].min()) > 2 * regrets["1/N"].max()


def test_6_5_sarsa_goes_everywhere_and_then_crosses_the_windy_gridworld(windy):
    def measure(run):
        return {"squares": run.visits.any(axis=-1).sum()}

    seen = finals(bl.sarsa, windy, 20, episodes=10, alpha=bl.Harmonic(10), measure=measure).squares
    assert seen.min() >= 0.9 * measure(bl.train(bl.sarsa, windy, episodes=2_000, epsilon=1, seed=0))["squares"]
    table = finals(bl.sarsa, windy, 40, episodes=500, alpha={"falling": bl.Harmonic(10), "constant": 0.5})
    values = by(table.round(6), "value", "alpha")
    assert (values["falling"] == -15).mean() >= 0.9
    assert values["constant"].between(-22, -16).mean() > 0.4 and 0 < np.isinf(values["constant"]).mean() < 0.35


def test_in_the_wind_monte_carlo_starts_slowly_and_is_erratic_only_with_a_large_step(windy):
    table = bl.sweep(
        [bl.sarsa, bl.mc_control], windy, episodes=500, alpha=[0.1, 0.5], max_steps=1000,
        checkpoints=[20, 100, 250], seeds=fresh(20), measure=lambda run: {},
    )  # fmt: skip
    reward = table.groupby(["learner", "alpha", "episodes"]).reward.mean()
    assert reward["mc_control", 0.1, 20] < -900 and reward["sarsa", 0.5, 100] > -60
    assert reward["mc_control", 0.1, 500] > -35 and reward["mc_control", 0.5, 500] < -70


# 08


def test_q_learning_learns_from_random_play_and_sarsa_does_not(env):
    table = finals([bl.q_learning, bl.sarsa], env, 5, epsilon=[0.01, 1], episodes=500_000)
    regrets = by(table, "regret", ["learner", "epsilon"])
    assert regrets["q_learning", 1].max() < 0.002 and regrets["sarsa", 1].min() > 0.04
    assert beats(regrets["q_learning", 1], regrets["q_learning", 0.01])


@slow
def test_twenty_million_hands_leave_only_the_nearest_ties(env):
    def measure(run):
        return {"regret": run.regret, "twelve": run.policy[12, 4, 0, STICK]}

    table = finals(bl.q_learning, env, 12, episodes=20_000_000, epsilon=0.7, measure=measure)
    assert table.regret.max() < 0.0003 and 0.4 < table.twelve.mean() < 1


def test_6_6_each_learner_has_its_own_route_along_the_cliff(cliff):
    learners = [bl.q_learning, bl.sarsa, bl.expected_sarsa]
    settings = {"episodes": 500, "alpha": bl.Harmonic(10), "checkpoints": [50], "measure": route_on(cliff)}
    table = bl.sweep(learners, cliff, seeds=fresh(50), **settings).query("episodes == 500")
    routes, rewards = by(table, "route"), by(table, "reward")
    for learner, steps in ("q_learning", 13), ("expected_sarsa", 15), ("sarsa", 17):
        assert (routes[learner] == steps).mean() >= 0.9
    assert beats(rewards["q_learning"], rewards["sarsa"]) and beats(rewards["sarsa"], rewards["expected_sarsa"])


def test_no_step_size_lets_q_learning_earn_most_on_the_cliff(cliff):
    settings = {"episodes": 500, "alpha": [0.1, 0.3, 0.5, 1], "checkpoints": [50], "measure": lambda run: {}}
    table = bl.sweep([bl.q_learning, bl.sarsa], cliff, seeds=fresh(10), **settings).query("episodes == 500")
    best = table.pivot_table("reward", index="alpha", columns="learner").max()
    assert best["q_learning"] < best["sarsa"] - 10


def test_sarsa_stays_away_from_the_edge_when_its_exploring_runs_out(cliff):
    settings = {"episodes": 5_000, "alpha": 0.1, "epsilon": bl.Decay(0.1, 0)}
    assert (finals(bl.sarsa, cliff, 30, measure=route_on(cliff), **settings).route > 13).all()


def test_6_7_double_q_nears_the_floor_sooner():
    table = bl.sweep(
        [bl.q_learning, bl.double_q_learning], gym.make("blackjack_lab/MaximisationBias-v0"), episodes=100, alpha=0.1,
        checkpoints=[20], seeds=fresh(300), measure=lambda run: {"left": 0.9 * run.policy[0, 0] + 0.05},
    )  # fmt: skip
    left = table.groupby(["learner", "episodes"]).left.mean()
    assert left["q_learning", 20] > 0.8 and left["q_learning", 100] > 0.35
    assert left["double_q_learning", 20] < 0.4 and left["double_q_learning", 100] < 0.15


@slow
def test_maximisation_bias_grows_with_the_number_of_like_actions():
    def lure(bets):
        gamble = gym.make("blackjack_lab/MaximisationBias-v0", bets=bets)
        return finals(bl.q_learning, gamble, 200, episodes=50, alpha=0.1, measure=lambda run: {"q": run.q[0, 0]}).q

    assert beats(lure(2), lure(10))


# 09


def test_both_estimates_are_nearer_to_the_target_than_to_the_coin(env):
    dealer = bl.fast(gym.make("Blackjack-v1"))
    lesson = functions_of(9, env=dealer)
    truth = bl.evaluate(env, lesson["copy_the_dealer"]).value
    for seed in fresh(3):
        lesson["rng"] = np.random.default_rng(seed + 100)
        dealer.reset(seed=seed)
        G, ratios = np.array([lesson["coin_hand"]() for _ in range(10_000)]).T
        for estimate in (ratios * G).mean(), (ratios * G).sum() / ratios.sum():
            assert abs(estimate - truth) < abs(estimate - G.mean()) / 3
        assert (ratios == 0).mean() > 0.5


@slow
def test_5_4_weighted_sampling_has_the_lower_early_error(env):
    start = (13, 2, 1)
    truth = bl.evaluate(env, bold).v[start]
    settings = {"policy": bold, "behaviour": lambda state: [0.5, 0.5], "start": start, "weighted": [False, True]}
    settings["measure"] = lambda run: {"squared": (run.v[start] - truth) ** 2}
    early = by(
        bl.sweep(bl.off_policy_mc, env, episodes=3, checkpoints=1, seeds=fresh(1000), **settings), "squared", "weighted"
    )
    late = bl.sweep(bl.off_policy_mc, env, episodes=10_000, checkpoints=1, seeds=fresh(100), **settings)
    assert beats(early[True], early[False])
    assert late.squared.mean() < 0.003


def test_an_even_handed_player_is_the_best_teacher(env):
    players = {chance: lambda state, p=chance: [1 - p, p] for chance in [0.02, 0.5, 0.98]}
    table = bl.sweep(bl.off_policy_mc, env, behaviour=players, episodes=300_000, checkpoints=1, seeds=fresh(10))
    regrets = by(table, "regret", "behaviour")
    assert beats(regrets[0.5], regrets[0.02]) and beats(regrets[0.5], regrets[0.98])


# 10


@slow
def test_7_2_something_between_td_and_monte_carlo_is_best():
    walk = gym.make("blackjack_lab/RandomWalk-v0", states=19, left_reward=-1)
    exact = bl.solve(walk).v[1:20]
    trial = {"episodes": 5, "alpha": [0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1], "seeds": fresh(100), "checkpoints": 1}
    trial["measure"] = lambda run: {"error": np.sqrt(np.mean((run.v[1:20] - exact) ** 2))}
    for learner, name, values in (bl.n_step_sarsa, "n", [1, 4, 64]), (bl.sarsa_lambda, "lam", [0, 0.8, 1]):
        errors = by(bl.sweep(learner, walk, **{name: values}, **trial), "error", [name, "alpha"])
        low, middle, high = (min((e for key, e in errors.items() if key[0] == v), key=np.mean) for v in values)
        assert beats(middle, low) and beats(middle, high)


def test_how_far_back_one_episode_reaches():
    walk = gym.make("blackjack_lab/RandomWalk-v0", states=19, left_reward=-1)
    for seed in fresh(10):

        def moved(learner, seed=seed, **settings):
            """How far each state that was visited has moved, from the exit inwards."""
            run = bl.train(learner, walk, episodes=1, alpha=0.4, seed=seed, **settings)
            sizes = np.abs(run.v[run.visits[:, 0] > 0])
            return sizes if run.total_reward < 0 else sizes[::-1]

        assert np.count_nonzero(moved(bl.n_step_sarsa, n=1)) == np.count_nonzero(moved(bl.sarsa_lambda, lam=0)) == 1
        assert 2 <= np.count_nonzero(moved(bl.n_step_sarsa, n=8)) <= 8
        assert moved(bl.sarsa_lambda, lam=1) == pytest.approx(0.4)
        traces = moved(bl.sarsa_lambda, lam=0.9)
        assert traces[:2] == pytest.approx([0.4, 0.36], abs=0.14) and (np.diff(traces) <= 0).all()


def test_at_their_best_steps_looking_further_is_a_head_start(windy):
    learners, steps = [bl.sarsa, bl.n_step_sarsa, bl.sarsa_lambda], [0.1, 0.2, 0.3, 0.5, 0.7, 0.9]
    settings = {"episodes": 100, "alpha": steps, "lam": 0.8, "checkpoints": [10, 30, 90]}
    settings["measure"] = lambda run: {"overall": run.total_reward / run.episodes}
    table = bl.sweep(learners, windy, seeds=fresh(20), **settings)
    overall = table.query("episodes == 100").pivot_table("overall", index="alpha", columns="learner")
    one, four, traces = overall.max()[["sarsa", "n_step_sarsa", "sarsa_lambda"]]
    assert abs(one - four) < 8 and traces > max(one, four) + 8
    tuned = table[table.alpha == table.learner.map(overall.idxmax())]
    reward = tuned.pivot_table("reward", index="episodes", columns="learner")
    leads = reward.drop(columns="sarsa").sub(reward.sarsa, axis=0)
    assert (leads.loc[30] > 20).all() and (leads.loc[100] < 10).all()


def test_twenty_steps_are_monte_carlo_in_blackjack(env):
    regrets = by(finals([bl.n_step_sarsa, bl.mc_control, bl.sarsa], env, 15, n=20), "regret")
    assert regrets["n_step_sarsa"].mean() == pytest.approx(regrets["mc_control"].mean(), rel=0.25)
    assert beats(regrets["sarsa"], regrets["n_step_sarsa"])


# 11


def test_value_iteration_settles_the_sticking_hands_first_and_ends_exactly():
    lesson = functions_of(11, DECK=[*range(1, 10), 10, 10, 10, 10], FINALS=np.arange(17, 23), cache=cache)
    lesson["odds"] = {upcard: lesson["dealer_odds"](*lesson["add"](0, 0, upcard)) for upcard in range(1, 11)}
    lesson["HANDS"] = [(total, soft) for soft in (0, 1) for total in range(4 + 8 * soft, 22)]
    best, v, errors = bl.solve(gym.make("Blackjack-v1", sab=False)), np.zeros((32, 11, 2)), []
    for _ in range(14):
        v = lesson["one_sweep"](v)
        errors.append(np.abs(v - best.v))
    assert (errors[0][best.q[..., STICK] > best.q[..., HIT]] < 1e-12).mean() > 0.9
    assert errors[4].max() < 0.005 and errors[-1].max() < 1e-12


# 12 to 14


def test_doubling_is_never_worth_more_than_twice_a_hit():
    q = bl.solve(casino(max_hands=1)).q
    allowed = np.isfinite(q[..., 2]) & np.isfinite(q[..., HIT])
    assert (q[..., 2][allowed] <= 2 * q[..., HIT][allowed] + 1e-12).all()


def test_the_tutorial_beats_the_shortcut_by_leaving_soft_hands_alone(env):
    table = casino(max_hands=1)
    tutorial, shortcut = bl.read_chart(NOTEBOOKS / "data/tutorial_double.csv"), bl.doubling_shortcut(bl.solve(env))
    soft = shortcut.index[shortcut.index.str.startswith("A")]
    swapped = tutorial.copy()
    swapped.loc[soft] = shortcut.loc[soft]
    theirs, ours, both = (bl.evaluate(table, chart).value for chart in (tutorial, shortcut, swapped))
    assert not tutorial.loc[soft].isin(["D", "Ds"]).any().any()
    assert theirs > ours and abs(both - ours) < (theirs - ours) / 10


@bl.learner(tables=lambda states, actions: {name: np.zeros((32, 11, 2, 4, actions)) for name in ("Q", "N")})
def blind_to_splits(world, agent):
    """Q-learning that sees only a hand's total, upcard, ace and stage."""
    state, terminated = world.reset(), False
    while not terminated:
        action = agent.act(state)
        next_state, target, terminated, _ = world.step(action)
        if not terminated:
            now, best = agent.observations[next_state], -np.inf
            stage = 1 if now[3] == 2 else now[3]  # a pair that cannot be split again is just two cards
            for k in range(agent.n_legal[next_state]):
                best = max(best, agent.Q[now[0], now[1], now[2], stage, agent.legal[next_state, k]])
            target += best
        was = agent.observations[state]
        entry = was[0], was[1], was[2], 1 if was[3] == 2 and was[4] > 0 else was[3], action
        agent.N[entry] += 1
        agent.Q[entry] += (target - agent.Q[entry]) / agent.N[entry]
        state = next_state


@slow
def test_a_learner_that_cannot_see_the_waiting_hand_values_a_split_as_one_hand():
    seen = bl.train(blind_to_splits, casino(), episodes=10_000_000, epsilon=1, seed=7_000).tables["Q"]
    pairs, SPLIT = slice(6, 20, 2), 3  # threes to nines
    learned, exact = seen[pairs, 1:, 0, 2, SPLIT], bl.solve(casino()).q[pairs, 1:, 0, 2, 0, 0, 0, SPLIT]
    assert 0.45 < (learned * exact).sum() / (exact**2).sum() < 0.7


def test_what_the_house_rules_change():
    usual = bl.solve(casino())
    assert bl.to_chart(bl.solve(casino(natural_pays=1))).equals(bl.to_chart(usual))
    pairs = [(bl.to_chart(best) == "P").sum().sum() for best in (usual, bl.solve(casino(double_after_split=False)))]
    assert pairs[0] - pairs[1] >= 4
    assert bl.solve(casino(hit_soft_17=True)).value < usual.value < bl.solve(casino(surrender=True)).value


@slow
def test_the_trials_of_lessons_12_and_13_pick_the_settings_used():
    def trial(table, episodes):
        return by(finals(bl.q_learning, table, 12, epsilon=[0.02, 0.1, 0.5, 1], episodes=episodes), "regret", "epsilon")

    doubling, splitting = trial(casino(max_hands=1), 500_000), trial(casino(), 1_000_000)
    assert beats(doubling[0.5], doubling[0.1]) and beats(doubling[0.1], doubling[0.02])
    assert doubling[0.5].mean() == pytest.approx(doubling[1].mean(), rel=0.25)
    assert splitting[0.5].mean() == pytest.approx(splitting[0.1].mean(), rel=0.25)
    assert beats(splitting[0.5], splitting[1])


@slow
@pytest.mark.parametrize("seed", fresh(3))
def test_basic_strategy_is_learned(seed):
    doubling = bl.train(bl.q_learning, casino(max_hands=1), episodes=20_000_000, epsilon=0.5, seed=seed)
    assert doubling.regret < 0.0005 and (bl.to_chart(doubling).loc["A,7"] == "Ds").sum() >= 2
    run = bl.train(bl.q_learning, casino(), episodes=30_000_000, epsilon=0.5, seed=seed)
    splits = bl.to_chart(run) == "P"
    assert run.regret < 0.001 and splits.loc[["A,A", "8,8"]].sum().sum() >= 19
    assert not splits.loc[["5,5", "10,10"]].any().any()


@slow
def test_the_optimist_beats_timid_exploring_but_hardly_a_coin(env):
    optimist = functions_of(14)["optimist"]
    tuning = by(finals(optimist, env, 50, c=[0.2, 5, 10, 50]), "regret", "c")
    rivals = by(finals(bl.q_learning, env, 50, epsilon=[0.1, 1]), "regret", "epsilon")
    assert beats(tuning[5], tuning[0.2]) and beats(tuning[5], rivals[0.1])
    for close in tuning[10], tuning[50], rivals[1]:
        assert close.mean() == pytest.approx(tuning[5].mean(), rel=0.35)
    assert finals(optimist, gym.make(TAXI), 5, episodes=20_000, alpha=0.5).regret.max() < 1


def test_one_seed_can_have_half_the_regret_of_another(env):
    regrets = finals(bl.q_learning, env, 20).regret
    assert regrets.max() > 2 * regrets.min()
