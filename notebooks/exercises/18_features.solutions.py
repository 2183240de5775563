"""Solutions to lesson 18."""


def band_features(total, bands):
    return [int(low <= total <= high) for low, high in bands]


def linear_step(w, x, target, alpha):
    return w + alpha * (target - w @ x) * x


def linear_q_update(w, x, action, reward, next_x, terminated, alpha):
    target = reward if terminated else reward + (w @ next_x).max()
    w[action] += alpha * (target - w[action] @ x) * x
