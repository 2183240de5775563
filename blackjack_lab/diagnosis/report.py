"""The verdict on an agent, and its wording."""

import html
from dataclasses import dataclass, replace
from textwrap import fill
from typing import Any

import numpy as np

from blackjack_lab.diagnosis.evidence import Evidence, Theory
from blackjack_lab.diagnosis.flaws import WHY, Flaw
from blackjack_lab.diagnosis.play import Play
from blackjack_lab.diagnosis.search import Search
from blackjack_lab.diagnosis.working import Working
from blackjack_lab.learners.monte_carlo import mc_control, mc_prediction
from blackjack_lab.learners.one_step import expected_sarsa, q_learning, sarsa, td_prediction
from blackjack_lab.model.spaces import Spaces

NAMES = {
    mc_prediction: "Monte Carlo prediction",
    mc_control: "Monte Carlo control",
    td_prediction: "TD(0) prediction",
    sarsa: "SARSA",
    expected_sarsa: "Expected SARSA",
    q_learning: "Q-learning",
}
TO_TRY = """What to try:
  1. Record one run of training and nothing else. Make a new bl.record(env) each time, and evaluate on another env.
  2. Use a constant α or 1/N, start every entry at one value, and learn from the rewards just as they come.
  3. Train for a few hundred episodes, and print your update of the entry above."""


@dataclass(frozen=True, repr=False)
class Report:
    """True only if the table is what a right agent would hold after the recorded steps."""

    right: bool
    learner: Any  # the algorithm that it is, or is nearest to; or None
    settings: dict[str, Any]  # alpha, gamma, initial and epsilon, as found
    mistakes: list[str]  # the name of each one that explains the table
    paragraphs: list[str]
    first_visit: bool = False  # whether Monte Carlo skips later visits, on a record that has some

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        lines = "\n\n".join(self.paragraphs).split("\n")
        return "\n".join(fill(line, 100, subsequent_indent="     " if line[:1] == " " else "") for line in lines)

    def _repr_html_(self) -> str:
        colour = "#009E73" if self.right else "#D55E00" if self.mistakes else "#E69F00"
        style = f"border-left:5px solid {colour};padding:6px 12px;white-space:pre-wrap;word-break:normal"
        text = html.escape("\n\n".join(self.paragraphs))
        return f'<pre style="{style}">{text}</pre>'


def explained(evidence: Evidence, theories: list[Theory], spaces: Spaces, meant: Any, told: dict[str, Any]) -> Report:
    simplest = [theory for theory in theories if len(theory.flaws) == len(theories[0].flaws)]
    wanted = mc_control if meant is mc_prediction and evidence.table.shape[1] > 1 else meant  # the updates are the same
    found = next((theory for theory in simplest if theory.learner is wanted), simplest[0])
    intended = replace(found, flaws=(), learner=wanted or found.learner, **told)
    mistakes = list(dict.fromkeys(flaw.mistake for theory in [found, *simplest] for flaw in theory.flaws))
    if not mistakes and intended != found:
        mistakes.append("other-algorithm")

    # We can judge the play only where we know which values the agent looked at.
    moved = {Flaw.STATE_NOT_ADVANCED, Flaw.NEXT_STATE_UPDATED, Flaw.WRONG_SIGN} & set(found.flaws)
    play = None if moved or evidence.table.shape[1] == 1 else Play(evidence, found)
    manner = play.manner() if play and meant is not mc_prediction else "follows"
    on_policy = meant in (mc_control, sarsa)
    if manner in ("opposes", "poor") and Flaw.FRESH_ACTION in found.flaws:
        manner = "follows"  # we know its table too roughly to say
    if manner == "greedy":
        mistakes.append("never-explores")
    if manner == "opposes" or (on_policy and manner in ("ignores", "poor")):
        mistakes.append("never-improves")
    predicts = meant is mc_prediction or (manner in ("ignores", "poor") and not meant)
    learner = mc_prediction if predicts and found.monte_carlo else found.learner

    what = _described(found, learner, play)
    right = not mistakes and manner not in ("unclear", "poor")
    heading = f"Right: this is {what}." if right else f"Not confirmed. The updates are right, for {what}."
    if mistakes:
        alike = len({tuple(flaw.mistake for flaw in theory.flaws) for theory in simplest}) > 1
        heading = f"Not right: {', '.join(mistakes)}.{' This record cannot tell them apart.' if alike else ''}"
        heading += f"\nOtherwise this is {what}." if intended == replace(found, flaws=()) else f"\nThis is {what}."
    paragraphs = [heading, *(WHY[mistake] for mistake in mistakes)]
    if intended != replace(found, flaws=()):
        paragraphs.append(f"You meant {_described(intended, meant or learner)}.")
    if play and manner != "follows" and not (on_policy and manner == "ignores"):
        paragraphs.append(_on_the_play(play, manner, found))
    paragraphs += [_proof(evidence, found, theories), _by_hand(evidence, found, intended, spaces)]
    return Report(right, learner, _settings(found, play), mistakes, paragraphs, found.visits == "first visit")


