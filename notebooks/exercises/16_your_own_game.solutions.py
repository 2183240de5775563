"""Solutions to the exercises of lesson 16, for bl.solution."""


def dice_game(limit):
    P = {}
    for pot in range(limit):
        roll = [(1 / 6, None, 0, True)]
        for face in range(2, 7):
            after = pot + face
            roll.append((1 / 6, None, after, True) if after >= limit else (1 / 6, after, 0, False))
        P[pot] = {0: [(1, None, pot, True)], 1: roll}
    return P


def instructions(goal, path):
    gamma = 0.9 if goal == "home" else 0.6  # the impatient take the near prize
    canal = -1 if path == "canal" else -50  # the fearful take the long way
    return gamma, canal


def shaped_rewards(states, rewards, terminated, potential, gamma):
    heights = [potential[state] for state in states]
    if terminated:
        heights[-1] = 0
    return [reward + gamma * heights[t + 1] - heights[t] for t, reward in enumerate(rewards)]
