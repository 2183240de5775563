"""What each picture says, read from it as a student would: by row label, column label and colour."""

import io

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from common import TAXI, bold
from matplotlib.colors import to_hex
from PIL import Image
from pytest import approx

import blackjack_lab as bl
from blackjack_lab.plots import views
from blackjack_lab.plots.boards import board_of
from blackjack_lab.plots.curves import curves_of
from blackjack_lab.plots.figure import to_png
from blackjack_lab.plots.paint import BLANK, PLAYS, cost_view, policy_view, values_view
from blackjack_lab.plots.views import VIEWS, compose

HARD, SOFT, PAIR = range(3)


def spot(sheet, hand, upcard, panel=HARD):
    """Where a hand's row meets an upcard's column."""
    top = next(word.y for word in sheet.words if word.text == "A")
    columns = sorted((word for word in sheet.words if word.y == top), key=lambda word: word.x)[10 * panel :][:10]
    labels = [word for word in sheet.words if word.text == hand and word.y > top and word.x < columns[0].x - 15]
    nearest = max(labels, key=lambda word: word.x)
    return next(word.x for word in columns if word.text == upcard), nearest.y


def read(sheet, hand, upcard, panel=HARD):
    x, y = spot(sheet, hand, upcard, panel)
    return "".join(word.text for word in sheet.words if abs(word.x - x) < 5 and abs(word.y - y) < 5)


def colour(sheet, hand, upcard, panel=HARD):
    """The pixel beside a cell's label, in the finished picture."""
    x, y = spot(sheet, hand, upcard, panel)
    return np.array(Image.open(io.BytesIO(to_png(sheet.finish()))).getpixel((x + 17, y))) / 255


def outlined(sheet, hand, upcard):
    return any(np.allclose(np.mean(box, axis=0), spot(sheet, hand, upcard)) for box in sheet.outlines)


def squares(sheet):
    """The words in each box of a grid, in reading order."""
    return [
        " ".join(word.text for word in sheet.words if left < word.x < right and top < word.y < bottom)
        for (left, top), _, (right, bottom), _ in sorted(sheet.boxes, key=lambda box: box[0][::-1])
    ]


def test_the_letters_are_those_of_figure_5_2(env):
    sheet = compose(bl.solve(env), "policy")
    assert "".join(read(sheet, str(total), "2") for total in range(10, 19)) == "HHHSSSSSS"
    assert "".join(read(sheet, str(total), "A") for total in range(10, 19)) == "HHHHHHHSS"
    assert "".join(read(sheet, "12", upcard) for upcard in "234567") == "HHSSSH"
    assert "".join(read(sheet, f"A,{card}", "9", SOFT) for card in range(5, 10)) == "HHHSS"
    assert to_hex(colour(sheet, "16", "10")) == to_hex(PLAYS["H"][0]) != to_hex(colour(sheet, "17", "10"))
    assert not sheet.outlines


def test_words_are_drawn_where_the_sheet_puts_them(env):
    sheet = compose(bl.from_q({(16, 10, 0): [-1, 1]}, env), "policy")
    x, y = spot(sheet, "16", "10")
    dark = np.array(Image.open(io.BytesIO(to_png(sheet.finish()))).convert("L")) < 60
    rows, columns = np.nonzero(dark[120:450, 70:490])
    assert (70 + columns.mean(), 120 + rows.mean()) == approx((x, y), abs=2)


def test_the_casinos_three_panels(casino):
    sheet = compose(bl.solve(casino), "policy")
    assert [read(sheet, "11", upcard) for upcard in ("10", "A")] == ["D", "H"]
    assert [read(sheet, "A,7", upcard, SOFT) for upcard in "239"] == ["S", "Ds", "H"]
    assert [read(sheet, pair, "7", PAIR) for pair in ("8,8", "9,9", "A,A")] == ["P", "S", "P"]


