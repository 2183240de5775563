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
        if evidence.random_start:
            clear &= (replay.rows != theory.initial).all(axis=1)
        rows, self.at, self.states, legal = replay.rows[clear], at[clear], states[clear], legal[clear]
        gaps = np.where(legal, rows.max(axis=1, keepdims=True) - rows, 0)
        worse = gaps > evidence.tolerance * evidence.scale

        self.one_track = evidence.one_track and evidence.steps > ENOUGH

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

    def trend(self) -> tuple[float, float]:
        """ε in the first tenth of the choices and in the last; or its mean twice, if those may well be the same."""
        tenth = len(self.at) // 10
        first, last = self.epsilon(slice(tenth)), self.epsilon(slice(-tenth, None))
        chances = min(self.lost_at_random[:tenth].sum(), self.lost_at_random[-tenth:].sum())
        if abs(first - last) > 0.02 + SURE * np.sqrt(max(first, last) / (1 + chances)):
            return first, last
        return self.epsilon(), self.epsilon()

    def manner(self) -> str:
        """In a word, how the play stands to the table. `ON_THE_PLAY` in report.py explains each."""
        chances, lead = self.lost_at_random.sum(), self.lost_at_random - self.lost
        if not self.lost.any():
            if chances < ENOUGH:
                return "unclear"
            # An ε such as 1/episode may be gone before it meets a worse action, and show only in a few first choices.
            firsts = self.taken[~pd.Index(self.states).duplicated()]
            return "brief" if 0.9 < firsts.mean(axis=0).max() < 1 else "greedy"
        # A fixed policy may agree with the table too. But only play that follows the table changes when it does.
        news = self.greedy - _habit(self.greedy, self.states)
        changes = (news * (self.taken - _habit(self.taken[::-1], self.states[::-1])[::-1])).sum(axis=1)
        response = changes.sum() / np.sqrt(1 + changes @ changes)
        if lead.sum() < -SURE * np.linalg.norm(lead):  # worse than at random
            return "opposes" if response < -SURE else "poor"
        if self.one_track:
            return "poor"
        first, last = self.trend()
        if last > first + 0.25:
            return "rises"
        if response > SURE:
            return "timid" if self.epsilon() < 0.003 else "wild" if first == last > 0.75 else "follows"
        if lead.sum() > SURE * np.linalg.norm(lead) and (response < -SURE or self._table_predicts_best()):
            return "follows"
        return "ignores" if chances > ENOUGH else "unclear"

    def _table_predicts_best(self) -> bool:
        """Are the choices likelier if they were ε-greedy in the table, or if each state had fixed odds of its own?"""
        parts = np.array_split(np.arange(len(self.at)), 10)
        epsilons = np.concatenate([np.full((len(part), 1), self.epsilon(part)) for part in parts]).clip(0.01, 1)
        by_table = (1 - epsilons) * (self.greedy > 0) + epsilons * self.random
        by_habit = _habit(self.taken, self.states, self.random)
        return bool(np.log(by_table[self.taken > 0] / by_habit[self.taken > 0]).sum() > 0)


def _habit(rows: np.ndarray, states: np.ndarray, prior: np.ndarray | None = None) -> np.ndarray:
    """For each row, the mean of the earlier rows of its state, and of any prior. If there are none, the row itself."""
    sums = pd.DataFrame(rows).groupby(states).cumsum().to_numpy() - rows + (0 if prior is None else prior)
    counts = sums.sum(axis=1, keepdims=True)
    return np.where(counts > 0.5, sums / np.maximum(counts, 0.5), rows)
