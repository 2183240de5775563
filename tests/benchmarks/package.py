"""Timings of the package. Each section yields the rows of a table, heading first."""

import _thread
import contextlib
import itertools
import runpy
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
from benchmarks.baselines import numpy_step_rate, seaborn_seconds, seconds, tutorial_rate
from common import LEARNERS, NOTEBOOKS, TAXI, bold, needs, table
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import blackjack_lab as bl
from blackjack_lab.exercises.catalogue import catalogue
from blackjack_lab.plots.figure import to_png

ENV = gym.make("Blackjack-v1")
CASINO_SETTINGS = {"epsilon": 0.35, "alpha": bl.Harmonic(1.2), "initial": -0.5}


def ms(took):
    return f"{1000 * took:,.0f} ms" if took > 0.01 else f"{1000 * took:.1f} ms"


def learners():
    def ratio(learner, episodes, env=ENV, **settings):
        took = seconds(partial(bl.train, learner, env, episodes=episodes, **needs(learner), **settings))
        times = episodes / took / baseline
        return f"{times:,.0f}x" if times > 10 else f"{times:.2f}x"

    yield (
        "Learner",
        "Tutorial loop, hands/s",
        "5M hands",
        "50,000",
        "Decay",
        "ε = 0.37, γ = 0.9",
        "Casino",
        "Uncompiled",
    )
    for learner in LEARNERS:
        baseline = tutorial_rate()  # measured beside each row, for a machine's speed drifts
        yield (
            *(f"`{learner.__name__}`", f"{baseline:,.0f}", ratio(learner, 5_000_000), ratio(learner, 50_000)),
            ratio(learner, 2_000_000, epsilon=bl.Decay(0.5, 0.05)),
            ratio(learner, 2_000_000, epsilon=0.37, gamma=0.9),
            *(ratio(learner, 3_000_000, table()), ratio(learner, 5_000, compiled=False)),
        )


def tasks():
    yield "`q_learning` on", "NumPy loop, steps/s", "Ours, steps/s", "Ratio"
    names = [
        "CliffWalking-v1",
        TAXI,
        "FrozenLake8x8-v1",
        "blackjack_lab/WindyGridworld-v0",
        "blackjack_lab/RandomWalk-v0",
    ]
    for name in names:
        env = gym.make(name)
        learn = partial(bl.train, bl.q_learning, env, episodes=300_000, alpha=0.5, seed=0)
        baseline, rate = numpy_step_rate(env), learn().steps / seconds(learn)
        yield name.split("/")[-1], f"{baseline:,.0f}", f"{rate / 1e6:.0f}M", f"{rate / baseline:,.0f}x"


def accuracy():
    yield "Goal", "Hands", "Median time", "Seeds that meet it, in time", "Median regret"
    for goal, env, episodes, limit, enough, seeds, settings in [
        ("All 280 decisions in 2 s", ENV, 32_000_000, 2, 0, 30, {"epsilon": 0.7}),
        ("Casino, within 0.0001 in 10 s", table(), 130_000_000, 10, 1e-4, 16, CASINO_SETTINGS),
    ]:
        bl.train(bl.q_learning, env, episodes=1)
        results = []
        for seed in range(9_000, 9_000 + seeds):
            began = time.perf_counter()
            run = bl.train(bl.q_learning, env, episodes=episodes, seed=seed, **settings)
            results.append((time.perf_counter() - began, run.regret))
        took, regret = np.array(results).T
        met = ((took <= limit) & (regret <= enough)).sum()
        yield (
            goal,
            f"{episodes / 1e6:.0f}M",
            f"{np.median(took):.1f} s",
            f"{met} of {seeds}",
            f"{np.median(regret):.6f}",
        )


def sweeps():
    yield "`sweep`", "One thread", "Default", "Ratio"
    for episodes, seeds in (5_000_000, 8), (1_000_000, 20), (100_000, 50), (100, 100):
        call = partial(bl.sweep, bl.sarsa, ENV, episodes=episodes, seeds=seeds)
        with ThreadPoolExecutor(1) as one:
            alone, together = seconds(partial(call, executor=one)), seconds(call)
        yield f"{seeds} runs of {episodes:,} hands", ms(alone), ms(together), f"{alone / together:.2f}x"


def profiles():
    def deal():
        for _ in range(5_000):
            state, done = ENV.reset()[0], False
            while not done:
                state, _, done, _, _ = ENV.step(int(state[0] < 15))

    def sweep_time(checkpoints):
        with ThreadPoolExecutor(1) as one:
            return seconds(
                partial(bl.sweep, bl.sarsa, ENV, episodes=10_000, seeds=50, checkpoints=checkpoints, executor=one)
            )

    uncompiled = partial(bl.train, bl.mc_control, ENV, episodes=5_000, compiled=False)
    yield "Work", "Time"
    yield "A hand of Gymnasium's Blackjack, with no learning", f"{seconds(deal, 7) / 5_000 * 1e6:.0f} µs"
    yield "A hand of the tutorial loop", f"{1e6 / tutorial_rate():.0f} µs"
    yield "A hand of `mc_control` with `compiled=False`", f"{seconds(uncompiled, 7) / 5_000 * 1e6:.0f} µs"
    yield "Grading one checkpoint of a sweep", ms((sweep_time(21) - sweep_time(1)) / 1_000)


