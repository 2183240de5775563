"""Random cases and mistakes that several lessons use. Each mistake still needs its imitation."""

from functools import partial

from blackjack_lab import Mistake


def discount(chance):
    return chance.choice([1.0, 0.9, 0.5])


def numbers(chance, count, low=-1, high=1):
    """Different numbers with two decimals, so that a case is easy to work by hand."""
    return [n / 100 for n in chance.sample(range(round(low * 100), round(high * 100) + 1), count)]


aces = partial(Mistake, "Aces")
max_from_zero = partial(
    Mistake,
    "A running max that starts at 0",
    "When every value is negative, none beats the 0. Start from the first value, or from minus infinity.",
)
wrong_sign = partial(
    Mistake,
    "Sign of the gradient step",
    "This moves the estimate away from its target. The update adds α × (target − estimate).",
)
others_only = partial(
    Mistake,
    "ε given to the other actions only",
    "A random choice can land on the greedy action too. With two actions and ε = 0.1, they get 0.95 and 0.05.",
)
first_state_only = partial(
    Mistake,
    "Only the first state of a hand is updated",
    "Every state on the way is followed by a return of its own. In 13, hit, 17, stick, win, both get +1.",
)
own_reward_only = partial(
    Mistake,
    "The reward in place of the return",
    "A state is worth all the rewards that follow it, not only the next. Add them up from the end.",
)


def corridor(chance):
    length = chance.randint(2, 4)
    return [numbers(chance, 2) for _ in range(length)], [chance.randint(0, 1) for _ in range(length)]


past_the_end = partial(
    Mistake,
    "Bootstrapping after the last step",
    "Nothing follows the end of an episode, so the target is the reward alone, whatever state is shown.",
)
no_discount = partial(Mistake, "γ is left out", "What comes a step later counts γ times as much.")


def ends(chance):
    return chance.random() < 0.3


def walk(next_value, last=False, sign=1, fresh=False):
    """A one-step learner in the corridor, to be given a flaw."""

    def imitate(_right, env, q, choose, alpha, gamma):
        for state, rewards in enumerate(env.rewards):
            action = choose.actions[state] ^ (fresh and state > 0)
            ends = state == len(env.rewards) - 1
            after = state if ends else state + 1
            ahead = 0 if ends and not last else next_value(q[after], choose.actions[after] ^ ends)
            q[state, action] += sign * alpha * (rewards[action] + gamma * ahead - q[state, action])

    return imitate


def taken(values, action):
    return values[action]


def best(values, _action):
    return values.max()
