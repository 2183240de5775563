"""The shoe: its rules, its compiled twin, and the published values."""

import copy
from collections import Counter

import gymnasium as gym
import numba
import numpy as np
import pytest
from common import LEARNERS, bold, needs, table
from gymnasium.utils.env_checker import check_env

import blackjack_lab as bl
from blackjack_lab.games import card_table, dealing, shoe
from blackjack_lab.games.card_table import DEALER
from blackjack_lab.games.task import task_of
from blackjack_lab.model.tally import make_tally
from blackjack_lab.model.uniform import make_rng

STICK, HIT, DOUBLE, SPLIT, SURRENDER = range(5)
HI_LO = np.array([-1, 1, 1, 1, 1, 1, 0, 0, 0, -1])
DECK = np.array([4] * 9 + [16])
WILD = {"max_hands": 4, "surrender": True, "hit_soft_17": True}


def make(**options):
    return gym.make("blackjack_lab/Shoe-v0", **options)


def split_if_possible(env, info):
    return SPLIT if info["action_mask"][SPLIT] else env.action_space.sample()


def face_up(game):
    cards = [card for hand in game.hands for card in hand] + (game.dealer if game.over else game.dealer[:1])
    return np.bincount(cards, minlength=11)[1:]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"tags": HI_LO}, {"decks": 1, "penetration": 1, **WILD}, {"penetration": 0}])
def test_check_env(options):
    check_env(make(**options).unwrapped)


@pytest.mark.parametrize(
    "option",
    [
        *({"decks": decks} for decks in (0, 9, 2.5, "6", True)),
        *({"penetration": depth} for depth in (-0.1, 75, float("nan"), None)),
        *({"tags": tags} for tags in ("hi-lo", True, [1] * 9, [1] * 13, ["1"] * 10, [np.nan] * 10, set(range(10)))),
        {"max_hands": 0},
        {"cards": DECK},
        {"deks": 6},
    ],
)
def test_bad_options_are_refused_by_name(option):
    with pytest.raises((ValueError, TypeError), match=next(iter(option))):
        make(**option)


