"""One round of timings, in seconds, for `release.py`. It uses only what every release offers."""

import json
import linecache
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gymnasium as gym
from baselines import seconds, tutorial_rate

import blackjack_lab as bl

ENV = gym.make("Blackjack-v1")
LEARNERS = "mc_prediction mc_control td_prediction sarsa expected_sarsa q_learning double_q_learning off_policy_mc"
LEARNERS += " n_step_sarsa sarsa_lambda"
CELL = """
def my_sarsa(world, agent):
    state = world.reset()
    action = agent.act(state)
    while True:
        next_state, target, terminated, truncated = world.step(action)
        if not terminated:
            next_action = agent.act(next_state)
            target += {gamma} * agent.q[next_state, next_action]
        agent.q[state, action] += agent.visit(state, action) * (target - agent.q[state, action])
        if terminated or truncated:
            break
        state, action = next_state, next_action
"""


def typed(gamma):
    """The time from running a cell that holds a new learner to its result."""
    source, name, names = CELL.format(gamma=gamma), f"<cell {gamma}>", {"__name__": "__main__"}
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name  # as IPython does
    began = time.perf_counter()
    exec(compile(source, name, "exec"), names)
    bl.train(names["my_sarsa"], ENV)
    return time.perf_counter() - began


def step_by_hand(env, rounds):
    for _ in range(rounds):
        (observation, info), done = env.reset(), False
        while not done:
            observation, _, done, _, info = env.step(int(info["action_mask"][1] and observation[0] < 17))


bl.train(bl.sarsa, ENV)
times = {"A learner typed into a cell: a kernel's first": typed(1.0)}
times["The same, after an edit"] = sorted(typed(gamma) for gamma in (0.9, 0.8, 0.7))[1]
times["The tutorial loop, 5,000 hands"] = 5_000 / tutorial_rate()
for name in LEARNERS.split():
    settings = {"policy": lambda state: int(state[0] < 20)} if "prediction" in name else {}
    times[f"`{name}`, 5M hands"] = seconds(partial(bl.train, getattr(bl, name), ENV, episodes=5_000_000, **settings))
times["`sarsa`, 100 hands"] = seconds(partial(bl.train, bl.sarsa, ENV, episodes=100), 51)
predict = partial(bl.train, bl.mc_prediction, ENV, episodes=100, policy=lambda state: int(state[0] < 20))
times["`mc_prediction` of a function, 100 hands"] = seconds(predict, 51)
times["`sarsa`, 5,000 hands, uncompiled"] = seconds(partial(bl.train, bl.sarsa, ENV, episodes=5_000, compiled=False))
for name in "CliffWalking-v1", "FrozenLake8x8-v1", "blackjack_lab/Casino-v0":
    learn = partial(bl.train, bl.q_learning, gym.make(name), episodes=300_000, alpha=0.5, seed=0)
    times[f"`q_learning` on {name.split('/')[-1]}, 300,000 episodes"] = seconds(learn)
casino = gym.make("blackjack_lab/Casino-v0")
times["Casino-v0 in a loop of your own, 10,000 rounds"] = seconds(partial(step_by_hand, casino, 10_000))
for episodes, seeds in (100_000, 50), (100, 100):
    sweep = partial(bl.sweep, bl.sarsa, ENV, episodes=episodes, seeds=seeds)
    with ThreadPoolExecutor(1) as one:
        times[f"`sweep`, {seeds} runs of {episodes:,} hands, one thread"] = seconds(partial(sweep, executor=one))
    times[f"`sweep`, {seeds} runs of {episodes:,} hands"] = seconds(sweep)
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder) / "chart.csv"
    bl.write_chart(bl.to_chart(bl.solve(gym.make("blackjack_lab/Casino-v0"))), file)
    file.write_bytes(file.read_bytes() * 1_000)
    times["`read_chart`, 0.9 MB"] = seconds(partial(bl.read_chart, file))
print(json.dumps(times))
