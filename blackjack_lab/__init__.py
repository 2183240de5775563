"""The helper package of the blackjack-lab course. docs/api.md describes every name below."""

from blackjack_lab.charts.convert import doubling_shortcut, to_chart
from blackjack_lab.charts.files import read_chart, write_chart
from blackjack_lab.charts.grading import grade
from blackjack_lab.diagnosis.diagnose import diagnose
from blackjack_lab.diagnosis.record import record
from blackjack_lab.exact.from_q import from_q
from blackjack_lab.exact.solution import Solution, evaluate, solve
from blackjack_lab.exercises.checker import check
from blackjack_lab.exercises.exercise import Exercise, Mistake
from blackjack_lab.exercises.help import hint, solution
from blackjack_lab.games.fast import fast
from blackjack_lab.games.table_env import TableEnv
from blackjack_lab.learners.agent import Agent, World
from blackjack_lab.learners.declaration import learner
from blackjack_lab.learners.monte_carlo import mc_control, mc_prediction, off_policy_mc, play_episode
from blackjack_lab.learners.multi_step import n_step_sarsa, sarsa_lambda
from blackjack_lab.learners.one_step import double_q_learning, expected_sarsa, q_learning, sarsa, td_prediction
from blackjack_lab.plots.curves import plot_curves
from blackjack_lab.plots.figure import use_style
from blackjack_lab.plots.views import plot_policy, plot_values
from blackjack_lab.training.leaderboard import leaderboard
from blackjack_lab.training.run import Run
from blackjack_lab.training.schedules import Decay, Harmonic
from blackjack_lab.training.settings import Settings
from blackjack_lab.training.simulate import simulate
from blackjack_lab.training.sweep import sweep
from blackjack_lab.training.train import train
from blackjack_lab.widgets.explore import explore
from blackjack_lab.widgets.play import play
from blackjack_lab.widgets.slide import slide
from blackjack_lab.widgets.source import show
from blackjack_lab.widgets.stepper import step_through

__all__ = [
    "Agent",
    "Decay",
    "Exercise",
    "Harmonic",
    "Mistake",
    "Run",
    "Settings",
    "Solution",
    "TableEnv",
    "World",
    "check",
    "diagnose",
    "double_q_learning",
    "doubling_shortcut",
    "evaluate",
    "expected_sarsa",
    "explore",
    "fast",
    "from_q",
    "grade",
    "hint",
    "leaderboard",
    "learner",
    "mc_control",
    "mc_prediction",
    "n_step_sarsa",
    "off_policy_mc",
    "play",
    "play_episode",
    "plot_curves",
    "plot_policy",
    "plot_values",
    "q_learning",
    "read_chart",
    "record",
    "sarsa",
    "sarsa_lambda",
    "show",
    "simulate",
    "slide",
    "solution",
    "solve",
    "step_through",
    "sweep",
    "td_prediction",
    "to_chart",
    "train",
    "use_style",
    "write_chart",
]