def test_values_and_gaps_have_their_sign(env):
    values, gaps = compose(bl.solve(env), "values"), compose(bl.solve(env), "gap")
    assert (read(values, "20", "10"), read(values, "16", "10")) == (".43", "-.57")
    (red, _, blue), (more_red, _, less_blue) = colour(values, "20", "10"), colour(values, "16", "10")
    assert blue > red and more_red > less_blue
    assert (read(gaps, "20", "10"), read(gaps, "16", "10")) == ("1.3", ".01")
    assert colour(gaps, "20", "10").sum() < colour(gaps, "16", "10").sum()


def test_a_gap_is_never_taken_from_a_starting_value(env):
    predicted = bl.train(bl.mc_prediction, env, policy=bold, episodes=200_000, seed=0)
    assert predicted.visits[20, 10, 0, 1] == 0
    assert float(read(compose(predicted, "gap"), "20", "10")) == approx(1.29, abs=0.06)
    sheet = compose(bl.from_q({(20, 10, 0): [0.4, 0], (19, 10, 0): [0.1, -0.7]}, env), "gap")
    assert (read(sheet, "20", "10"), read(sheet, "19", "10")) == ("", ".80")
    greedy = bl.train(bl.mc_control, env, episodes=1, start=(20, 10, 0), epsilon=0, seed=0)
    assert greedy.visits[20, 10, 0].sum() == 1 and read(compose(greedy, "gap"), "20", "10") == ""


def test_a_mistake_is_outlined_and_priced(env):
    chart = bl.to_chart(bl.solve(env))
    chart.loc["20", "10"] = "H"
    result = bl.evaluate(env, chart)
    sheet = compose(result, "policy")
    assert read(sheet, "20", "10") == "H" and outlined(sheet, "20", "10") and not outlined(sheet, "19", "10")
    assert f"{result.value:+.5f}, {result.regret:.5f} below the best; 1 wrong cell" in sheet.description
    costs = compose(result, "cost")
    assert (read(costs, "20", "10"), read(costs, "19", "10")) == (f"{100 * result.regret:.1f}k", "")


def test_visits_and_blanks(env):
    run = bl.train(bl.mc_control, env, episodes=35, start=(20, 10, 0), seed=0)
    assert read(compose(run, "visits"), "20", "10") == "35"
    for view in "policy", "values", "gap", "visits":
        sheet = compose(run, view)
        assert read(sheet, "12", "2") == "" and to_hex(colour(sheet, "12", "2")) == to_hex(BLANK)


def test_a_students_own_values_are_drawn_as_they_are(env, monkeypatch):
    monkeypatch.setattr(views, "draw", compose)
    V = np.full((32, 11, 2), np.nan)
    V[13, 1, 1] = -0.25
    for values in V, {(13, 1, True): -0.25}, pd.Series({(13, 1, 1): -0.25}), {(13, 1, 1): [-0.25, -0.5]}:
        sheet = bl.plot_values(values, env)
        assert (read(sheet, "A,2", "A", SOFT), read(sheet, "13", "A")) == ("-.25", "")


def test_the_cliffs_arrows_lead_to_the_goal(cliff):
    best = bl.solve(cliff)
    words = squares(compose(best, "policy"))
    assert words[24:36] == [f"→ {value}" for value in range(-12, -1)] + ["↓ -1"]
    assert words[36:48] == ["start ↑ -13", *["cliff"] * 10, "goal"]
    assert policy_view(best, board_of(best.task)).route == [36, *range(24, 36), 47]
    colours = values_view(best, board_of(best.task)).colours
    assert colours[35].sum() < colours[0].sum()


@pytest.mark.parametrize("name", ["CliffWalking-v1", "FrozenLake-v1", TAXI, "blackjack_lab/WindyGridworld-v0"])
def test_each_arrow_points_where_its_action_goes(name):
    env = gym.make(name, **({"is_slippery": False} if "Lake" in name else {}))
    board = board_of(bl.solve(env).task)
    cells = board.panels[0].cells
    row, column = (1, 1) if "Cliff" in name or "Windy" in name else (2, 2)
    for arrow, (down, right) in {"↑": (-1, 0), "→": (0, 1), "↓": (1, 0), "←": (0, -1)}.items():
        [(_, after, _, _)] = env.unwrapped.P[cells[row, column]][board.actions.index(arrow)]
        assert after == cells[row + down, column + right]


