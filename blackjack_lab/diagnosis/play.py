"""How an agent chose its actions, judged by the table that it held at each choice."""

import numpy as np
import pandas as pd

from blackjack_lab.diagnosis.evidence import HUGE, Evidence, Theory

SURE = 4.5  # standard errors
ENOUGH = 1000  # chances to stray from the greedy action: by then even ε = 0.01 has shown


class Play:
    def __init__(self, evidence: Evidence, theory: Theory) -> None:
        tape, replay = evidence.tape, evidence.replay(theory, logged=True)
        at = np.arange(0, evidence.steps, replay.stride)
        states, legal = tape.states[at], tape.legal[tape.states[at]]
        # Straight after a step back to the same state, the choice may have come before the update or after it.
        clear = (states != tape.states[at - 1]) | evidence.ends[at - 1]
        clear &= evidence.judged[states].any(axis=1) & ((np.abs(replay.rows) < HUGE) == legal).all(axis=1)
        if len(evidence.spare) > 1:
            clear &= (replay.rows != theory.initial).all(axis=1)
        rows, self.at, self.states, legal = replay.rows[clear], at[clear], states[clear], legal[clear]
        gaps = np.where(legal, rows.max(axis=1, keepdims=True) - rows, 0)
        worse = gaps > evidence.tolerance * evidence.scale

        self.one_track = evidence.tried.sum(axis=1).max() == 1 and evidence.steps > ENOUGH

        # Three policies, each with a row for every choice: the agent's, the greedy one, and a random one.
        self.taken = np.eye(legal.shape[1])[tape.actions[self.at]]
        self.greedy = (legal & ~worse) / (legal & ~worse).sum(axis=1, keepdims=True)
        self.random = legal / legal.sum(axis=1, keepdims=True)
        # Where the replay is not exact, near ties may be in the wrong order, so they count for less.
        exact = evidence.vanish(evidence.errors(theory))
        cost = worse if exact or not worse.any() else np.minimum(gaps / np.quantile(gaps[worse], 0.9), 1)
        self.lost, self.lost_at_random = (cost * self.taken).sum(axis=1), (cost * self.random).sum(axis=1)

    def epsilon(self, part: slice | np.ndarray = slice(None)) -> float:
        """The ε of an ε-greedy player who strays as much from the greedy action."""
        return float(self.lost[part].sum() / (self.lost_at_random[part].sum() or 1))

    def manner(self) -> str:
        """Is the play greedy, or does it follow, oppose or ignore the table? A short record leaves that unclear."""
        chances = self.lost_at_random.sum()
        if not self.lost.any():
            return "greedy" if chances > ENOUGH else "unclear"
        # A fixed policy may agree with the table too. But only play that follows the table changes when it does.
        news = _surprise(self.greedy, self.states)

        def response(policy: np.ndarray) -> np.ndarray:
            return (news * _surprise(policy[::-1], self.states[::-1])[::-1]).sum(axis=1)

        seen = response(self.taken)
        noise, lead = np.sqrt(1 + seen @ seen), self.lost_at_random - self.lost
        if lead.sum() < -SURE * np.linalg.norm(lead):  # worse than at random
            return "opposes" if seen.sum() < -SURE * noise else "poor"
        if self.one_track:
            return "poor"
        if seen.sum() > SURE * noise:
            return "follows"
        if lead.sum() < SURE * np.linalg.norm(lead):  # no better than at random
            return "ignores" if chances > ENOUGH else "unclear"
        parts = np.array_split(np.arange(len(self.at)), 20)
        epsilons = np.concatenate([np.full((len(part), 1), self.epsilon(part)) for part in parts])
        due = response((1 - epsilons) * self.greedy + epsilons * self.random).sum()
        if due - abs(seen.sum()) > SURE * noise and seen.sum() > -SURE * noise:
            return "ignores"
        return "follows" if chances > 2 * ENOUGH or seen.sum() > max(due / 2, 2.5 * noise) else "agrees"


def _surprise(rows: np.ndarray, states: np.ndarray) -> np.ndarray:
    """How each row differs from the mean of the earlier rows of its state."""
    groups = pd.DataFrame(rows).groupby(states)
    earlier = groups.cumcount().to_numpy()[:, None]
    return (rows * (earlier + 1) - groups.cumsum().to_numpy()) / np.maximum(earlier, 1)
