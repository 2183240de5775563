"""Solutions for lesson 19."""

import math

import numpy as np


def true_count(seen, tags, decks):
    running = np.dot(seen, tags)
    unseen = 52 * decks - np.sum(seen)
    return math.floor(52 * running / unseen)


def gain_per_round(rounds, edges, bets):
    return np.sum(rounds * edges * bets) / np.sum(rounds)


def bankroll(gain, deviation, risk):
    if gain <= 0:
        return math.inf
    return -math.log(risk) * deviation**2 / (2 * gain)
