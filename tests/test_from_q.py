"""Students' own tables, in the forms that they keep them."""

import copy
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import blackjack_lab as bl

HANDS = [(t, u, a) for t in range(4, 22) for u in range(1, 11) for a in (0, 1) if t >= 12 or not a]
BEST = -0.043113105413


def numpy_key(hand):
    return np.int64(hand[0]), np.int8(hand[1]), np.bool_(hand[2])


def as_array(q):
    array = np.zeros((32, 11, 2, 2))
    for hand in q:
        array[hand] = q[hand]
    return array


FORMS = {
    "arrays": lambda q: defaultdict(lambda: np.zeros(2), q),
    "lists": lambda q: {numpy_key(hand): list(q[hand]) for hand in q},
    "pairs": lambda q: defaultdict(float, {(hand, np.int64(a)): q[hand][a] for hand in q for a in (0, 1)}),
    "flat": lambda q: {(*hand, a): q[hand][a] for hand in q for a in (0, 1)},
    "nested": lambda q: defaultdict(lambda: defaultdict(float), {h: {1: q[h][1], 0: q[h][0]} for h in q}),
    "deep": lambda q: {t: {u: {h[2]: q[h] for h in q if h[:2] == (t, u)} for u in range(1, 11)} for t in range(22)},
    "array": as_array,
}


@pytest.fixture
def exact(env):
    return {hand: bl.solve(env).q[hand] for hand in HANDS}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_the_same_table(env, exact, form):
    exact[16, 10, 0] = np.array([-0.25, -0.75])
    del exact[13, 2, 1]
    Q = FORMS[form](exact)
    before = repr(copy.deepcopy(Q))
    run = bl.from_q(Q, env)
    assert np.array_equal(run.q, as_array(exact)) and run.v[16, 10, 0] == -0.25
    assert run.policy[16, 10, 0].tolist() == [1, 0] and run.policy[13, 2, 1].tolist() == [0.5, 0.5]
    assert run.value == approx(bl.evaluate(env, run.policy).value) and run.regret == approx(BEST - run.value)
    assert "279 of 280 states visited" in repr(run)

    for table in [run] if form == "array" else [run, Q]:
        chart, wrong = bl.to_chart(table, env), bl.grade(env, table)
        assert (chart.loc["16", "10"], chart.loc["A,2", "2"]) == ("S", "")
        assert set(wrong.hand) == {"16", "A,2"} and wrong.cost.sum() == approx(run.regret)
        assert bl.evaluate(env, table).value == approx(run.value)
        assert "1 wrong cell; 1 unvisited" in bl.plot_policy(table, env).get_label()
        assert "your table" in bl.plot_values(table, env).get_label()
        assert bl.doubling_shortcut(table).loc["11", "6"] == "D"
    assert repr(Q) == before


def test_an_entry_that_a_dict_lacks_is_its_default(env):
    hand = 20, 10, 0
    for Q, q in [
        ({(hand, 1): -0.9}, [0, -0.9]),
        (defaultdict(lambda: 1.0, {(hand, 0): 0.4, ((19, 10, 0), 0): 1.0, (None, None): 1.0}), [0.4, 1]),
        (defaultdict(lambda: defaultdict(lambda: -2), {hand: {1: -0.9}}), [-2, -0.9]),
    ]:
        run = bl.from_q(Q, env)
        assert run.q[hand].tolist() == q and "1 of 280" in repr(run)


def test_rows_at_their_starting_value_are_blank(env):
    Q = np.ones((32, 11, 2, 2))
    Q[20, 10, 0] = 0.4, -0.9
    Q[25, 10, 0] = -1  # a bust hand is an observation too
    assert "1 of 280" in repr(bl.from_q(Q, env))
    assert "0 of 280" in repr(bl.from_q(defaultdict(float), env))


def test_illegal_actions_are_never_greedy(casino):
    best = bl.solve(casino)
    assert bl.from_q(np.nan_to_num(best.q, neginf=0), casino).regret == 0


def test_other_games_and_discounts(cliff):
    q = bl.solve(cliff).q
    pairs = {(np.int64(s), a): q[s, a] for s in range(48) for a in range(4)}
    for Q in q, q.tolist(), dict(enumerate(q)), pairs, pd.DataFrame(q)[::-1]:
        assert bl.from_q(Q, cliff).value == approx(-13)
    assert bl.from_q(q, cliff, gamma=0.5).value == approx(-2 + 2**-12)
    named = bl.TableEnv(
        {"a": {0: [(1, ("b", 1), 0, False)], 1: [(1, None, 1, True)]}, ("b", 1): {0: [(1, 0, 3, True)]}}
    )
    assert bl.from_q({("a", 0): 3, ("a", 1): 1, (("b", 1), 0): 3}, named).value == 3