def test_a_wrong_turn_on_a_grid(cliff):
    actions = bl.solve(cliff).policy.argmax(axis=1)
    actions[0] = 0
    result = bl.evaluate(cliff, actions)
    paint = cost_view(result, board_of(result.task))
    assert paint.wrong == [0] and [label for label in paint.labels if label] == ["1"]


def test_a_wall_that_costs_nothing_is_still_the_mistake():
    lake = gym.make("FrozenLake-v1", is_slippery=False)
    actions = bl.solve(lake).policy.argmax(axis=1)
    actions[14] = 1  # down, into the edge, from the square beside the goal
    result = bl.evaluate(lake, actions)
    assert result.regret == 1 and policy_view(result, board_of(result.task)).wrong == [14]


def test_ones_own_game_shows_its_states():
    def game(states):
        return bl.solve(bl.TableEnv({s: {a: [(1, None, min(a, 1) * i, True)] for a in range(3)} for i, s in states}))

    assert squares(compose(game(enumerate(["cool", "warm"], 1)), "policy"))[:2] == ["cool 1,2 1", "warm 1,2 2"]
    assert squares(compose(game(enumerate(np.ndindex(2, 3))), "values"))[:6] == list("012345")
    assert squares(compose(game(enumerate(np.ndindex(2, 2, 2))), "values"))[:8] == list("02134657")


def test_a_picture_names_what_made_it(env):
    run = bl.train(bl.n_step_sarsa, env, episodes=1_000, epsilon=0.25, alpha=0.5, gamma=0.9, n=3, seed=7)
    for title in None, "Mine":
        words = " ".join(word.text for word in compose(run, "policy", title).words)
        for fact in "n_step_sarsa", "1,000 episodes", "ε = 0.25", "α = 0.5", "γ = 0.9", "n = 3", "seed 7":
            assert fact in words
    assert "ε = 0.1" in bl.plot_policy(bl.solve(env, epsilon=0.1, gamma=0.5)).get_label()
    assert "γ = 0.5" in bl.plot_policy(bl.solve(env, epsilon=0.1, gamma=0.5)).get_label()
    assert "ignore that limit" in bl.plot_policy(bl.solve(gym.make("FrozenLake-v1"))).get_label()


def test_the_heading_grades_the_policy(env, cliff):
    assert "-0.04311, the best possible" in bl.plot_policy(bl.to_chart(bl.solve(env))).get_label()
    assert "280 unvisited" in bl.plot_policy(bl.train(bl.sarsa, env, episodes=0)).get_label()
    assert "may never finish" in bl.plot_policy(lambda state: 0, cliff).get_label()


def test_a_result_is_graded_on_the_env_that_comes_with_it(env):
    assert "-0.04656, the best" in bl.plot_policy(bl.solve(env), gym.make("Blackjack-v1", sab=False)).get_label()
    lake = gym.make("FrozenLake-v1")
    assert "+0.82353, the best" in bl.plot_policy(bl.solve(lake), lake.unwrapped).get_label()


