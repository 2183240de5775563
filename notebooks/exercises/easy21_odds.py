"""Easy21's exact odds, and the judge that plays a student's environment against them.

Each rule that might be off is a rival explanation of the counts. An environment fails when a rival makes them e^25
times as likely as the true rules do. For a right one, that has a chance below e^-25 for each rival, whenever we stop.
"""

import inspect
import math
import numbers
from functools import cache, partial
from typing import NamedTuple

import gymnasium as gym
import numpy as np

from blackjack_lab import Mistake

STICK, HIT = 0, 1
BUST = 0  # in place of the sum after a hit
PROOF = 25
BATCH, MOST_BATCHES = 4_000, 40
STICK_FROM = [1, 1, 1, 1, 1, 1, 16, 17, 18, 19, 20, 21]  # a quick stick is the cheapest look at the dealer


class Rules(NamedTuple):
    """Those of one player, or of the dealer. The defaults are right."""

    values: range = range(1, 11)
    red: float = 1 / 3
    low: int = 1
    high: int = 21
    sticks_on: int = 17
    stops_when_ahead: bool = False
    most_cards: int = 512
    keeps_upcard: bool = True
    pays: tuple = (1, 0, -1)  # when the player is ahead, level and behind
    low_bust_pays: int = 1
    high_bust_pays: int = 1


def _cards(rules):
    return [
        (sign * value, share / len(rules.values))
        for sign, share in [(1, 1 - rules.red), (-1, rules.red)]
        for value in rules.values
    ]


def deal_odds(player=range(1, 11), dealer=range(1, 11)):
    """[0, 11 * the player's card + the dealer's]"""
    odds = np.outer(np.isin(range(11), player), np.isin(range(11), dealer))
    return odds.reshape(1, -1) / odds.sum()


def hit_odds(**changes):
    """[sum, the sum after a hit]"""
    rules, odds = Rules(**changes), np.zeros((22, 22))
    for total in range(1, 22):
        for card, chance in _cards(rules):
            odds[total, total + card if rules.low <= total + card <= rules.high else BUST] += chance
    return odds


def stick_odds(**changes):
    """[11 * sum + the dealer's card, reward + 1]"""
    rules, odds = Rules(**changes), np.zeros((22, 11, 3))
    for total in range(1, 22):
        sticks_on = min(rules.sticks_on, total + 1) if rules.stops_when_ahead else rules.sticks_on
        sums, finals = _dealer(rules, sticks_on)
        outcomes = [sums < rules.low, sums > rules.high, sums < total, sums == total, sums > total]
        rewards = np.select(outcomes, [rules.low_bust_pays, rules.high_bust_pays, *rules.pays])
        odds[total, 1:] = finals @ np.eye(3)[rewards + 1]
    return odds.reshape(-1, 3)


@cache
def _dealer(rules, sticks_on):
    """The sums that the dealer might end on, and their chances from each first card."""
    sums = np.arange(rules.low - 11, 33)
    step = sum(chance * np.eye(len(sums), k=card) for card, chance in _cards(rules))
    stops = (sums < rules.low) | (sums >= sticks_on)
    step[stops] = np.eye(len(sums))[stops]
    finals = np.linalg.matrix_power(step, rules.most_cards)[(sums >= 1) & (sums <= 10)]
    return sums, finals if rules.keeps_upcard else np.tile(finals.mean(axis=0), (10, 1))


def outcomes():
    """The game as a table, for TableEnv."""
    hits, sticks, P = hit_odds(), stick_odds(), {}
    for total in range(1, 22):
        for dealer in range(1, 11):
            state = total, dealer
            P[state] = {
                STICK: [(chance, state, i - 1, True) for i, chance in enumerate(sticks[11 * total + dealer])],
                HIT: [(hits[total, BUST], state, -1, True)]
                + [(hits[total, after], (after, dealer), 0, False) for after in range(1, 22) if hits[total, after]],
            }
    return P


card_values = partial(Mistake, "A card's value")
first_card = Mistake("The first cards", "Each player starts with one black card, from 1 to 10.")
no_tens = card_values("No card was a 10. range and NumPy's integers leave out their upper end.")
no_ones = card_values("No card was a 1. The values run from 1 to 10.")
colours = partial(Mistake, "The colours")
player_bust = partial(Mistake, "The player's bust")
dealer_bust = partial(Mistake, "The dealer's bust")
dealer_sticks = partial(Mistake, "When the dealer sticks")
dealer_cards = partial(Mistake, "The dealer's cards")
pay = partial(Mistake, "The reward for sticking")


