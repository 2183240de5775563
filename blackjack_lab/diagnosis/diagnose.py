"""`diagnose`: which algorithm is this agent, and is it right?"""

from typing import Any

import gymnasium as gym
import numpy as np

from blackjack_lab import arguments
from blackjack_lab.diagnosis.evidence import Evidence
from blackjack_lab.diagnosis.record import OUTSIDE, Record
from blackjack_lab.diagnosis.report import NAMES, Report, explained, unexplained
from blackjack_lab.diagnosis.search import Search
from blackjack_lab.diagnosis.unseen import by_elimination
from blackjack_lab.exact.result import Tables
from blackjack_lab.games.own_tables import read_table
from blackjack_lab.games.task import HARMLESS, env_first
from blackjack_lab.learners.monte_carlo import mc_prediction
from blackjack_lab.learners.one_step import td_prediction


def diagnose(Q: Any, env: gym.Env, meant: Any = None, *, alpha: Any = ..., gamma: float | None = None) -> Report:
    """Say which algorithm made the table Q (or V) from the steps that `env` recorded, and name any mistake.

    If you say what you `meant`, such as bl.sarsa, or your `alpha` (None is 1/N) or `gamma`, those are checked too.
    """
    env, Q = env_first(env, Q)
    Q = Q.q if isinstance(Q, Tables) else Q
    record, told = _record_in(env), {}
    if alpha is not ...:
        told["alpha"] = None if alpha is None else arguments.number("alpha", alpha, 1e-9, 1)
    if gamma is not None:
        told["gamma"] = arguments.number("gamma", gamma, 0, 1)
    if meant not in (None, *NAMES):
        known = ", ".join(f"bl.{learner.__name__}" for learner in NAMES)
        raise ValueError(f"meant must be one of {known}; not {arguments.describe(getattr(meant, '__name__', meant))}")
    evidence = _evidence(Q, record)
    if evidence.table.shape[1] == 1 and meant not in (None, mc_prediction, td_prediction):
        raise ValueError(f"{NAMES[meant]} has a value for each action, but this table has one number for each state")
    if evidence.table.shape[1] > 1 and meant is td_prediction:
        raise ValueError("TD(0) prediction has one number for each state, but this table has a value for each action")
    search = Search(evidence, told)
    theories = search.exact_theories()
    if not theories and evidence.table.shape[1] > 1:
        theories = by_elimination(search)
    if not theories:
        return unexplained(search, record.task.spaces)
    return explained(evidence, theories, record.task.spaces, meant, told)


def _record_in(env: Any) -> Record:
    while type(env) in HARMLESS:
        env = env.env
    if not isinstance(env, Record):
        raise TypeError(
            "env has no record. Write env = bl.record(env), outside any wrappers of your own, then train your agent "
            "on that env, and pass the same env here."
        )
    return env


def _evidence(Q: Any, record: Record) -> Evidence:
    tape, task = record.tape(), record.task
    full = read_table(task.spaces, Q)
    full[np.isnan(read_table(task.spaces, Q, missing=0))] = np.inf  # it blew up; NaN is left to mean "no entry"
    table = full.reshape(len(full), -1)[tape.positions]
    table[tape.positions == OUTSIDE] = np.nan
    if full.ndim == 1:  # V is a table with one action
        tape = tape._replace(actions=np.zeros_like(tape.actions), legal=np.ones(table.shape, bool))
    judged = np.zeros(table.shape, bool)
    judged[tape.states, tape.actions] = True
    if task.is_cards:  # the textbook's player hits below 12 without a thought, and learns nothing there
        low = task.spaces.integers(np.maximum(tape.positions, 0))[:, 0] < 12
        if judged[~low].any() and len(np.unique(table[low])) == 1:
            judged[low] = False
    untried = np.delete(full, tape.positions[tape.states] * table.shape[1] + tape.actions)
    random_start = len(np.unique(untried[np.isfinite(untried)])) > 2  # two are usual: final states are often set to 0
    return Evidence(tape, table, judged, random_start)
