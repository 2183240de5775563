"""Looks for the theories, right or flawed, that give a student's table."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from blackjack_lab.diagnosis.evidence import Evidence, Theory
from blackjack_lab.diagnosis.flaws import Flaw
from blackjack_lab.learners.monte_carlo import mc_control, mc_prediction
from blackjack_lab.learners.one_step import expected_sarsa, q_learning, sarsa, td_prediction

Errors = Callable[[Theory], np.ndarray]


class Search:
    def __init__(self, evidence: Evidence, told: dict[str, Any]) -> None:
        self.evidence, self.told = evidence, told
        initial = float(np.median(evidence.spare)) if len(evidence.spare) else 0.0
        self.usual: dict[str, Any] = {"alpha": None, "gamma": 1.0, "initial": initial} | told
        self.fits: list[Theory] = []  # all that were tried in vain
        self.suspects_fresh_action = False  # it fits the table, but the record cannot prove it

    def exact_theories(self) -> list[Theory]:
        """Every theory that gives the very table, those with the fewest flaws first."""
        right = list(self.right_theories())
        found = self.first_exact(right, len(right))
        found = found or self.first_exact([flawed for fit in self.fits for flawed in self.with_a_flaw(fit)], 16)
        flaws = [*dict.fromkeys(fit.flaws for fit in self.nearest() if fit.flaws)][:4]
        nearest = [next(fit for fit in self.nearest() if fit.flaws == one) for one in flaws]
        found = found or self.first_exact([flawed for fit in nearest for flawed in self.with_a_flaw(fit)], 6)
        if not found:
            return []
        numbers: dict[str, Any] = {"alpha": found.alpha, "gamma": found.gamma, "initial": found.initial}
        twins = [replace(theory, **numbers) for theory in right if (theory.alpha is None) == (found.alpha is None)]
        twins += [flawed for twin in twins for flawed in self.with_a_flaw(twin)]
        if found.learner is expected_sarsa and found.epsilons == (0,):  # that is only Q-learning
            found = replace(found, learner=q_learning, epsilons=())
        matches = [theory for theory in dict.fromkeys([*twins, found]) if self.exact(theory)]
        return sorted(matches, key=lambda theory: len(theory.flaws))

    def nearest(self) -> list[Theory]:
        return sorted(self.fits, key=self.evidence.distance)

    def nearest_right(self) -> Theory:
        """The right theory that fits best, at the round settings which give the most entries exactly."""
        # Expected SARSA with next to no ε is better called Q-learning.
        fits = [fit for fit in self.nearest() if fit.learner is not expected_sarsa or fit.epsilons[0] > 0.01]
        fit = next(fit for fit in fits if not fit.flaws and fit.at_cut != "skips")
        alphas = [float(f"{fit.alpha:.2g}"), float(f"{fit.alpha:.1g}"), 0.1] if fit.alpha else [None]
        settings = product(alphas, [round(fit.gamma, 2), round(20 * fit.gamma) / 20, 1.0])
        trials = [replace(fit, alpha=alpha, gamma=gamma, initial=self.usual["initial"]) for alpha, gamma in settings]
        return max(trials, key=lambda trial: (np.abs(self.evidence.errors(trial)) <= self.evidence.tolerance).sum())

    def right_theories(self) -> Iterator[Theory]:
        tape = self.evidence.tape
        repeats, cuts = not self.evidence.first_visits(tape.states).all(), tape.cut.any()
        predicting = self.evidence.table.shape[1] == 1
        for learner in (
            (mc_prediction, td_prediction) if predicting else (mc_control, q_learning, sarsa, expected_sarsa)
        ):
            visits, at_cuts = ["every visit"], ["estimates", "skips"]
            if Theory(learner).monte_carlo:
                at_cuts = ["stops", *at_cuts]
                visits += ["first visit", "every visit, in the order of play"] if repeats else []
            for alpha, visit, at_cut in product([None, 0.1], visits, at_cuts if cuts else at_cuts[:1]):
                averages = learner is expected_sarsa or (
                    cuts and at_cut == "estimates" and learner in (mc_control, sarsa)
                )
                epsilons = (0.1,) if averages else ()
                yield Theory(learner, alpha, 1.0, self.usual["initial"], epsilons, visits=visit, at_cut=at_cut)

    def with_a_flaw(self, theory: Theory) -> Iterator[Theory]:
        if theory.at_cut != ("stops" if theory.monte_carlo else "estimates"):
            return
        suits = {
            Flaw.FRESH_ACTION: False,  # it cannot be replayed
            Flaw.ARGMAX_FOR_MAX: theory.learner is q_learning,
            Flaw.BOOTSTRAPS_AT_END: not theory.monte_carlo,
            Flaw.COUNT_PER_STATE: not self.evidence.one_track,
            Flaw.SUM_OVER_STATE_COUNT: not self.evidence.one_track,
            Flaw.STOPS_AT_TRUNCATION: not theory.monte_carlo and self.evidence.tape.cut.any(),
        }
        for flaw in Flaw:
            counts, forwards = flaw.mistake.startswith("count"), flaw.mistake == "returns-forwards"
            if (counts and theory.alpha) or (forwards and not theory.monte_carlo) or not suits.get(flaw, True):
                continue
            if flaw.mistake not in [old.mistake for old in theory.flaws]:
                unseen = theory.learner is sarsa and flaw == Flaw.BOOTSTRAPS_AT_END
                flawed = replace(theory, flaws=(*theory.flaws, flaw), epsilons=(0.1,) if unseen else theory.epsilons)
                yield flawed
                if theory.monte_carlo and flaw == Flaw.STATE_NOT_ADVANCED:  # then even a hand of cards has repeats
                    yield replace(flawed, visits="first visit")

    def first_exact(self, theories: list[Theory], most: int) -> Theory | None:
        """Fit the most promising theories, until one gives the table."""
        distance, errors = self.evidence.distance, self.evidence.errors
        starts = [min(self.starts(theory), key=distance) for theory in dict.fromkeys(theories)]
        for theory in sorted(starts, key=distance)[:most]:
            fit = self.fit(theory, errors)
            if np.abs(errors(fit)).max() < 1e-3 and self.exact(fit := self.rounded(fit, errors)):
                return fit
            self.fits.append(fit)
        return None

    def starts(self, theory: Theory) -> list[Theory]:
        alphas = [self.usual["alpha"] or 0.5, 0.1, 0.01] if theory.alpha else [None]
        gammas = [self.usual["gamma"]]
        if Flaw.ARGMAX_FOR_MAX in theory.flaws:  # its table jumps about as the settings move, so begin at many
            gammas += [0.99, 0.95, 0.9, 0.8, 0.5]
            alphas += [float(f"{theory.alpha:.1g}"), 0.05] if theory.alpha else []
        initial = self.usual["initial"]
        return [theory, *(replace(theory, alpha=a, gamma=g, initial=initial) for a, g in product(alphas, gammas))]

    def exact(self, theory: Theory) -> bool:
        """A few values can be matched by tuning alone, so each setting that is not round needs one more."""
        evidence = self.evidence
        tuned = sum(x != float(f"{x:.3g}") for x in (theory.alpha or 0, theory.gamma, theory.initial, *theory.epsilons))
        return len(np.unique(evidence.table[evidence.tried])) > 1 + tuned and evidence.vanish(evidence.errors(theory))

    def fit(self, theory: Theory, errors: Errors, held: Collection[str] = ()) -> Theory:
        """Tune the theory's settings, but for those `held`, by least squares."""
        from scipy.optimize import least_squares  # here, as it is slow to import

        ranges: dict[str, Any] = {
            "gamma": (min(0.01, self.usual["gamma"]), 1)
        }  # at 0, any learner takes the reward for the return
        if theory.alpha:
            ranges["alpha"] = (1e-9, 1)
        if len(self.evidence.spare) != 1:
            ranges["initial"] = (-1e6, 1e6)
        ranges = {name: limits for name, limits in ranges.items() if name not in held}
        free = () if "epsilons" in held else theory.epsilons
        if not (ranges or free):
            return theory

        def theory_at(x: np.ndarray) -> Theory:
            numbers: Any = dict(zip(ranges, x.tolist(), strict=False))
            return replace(theory, **numbers, epsilons=tuple(x[len(ranges) :].tolist()) or theory.epsilons)

        bounds = np.transpose([*ranges.values(), *[(-0.5, 1.5) if len(free) > 1 else (0, 1)] * len(free)])
        start = np.clip([*(getattr(theory, name) for name in ranges), *free], *bounds)
        # dogbox lands exactly on a bound such as γ = 1, but stalls among the many unknowns of a schedule.
        method = {"method": "trf"} if len(free) > 1 else {"method": "dogbox", "x_scale": "jac"}
        stops = {"ftol": 0.01, "xtol": 1e-12, "gtol": 1e-15, "max_nfev": 25}
        return theory_at(least_squares(lambda x: errors(theory_at(x)), start, bounds=bounds, **method, **stops).x)

    def rounded(self, theory: Theory, errors: Errors) -> Theory:
        """Give each setting its usual value, or else the roundest, unless that fits worse."""
        distance, tolerance = self.evidence.distance, self.evidence.tolerance
        for name in "initial", "gamma", "alpha", "epsilons":
            value: Any = getattr(theory, name)
            if value is None or np.size(value) != 1:
                continue
            allowed = max(np.abs(errors(theory)).max(), tolerance)
            for number in [self.usual.get(name), *(round(np.ravel(value).item(), digits) for digits in range(7))]:
                if number is None or (number == 0 and name in ("alpha", "gamma") and self.usual[name] != 0):
                    continue
                change: dict[str, Any] = {name: (number,) if name == "epsilons" else number}
                trial = replace(theory, **change)
                if (
                    distance(trial) <= 1.2 * distance(theory) + 30 * tolerance
                    and np.abs(errors(trial)).max() <= allowed
                ):
                    theory = trial
                    break
        return theory