def unexplained(search: Search, spaces: Spaces) -> Report:
    evidence = search.evidence
    held = evidence.table[evidence.judged]
    nearest = next(fit for fit in search.nearest() if not fit.flaws and max(fit.epsilons, default=1) > 0.01)
    nearest = search.rounded(nearest, evidence.errors)
    paragraphs = ["Not confirmed. No agent that we know, right or wrong, gives this table from the recorded steps."]
    if len(np.unique(held)) < 3:
        advice = "Does your agent update this very table, and does it hold floats? If so, train for more episodes."
        return Report(
            False, None, {}, [], [f"Not confirmed. The table has hardly changed, so it tells us nothing. {advice}"]
        )
    if (held == held.round()).all():
        paragraphs.append("It holds only whole numbers. Is it an array of integers, or your policy or counts?")
    if len(evidence.spare) > 1:
        paragraphs.append(
            "Entries that you never tried differ from each other. We cannot replay random starting values."
        )
    if search.suspects:
        paragraphs.append(
            "If this is SARSA, it may draw A′ for its target and then play another action. A changing α would look the "
            "same here. To find out, tell diagnose your alpha=, or run your agent on Blackjack-v1."
        )
    wrong = evidence.judged.copy()
    errors = np.abs(evidence.errors(nearest))
    wrong[evidence.judged] = errors >= errors.max() / 20
    working = Working(evidence, nearest, spaces)
    t = working.last_update(wrong)
    paragraphs += [
        f"That need not mean a bug. The nearest fit is {_described(nearest, nearest.learner)}. It gives "
        f"{(errors <= evidence.tolerance).sum():,} of your {len(held):,} entries. Here is its last update of one where "
        f"you part:\n{working.story(t)}\n{working.sums(t, 'Ours')}\n"
        f"  Yours  {working.entry(t)} = {evidence.table.flat[working.entries[t]]:.5g}",
        TO_TRY,
    ]
    return Report(False, nearest.learner, _settings(nearest, None), [], paragraphs)


def _settings(theory: Theory, play: Play | None) -> dict[str, Any]:
    epsilon = round(play.epsilon(), 3) if play else None
    settings = {"alpha": theory.alpha, "gamma": theory.gamma, "initial": theory.initial, "epsilon": epsilon}
    if theory.learner is expected_sarsa and len(theory.epsilons) == 1:
        settings["target_epsilon"] = theory.epsilons[0]
    return settings


def _described(theory: Theory, learner: Any, play: Play | None = None) -> str:
    name = NAMES[learner] + (f" ({theory.visits})" if theory.visits != "every visit" else "")
    if learner is expected_sarsa and len(theory.epsilons) == 1:
        name += f" (with ε = {theory.epsilons[0]:.3g} in its target)"
    alpha = f"{theory.alpha:.4g}" if theory.alpha else "1/N"
    text = f"{name}, with α = {alpha}, γ = {theory.gamma:.4g} and values that start at {theory.initial:.4g}"
    if play is None or learner is mc_prediction:
        return text
    tenth = len(play.at) // 10
    first, last = play.epsilon(slice(tenth)), play.epsilon(slice(-tenth, None))
    if abs(first - last) > 0.02 + 5 * np.sqrt(max(first, last) / (1 + tenth)):
        return f"{text}. It plays as if ε went from {first:.2f}, in its first tenth, to {last:.2f} in its last"
    return f"{text}. It plays as if ε were {play.epsilon():.2f}"


def _on_the_play(play: Play, manner: str, theory: Theory) -> str:
    ignores = "Your play pays no heed to your table, or ε is almost 1. That is fine"
    if theory.learner in (mc_control, sarsa):
        ignores += " for predicting a fixed policy. For control it is a mistake: pass meant= to say which you want."
    else:
        ignores += ", as the target does not depend on the play."
    return {
        "greedy": f"In {len(play.at):,} choices, you never once took an action that your table rated lower.",
        "opposes": "In fact it prefers the actions that your table rates worst. Is there an argmin for an argmax?",
        "ignores": ignores,
        "poor": "Your play keeps to poor actions, whatever the table says. That is fine for a fixed policy that you "
        "chose to study (for Monte Carlo, pass meant=bl.mc_prediction). If not, look for a stray argmin.",
        "unclear": "The record is too short to show whether your play both explores and follows your table. "
        "Train for more episodes.",
    }[manner]


def _proof(evidence: Evidence, found: Theory, theories: list[Theory]) -> str:
    replayed = (
        f"We replayed that{', mistake and all,' if found.flaws else ''} on your {len(evidence.firsts):,} episodes"
    )
    text = f"{replayed}, and got all {evidence.judged.sum():,} entries of your table."
    if not evidence.vanish(evidence.errors(found)):
        lacks = "the actions that you chose but never played" if found.draws else "your ε at each step"
        text = f"{replayed}. The record lacks {lacks}, but each entry of your table is within what that allows."
    if found.monte_carlo and evidence.first_visits(evidence.tape.states).all():
        text += " No episode repeats an entry, so first visit and every visit are the same here."
    others = [NAMES[theory.learner] for theory in theories if theory.learner is not found.learner and not theory.flaws]
    if not found.flaws:  # without a discount, some ways of taking returns forwards do no harm
        others += [
            f"the mistake {one.flaws[0].mistake}"
            for one in theories
            if one.flaws and one.flaws[0] < Flaw.RUNNING_RETURN
        ]
    if others:
        text += f" On this record, {' or '.join(dict.fromkeys(others))} would give the same table."
    return text


def _by_hand(evidence: Evidence, found: Theory, intended: Theory, spaces: Spaces) -> str:
    yours = Working(evidence, found, spaces)
    if intended == found:
        t = yours.typical_update()
        return f"One update, by hand. {yours.story(t)}\n{yours.sums(t, '')}"
    right = Working(evidence, intended, spaces)
    t = yours.first_difference(right)
    guess = ", if the action that you never played was the greedy one" if found.draws and found.flaws else ""
    return f"Here it first shows{guess}. {yours.story(t)}\n{yours.sums(t, 'Yours')}\n{right.sums(t, 'Right')}"