def test_a_game_with_no_model_is_drawn_but_not_graded():
    env = gym.Wrapper(gym.make("CliffWalking-v1"))
    run = bl.from_q({36: [-1, -2, -3, -4]}, env)
    assert run.v[36] == -1 and "Not graded" in repr(run)
    assert "Exact" not in bl.plot_policy({36: 0}, env).get_label()
    with pytest.raises(ValueError, match="no values to draw"):
        bl.plot_policy({36: 0}, env, view="values")


def test_a_dict_of_actions_or_of_probabilities_is_a_policy(env):
    def value(policy):
        return bl.evaluate(env, policy).value

    actions = {hand: int(hand[0] < 20) for hand in HANDS}
    assert value(actions) == value(defaultdict(int, {h: 1 for h in HANDS if h[0] < 20})) == value(lambda o: o[0] < 20)
    soft = value(lambda hand: [0.2, 0.8])
    assert value(dict.fromkeys(HANDS, (0.2, 0.8))) == value({h: {0: 0.2, 1: 0.8} for h in HANDS}) == soft
    assert value(defaultdict(lambda: [0.2, 0.8], {HANDS[0]: [0.2, 0.8]})) == soft
    assert bl.train(bl.mc_prediction, env, policy=actions, episodes=10).policy[19, 2, 0].tolist() == [0, 1]
    del actions[16, 10, 0]
    assert bl.to_chart(actions, env).loc["16", ["9", "10"]].tolist() == ["H", ""]
    assert "at random in the states that it leaves out (1)" in repr(bl.evaluate(env, actions))
    with pytest.raises(ValueError, match="draws random numbers"):
        value(defaultdict(env.action_space.sample, actions))


def test_arguments_may_come_either_way_round(env, exact):
    assert bl.from_q(env, exact).value == bl.evaluate(exact, env).value == approx(BEST)
    assert bl.grade(exact, env).empty and bl.to_chart(env, exact).equals(bl.to_chart(bl.solve(env)))
    for plot in bl.plot_policy, bl.plot_values:
        assert plot(env, exact).get_label() == plot(exact, env).get_label()
    with pytest.raises(TypeError, match="needs env="):
        bl.to_chart(exact)


@pytest.mark.parametrize(
    "relaid",
    [
        lambda q: q[12:22, 1:],
        lambda q: q[:22],
        lambda q: q.transpose(2, 0, 1, 3),
        lambda q: q.reshape(-1, 2),
        lambda q: np.roll(q, -1, axis=1),
        lambda q: np.roll(q, -4, axis=0),
        lambda q: q.swapaxes(2, 3),
    ],
)
def test_another_layout_is_refused_with_the_recipe(env, relaid):
    with pytest.raises(ValueError, match=r"pass a dict.*\{\(t, u, a\): "):
        bl.from_q(relaid(bl.solve(env).q), env)


def test_the_recipe_works(env):
    Q = bl.solve(env).q[12:22, 1:]
    with pytest.raises(ValueError) as refusal:
        bl.from_q(Q, env)
    recipe = "{" + str(refusal.value).partition("{")[2]
    assert np.array_equal(bl.from_q(eval(recipe, {"Q": Q}), env).q[12:22, 1:], Q)


@pytest.mark.parametrize(
    ("Q", "words"),
    [
        ({(10, 16, 0): [1, 2]}, r"Q\[\(10, 16, 0\)\]\[0\] is no entry"),
        ({(16, 10, 0): [1, 2], (16, 11, 0): [1, 2]}, "16, 11, 0"),
        ({(16, 10, 0): [1, 2, 3]}, "2 actions"),
        ({(16, 10, 0): {"hit": 1}}, "numbered from 0"),
        ({"(16, 10, 0)": [0, 0]}, "no entry"),
        ({(16, 10): [1, 2]}, "no entry"),
        ({(16, 10, 0): 0.5}, "one number for each state"),
        ({(16, 10, 0): [np.nan, 1]}, r"\[nan, 1.0\] at \(16, 10, 0\)"),
        ({(16, 10, 0): None}, "must hold numbers"),
        ({((16, 10), 1): 0.5}, "no entry"),
        (({(16, 10, 0): [1, 2]}, [1, -1]), "tuple of several results"),
        (None, "not None"),
    ],
)
def test_what_is_no_table(env, Q, words):
    with pytest.raises((ValueError, TypeError), match=words):
        bl.from_q(Q, env)


def test_an_array_of_values_is_not_taken_for_a_policy(env):
    with pytest.raises(ValueError, match=r"pass bl.from_q"):
        bl.plot_policy(bl.solve(env).q, env)


def test_a_dataframe_of_values_is_not_taken_for_a_chart(cliff):
    values = pd.DataFrame(bl.solve(cliff).q)
    with pytest.raises(ValueError, match=r"no chart. For action values, pass bl.from_q"):
        bl.plot_policy(values, cliff)
    assert bl.from_q(values, cliff).value == -13