@pytest.mark.parametrize(("decks", "penetration"), [(1, 0), (1, 0.5), (2, 0.75), (6, 0.75)])
def test_info_and_count_are_what_a_player_could_keep_track_of(decks, penetration):
    env = make(decks=decks, penetration=penetration, tags=HI_LO, **WILD)
    env.action_space.seed(0)
    earlier, shuffles = np.zeros(10, dtype=int), 0
    for number in range(600):
        observation, info = env.reset(seed=None if number else 0)
        assert info["shuffled"] == (number == 0 or earlier.sum() >= penetration * 52 * decks)
        if info["shuffled"]:
            earlier, shuffles = np.zeros(10, dtype=int), shuffles + 1
        while True:
            seen = earlier + face_up(env.unwrapped)
            assert info["seen"].tolist() == seen.tolist()
            assert info["in_shoe"].tolist() == (decks * DECK - earlier).tolist()
            assert observation[-1] == np.clip(seen @ HI_LO * 52 // (52 * decks - seen.sum()), -6, 6)
            assert env.unwrapped.table.dealt <= env.unwrapped.table.mixed  # no card that was left unshuffled
            if env.unwrapped.over:
                break
            observation, reward, terminated, _, info = env.step(split_if_possible(env, info))
            assert terminated or reward == 0
        earlier = seen
    assert shuffles > 10


def test_the_hidden_card_of_an_abandoned_round_is_counted():
    env = make(decks=1, tags=HI_LO)
    for number in range(100):
        observation, info = env.reset(seed=None if number else 0)
        assert observation[-1] == np.clip(info["seen"] @ HI_LO * 52 // (52 - info["seen"].sum()), -6, 6)


def test_it_cannot_run_out_of_cards():
    env = make(decks=1, penetration=1, tags=HI_LO, **WILD)
    game, emptied = env.unwrapped, 0
    env.action_space.seed(0)
    for number in range(1500):
        _, info = env.reset(seed=None if number else 0)
        fresh, at_first = info["shuffled"], info["in_shoe"].tolist()
        while not game.over:
            observation, *_, info = env.step(split_if_possible(env, info))
            assert observation in env.observation_space and info["in_shoe"].tolist() == at_first
        emptied += info["shuffled"] and not fresh
        assert (face_up(game) <= info["seen"]).all() and (info["seen"] <= DECK).all()
        left = np.bincount(game.table.shoe[game.table.dealt : 52], minlength=11)[1:]
        assert (left + info["seen"]).tolist() == DECK.tolist()
        assert game.table.running / card_table.POINT == info["seen"] @ HI_LO
    assert emptied > 30


@pytest.mark.parametrize(
    ("cards", "actions", "rewards", "dealer"),
    [
        ([10, 6, 8, 8, 10, 3, 9, 2], [SPLIT, STICK, DOUBLE], [0, 0, 2], [10, 6, 2]),  # 18 draws, and 20 wins double
        ([10, 6, 8, 8, 3, 10, 10, 2], [SPLIT, DOUBLE, STICK], [0, 0, 2], [10, 6, 2]),  # the same, the other way round
        ([10, 6, 8, 8, 6, 10, 10, 10], [SPLIT, HIT, STICK], [0, 0, 0], [10, 6, 10]),  # a bust loses, come what may
        ([10, 6, 8, 8, 10, 6, 10, 4], [SPLIT, STICK, HIT], [0, 0, -2], [10, 6, 4]),
        ([10, 6, 8, 8, 6, 10, 6, 10], [SPLIT, HIT, HIT], [0, 0, -2], [10, 6]),  # nobody is left to play against
        ([10, 7, 1, 1, 10, 10], [SPLIT, STICK, STICK], [0, 0, 2], [10, 7]),  # 21 after a split is no natural
        ([10, 6, 1, 10], [STICK], [1.5], [10, 6]),
        ([10, 1, 10, 10], [STICK], [-1], [10, 1]),
    ],
)
def test_the_dealer_plays_last_and_pays_at_the_end(cards, actions, rewards, dealer):
    game = make().unwrapped
    game.table.shoe[: len(cards)], game.table.dealt, game.table.mixed = cards, 0, 100
    game.reset()
    steps = [game.step(action) for action in actions]
    assert ([step[1] for step in steps], game.dealer, game.over) == (rewards, dealer, True)
    assert game.table.dealt == len(cards)
    assert sum(step[4]["advance"] for step in steps) == pytest.approx(0)


def test_the_true_count_is_rounded_down_exactly():
    """Each running count at which it steps up, and the one below; and the largest that tags allow."""
    point = card_table.POINT
    for unseen in range(1, 417):
        steps = [-(-count * unseen * point // 52) for count in range(-7, 8)]
        largest = 100 * point * (416 - unseen)
        for running in *steps, *(step - 1 for step in steps), largest, -largest:
            found = card_table.true_count(card_table.Table(size=416, dealt=416 - unseen, running=running))
            assert found == min(max(52 * running // (point * unseen), -6), 6)


@numba.njit
def places_after_shuffles(table, rng, held, shuffles):
    """The shoe has run out, with some cards on the table. The others are numbered, and go back in."""
    times = np.zeros((52 - held, 52 - held))
    for _ in range(shuffles):
        table.dealt, table.discards, table.tallied = 52, 52 - held, 52
        for place in range(52):
            table.shoe[place] = place if place < 52 - held else 0
        card_table.mix(table, rng, 1)
        for place in range(held, 52):
            times[place - held, table.shoe[place]] += 1
    return times


@pytest.mark.parametrize("held", [0, 5, 6, 7])
def test_a_shuffle_puts_each_card_in_each_place_equally_often(held):
    times = places_after_shuffles(card_table.Table(size=52, cut=49), make_rng(0), held, 500_000)
    expected = 500_000 / (52 - held)
    assert np.abs(times - expected).max() < 5.5 * expected**0.5


def test_a_seed_starts_a_new_shoe_and_a_copy_deals_the_same():
    env = make(tags=HI_LO)
    first = [env.reset(seed=None if number else 5)[0] for number in range(30)]
    assert [env.reset(seed=None if number else 5)[0] for number in range(30)] == first
    twin = copy.deepcopy(env)
    assert [env.reset()[0] for _ in range(30)] == [twin.reset()[0] for _ in range(30)]


@bl.learner(tables=lambda states, actions: {"log": np.zeros((12_000, 4)), "at": np.zeros(1, dtype=int)})
def diarist(world, agent):
    state, terminated = world.reset(), False
    while not terminated:
        at = agent.at[0]
        action = SPLIT if agent.q[state, SPLIT] == 0 else agent.legal[state, at % agent.n_legal[state]]
        next_state, reward, terminated, _ = world.step(action)
        agent.log[at, 0], agent.log[at, 1], agent.log[at, 2] = state, action, reward
        agent.log[at, 3] = world.in_shoe(1 + at % 10)
        state, agent.at[0] = next_state, at + 1


@pytest.mark.parametrize("options", [{"tags": HI_LO}, {"decks": 1, "penetration": 1, **WILD}])
def test_compiled_and_stepped_play_agree_card_for_card(options):
    env = make(**options)
    run, task = bl.train(diarist, env, episodes=4_000, seed=3), task_of(env)
    assert run.note == ""
    env.unwrapped.np_random, terminated = make_rng(3), True
    for at, (state, action, reward, in_shoe) in enumerate(run.tables["log"][: run.steps]):
        if terminated:
            observation, info = env.reset()
        assert task.row_of(observation) == state and info["action_mask"].tolist() == task.legal[int(state)].tolist()
        observation, paid, terminated, _, info = env.step(int(action))
        assert (paid + info["advance"], info["in_shoe"][at % 10]) == (reward, in_shoe)


def test_a_learner_sees_the_same_world_when_it_is_stepped():
    run = bl.train(diarist, make(decks=1), episodes=2_000, seed=0, compiled=False)
    _, _, reward, in_shoe = run.tables["log"][: run.steps].T
    assert set(in_shoe[::10]) == {0, 1, 2, 3, 4} and in_shoe[9::10].max() == 16
    assert (reward % 0.5 != 0).any() and 2 * run.total_reward == pytest.approx(round(2 * run.total_reward))


@bl.learner(tables=lambda states, actions: {"sums": np.zeros(2)})
def splitter(world, agent):
    state, terminated, discount = world.reset(), False, 1.0
    while not terminated:
        earned = world.tally.earned[0]
        state, reward, terminated, _ = world.step(SPLIT if agent.q[state, SPLIT] == 0 else STICK)
        agent.sums[0] += discount * reward
        agent.sums[1] += discount * (world.tally.earned[0] - earned)
        discount *= agent.gamma


@pytest.mark.parametrize("compiled", [True, False])
def test_advances_change_no_discounted_return(compiled):
    run = bl.train(splitter, make(max_hands=4), episodes=150, gamma=0.5, seed=0, compiled=compiled)
    with_advances, as_paid = run.tables["sums"]
    assert run.steps > 180 and with_advances == pytest.approx(as_paid)


@pytest.mark.parametrize("action", [SURRENDER, 5, -1, 64, 0.5])
def test_the_world_refuses_an_illegal_action(action):
    world = shoe.make_world(make().unwrapped, 1.0, make_rng(0), make_tally(100))
    world.reset()
    with pytest.raises(ValueError, match="not legal"):
        world.step(action)


@pytest.mark.slow
@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_learns_at_the_shoe(learner):
    env = make()
    run = bl.train(learner, env, episodes=5_000_000, seed=0, **needs(learner))
    if needs(learner):
        exact = bl.evaluate(table(), bold).v
        assert np.average(np.abs(run.v - exact), weights=run.visits.sum(axis=-1)) < 0.02
    else:
        assert bl.evaluate(table(), run).value > -0.025


def test_q_learning_splits_well_though_the_round_is_paid_at_its_end():
    run = bl.train(bl.q_learning, make(), episodes=10_000_000, epsilon=0.3, seed=0)
    eights = 16, 6, 0, 2, 0, 0, 0
    assert run.q[eights][SPLIT] == pytest.approx(bl.solve(table()).q[eights][SPLIT], abs=0.12)
    assert bl.evaluate(table(), run).value > -0.012


def test_solve_refuses_a_shoe_and_points_to_its_key():
    for grade in bl.solve, lambda env: bl.evaluate(env, bold):
        with pytest.raises(ValueError, match=r'simulate.*Casino-v0", cards='):
            grade(make())


def test_a_chart_is_played_at_every_count_and_drawn_for_a_count_of_0():
    env, chart = make(tags=HI_LO), bl.to_chart(bl.solve(table()))
    assert bl.simulate(env, chart, seed=0) == bl.simulate(make(), chart, seed=0)
    assert bl.simulate(env, bl.solve(table()), seed=0) == bl.simulate(make(), bl.solve(table()), seed=0)
    run = bl.train(bl.sarsa, env, policy=lambda seen: int(seen[-1] == 0 and seen[0] < 17), episodes=200_000, seed=0)
    assert Counter(bl.to_chart(run).loc["12":"16"].values.ravel()) == {"H": 50}


def test_a_count_can_be_learned_under_any_rules():
    assert bl.train(bl.q_learning, make(tags=HI_LO, **WILD), episodes=1_000, seed=0).steps > 1_000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("decks", "published", "own_chart"), [(1, 0.10066, 0.06), (4, -0.41424, 0.005), (6, -0.46665, 0.003)]
)
def test_published_returns(decks, published, own_chart):
    """Those are for each shoe's own basic strategy. `own_chart` allows for what that adds to the endless deck's."""
    found = bl.simulate(make(decks=decks, penetration=0), bl.solve(table()), episodes=150_000_000, seed=1)
    margin = 3.5 * 100 * found.error
    assert published - own_chart - margin < 100 * found.value < published + margin


def test_one_deck_is_about_an_even_game():
    found = bl.simulate(make(decks=1, penetration=0), bl.solve(table()), episodes=20_000_000, seed=1)
    assert found.value == pytest.approx(0.0010066, abs=3.5 * found.error + 0.0006)


@bl.learner(tables=lambda states, actions: {"busts": np.zeros((11, 2))})
def watch_the_dealer(world, agent):
    """The dealer draws to 17 in every round, whatever the player holds."""
    world.reset()
    table = world.table
    if not table.dealer_natural:
        dealing.play_dealer(table, world.rules, world.rng)
        agent.busts[table.held[DEALER][0], int(dealing.total_at(table, DEALER) > 21)] += 1
    world.step(STICK)


@pytest.mark.slow
def test_published_dealers_odds():
    busts = bl.train(watch_the_dealer, make(decks=1, penetration=0), episodes=30_000_000, seed=0).tables["busts"]
    for upcard, published in {2: 0.352973, 5: 0.428905, 10: 0.232499, 1: 0.169815}.items():
        rounds = busts[upcard].sum()
        assert busts[upcard, 1] / rounds == pytest.approx(published, abs=3.5 * 0.5 / rounds**0.5)


def test_the_key_gives_the_effects_of_removal():
    usual = bl.solve(table()).value
    effects = [100 * (bl.solve(table(cards=DECK - one)).value - usual) for one in np.eye(10)]
    recursion = [-0.582, 0.387, 0.460, 0.618, 0.801, 0.455, 0.293, -0.014, -0.200, -0.494]
    griffin = [-0.61, 0.38, 0.44, 0.55, 0.69, 0.46, 0.28, 0, -0.18, -0.51]
    assert effects == pytest.approx(recursion, abs=0.001) and effects == pytest.approx(griffin, abs=0.12)


def at_count(count):
    return bl.solve(table(cards=DECK * (1 - HI_LO * count / 40)))


@pytest.mark.parametrize(("total", "upcard", "index"), [(16, 10, 0.1), (15, 10, 4.3), (12, 3, 1.4), (12, 2, 3.1)])
def test_the_key_gives_the_index_plays(total, upcard, index):
    plays = [at_count(count).policy[total, upcard, 0, 1, 0, 0, 0].argmax() for count in (index - 0.1, index + 0.1)]
    assert plays == [HIT, STICK]


def test_the_key_gives_the_return_at_each_count():
    assert [100 * at_count(count).value for count in (0, 1, 4)] == pytest.approx([-0.570, -0.048, 1.46], abs=0.005)


@pytest.mark.parametrize("cards", [[1] * 9, [0] * 10, [-1] + [4] * 9, "A23456789T", [np.inf] * 10])
def test_bad_cards(cards):
    with pytest.raises((ValueError, TypeError), match="cards"):
        table(cards=cards)


@pytest.mark.parametrize("cards", [[9, 0, 0, 0, 1, 1, 0, 0, 0, 5], [1] * 9 + [0], [1] + [0] * 9, [0] * 9 + [1]])
def test_a_strange_deck_is_dealt_as_its_model_says(cards):
    env = table(cards=cards)
    best = bl.solve(env)
    dealt = bl.simulate(gym.Wrapper(env), lambda seen: best.policy[seen].argmax(), episodes=4_000, seed=0)
    assert dealt.value == pytest.approx(best.value, abs=4 * dealt.error + 1e-9)


def test_an_observation_indexes_a_table_whatever_the_sign_of_its_count():
    env = gym.make("blackjack_lab/Shoe-v0", decks=1, tags=(-1, 1, 1, 1, 1, 1, 0, 0, 0, -1), max_hands=1)
    run = bl.train(bl.sarsa, env, episodes=20_000, seed=0, policy=lambda seen: int(seen[0] == 16 and seen[-1] == -2))
    hits = [run.visits[16, 10, 0, 1, 0, 0, 0, count][HIT] > 0 for count in range(-6, 7)]
    assert hits == [count == -2 for count in range(-6, 7)]
    again = bl.train(bl.sarsa, env, episodes=20_000, seed=0, policy=run.policy)
    assert np.array_equal(again.q, run.q)
