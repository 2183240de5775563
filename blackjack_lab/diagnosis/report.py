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
ON_THE_PLAY = {
    "timid": "But you hardly explore. An action that looks bad, perhaps by bad luck, may never be tried again.",
    "wild": "That is a lot of exploring. If you meant ε to be small, your test of it is the wrong way round.",
    "rises": "Your play gets more random as it goes on. Is your test of ε the wrong way round?",
    "greedy": "You never once took an action that your table rated lower than another.",
    "brief": "You never once took an action that your table rated lower than another. Either you never explore, or ε "
    "falls so fast that it comes to the same. Keep it above 0.01 or so.",
    "opposes": "In fact it prefers the actions that your table rates worst. Is there an argmin for an argmax?",
    "ignores": "Your play pays no heed to your table, or ε is almost 1. That is fine for off-policy learning, and for "
    "predicting a fixed policy. For on-policy control it is the mistake never-improves.",
    "poor": "Your play keeps to poor actions, whatever your table says. That is fine for a fixed policy that you chose "
    "to study (for Monte Carlo, pass meant=bl.mc_prediction). If you did not, look for an argmin in place of argmax.",
    "unclear": "The record is too short to show whether you both explore and follow your table. Train for longer.",
}
UNKNOWN = "Not confirmed. No agent that we know, right or wrong, gives this table from the recorded steps."
UNCHANGED = (
    "Not confirmed. The table holds hardly any different values, so it tells us nothing. Is it the table that you "
    "update, and does it hold floats? Does each state have a row of its own, and not one shared list? Do you learn "
    "from an episode's last step before you leave the loop? If so, train until it has found some rewards."
)
SUSPECT = (
    "If this is SARSA, it may draw A′ for its target and then play another action. A changing α would look the same "
    "here. To find out, tell diagnose your alpha=, or run your agent on Blackjack-v1."
)
SCHEDULE = (
    "The ε in your target seems to change, and then wrong weights in the average would fit as well as right ones. "
    "To find out, hold ε constant for one run, and see that we find that very ε in your target."
)
TO_TRY = """That need not mean a bug. What to try:
  1. Record one run of training and nothing else. Make a new bl.record(env) each time, and evaluate on another env.
  2. Use a constant α or 1/N, start every entry at one value, and learn from the rewards just as they come.
  3. Print your own updates of the entry above, and compare."""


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
    """The report when some theories give the table. They come with the fewest flaws first."""
    simplest = [theory for theory in theories if len(theory.flaws) == len(theories[0].flaws)]
    wanted = mc_control if meant is mc_prediction and evidence.table.shape[1] > 1 else meant  # the updates are the same
    found = next((theory for theory in simplest if theory.learner is wanted), simplest[0])
    mended = replace(found, flaws=())
    intended = replace(mended, **told)
    if wanted not in (None, found.learner):
        intended = Theory(wanted, intended.alpha, intended.gamma, found.initial, epsilons=(0.1,))
    mistakes = list(dict.fromkeys(flaw.mistake for theory in [found, *simplest] for flaw in theory.flaws))
    alike = " This record cannot tell them apart." if len(mistakes) > len(found.flaws) else ""
    if not mistakes and intended != found:
        mistakes.append("other-algorithm")

    # We can judge the play only where we know which values the agent looked at.
    moved = {Flaw.STATE_NOT_ADVANCED, Flaw.NEXT_STATE_UPDATED, Flaw.WRONG_SIGN} & set(found.flaws)
    play = None if moved or evidence.table.shape[1] == 1 or meant is mc_prediction else Play(evidence, found)
    manner = play.manner() if play and Flaw.FRESH_ACTION not in found.flaws else "follows"
    fixed = manner in ("ignores", "poor")
    if manner == "greedy":
        mistakes.append("never-explores")
    if manner == "opposes" or (fixed and meant in (mc_control, sarsa)):
        mistakes.append("never-improves")
    learner = (
        mc_prediction if found.monte_carlo and (meant is mc_prediction or (fixed and not meant)) else found.learner
    )

    rivals, harmless = _rivals(evidence, found, theories, meant)
    scheduled = len(found.epsilons) > 1 and not mistakes
    right = not (mistakes or rivals or scheduled or manner in ("unclear", "poor", "brief", "rises"))
    what = _described(found, learner, play)
    paragraphs = [f"Right: this is {what}." if right else f"Not confirmed, though the updates fit {what}."]
    if mistakes:
        rest = "Otherwise this" if intended == mended else "This"
        paragraphs = [f"Not right: {', '.join(mistakes)}.{alike}\n{rest} is {what}.", *(WHY[name] for name in mistakes)]
    if intended.learner is not found.learner:
        paragraphs[0] += f"\nIt was meant to be {NAMES[meant]}."
    for name in (name for name in told if told[name] != getattr(found, name)):
        paragraphs[0] += f"\nIts {name} was meant to be {'1/N' if told[name] is None else f'{told[name]:g}'}."
    if manner != "follows":
        paragraphs.append(ON_THE_PLAY[manner])
    if scheduled:
        paragraphs.append(SCHEDULE)
    paragraphs.append(_proof(evidence, found))
    if rivals or harmless:
        paragraphs[-1] += f" On this record, {' or '.join(rivals + harmless)} would give the same table."
        paragraphs[-1] += " Explore more, or train for longer." if rivals else ""
    paragraphs.append(_by_hand(evidence, found, intended, spaces))
    return Report(right, learner, _settings(found, play), mistakes, paragraphs, found.visits == "first visit")