GAMES = ["Blackjack-v1", "CliffWalking-v1", "FrozenLake8x8-v1", TAXI]
GAMES += [f"blackjack_lab/{name}-v0" for name in ("Casino", "RandomWalk", "WindyGridworld", "MaximisationBias")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", GAMES)
def test_every_view_of_every_game_fits_its_page(name):
    env = gym.make(name)
    for episodes in 0, 30:
        run = bl.train(bl.q_learning, env, episodes=episodes, epsilon=bl.Decay(1, 0.1), seed=0)
        for view in VIEWS:
            sheet = compose(run, view)
            ink = np.concatenate([word.shape.vertices + np.array([word.x, word.y]) for word in sheet.words])
            assert (ink.min(axis=0) >= 0).all() and (ink.max(axis=0) <= (1000, sheet.height)).all()
    unknown = bl.train(bl.q_learning, gym.Wrapper(env), episodes=3, max_steps=50, seed=0)
    assert "Exact" not in bl.plot_policy(unknown).get_label()


def test_a_figure_saves_at_any_resolution(env, tmp_path):
    for name in "chart.png", "chart.svg", "chart.pdf":
        bl.plot_policy(bl.solve(env), title="$5 \\ <b>").savefig(tmp_path / name, dpi=200, bbox_inches="tight")
        assert (tmp_path / name).stat().st_size > 10_000


def test_bad_plots(env):
    for call, error, words in [
        (lambda: bl.plot_policy(bold), TypeError, "env="),
        (lambda: bl.plot_policy(bl.solve(env), view="value"), ValueError, "Did you mean 'values'"),
        (lambda: bl.plot_policy(bl.solve(env), view="visits"), ValueError, "needs a run"),
        (lambda: bl.plot_values(np.zeros((10, 10)), env), ValueError, "pass a dict"),
        (lambda: bl.plot_curves(bl.solve(env)), TypeError, "result of sweep"),
        (lambda: bl.plot_curves([[1, 2], [3]]), TypeError, "of one length"),
        (lambda: bl.plot_curves([]), ValueError, "one number for each episode"),
    ]:
        with pytest.raises(error, match=words):
            call()


def runs(regrets, **settings):
    """The table of a sweep, with a row of `regrets` for each seed."""
    rows = [
        {"learner": "mine", **settings, "seed": seed, "episodes": 10**i, "steps": 10**i * (seed + 1), "regret": regret}
        for seed, found in enumerate(regrets)
        for i, regret in enumerate(found)
    ]
    return pd.DataFrame(rows)


def test_a_curve_is_a_mean_in_a_band_of_two_standard_errors():
    ax = bl.plot_curves(runs([[4, 2], [6, 2]])).axes[0]
    assert ax.lines[0].get_xydata().tolist() == [[1, 5], [10, 2]]
    assert {(1, 3), (1, 7), (10, 2)} == set(map(tuple, ax.collections[0].get_paths()[0].vertices))
    assert curves_of(runs([[4, 2], [6, 2]]), "steps", "regret")["mine"]["x"].tolist() == [1.5, 15]


def test_one_endless_seed_removes_a_point():
    ax = bl.plot_curves(runs([[np.inf, 2], [6, 2]])).axes[0]
    assert np.isnan(ax.lines[0].get_ydata()).tolist() == [True, False] and "never ends" in ax.get_title("right")


def test_any_setting_gets_its_own_line(env):
    table = pd.concat([runs([[1, 2]], c=0.5), runs([[3, 4]], c=2), runs([[5, 6]], c=2, lam=0.9)])
    found = {label: curve["y"].tolist() for label, curve in curves_of(table, "episodes", "regret").items()}
    assert found == {"c = 0.5": [1, 2], "c = 2.0": [3, 4], "c = 2.0, λ = 0.9": [5, 6]}
    assert bl.plot_curves(table[:4], x="c").axes[0].lines[0].get_xydata().tolist() == [[0.5, 2], [2, 4]]
    with pytest.raises(ValueError, match="its own learner label"):
        bl.plot_curves(pd.concat([runs([[1, 2]]), runs([[3, 4]])]))
    swept = bl.sweep([bl.sarsa, bl.q_learning], env, episodes=200, seeds=2, alpha=[None, 0.1])
    labels = [text.get_text() for text in bl.plot_curves(swept).axes[0].get_legend().texts]
    assert labels[:3] == ["sarsa, α = 1/N", "sarsa, α = 0.1", "q_learning, α = 1/N"]


def test_a_students_own_returns():
    assert bl.plot_curves([3, -1, 2]).axes[0].lines[0].get_xydata().tolist() == [[1, 3], [2, -1], [3, 2]]
    ax = bl.plot_curves({"one": [1, -1] * 250 + [1] * 500, "two": [[0] * 30, [1] * 30]}).axes[0]
    assert ax.lines[0].get_ydata().tolist() == [0] * 25 + [1] * 25 and "averages 20 episodes" in ax.get_title("right")
    assert ax.lines[1].get_xydata().tolist() == [[20, 0.5], [30, 0.5]]
