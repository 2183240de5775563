"""Assignments A1 to A3: answers in other styles pass on any seed, and each likely slip is refused by name."""

import inspect
import random
import re
import textwrap
from collections import Counter, defaultdict

import gymnasium as gym
import nbformat
import numpy as np
import pytest
from common import NOTEBOOKS

import blackjack_lab as bl
from blackjack_lab.exercises.catalogue import catalogue, solution_of
from blackjack_lab.exercises.examiner import examiner

COURSE = catalogue(NOTEBOOKS)
STEMS = "A1_monte_carlo", "A2_sarsa", "A3_find_the_bug"
NAMES = [exercise.name for stem in STEMS for exercise in COURSE.lessons[stem]]


def verdict_on(function, name, seed=None):
    random.seed(seed or 0)
    return examiner(COURSE.exercises[name], seed)(function)


def spoilt(name, old, new):
    """A solution with one edit, made wherever it applies in the solutions' file."""
    source = COURSE.exercises[name].file.with_suffix(".solutions.py").read_text(encoding="utf-8")
    assert old in source
    names = {"__name__": "student"}
    exec(source.replace(old, new), names)
    return names[name]


def handed_out(letter):
    cells = nbformat.read(NOTEBOOKS / "assignments" / "A3_find_the_bug.ipynb", as_version=4).cells
    names = {"__name__": "student", "np": np, "defaultdict": defaultdict, "rng": np.random.default_rng(0)}
    for cell in cells:
        if cell.source.startswith(("def choose", f"def agent_{letter}")):
            exec(cell.source, names)
    return names[f"agent_{letter}"]


def rollout(env, policy):
    (state, _), states, actions, rewards = env.reset(), [], [], []
    while True:
        states.append(state)
        actions.append(policy(state))
        state, reward, *over, _ = env.step(actions[-1])
        rewards.append(reward)
        if any(over):
            return states, actions, rewards


def predict_with_lists(env, policy, episodes, gamma):
    returns = defaultdict(list)
    for _ in range(episodes):
        states, _, rewards = rollout(env, policy)
        for state in set(states):
            returns[state].append(np.polyval(rewards[states.index(state) :][::-1], gamma))
    return {state: np.mean(found) for state, found in returns.items()}


def control_by_pairs(env, episodes, epsilon, gamma):
    Q, N, actions = defaultdict(float), Counter(), range(env.action_space.n)

    def policy(state):
        top = max(Q[state, action] for action in actions)
        explores = random.random() < epsilon(episode + 1)
        return random.choice([action for action in actions if explores or Q[state, action] == top])

    for episode in range(episodes):  # noqa: B007
        states, taken, rewards = rollout(env, policy)
        pairs = list(zip(states, taken, strict=True))
        for pair in dict.fromkeys(pairs):
            N[pair] += 1
            G = sum(gamma**k * reward for k, reward in enumerate(rewards[pairs.index(pair) :]))
            Q[pair] += (G - Q[pair]) / N[pair]
    return Q


def trial_by_moments(env, Q, episodes):
    returns = np.array([rollout(env, lambda state: int(Q[state][1] > Q[state][0]))[2][-1] for _ in range(episodes)])
    return [returns.mean(), (returns.var() / episodes) ** 0.5]


class Learner:
    """Keeps a float32 array, breaks ties at random, and always chooses its next action before it updates."""

    def __init__(self, env, epsilon):
        space = env.observation_space
        shape = [part.n for part in space] if isinstance(space, gym.spaces.Tuple) else [space.n]
        self.env, self.epsilon, self.q = env, epsilon, np.zeros((*shape, env.action_space.n), np.float32)

    def chances(self, state):
        best = self.q[state] == self.q[state].max()
        return self.epsilon / len(best) + (1 - self.epsilon) * best / best.sum()

    def act(self, state):
        return random.choices(range(self.env.action_space.n), self.chances(state))[0]

    def train(self, episodes, alpha, gamma, value):
        for _ in range(episodes):
            state, over = self.env.reset()[0], False
            action = self.act(state)
            while not over:
                after, reward, terminated, truncated, _ = self.env.step(action)
                then = self.act(after)
                target = reward + (1 - terminated) * gamma * value(self, after, then)
                self.q[state][action] = (1 - alpha) * self.q[state][action] + alpha * target
                state, action, over = after, then, terminated or truncated
        return self.q


def in_a_class(value):
    return lambda env, episodes, alpha, epsilon, gamma: Learner(env, epsilon).train(episodes, alpha, gamma, value)