def _rivals(evidence: Evidence, found: Theory, theories: list[Theory], meant: Any) -> tuple[list[str], list[str]]:
    """What else gives a right agent's table: those that a longer record would expose, and those that do no harm."""
    tape = evidence.tape
    verdicts: dict[str, bool] = {}
    for theory in [] if found.flaws else theories:
        if theory.flaws and theory.flaws[0] < Flaw.RUNNING_RETURN:  # the rest can be right, where nothing is discounted
            name, matters = f"the mistake {theory.flaws[0].mistake}", theory.flaws[0] != Flaw.STOPS_AT_TRUNCATION
            if (
                theory.flaws[0] == Flaw.BOOTSTRAPS_AT_END
                and not evidence.tried[tape.next_states[tape.terminated]].any()
            ):
                name, matters = "bootstraps-at-end (harmless here, as a final state's values stay at 0)", False
        elif not theory.flaws and theory.learner is not found.learner:
            name, matters = NAMES[theory.learner], meant is not None
        else:
            continue
        verdicts[name] = matters and evidence.longest > 1 and found.gamma > 0  # else no record could show it
    return [name for name in verdicts if verdicts[name]], [name for name in verdicts if not verdicts[name]]


def unexplained(search: Search, spaces: Spaces) -> Report:
    evidence = search.evidence
    held = evidence.table[evidence.judged]
    if len(np.unique(held)) < 3:
        return Report(False, None, {}, [], [UNCHANGED])
    paragraphs = [UNKNOWN]
    if (held == held.round()).all():
        paragraphs.append("But it holds only whole numbers. Is it an array of integers, or your policy or counts?")
    if evidence.random_start:
        paragraphs.append("Entries that you never tried differ from each other. We cannot replay a random start.")
    if search.suspects_fresh_action:
        paragraphs.append(SUSPECT)

    nearest = search.nearest_right()
    best, best_right = search.nearest()[0], next(fit for fit in search.nearest() if not fit.flaws)
    if evidence.distance(best) < evidence.distance(best_right) / 4:
        paragraphs.append(f"But one mistake would bring us much nearer, so look for it. {WHY[best.flaws[0].mistake]}")
    errors, wrong = np.abs(evidence.errors(nearest)), evidence.judged.copy()
    wrong[evidence.judged] = errors >= errors.max() / 20
    working = Working(evidence, nearest, spaces)
    t = working.last_update(wrong)
    if 0 < (stop := working.last_episode_learned()) < len(evidence.firsts):
        paragraphs.append(f"It looks as if learning stopped near episode {stop:,}. Are the rest an evaluation?")
    paragraphs += [
        f"The nearest right agent is {_described(nearest, nearest.learner)}. It gives "
        f"{(errors <= evidence.tolerance).sum():,} of your {len(held):,} entries.",
        f"Here is its last update of one that differs. {working.story(t)}\n"
        f"{working.sums(t, 'Ours')}\n{working.held(t)}",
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
    sign = "≈" if theory.draws or len(theory.epsilons) > 1 else "="
    text = f"{name}, with α {sign} {alpha}, γ {sign} {theory.gamma:.4g} and values that start at {theory.initial:.4g}"
    if play is None or learner is mc_prediction:
        return text
    first, last = np.minimum(play.trend(), 1)  # an estimate can pass 1
    if first == last:
        return f"{text}. It plays as if ε were {first:.2f}"
    return f"{text}. It plays as if ε went from {first:.2f}, in its first tenth, to {last:.2f} in its last"


def _proof(evidence: Evidence, found: Theory) -> str:
    text = f"We replayed {'the mistake' if found.flaws else 'it'} on your {len(evidence.firsts):,} episodes"
    if not evidence.vanish(evidence.errors(found)):
        lacks = "the actions that you chose but never played" if found.draws else "your ε at each step"
        return f"{text}. The record lacks {lacks}, but each entry of your table is within what that allows."
    text += f", and got all {evidence.judged.sum():,} entries of your table."
    if found.monte_carlo and not found.flaws and evidence.first_visits(evidence.tape.states).all():
        text += " No episode repeats an entry, so first visit and every visit are the same here."
    return text


def _by_hand(evidence: Evidence, found: Theory, intended: Theory, spaces: Spaces) -> str:
    yours = Working(evidence, found, spaces)
    if intended == found:
        t = yours.typical_update()
        return f"One update, by hand. {yours.story(t)}\n{yours.sums(t, '')}"
    right = Working(evidence, intended, spaces)
    t = yours.first_difference(right)
    guess = ", if the action that you never played was the greedy one" if found.draws and found.flaws else ""
    sums = yours.sums(t, "Yours"), right.sums(t, "Right" if found.flaws else "Meant")
    return "\n".join([f"Here it first shows{guess}. {yours.story(t)}", *sums])