@cache
def _rivals():
    """For the deal, a hit and a stick: the true odds, and then each mistake with its own."""
    shares = {0: "none", 0.25: "a quarter", 0.3: "30%", 0.4: "40%", 0.5: "half", 2 / 3: "two thirds", 1: "all"}
    deals = [(no_tens, deal_odds(range(1, 10), range(1, 10))), (no_ones, deal_odds(range(2, 11), range(2, 11)))]
    deals.append(
        (
            Mistake("The first cards", "The two were always equal. Draw one for each player."),
            np.diag([0] + [0.1] * 10).reshape(1, -1),
        )
    )
    hits = [
        (no_tens, hit_odds(values=range(1, 10))),
        (no_ones, hit_odds(values=range(2, 11))),
        (player_bust("A sum of exactly 21 is not bust."), hit_odds(high=20)),
        (player_bust("A sum of exactly 1 is not bust."), hit_odds(low=2)),
        (player_bust("Sums of exactly 1 and 21 are not bust."), hit_odds(low=2, high=20)),
        *(
            (colours(f"About {words} of the cards are red. It should be a third."), hit_odds(red=red))
            for red, words in shares.items()
        ),
    ]
    sticks = [
        (dealer_sticks("Yours sticks on 16. The rule is 17 or more."), {"sticks_on": 16}),
        (dealer_sticks("Yours hits on 17. The rule is to stick on 17 or more."), {"sticks_on": 18}),
        (
            dealer_sticks("Yours stops once ahead. The dealer plays to 17, whatever you hold."),
            {"stops_when_ahead": True},
        ),
        (dealer_sticks("Yours takes one card. Keep drawing, until 17 or a bust."), {"most_cards": 1}),
        (dealer_sticks("Yours never draws. Keep drawing, until 17 or a bust."), {"most_cards": 0}),
        (dealer_cards("The dealer must carry on from the card that was shown."), {"keeps_upcard": False}),
        (dealer_cards("Yours never draws a 10. The values run from 1 to 10."), {"values": range(1, 10)}),
        *(
            (
                dealer_cards(f"About {shares[red]} of them are red. It should be a third, as for the player."),
                {"red": red},
            )
            for red in (0, 0.5, 2 / 3)
        ),
        (dealer_bust("Yours draws on from below 1. That is bust at once, as it is for the player."), {"low": -150}),
        (dealer_bust("Yours draws on from 0. Any sum below 1 is bust."), {"low": 0}),
        (dealer_bust("A dealer's sum of exactly 1 is not bust."), {"low": 2}),
        (dealer_bust("A dealer's sum of exactly 21 is not bust."), {"high": 20}),
        (dealer_bust("A dealer's sum of 22 is bust."), {"high": 22}),
        (dealer_bust("A dealer above 21 has lost, though the sum is higher than yours."), {"high_bust_pays": -1}),
        (dealer_bust("A dealer below 1 has lost, which pays the player +1."), {"low_bust_pays": -1}),
        (dealer_bust("It pays the player +1."), {"low_bust_pays": -1, "high_bust_pays": -1}),
        (pay("Equal sums are a draw, and pay 0. Yours count as a loss."), {"pays": (1, -1, -1)}),
        (pay("Equal sums are a draw, and pay 0. Yours count as a win."), {"pays": (1, 1, -1)}),
        (pay("The higher sum wins. Yours pays the lower."), {"pays": (-1, 0, 1)}),
        (pay("A loss pays −1. Yours pays 0."), {"pays": (1, 0, 0)}),
    ]
    return (deal_odds(), deals), (hit_odds(), hits), (stick_odds(), [(one, stick_odds(**off)) for one, off in sticks])


def judge_environment(Easy21, chance):
    env = Easy21()
    _check_form(env)
    counts = [np.zeros(odds.shape) for odds, _ in _rivals()]
    seed = chance.randrange(2**31)
    for batch in range(1, MOST_BATCHES + 1):
        for _ in range(BATCH):
            _play(env, seed, chance.choice(STICK_FROM), *counts)
            seed = None
        settled = batch >= 3
        for part, (odds, rivals) in enumerate(_rivals()):
            evidence = _evidence(counts[part], odds, rivals)
            second, first = np.sort(evidence)[-2:]
            if first > PROOF and (first > second + 8 or batch == MOST_BATCHES):
                found = evidence.argmax()
                return rivals[found][0] if found < len(rivals) else _worst_gap(part, counts[part], odds)
            settled = settled and first < -12
            if first > PROOF:  # but not yet which rival; and a fault in the deck would put the later parts off too
                break
        if settled:
            break
    return True


