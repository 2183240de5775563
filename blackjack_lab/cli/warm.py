"""Run while JupyterLab opens, so that the first lesson finds its learner compiled and its fonts listed."""

import io

import gymnasium as gym
import ipykernel.kernelapp  # noqa: F401  # compiles its bytecode, if the installer did not

import blackjack_lab as bl

run = bl.train(bl.mc_control, gym.make("Blackjack-v1"), episodes=1_000, seed=0)
bl.plot_policy(run).savefig(io.BytesIO())