def interrupt_delay():
    sent = []
    threading.Timer(0.5, lambda: (sent.append(time.perf_counter()), _thread.interrupt_main())).start()
    with contextlib.suppress(KeyboardInterrupt):
        bl.train(bl.sarsa, ENV, episodes=10**10)
    return time.perf_counter() - sent[0]


def functions():
    pays = itertools.count(1, 0.001)  # new rules each time, so that nothing is remembered
    gammas = itertools.count(1, -1e-6)
    lake = gym.make("FrozenLake-v1", desc=generate_random_map(100, p=0.9, seed=0))
    run, big = (bl.train(bl.sarsa, env, seed=0) for env in (ENV, table(max_hands=4)))
    curves = [bl.sweep(bl.sarsa, ENV, episodes=1_000, seeds=seeds) for seeds in (5, 200)]
    chart, solutions = bl.to_chart(big), runpy.run_path(str(NOTEBOOKS / "solutions.py"))
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder) / "small.csv", Path(folder) / "large.csv"
        bl.write_chart(chart, small)
        large.write_bytes(small.read_bytes() * 1000)
        yield "Call", "Small", "Large"
        for name, *calls in [
            (
                "`solve`: Blackjack-v1; a 100 x 100 lake",
                *(lambda e=e: bl.solve(e, gamma=next(gammas)) for e in (ENV, lake)),
            ),
            (
                "`solve`, new casino rules: 2 hands; 4",
                *(lambda n=n: bl.solve(table(max_hands=n, natural_pays=next(pays))) for n in (2, 4)),
            ),
            (
                "`evaluate` a function: Blackjack-v1; 4-hand casino",
                *(lambda r=r: bl.evaluate(r.task.env, bold, gamma=next(gammas)) for r in (run, big)),
            ),
            ("`grade`: the same two games", *(partial(bl.grade, r.task.env, chart) for r in (run, big))),
            ("`to_chart`", *(partial(bl.to_chart, r) for r in (run, big))),
            ("`plot_policy`, to PNG", *(lambda r=r: to_png(bl.plot_policy(r)) for r in (run, big))),
            ("`plot_values`, to PNG", *(lambda r=r: to_png(bl.plot_values(r)) for r in (run, big))),
            ("`explore`, first picture", *(partial(bl.explore, bl.sarsa, r.task.env) for r in (run, big))),
            ("`play`", *(partial(bl.play, r.task.env) for r in (run, big))),
            (
                "`step_through`: 20,000 hands; 1M",
                *(partial(bl.step_through, bl.sarsa, ENV, episodes=n) for n in (20_000, 10**6)),
            ),
            ("`plot_curves`: 5 seeds; 200", *(lambda c=c: to_png(bl.plot_curves(c)) for c in curves)),
            ("`leaderboard`: 5 seeds; 200", *(partial(bl.leaderboard, bl.sarsa, ENV, seeds=n) for n in (5, 200))),
            ("`read_chart`: 1 kB; 0.9 MB", partial(bl.read_chart, small), partial(bl.read_chart, large)),
            (
                "`write_chart`; `doubling_shortcut`",
                partial(bl.write_chart, chart, small),
                partial(bl.doubling_shortcut, run),
            ),
        ]:
            yield name, *(ms(seconds(call)) for call in calls)
    checks = [
        seconds(partial(bl.check, solutions[name])) for name in catalogue(NOTEBOOKS).exercises if name in solutions
    ]
    yield "`check`: the quickest exercise; the slowest", ms(min(checks)), ms(max(checks))
    delays = [interrupt_delay() for _ in range(5)]
    yield "Ctrl-C in a long run: best of 5; worst", ms(min(delays)), ms(max(delays))


def slider():
    yield "One ε move at 500,000 hands", "Retrain and redraw", "seaborn, drawing only", "Share"
    for learner in bl.mc_control, bl.sarsa:
        explorer, values = bl.explore(learner, ENV), itertools.count(0.11, 0.01)

        def move(explorer=explorer, values=values):
            explorer.controls["epsilon"].value = next(values)
            return explorer.run

        ours, theirs = seconds(move, 15), seaborn_seconds(explorer.run)
        yield f"`{learner.__name__}`", ms(ours), ms(theirs), f"{ours / theirs:.2f}"
