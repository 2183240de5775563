"""The dealt games: their rules, and their agreement with the models."""

from collections import Counter, defaultdict
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from common import TAXI, random_mdp, table
from gymnasium.envs.toy_text import BlackjackEnv
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

import blackjack_lab as bl
from blackjack_lab.games.task import task_of
from blackjack_lab.model.sampler import make_sampler
from blackjack_lab.model.tally import make_tally
from blackjack_lab.model.uniform import FRACTION_BITS

STICK, HIT, DOUBLE, SPLIT, SURRENDER = range(5)


def stacked(cards, **rules):
    """A table that deals these cards: the dealer's two, the player's two, then the rest."""
    game, deck = table(render_mode="ansi", **rules).unwrapped, iter(cards)
    game.np_random = SimpleNamespace(random=lambda: (next(deck) - 0.5) / 13)
    _, info = game.reset()
    return game, info["action_mask"].tolist()


@pytest.mark.parametrize(
    ("cards", "rules", "actions", "rewards"),
    [
        ([10, 7, 5, 6, 10], {}, [DOUBLE], [2]),
        ([10, 7, 10, 6, 10], {}, [DOUBLE], [-2]),
        ([10, 7, 10, 6], {"surrender": True}, [SURRENDER], [-0.5]),
        ([10, 7, 1, 10], {"natural_pays": 1.2}, [STICK], [1.2]),
        ([1, 10, 1, 10], {}, [STICK], [0]),
        ([1, 6, 10, 8, 3], {}, [STICK], [1]),
        ([1, 6, 10, 8, 3], {"hit_soft_17": True}, [STICK], [-1]),
        ([10, 6, 8, 8, 10, 2, 10, 1, 9], {}, [SPLIT, STICK, STICK], [0, 0, -1]),  # 18, and then 19: no natural
        ([10, 7, 1, 1, 10, 1, 7], {"max_hands": 4}, [SPLIT, STICK, STICK], [0, 1, -1]),  # 21 is no natural
    ],
)
def test_casino_payouts(cards, rules, actions, rewards):
    game, _ = stacked(cards, **rules)
    steps = [game.step(action) for action in actions]
    assert [step[1] for step in steps] == rewards
    assert [step[2] for step in steps] == [False] * (len(actions) - 1) + [True]


def test_casino_masks():
    assert stacked([10, 7, 8, 8], surrender=True)[1] == [1, 1, 1, 1, 1]
    assert stacked([10, 7, 8, 8], double=False, max_hands=1)[1] == [1, 1, 0, 0, 0]
    assert stacked([10, 1, 8, 8], surrender=True)[1] == [1, 0, 0, 0, 0]  # the dealer peeked
    for cards, rules, mask in [
        ([8, 8, 8], {}, [1, 1, 1, 0, 0]),
        ([8, 8, 8], {"max_hands": 3, "double_after_split": False, "surrender": True}, [1, 1, 0, 1, 0]),
        ([1, 1, 1], {"max_hands": 4}, [1, 0, 0, 0, 0]),
    ]:
        found = stacked([10, 7, *cards], **rules)[0].step(SPLIT)[4]["action_mask"]
        assert (found.tolist(), found.dtype) == (mask, np.int8)


def test_casino_refuses_bad_play_and_hides_the_hole_card():
    game, _ = stacked([10, 7, 9, 8])
    assert game.render() == "Dealer: 10 ?\nPlayer: 9 8 (17) <- to play"
    for action in SPLIT, 7, "hit", 1.0, None:
        with pytest.raises(ValueError, match="not legal"):
            game.step(action)
    game.step(np.int64(STICK))
    assert game.render().startswith("Dealer: 10 7 (17)")
    with pytest.raises(gym.error.ResetNeeded, match="round is over"):
        game.step(STICK)


def test_remembering_the_first_split_hand_gains_nothing():
    """With one dealer for both hands, a 16 that won would show that the dealer has bust, and the next 16 would win."""
    game, second_pay = table(cards=[0, 0, 0, 0, 0, 0, 1, 9, 0, 1]).unwrapped, defaultdict(list)
    for seed in range(3_000):
        observation, info = game.reset(seed=None if seed else 0)
        if observation[:2] == (16, 8) and info["action_mask"][SPLIT]:
            game.step(SPLIT)
            observation, first_pay, *_ = game.step(STICK)
            if observation[0] == 16:
                second_pay[first_pay].append(game.step(STICK)[1])
                assert game.render().count("Dealer") == 2
    exact = bl.solve(game).q[16, 8, 0, 2, 1, 0, 0][STICK]
    for first_pay in -1, 1:
        pays = second_pay[first_pay]
        assert len(pays) > 100 and np.mean(pays) == pytest.approx(exact, abs=4 * np.std(pays) / len(pays) ** 0.5)


@pytest.mark.parametrize("name", ["Casino-v0", "Shoe-v0"])
@pytest.mark.parametrize("given", [{}, {"mask": None}, {"mask": None, "probability": None}])
def test_samples_are_legal_however_they_are_asked_for(name, given):
    env, games = gym.make(f"blackjack_lab/{name}"), gym.make_vec(f"blackjack_lab/{name}", 4)
    env.action_space.seed(0)
    for seed in range(100):
        mask = env.reset(seed=seed)[1]["action_mask"]
        assert mask[env.action_space.sample(**given)]
    games.action_space.seed(0)
    info, taken = games.reset(seed=0)[1], set()
    for _ in range(200):
        actions = games.action_space.sample(**given)
        assert info["action_mask"][range(4), actions].all()
        info, taken = games.step(actions)[4], taken | set(actions)
    assert taken == {STICK, HIT, DOUBLE, SPLIT}


