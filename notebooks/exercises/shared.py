"""Random cases and mistakes that several lessons use. Most mistakes still need their imitation."""

from functools import partial

import numpy as np

from blackjack_lab import Mistake


def discount(chance):
    return chance.choice([1.0, 0.9, 0.5])


def numbers(chance, count, low=-1, high=1):
    """Different numbers with two decimals, so that a case is easy to work by hand."""
    return [n / 100 for n in chance.sample(range(round(low * 100), round(high * 100) + 1), count)]


def ends(chance):
    return chance.random() < 0.3


def corridor(chance):
    """Its rewards, and an action for each state and for one beyond."""
    length = chance.randint(1, 4)
    return [numbers(chance, 2) for _ in range(length)], [chance.randint(0, 1) for _ in range(length + 1)]


aces = partial(Mistake, "Aces")
max_from_zero = partial(
    Mistake,
    "A running max that starts at 0",
    "When every value is negative, none beats the 0. Start from the first value, or from minus infinity.",
)
two_actions = partial(Mistake, "Written for two actions", "There may be more: len(q) says how many.")
value_for_action = partial(
    Mistake, "The value, not the action", "max says how good the best action is; argmax says which it is."
)
action_for_value = partial(
    Mistake, "The action, not its value", "argmax gives a position. The target needs the value at that position."
)
wrong_sign = partial(
    Mistake,
    "Sign of the gradient step",
    "This moves the estimate away from its target. The update adds α × (target − estimate).",
)
not_subtracted = partial(
    Mistake,
    "The estimate is not subtracted",
    "Adding a share of the target makes the estimate grow for ever. Add a share of target − estimate.",
)
change_only = partial(
    Mistake, "The change, not the new value", "This is how far the estimate moves. Add it to the old one."
)
others_only = partial(
    Mistake,
    "ε given to the other actions only",
    "A random choice can land on the greedy action too. With two actions and ε = 0.1, they get 0.95 and 0.05.",
)
not_shared = partial(Mistake, "ε is not shared", "ε is the chance of exploring at all. Each action gets its share.")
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
one_return = partial(Mistake, "One return for the whole episode", "A state gets only the rewards that come after it.")
last_reward_only = partial(
    Mistake,
    "The last reward in place of the return",
    "That will do in Blackjack, where no other step pays. Here any step may, so add the rewards up from the end.",
)
summed_forwards = partial(
    Mistake,
    "Summing forwards",
    "These are the rewards so far. A return is the rewards still to come, so add them up from the last step.",
)
past_the_end = partial(
    Mistake,
    "Bootstrapping after the last step",
    "Nothing follows the end of an episode, so the target is the reward alone, whatever state is shown.",
)
zero_at_the_end = partial(
    Mistake,
    "A target of 0 at the last step",
    "It is the future that is worth 0 there. The last reward still counts, and in Blackjack it is the only one.",
)
last_step_lost = partial(
    Mistake,
    "The last step is lost",
    "The step that ends an episode carries its result. Deal with it before you leave the loop.",
)
reward_for_target = partial(
    Mistake,
    "No bootstrapping",
    "While the episode goes on, the rewards so far are only part of the target. Add the estimate for what follows.",
)
ending_reversed = partial(
    Mistake,
    "terminated is the wrong way round",
    "The next value counts while the episode goes on, and drops out when it has ended.",
)
target_only = partial(
    Mistake, "The target, not the new value", "One sample is noisy. Move the old value only α of the way towards it."
)
no_discount = partial(Mistake, "γ is left out", "What comes a step later counts γ times as much.")
jumps_at_the_end = partial(
    Mistake,
    "The last step jumps to the reward",
    "The reward is only the target. The value still moves just α of the way.",
)
loses_its_share = partial(
    Mistake, "The greedy action loses its share of ε", "It gets 1 − ε on top of that share, so add with +=."
)
epsilon_swapped = partial(Mistake, "ε and 1 − ε are swapped", "ε is the chance of exploring.")
own_reward_lost = partial(
    Mistake, "Reward index off by one", "A step's return begins with its own reward. Add that to G before you use it."
)
never_advanced = partial(
    Mistake,
    "The state is never advanced",
    "Every step is put down to the first state. End each turn of the loop with state = next_state.",
)
integer_array = Mistake(
    "An array of integers",
    "It cuts off the fractions of whatever is put in it. np.zeros(n) holds floats; "
    "np.array([0] * n) does not, nor does np.zeros_like of whole numbers.",
    lambda right, *case: np.trunc(right(*case)),
)


def _old_reset(_right, env, *rest):
    [policy] = filter(callable, rest)
    policy(env.reset())


def _old_step(_right, env, *_rest):
    env.reset()
    _state, _reward, _done, _info = env.step(0)


old_gym = [
    Mistake("The old Gym's reset", "Gymnasium's reset returns two things: state, info = env.reset().", _old_reset),
    Mistake(
        "The old Gym's step",
        "Gymnasium's step returns five things: next_state, reward, terminated, truncated, info. Its reset returns two.",
        _old_step,
    ),
]


def walk(env, q, choose, step_size, gamma, value_of, flaw=""):
    """A one-step learner in the corridor, with a flaw. `value_of(row, action)` is what its target looks at."""
    state, action = 0, choose(0)
    for t, rewards in enumerate(env.rewards):
        after = env.after(t)
        next_action = choose(after)
        target = rewards[action]
        if t < len(env.rewards) - 1 or not env.terminated or flaw == "past the end":
            target += gamma * value_of(q[after], next_action)
        q[state, action] += step_size(state, action) * (target - q[state, action])
        if "same state" not in flaw:
            state = after
        if "same action" not in flaw:
            action = choose(after) if flaw == "fresh action" else next_action


def taken(values, action):
    return values[action]


def best(values, _action):
    return values.max()
