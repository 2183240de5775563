"""Checks for lesson 02. In a mistake's imitation, `right` is the solution."""

import numpy as np

from blackjack_lab import Exercise, Mistake

from .shared import discount, integer_array, max_from_zero, no_discount, numbers, two_actions, value_for_action


def _cut_at_each_step(right, rewards, gamma):
    returns = [0]
    for reward in reversed(rewards):
        returns.insert(0, int(right([reward, returns[0]], gamma)[0]))
    return returns[:-1]


EXERCISES = [
    Exercise(
        "all_returns(rewards, gamma)",
        [
            ([1, 2, 4], 0.5),
            ([0, 0, -1], 1.0),
            ([5], 0.9),
            ([1, 1, 3, -2], 0.9),
        ],
        lambda chance: ([chance.randint(-3, 5) for _ in range(chance.randint(2, 5))], discount(chance)),
        [
            "The last return is just the last reward. Start there.",
            "Going backwards, G = reward + gamma * G. Mind the order of the list that you return.",
        ],
        [
            Mistake(
                "Reward index off by one",
                "rewards[t] is the textbook's R(t+1), the first reward after step t, so G(t) begins with it.",
                lambda right, rewards, gamma: [*right(rewards, gamma)[1:], 0],
            ),
            Mistake(
                "Reward index off by one",
                "The first reward of a return is not discounted: the powers of γ start at 0.",
                lambda right, rewards, gamma: [gamma * G for G in right(rewards, gamma)],
            ),
            Mistake(
                "Discounting forwards",
                "G = reward + γG looks to the future only when the loop runs from the last step to the first.",
                lambda right, rewards, gamma: right(rewards[::-1], gamma)[::-1],
            ),
            Mistake(
                "Discounting forwards",
                "Each return discounts from its own step, not from the start of the episode.",
                lambda right, rewards, gamma: [gamma**t * G for t, G in enumerate(right(rewards, gamma))],
            ),
            Mistake(
                "Discounting forwards",
                "These are sums of the rewards so far. A return adds up the rewards still to come.",
                lambda right, rewards, gamma: [right(rewards[: t + 1], gamma)[0] for t in range(len(rewards))],
            ),
            Mistake(
                "The list is backwards",
                "The values are right, but a backward pass finds the last one first. Reverse the list.",
                lambda right, rewards, gamma: right(rewards, gamma)[::-1],
            ),
            no_discount(lambda right, rewards, gamma: right(rewards, 1)),
            integer_array,
            integer_array._replace(imitate=_cut_at_each_step),
            Mistake(
                "The rewards are not added up",
                "Each return is a sum: of its own step's reward, and all the later ones.",
                lambda right, rewards, gamma: [gamma**t * reward for t, reward in enumerate(rewards)],
            ),
            Mistake(
                "γ is on the wrong term",
                "It is what comes later that is discounted: G = reward + γG.",
                lambda right, rewards, gamma: [gamma * G for G in right(rewards, 1)],
            ),
            Mistake(
                "Only the next reward",
                "What follows a step is the next step's whole return, not just its reward.",
                lambda right, rewards, gamma: [right(rewards[t : t + 2], gamma)[0] for t in range(len(rewards))],
            ),
        ],
    ),
    Exercise(
        "state_value(q, policy)",
        [(np.array([-0.5, 0.1]), np.array([0.25, 0.75])), (np.array([0.4, -0.2]), np.array([0.0, 1.0]))],
        lambda chance: (np.array(numbers(chance, 3)), np.array(chance.sample([0.1, 0.2, 0.7], 3))),
        [
            "The policy takes action a with probability policy[a], and then expects q[a].",
            "Multiply the two arrays, entry by entry, and add up.",
        ],
        [
            Mistake(
                "The best action, not the policy's",
                "max gives v only for a greedy policy.",
                lambda right, q, policy: max(q),
            ),
            Mistake(
                "A plain average",
                "The actions are not equally likely. Weight each by its probability.",
                lambda right, q, policy: q.mean(),
            ),
            Mistake(
                "Averaged twice",
                "The probabilities already add up to 1, so sum the products. Do not divide again.",
                lambda right, q, policy: right(q, policy) / len(q),
            ),
            Mistake(
                "Only the likeliest action",
                "The others are sometimes taken too. Weight each by its probability.",
                lambda right, q, policy: q[policy.argmax()],
            ),
        ],
    ),
    Exercise(
        "best_action(q)",
        [(np.array([0.3, 0.1]),), (np.array([-0.5, -0.2]),), (np.array([-0.9, -0.4, -0.1]),)],
        lambda chance: (np.array(numbers(chance, chance.randint(2, 5), -1, 0.4)),),
        [
            "Return the position of the largest value, not the value.",
            "In Blackjack all the values of a state can be negative.",
        ],
        [
            max_from_zero(lambda right, q: right(q) if max(q) > 0 else 0),
            max_from_zero(lambda right, q: right(q) if max(q) > 0 else None),
            max_from_zero(lambda right, q: right(q) if max(q) > 0 else -1),
            value_for_action(lambda right, q: max(q)),
            two_actions(lambda right, q: right(q[:2])),
        ],
    ),
]
