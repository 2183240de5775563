"""Sutton and Barto's small examples, and the lessons' claims, on seeds that the lessons do not use."""

import gymnasium as gym
import numpy as np
from common import bold

import blackjack_lab as bl


def fresh(count):
    return range(7_000, 7_000 + count)


def beats(lower, higher):
    """Whether one sample's mean is below another's by three standard errors."""
    return higher.mean() - lower.mean() > 3 * np.hypot(lower.sem(), higher.sem())


def by(table, column, key="learner"):
    return {name: group[column] for name, group in table.groupby(key)}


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


def test_6_2_td_beats_monte_carlo_on_the_walk():
    entries = {f"MC {a}": (bl.mc_prediction, {"alpha": a}) for a in [0.01, 0.02, 0.04]}
    entries["TD"] = bl.td_prediction, {"alpha": 0.05}
    walk = gym.make("blackjack_lab/RandomWalk-v0")
    errors = by(bl.sweep(entries, walk, initial=0.5, episodes=100, checkpoints=1, seeds=fresh(100)), "error")
    td = errors.pop("TD")
    assert all(beats(td, other) for other in errors.values())


def test_6_5_sarsa_crosses_the_windy_gridworld():
    windy = gym.make("blackjack_lab/WindyGridworld-v0")
    table = bl.sweep(
        [bl.sarsa, bl.mc_control], windy, episodes=300, alpha=0.5, max_steps=1000, checkpoints=1, seeds=fresh(30)
    )
    rewards = by(table, "reward")
    assert beats(rewards["mc_control"], rewards["sarsa"])
    values = bl.sweep(bl.sarsa, windy, episodes=2_000, alpha=0.5, checkpoints=1, seeds=fresh(40)).value.round(6)
    assert values.max() == -15 and values.median() >= -17


def test_6_6_q_learning_finds_the_edge_and_sarsa_earns_more(cliff):
    table = bl.sweep(
        [bl.q_learning, bl.sarsa, bl.expected_sarsa], cliff, episodes=500, alpha=0.5, checkpoints=[100], seeds=fresh(50)
    )
    table = table[table.episodes == 500]
    rewards = by(table, "reward")
    assert np.allclose(by(table, "value")["q_learning"], -13)
    assert beats(rewards["q_learning"], rewards["sarsa"]) and beats(rewards["sarsa"], rewards["expected_sarsa"])


def test_6_7_double_q_nears_the_floor_sooner():
    table = bl.sweep(
        [bl.q_learning, bl.double_q_learning], gym.make("blackjack_lab/MaximisationBias-v0"), episodes=100, alpha=0.1,
        checkpoints=[20], seeds=fresh(300), measure=lambda run: {"left": 0.9 * run.policy[0, 0] + 0.05},
    )  # fmt: skip
    left = table.groupby(["learner", "episodes"]).left.mean()
    assert left["q_learning", 20] > 0.8 and left["q_learning", 100] > 0.35
    assert left["double_q_learning", 20] < 0.4 and left["double_q_learning", 100] < 0.15


def test_7_2_something_between_td_and_monte_carlo_is_best():
    walk = gym.make("blackjack_lab/RandomWalk-v0", states=19, left_reward=-1)
    exact = bl.solve(walk).v[1:20]
    trial = {"episodes": 5, "alpha": [0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0], "seeds": fresh(100), "checkpoints": 1}
    trial["measure"] = lambda run: {"error": np.sqrt(np.mean((run.v[1:20] - exact) ** 2))}
    for learner, name, values in (bl.n_step_sarsa, "n", [1, 4, 64]), (bl.sarsa_lambda, "lam", [0, 0.8, 1]):
        errors = by(bl.sweep(learner, walk, **{name: values}, **trial), "error", [name, "alpha"])
        low, middle, high = (min((e for key, e in errors.items() if key[0] == v), key=np.mean) for v in values)
        assert beats(middle, low) and beats(middle, high)


def test_looking_further_helps_in_the_wind():
    learners, windy = [bl.sarsa, bl.n_step_sarsa, bl.sarsa_lambda], gym.make("blackjack_lab/WindyGridworld-v0")
    table = bl.sweep(learners, windy, episodes=100, alpha=0.3, lam=0.8, checkpoints=[10], seeds=fresh(30))
    rewards = by(table[table.episodes == 100], "reward")
    assert beats(rewards["sarsa"], rewards["n_step_sarsa"]) and beats(rewards["sarsa"], rewards["sarsa_lambda"])


def test_td_methods_need_fewer_hands_than_monte_carlo(env):
    errors = by(
        bl.sweep([bl.mc_prediction, bl.td_prediction], env, policy=bold, checkpoints=1, seeds=fresh(20)), "error"
    )
    assert 1.6 < (errors["mc_prediction"].mean() / errors["td_prediction"].mean()) ** 2 < 2.6
    regrets = by(bl.sweep([bl.mc_control, bl.sarsa], env, checkpoints=1, seeds=fresh(20)), "regret")
    assert beats(regrets["sarsa"], regrets["mc_control"])


def test_how_much_monte_carlo_should_explore(env):
    choices = {"0.01": 0.01, "0.1": 0.1, "0.5": 0.5, "falling": bl.Decay(0.5, 0.02)}
    table = bl.sweep(bl.mc_control, env, epsilon=choices, episodes=2_000_000, checkpoints=1, seeds=fresh(12))
    regrets = by(table, "regret", "epsilon")
    assert beats(regrets["0.1"], regrets["0.01"])
    assert beats(regrets["0.1"], regrets["falling"]) and beats(regrets["falling"], regrets["0.5"])


def test_an_even_handed_player_is_the_best_teacher(env):
    players = {chance: lambda state, p=chance: [1 - p, p] for chance in [0.02, 0.5, 0.98]}
    table = bl.sweep(bl.off_policy_mc, env, behaviour=players, episodes=300_000, checkpoints=1, seeds=fresh(10))
    regrets = by(table, "regret", "behaviour")
    assert beats(regrets[0.5], regrets[0.02]) and beats(regrets[0.5], regrets[0.98])