def _evidence(counts, odds, rivals):
    """The log of each rival's likelihood over the true one. The last rival says only that the odds are others."""

    def likelihood(odds):
        return (counts * np.log(odds + 1e-300)).sum()

    gammaln = np.vectorize(math.lgamma)
    prior = 100 * odds + 0.01
    rows = gammaln(prior.sum(axis=1)) - gammaln((prior + counts).sum(axis=1))
    unknown = rows.sum() + (gammaln(prior + counts) - gammaln(prior)).sum()
    return np.array([*(likelihood(other) for _, other in rivals), unknown]) - likelihood(odds)


def _worst_gap(part, counts, odds):
    tries = counts.sum(axis=1, keepdims=True)
    row, column = np.unravel_index(((counts - tries * odds) ** 2 / (tries * odds + 0.1)).argmax(), odds.shape)
    event = [
        f"The first cards are off. The deal was {divmod(int(column), 11)}",
        f"Hitting is off. A hit on {row} {f'made {column}' if column else 'went bust'}",
        f"Sticking is off. Sticking on {row // 11} against a {row % 11} paid {column - 1}",
    ][part]
    found = f"{counts[row, column] / tries[row, 0]:.1%} of {tries[row, 0]:,.0f} tries"
    return f"{event} in {found}. By the rules it is {odds[row, column]:.1%}."


def _check_form(env):
    advice = "Keep the observation_space and action_space that the assignment gives."
    observations = getattr(env, "observation_space", None)
    assert isinstance(observations, gym.Space) and (21, 10) in observations, f"{advice} A state is (sum, dealer)."
    assert getattr(env, "action_space", None) == gym.spaces.Discrete(2), advice
    try:
        inspect.signature(env.reset).bind(seed=0)
        inspect.signature(env.step).bind(HIT)
    except (AttributeError, TypeError):
        raise AssertionError("Gymnasium calls reset(seed=...) and step(action), so keep their first lines.") from None


def _play(env, seed, stick_from, deals, hits, sticks):
    """Play and count one game. What could never happen by the rules is an AssertionError."""
    first = env.reset() if seed is None else env.reset(seed=seed)
    assert isinstance(first, tuple) and len(first) == 2 and isinstance(first[1], dict), (
        f"reset must return (observation, info), where info is a dict such as {{}}. Yours gave {first!r}."
    )
    total, dealer = _observation(first[0])
    assert 1 <= total <= 10 and 1 <= dealer <= 10, first_card._replace(
        why=f"Yours dealt {total, dealer}. {first_card.why}"
    )
    deals[0, 11 * total + dealer] += 1
    for _ in range(1_000):
        action = HIT if total < stick_from else STICK
        result = env.step(action)
        assert isinstance(result, tuple) and len(result) == 5, (
            f"step must return (observation, reward, terminated, truncated, info). Yours gave {result!r}."
        )
        shown, reward, terminated, truncated, _ = result
        assert not truncated, "Easy21 has no time limit, so truncated is always False. A game's end is terminated."
        if action == STICK:
            assert terminated, (
                "Action 0 is to stick. The dealer then plays to the end, in that one step, and the game is over."
            )
            assert reward in (-1, 0, 1), pay(f"Yours paid {reward!r}. It is +1, 0 or −1.")
            sticks[11 * total + dealer, int(reward) + 1] += 1
            return
        if terminated:
            assert reward == -1, (
                f"A hit on {total} ended the game, and paid {reward!r}. Action 1 is to hit. It ends the game only "
                "by a bust, which pays −1: even on 21, the player chooses again."
            )
            hits[total, BUST] += 1
            return
        after, card = _observation(shown)
        move = f"A hit took {total, dealer} to {after, card}"
        assert card == dealer, f"{move}. An observation is (sum, dealer), and the dealer waits until the player sticks."
        assert 1 <= after <= 21, player_bust(f"{move}, and the game went on. A sum below 1 or above 21 is bust.")
        assert 1 <= abs(after - total) <= 10, card_values(f"{move}. A card adds or subtracts 1 to 10.")
        assert reward == 0, f"{move}, and paid {reward!r}. The reward is 0 until the game ends."
        hits[total, after] += 1
        total = after
    raise AssertionError("A game was still going after 1,000 hits.")


def _observation(shown):
    assert isinstance(shown, tuple) and len(shown) == 2 and all(isinstance(n, numbers.Integral) for n in shown), (
        f"An observation must be a tuple of two whole numbers, (sum, dealer). Yours was {shown!r}."
    )
    return int(shown[0]), int(shown[1])