OTHER_STYLES = {
    "predict_values": predict_with_lists,
    "soft_control": control_by_pairs,
    "greedy_trial": trial_by_moments,
    "sarsa_agent": in_a_class(lambda self, state, action: self.q[state][action]),
    "q_learning_agent": in_a_class(lambda self, state, action: max(self.q[state])),
    "expected_sarsa_agent": in_a_class(lambda self, state, action: self.chances(state) @ self.q[state]),
}
SLIPS = [
    ("predict_values", "returns[state] = G ", "returns.setdefault(state, G) ", "Not confirmed"),
    ("predict_values", "in returns.items():", "in visits(returns, G):", "NameError"),
    ("predict_values", "G = reward + gamma * G", "G = reward + G", "Its gamma was meant to be 0."),
    ("predict_values", "reversed(play_one(env, policy))", "play_one(env, policy)", "returns-forwards"),
    ("predict_values", "action = policy(state)", "action = env.action_space.sample()", "policy(state) gives"),
    ("predict_values", "env.reset()", "env.reset(seed=1)", "same luck"),
    ("predict_values", "in range(episodes)", "in range(1, episodes)", "it played 1,999"),
    ("predict_values", "return {state: sums", "{state: sums", "return statement"),
    ("predict_values", "terminated or truncated", "terminated", "outside an episode"),
    ("soft_control", "epsilon(episode)", "epsilon(0)", "schedule"),
    ("soft_control", "epsilon(episode)", "0.1", "as if ε were 0.1"),
    ("soft_control", "rng.random() < epsilon", "rng.random() > epsilon", "as if ε were 0."),
    ("soft_control", "rng.integers(len(Q[state]))", "1 - Q[state].argmax()", "other actions only"),
    ("soft_control", "rng.integers(len(Q[state]))", "rng.integers(2)", "neglects"),
    ("soft_control", "return Q[state].argmax()", "return Q[state].argmin()", "never-improves"),
    ("soft_control", "/ N[state][action]", "/ N[state].sum()", "count-per-state"),
    ("soft_control", "    return Q\n", "    return Q, N\n", "its table, and nothing else"),
    ("soft_control", "terminated or truncated", "terminated", "outside an episode"),
    ("greedy_trial", " / np.sqrt(episodes)", "", "standard deviation"),
    ("greedy_trial", " / np.sqrt(episodes)", " / episodes", "The standard error is"),
    ("greedy_trial", "lambda state: Q[state].argmax()", "soft_policy(Q, 0.1)", "greedy action"),
    ("sarsa_agent", "if not terminated:", "if True:", "bootstraps-at-end"),
    ("sarsa_agent", "if not terminated:", "if not (terminated or truncated):", "stops-at-truncation"),
    (
        "sarsa_agent",
        "next_state, next_action, term",
        "next_state, choose(Q[next_state], epsilon), term",
        "fresh-action",
    ),
    ("sarsa_agent", "Q[next_state][next_action]", "Q[next_state].max()", "other-algorithm"),
    ("sarsa_agent", "= next_state, next_action, term", "= state, next_action, term", "state-not-advanced"),
    ("q_learning_agent", "Q[next_state].max()", "Q[next_state].argmax()", "argmax-for-max"),
    ("q_learning_agent", "rng.integers(len(q))", "rng.integers(2)", "neglects"),
    ("q_learning_agent", "rng.random() < epsilon", "False", "never-explores"),
    ("q_learning_agent", "rng.random() < epsilon", "True", "as if ε were"),
    ("expected_sarsa_agent", "(1 - epsilon) * row.max() + epsilon * row.mean()", "row.mean()", "averages as if"),
    ("repaired_d", "action = next_action", "action = choose(Q[state], epsilon)", "fresh-action"),
]


@pytest.mark.parametrize("name", ["predict_values", "greedy_trial", "repaired_a", "repaired_c"])
def test_solutions_pass(name):
    assert verdict_on(solution_of(COURSE.exercises[name]), name)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_right_answers_pass_on_other_seeds_and_in_other_styles(name):
    for seed in range(2):
        assert (verdict := verdict_on(solution_of(COURSE.exercises[name]), name, seed)), verdict
    assert name not in OTHER_STYLES or (verdict := verdict_on(OTHER_STYLES[name], name, 2)), verdict


@pytest.mark.slow
@pytest.mark.parametrize(("name", "old", "new", "words"), SLIPS)
def test_slips_are_refused_with_their_cause(name, old, new, words):
    verdict = verdict_on(spoilt(name, old, new), name)
    assert verdict.status == "failed" and words in " ".join(verdict.text.split()), verdict


def test_every_visit_is_not_taken_for_first_visit():
    source = textwrap.dedent(inspect.getsource(predict_with_lists))
    source = source.replace("state in set(states)", "t, state in enumerate(states)").replace("states.index(state)", "t")
    names = dict(globals())
    exec(source, names)
    assert verdict_on(names["predict_with_lists"], "predict_values").mistake == "First visit never checked"


@pytest.mark.parametrize(
    ("letter", "mistake"),
    [
        ("a", "bootstraps-at-end"),
        ("b", "returns-forwards"),
        ("c", "never-explores"),
        ("d", "other-algorithm"),
        ("e", "stops-at-truncation"),
    ],
)
def test_each_agent_of_a3_has_its_bug(letter, mistake):
    verdict = verdict_on(handed_out(letter), f"repaired_{letter}")
    assert not verdict and re.search(rf"Not right: .*{mistake}", verdict.text)


@pytest.mark.slow
def test_a3s_pictures_show_the_bugs_and_not_bad_luck():
    def result(agent, env, *settings):
        return bl.from_q(agent(env, *settings), env)

    mended = {letter: solution_of(COURSE.exercises[f"repaired_{letter}"]) for letter in "bde"}
    cards, cliff = bl.fast(gym.make("Blackjack-v1")), gym.make("CliffWalking-v1")
    lake = gym.make("FrozenLake-v1", max_episode_steps=20)
    for env in cards, cliff, lake:
        env.reset(seed=1)
    assert result(handed_out("b"), cards, 50_000, 0.1).regret < result(mended["b"], cards, 50_000, 0.1).regret + 0.003
    assert (
        result(handed_out("d"), cliff, 500, 0.2, 0.1, 1).value
        == -13
        > result(mended["d"], cliff, 500, 0.2, 0.1, 1).value
    )
    assert result(handed_out("e"), lake, 10_000, 0.05, 0.3, 0.99).v[0] < 0.3
    assert result(mended["e"], lake, 10_000, 0.05, 0.3, 0.99).v[0] == pytest.approx(0.54, abs=0.08)
