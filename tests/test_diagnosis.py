"""`record` and `diagnose`: the agents of tests/agents, our own learners, and what a report says."""

import copy
import random
import re
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest
from agents import GAMES, UNKNOWN, later, right, wrong
from gymnasium.utils.env_checker import check_env

import blackjack_lab as bl
from blackjack_lab.diagnosis import record
from blackjack_lab.diagnosis.flaws import WHY

CASES = {case.train.__name__: case for batch in (right, wrong, later) for case in batch.CASES}
QUICK = [name for name, case in CASES.items() if case.game == "cards"][::2]


def recorded(game="cards"):
    env = bl.record(GAMES[game][0]())
    env.reset(seed=0)
    env.action_space.seed(0)
    random.seed(0)
    return env


def text_of(report):
    return " ".join(str(report).split())


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in CASES]
)
def test_each_agent_gets_its_verdict_and_sums_that_a_calculator_confirms(name):
    report = CASES[name].report()
    CASES[name].check(report)
    sums = re.findall(r"= ([^=\n]*×[^=\n]*) = (\S+)", "\n".join(report.paragraphs).replace("−", "-").replace(",", ""))
    assert sums or name in ("value_minus_target", "every_state_shares_one_row")  # tables that tell us nothing
    for left, result in sums:
        assert eval(left.replace("×", "*")) == pytest.approx(float(result), rel=1e-3, abs=1e-4)


def test_the_agents_make_every_mistake_that_has_a_name():
    made = {name for case in CASES.values() if case.mistakes != UNKNOWN for name in case.mistakes.split()}
    assert made == set(WHY) and len(WHY) == 15


@pytest.mark.slow
@pytest.mark.parametrize("episodes", [3, 40, 400])
def test_a_short_record_never_gets_a_right_agent_accused(episodes):
    for case in CASES.values():
        if case.game in ("cards", "natural") and not case.mistakes:
            assert not case.report(seed=1, episodes=episodes).mistakes, case.train.__name__


@pytest.mark.parametrize("learner", [bl.mc_control, bl.sarsa, bl.q_learning, bl.expected_sarsa])
def test_our_own_learners_are_confirmed_when_they_play_a_recorded_env(learner):
    env = bl.record(gym.wrappers.TransformReward(bl.fast(gym.make("Blackjack-v1")), lambda reward: 2 * reward))
    run = bl.train(learner, env, episodes=3000, alpha=0.07, gamma=0.93, initial=0.2, epsilon=0.3, seed=0)
    report = bl.diagnose(run.q, env, meant=learner)
    assert report and report.learner is learner and bl.diagnose(run, env)
    assert report.settings.items() >= {"alpha": 0.07, "gamma": 0.93, "initial": 0.2}.items()
    assert report.settings["epsilon"] == pytest.approx(0.3, abs=0.05)


AVERAGES = {
    "weights swapped": lambda q, e: e * q.max() + (1 - e) * q.mean(),
    "all of ε to the other actions": lambda q, e: (1 - e) * q.max() + e * (q.sum() - q.max()) / (len(q) - 1),
    "the greedy action lacks its share": lambda q, e: (1 - e) * q.max() + e * (q.sum() - q.max()) / len(q),
    "ties counted twice": lambda q, e: ((q == q.max()) * (1 - e) + e / len(q)) @ q,
}


@pytest.mark.parametrize("slip", AVERAGES)
def test_a_changing_epsilon_does_not_get_a_wrong_average_confirmed(slip):
    env, rng = bl.record(gym.make("CliffWalking-v1", max_episode_steps=100)), np.random.default_rng(0)
    Q = defaultdict(lambda: np.zeros(4))
    for episode in range(80):
        state, done, epsilon = env.reset()[0], False, 0.975**episode
        while not done:
            action = rng.integers(4) if rng.random() < epsilon else Q[state].argmax()
            after, reward, terminated, truncated, _ = env.step(action)
            future = 0 if terminated else AVERAGES[slip](Q[after], epsilon)
            Q[state][action] += 0.2 * (reward + 0.9 * future - Q[state][action])
            state, done = after, terminated or truncated
    report = bl.diagnose(Q, env)
    assert not report and not report.mistakes
    assert "hold ε constant" in text_of(report) or "No agent that we know" in text_of(report)


def test_one_entry_that_is_slightly_off_is_found():
    env = recorded()
    Q = right.plain_monte_carlo(env, 3000)
    assert bl.diagnose(Q, env) and bl.diagnose(env, Q)
    Q[14, 10, 0][1] += 1e-5
    before, report = copy.deepcopy(Q), bl.diagnose(Q, env)
    assert not report and not report.mistakes and report.learner is bl.mc_control
    assert "Yours Q[(14, 10, 0)][1]" in text_of(report) and "What to try" in text_of(report)
    assert Q.keys() == before.keys() and all((Q[state] == before[state]).all() for state in Q)


def test_the_first_update_that_shows_a_mistake_is_worked_both_ways():
    env, Q = recorded(), defaultdict(lambda: np.full(2, 0.5))
    for _ in range(300):
        state = env.reset()[0]
        after, reward, *_ = env.step(0)
        Q[state][0] += 0.1 * (reward + Q[after].max() - Q[state][0])
    assert env.tape().rewards[0] == -1
    yours, meant = text_of(bl.diagnose(Q, env, meant=bl.q_learning)).split("Yours")[1].split("Right")
    assert "target = −1 + 1 × 0.5 = −0.5" in yours and yours.endswith("= 0.4 ")
    assert meant.endswith("= 0.5 + 0.1 × (−1 − 0.5) = 0.35")


