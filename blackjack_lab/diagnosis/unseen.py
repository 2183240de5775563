"""Theories that use something which the record lacks: an action chosen but never played, or a changing ε.

No replay can give their very table. But replays with the best and the worst next actions enclose it.
"""

from dataclasses import replace

import numpy as np

from blackjack_lab.diagnosis.evidence import TICKS, Evidence, Theory
from blackjack_lab.diagnosis.flaws import Flaw
from blackjack_lab.diagnosis.play import Play
from blackjack_lab.diagnosis.replay import BEST
from blackjack_lab.diagnosis.search import Search
from blackjack_lab.learners.one_step import expected_sarsa, sarsa

KNOTS = 16  # points along a schedule for ε


def by_elimination(search: Search) -> list[Theory]:
    fits = [fit for fit in search.nearest() if not fit.monte_carlo and fit.at_cut == "estimates"]
    flawed = [fit for fit in fits if len(fit.flaws) == 1 and Flaw.ARGMAX_FOR_MAX not in fit.flaws][:1]
    for learner, test in (sarsa, _last_action_unseen), (expected_sarsa, _averaged_or_fresh):
        right = [fit for fit in fits if fit.learner is learner and fit.epsilons and not fit.flaws][:1]
        for theory in right + [replace(fit, learner=learner, epsilons=fit.epsilons or (0.1,)) for fit in flawed]:
            if (enclosing := _enclosing(search, theory)) and (found := test(search, enclosing)):
                return [found]
    return []


def _enclosing(search: Search, theory: Theory) -> Theory | None:
    """The theory, with settings at which some choice of the unseen actions could give the table."""
    evidence = search.evidence
    theory = search.fit(replace(theory, **search.told), evidence.outside, [*search.told, "epsilons"])
    if np.abs(evidence.outside(theory)).max() > 1e-3:
        return None
    theory = search.rounded(theory, evidence.outside)
    needless = theory.flaws and evidence.vanish(evidence.outside(replace(theory, flaws=())))
    return theory if evidence.vanish(evidence.outside(theory)) and not needless else None


def _last_action_unseen(search: Search, theory: Theory) -> Theory | None:
    """SARSA chooses an A′ at a time limit, or wrongly at the end, that it never plays."""
    evidence = search.evidence
    # Bounds so wide that a rival fits inside them prove nothing.
    rivals = [evidence.errors(replace(theory, learner=expected_sarsa, epsilons=(epsilon,))) for epsilon in (0.0, 0.2)]
    return None if any(evidence.vanish(evidence.outside(theory, rival)) for rival in rivals) else theory


def _averaged_or_fresh(search: Search, theory: Theory) -> Theory | None:
    """A target that averages over A′, with a changing ε, lies on a curve. One that draws A′ scatters around it."""
    evidence, play, curves = search.evidence, Play(search.evidence, theory), []
    for clock in "episode", "step", "visit":
        knot = np.rint(evidence.clock(clock)[play.at] / TICKS * (KNOTS - 1))
        epsilons = tuple(np.clip([play.epsilon(knot == k) for k in range(KNOTS)], 0.02, 1))
        curves.append(replace(theory, clock=clock, epsilons=epsilons))
    draws = _draws(evidence, curves[0])
    noise = np.sqrt(np.mean((draws - evidence.errors(curves[0])) ** 2, axis=0))
    noisy = noise > 2 * evidence.tolerance
    if noisy.sum() < 2 * KNOTS:
        return None

    def surprises(theory: Theory) -> np.ndarray:
        return evidence.errors(theory) / (noise + np.median(noise[noisy]) / 20)

    def scatter(theory: Theory) -> float:
        """About 1 if the table is as far from the theory as drawing each A′ would put it."""
        return float(np.sqrt(np.mean(surprises(theory)[noisy] ** 2)))

    def tidied(theory: Theory) -> Theory:
        """These fits are never exact, so round their settings."""
        near = abs(theory.initial - search.usual["initial"]) < evidence.scale / 50
        initial = search.usual["initial"] if near else round(theory.initial, 1)
        alpha = theory.alpha and float(f"{theory.alpha:.2g}")
        return replace(replace(theory, alpha=alpha, gamma=round(theory.gamma, 2), initial=initial), **search.told)

    to_beat = min(scatter(fit) for fit in search.nearest()[:5])
    averaged = min((search.fit(curve, surprises, search.told) for curve in curves), key=scatter)
    if scatter(averaged) < min(0.15, to_beat / 3):
        tidy = search.fit(tidied(averaged), surprises, search.usual)
        return _enclosing(search, tidy if scatter(tidy) < 1.5 * scatter(averaged) else averaged)

    fresh = search.fit(curves[0], surprises, [*search.told, "epsilons"])
    # Where every draw happened to be greedy, an entry sits exactly on its upper bound. An average never does.
    top = evidence.errors(theory, BEST)[noisy]
    on_top, expected = (np.mean(np.abs(errors - top) <= evidence.tolerance) for errors in (0, draws[:, noisy]))
    like_draws = [
        on_top >= expected / 4 - 0.01,
        scatter(fresh) > 0.5 and to_beat > 0.6 * max(1, scatter(fresh)),
        0.2 < np.median(np.abs(surprises(fresh)[noisy])) < 1.3,
        np.abs(evidence.outside(fresh)).max() < 0.05,
    ]
    if not all(like_draws):
        return None
    # A changing α or a random start scatters a table too. Entries that no draw touches rule those out.
    proved = len(np.unique(evidence.table[evidence.judged][~noisy])) >= 5 and scatter(fresh) > 0.88
    if not (proved or ("alpha" in search.told and not evidence.random_start)):
        search.suspects_fresh_action = True
        return None
    fresh = _enclosing(search, tidied(fresh)) or theory
    return replace(fresh, learner=sarsa, flaws=(Flaw.FRESH_ACTION, *theory.flaws))


def _draws(evidence: Evidence, theory: Theory) -> np.ndarray:
    """The errors of some replays in which every A′ is drawn ε-greedily, and not averaged over."""
    rng, epsilons, errors = np.random.default_rng(0), evidence.epsilons(theory), []
    for _ in range(20):
        explores = np.flatnonzero(rng.random(evidence.steps) < epsilons)
        legal, guesses = evidence.tape.legal[evidence.tape.next_states[explores]], np.full(evidence.steps, BEST)
        guesses[explores] = (rng.random(legal.shape) * legal).argmax(axis=1)
        errors.append(evidence.errors(theory, guesses))
    return np.array(errors)
