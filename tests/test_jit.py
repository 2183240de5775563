"""The structure of the compiled code, on which its speed rests, and the generator that it steps by hand."""

import os
import re
import subprocess
import sys

import numba
import numpy as np
import pytest

import blackjack_lab as bl
from blackjack_lab.model.uniform import FRACTION_BITS, make_rng, spin, uniform
from blackjack_lab.training import start
from blackjack_lab.training.compile import LOOP_OPTIONS, compile_own, types_of
from blackjack_lab.training.loop import episode_loop


def loop_types(env):
    training = start(bl.sarsa, env)
    return types_of((training.world, training.agent, training.plan.stage_ends, training.plan.dials))


def calls_in(loop, types):
    """The functions that a loop still calls, once LLVM has finished with it."""
    name = loop.overloads[types].fndesc.llvm_func_name
    body = re.search(rf"^define [^\n]*@{re.escape(name)}\(.*?^}}", loop.inspect_llvm(types), re.M | re.S).group()
    return [called for called in re.findall(r"call [^@\n]*@([\w.]+)", body) if not called.startswith("llvm.")]


def test_our_loops_call_nothing_and_count_no_references(env):
    loop, types = numba.njit(episode_loop(bl.mc_control), **LOOP_OPTIONS), loop_types(env)
    loop.compile(types)
    assert calls_in(loop, types) == []


def one_step(world, agent):
    state = world.reset()
    agent.q[state, 0] += agent.visit(state, 0) * (world.step(0)[1] - agent.q[state, 0])


def test_a_students_loop_counts_no_references_to_its_world_or_agent(env):
    types = loop_types(env)
    counted = [name for name in calls_in(compile_own(one_step, "structure", types).owner, types) if "NRT" in name]
    assert len(counted) < 12  # its own uses of agent.q; without Borrowed, each of 25 arrays at each call


def draws(rng, count):
    return [(uniform(rng), *spin(rng, count)) for _ in range(1_000)]


@pytest.mark.parametrize("way", [draws, numba.njit(draws)])
@pytest.mark.parametrize("count", [2, 13, 10**7])
def test_our_random_numbers_are_numpys(way, count):
    rng, twin = make_rng(count), make_rng(count)
    first, whole, fraction = np.array(way(rng, count)).T
    wanted = twin.random((1_000, 2))
    assert first.tolist() == wanted[:, 0].tolist() and rng.random() == twin.random()
    assert whole + fraction / 2**FRACTION_BITS == pytest.approx(wanted[:, 1] * count, rel=1e-15, abs=1e-11)


def test_with_the_compiler_switched_off_the_tables_are_the_same(env):
    script = """
import gymnasium as gym, blackjack_lab as bl
def mine(world, agent): bl.sarsa(world, agent)
for name in "Blackjack-v1", "blackjack_lab/Shoe-v0":
    print([bl.train(one, gym.make(name), episodes=400, seed=0).v.sum() for one in (bl.sarsa, mine, bl.mc_control)])
print(round(bl.train(bl.q_learning, gym.make("Blackjack-v1"), episodes=400, seed=0).regret, 9))
"""
    printed = [
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": off}, text=True)
        for off in "10"
    ]
    assert printed[0] == printed[1]