def test_a_right_agents_example_moves_an_entry_and_looks_ahead():
    target, old, new = re.search(
        r"× \(?(\S+?)\)? = \S+ Q\S+ \S+ \S+ = (\S+) .* = (\S+)$", text_of(CASES["a_bare_script"].report())
    ).groups()
    assert "0" not in (target, old) and old != new


def test_where_the_record_cannot_tell_it_says_both():
    assert "bootstraps-at-end (harmless here" in text_of(CASES["the_goal_row_stays_zero"].report(episodes=30))
    assert "cannot tell them apart" in text_of(CASES["averages_rewards"].report())
    env = recorded()
    report = bl.diagnose(wrong.plays_at_random(env, 3000), env)
    assert report and report.learner is bl.mc_prediction and "never-improves" in text_of(report)
    env = recorded("cliff")
    report = bl.diagnose(wrong.fresh_on_the_cliff(env, 150), env)
    assert not report and not report.mistakes


def test_evaluation_hands_at_the_end_are_pointed_out():
    stop = re.search(r"stopped near episode ([\d,]+)", text_of(CASES["evaluation_hands_mixed_in"].report()))[1]
    assert 4990 <= int(stop.replace(",", "")) <= 5000


def test_settings_that_were_told_are_checked():
    env = recorded()
    Q = right.plain_monte_carlo(env, 3000)
    assert bl.diagnose(Q, env, alpha=None, gamma=1)
    for told in {"alpha": 0.1}, {"gamma": 0.9}, {"meant": bl.sarsa}:
        assert bl.diagnose(Q, env, **told).mistakes == ["other-algorithm"]


def test_a_table_that_learned_nothing_is_not_confirmed():
    env = recorded("lake")
    right.hand(env, lambda state: 0)
    report = bl.diagnose(np.zeros((16, 4)), env)
    assert not report and report.learner is None and "tells us nothing" in text_of(report)


def test_a_state_stays_text_in_a_notebook():
    P = {"<b>": {0: [(0.5, None, 1, True), (0.5, "<i>", 0, False)]}, "<i>": {0: [(1, None, 3, True)]}}
    env = bl.record(bl.TableEnv(P, start="<b>"))
    env.reset(seed=0)
    returns = [right.hand(env, lambda state: 0)[-1][2] for _ in range(20)]
    report = bl.diagnose({"<b>": np.mean(returns), "<i>": 3.0}, env)
    assert report and "&lt;b&gt;" in report._repr_html_() and "<b>" not in report._repr_html_()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda Q, env: bl.diagnose(Q, env.env), "has no record"),
        (lambda Q, env: bl.diagnose(Q, gym.wrappers.TransformReward(env, abs)), "outside any wrappers"),
        (lambda Q, env: bl.diagnose(Q, recorded()), "is empty"),
        (lambda Q, env: bl.diagnose(Q, env, meant=bl.sarsa_lambda), "meant must be one of"),
        (lambda Q, env: bl.diagnose(Q, env, meant=bl.td_prediction), "one number for each state"),
        (lambda Q, env: bl.diagnose({(20, 10, 0): 0.5}, env, meant=bl.sarsa), "a value for each action"),
        (lambda Q, env: bl.diagnose(Q, env, alpha=2), "alpha must be"),
        (lambda Q, env: bl.diagnose(np.zeros((10, 10, 2, 2)), env), "another layout"),
        (lambda Q, env: bl.record(gym.make("CartPole-v1")), "finitely many"),
    ],
)
def test_bad_input(call, words):
    env = recorded()
    with pytest.raises((TypeError, ValueError), match=words):
        call(right.plain_monte_carlo(env, 20), env)


def test_a_record_changes_nothing_and_holds_every_step():
    env, plain, seen = (
        bl.record(gym.make("FrozenLake-v1", max_episode_steps=5)),
        gym.make("FrozenLake-v1", max_episode_steps=5),
        [],
    )
    for seed in range(30):
        (state, _), over = env.reset(seed=seed), False
        assert plain.reset(seed=seed)[0] == state
        while not over:
            after, reward, terminated, truncated, _ = result = env.step(np.int64(seed % 4))
            assert plain.step(seed % 4) == result
            seen.append((state, seed % 4, reward, after, terminated, truncated and not terminated))
            state, over = after, terminated or truncated
    tape = env.tape()
    states, next_states = tape.positions[tape.states], tape.positions[tape.next_states]
    assert list(zip(states, tape.actions, tape.rewards, next_states, tape.terminated, tape.cut, strict=True)) == seen
    assert env.history.itemsize + env.rewards.itemsize == 12


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_a_recorded_env_passes_gymnasiums_checks_and_is_graded_exactly():
    env = bl.record(gym.make("Blackjack-v1"))
    check_env(env, skip_render_check=True)
    assert bl.solve(env).value == bl.solve(gym.make("Blackjack-v1")).value


def test_past_its_limit_a_record_warns_once_and_training_goes_on(monkeypatch):
    monkeypatch.setattr(record, "MAX_ENTRIES", 100)
    env = recorded()
    with pytest.warns(UserWarning, match="at most") as caught:
        Q = right.plain_monte_carlo(env, 200)
    assert len(caught) == 1 and len(env.history) == 101 and len(Q) > 50
    with pytest.raises(ValueError, match="fewer episodes"):
        bl.diagnose(Q, env)