@pytest.mark.parametrize("rule", [{"max_hands": 5}, {"surrender": "no"}, {"natural_pays": float("nan")}])
def test_bad_rules(rule):
    with pytest.raises((ValueError, TypeError), match=next(iter(rule))):
        table(**rule)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Casino-v0", "RandomWalk-v0", "WindyGridworld-v0", "MaximisationBias-v0"])
@pytest.mark.parametrize("seed", range(12))
def test_check_env(name, seed):
    game = gym.make(f"blackjack_lab/{name}").unwrapped
    game.action_space.seed(seed)  # check_env plays random actions
    check_env(game)


@pytest.mark.parametrize("rules", [{"surrender": True, "max_hands": 4}, {"double": False, "max_hands": 1}])
def test_check_env_under_other_rules(rules):
    check_env(table(**rules).unwrapped)


@pytest.mark.parametrize(
    ("make", "rounds"),
    [
        (lambda: gym.make("Blackjack-v1"), 30_000),
        (lambda: gym.make("Blackjack-v1", sab=False), 30_000),
        (lambda: gym.make("Blackjack-v1", sab=False, natural=True), 30_000),
        (table, 60_000),
        (lambda: table(max_hands=4, hit_soft_17=True, surrender=True, double_after_split=False), 60_000),
    ],
)
def test_dealt_hands_agree_with_the_model(make, rounds):
    """Play at random, splitting whenever we can. Each dealt step must be one that the model allows,
    and what follows must average out to the model's value, for each kind of step."""
    env, rng = make(), np.random.default_rng(0)
    task = task_of(env)
    model, legal = task.model, task.legal
    weights = legal * np.array([1, 1, 1, 100, 0.3][: model.n_actions])
    policy = weights / weights.sum(axis=1, keepdims=True)
    exact = bl.evaluate(env, task.unfold(policy))
    after = np.where(model.next_state < 0, -1, model.row[model.next_state])
    steps = model.row[model.pair // model.n_actions], model.pair % model.n_actions, model.reward, after
    possible = set(zip(*(column.tolist() for column in steps), strict=True))

    surprises, starts, limits = defaultdict(list), Counter(), policy.cumsum(axis=1)
    env.reset(seed=0)
    for _ in range(rounds):
        observation, info = env.reset()
        row = task.row_of(observation)
        starts[row] += 1
        while row >= 0:
            assert list(info.get("action_mask", [1, 1])) == legal[row].tolist()
            action = int(limits[row].searchsorted(rng.random()))
            following, reward, terminated, _, info = env.step(action)
            next_row = -1 if terminated else task.row_of(following)
            assert (row, action, reward, next_row) in possible
            surprise = reward + (0 if terminated else exact.rows.v[next_row]) - exact.rows.q[row, action]
            total, upcard, soft, *rest = observation
            for kind in ("total", total, soft, action), ("upcard", upcard, action), ("split", *rest[:3], action):
                surprises[kind].append(surprise)
            observation, row = following, next_row

    scores = [
        np.mean(found) / (np.std(found) + 1e-9) * len(found) ** 0.5 for found in surprises.values() if len(found) > 200
    ]
    assert len(scores) > 40
    assert np.abs(scores).max() < 4.5 and np.mean(np.square(scores)) < 1.6
    expected = np.bincount(model.row, model.start) * rounds
    chi_squared = [(starts[row] - expected[row]) ** 2 / expected[row] for row in np.flatnonzero(expected)]
    assert np.mean(chi_squared) < 1.35


@given(st.integers(0, 10**6))
def test_alias_tables_hold_the_models_probabilities(seed):
    rng = np.random.default_rng(seed)
    chances = rng.dirichlet(np.full(rng.integers(1, 30), rng.choice([0.3, 1, 100])))
    model = task_of(bl.TableEnv({0: {0: [(p, 0, k, True) for k, p in enumerate(chances)]}})).model
    sampler = make_sampler(model, rng, make_tally(10))
    slots = sampler.outcomes.reshape(-1, 2)[: sampler.first[1]]
    keep = np.minimum(slots["keep"][:, 0] / 2**FRACTION_BITS, 1)
    found = np.bincount(slots["reward"].astype(int).ravel(), np.column_stack([keep, 1 - keep]).ravel(), len(chances))
    assert found / len(slots) == pytest.approx(chances, abs=1e-11)


class Stingy(BlackjackEnv):
    def step(self, action):
        observation, _, *rest = super().step(action)
        return observation, -1.0, *rest


def patched():
    env = gym.make("Blackjack-v1")
    step = env.unwrapped.step
    env.unwrapped.step = lambda action: (*(found := step(action))[:1], -1.0, *found[2:])
    return env


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (Stingy, "subclass"),
        (patched, "replaced"),
        (lambda: gym.wrappers.TransformReward(gym.make("Blackjack-v1"), lambda reward: -1.0), "TransformReward"),
    ],
)
def test_a_changed_game_is_played_for_real(make, reason):
    run = bl.train(bl.sarsa, make(), episodes=200, seed=0)
    assert run.total_reward == -run.steps
    assert "Not graded" in repr(run)
    with pytest.raises(ValueError, match=reason):
        bl.solve(make())


def test_a_fickle_passenger_has_no_model():
    with pytest.raises(ValueError, match="fickle"):
        bl.solve(gym.make(TAXI, fickle_passenger=True))


def test_a_table_env_deals_what_its_model_says():
    env = random_mdp(3)
    best = bl.solve(env)
    run = bl.train(bl.mc_prediction, env, policy=best, episodes=5_000, seed=0, compiled=False)
    assert run.error < 0.08
