"""Pictures and widgets, without a browser."""

import threading

import gymnasium as gym
import ipywidgets as widgets
import numpy as np
import pytest
from common import LEARNERS, TAXI, bold, needs, table
from controls import move_everything
from matplotlib.figure import Figure

import blackjack_lab as bl
from blackjack_lab.plots.figure import to_png
from blackjack_lab.plots.views import VIEWS

GAMES = ["Blackjack-v1", "CliffWalking-v1", "FrozenLake8x8-v1", TAXI]
GAMES += [f"blackjack_lab/{name}-v0" for name in ("Casino", "RandomWalk", "WindyGridworld", "MaximisationBias")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", GAMES)
def test_every_view_of_every_game(name):
    env = gym.make(name)
    for episodes in 0, 30:
        run = bl.train(bl.q_learning, env, episodes=episodes, alpha=0.5, seed=0)
        assert len({to_png(bl.plot_policy(run, view=view)) for view in VIEWS}) == len(VIEWS)
    assert isinstance(bl.plot_values(bl.solve(env)), Figure)
    unknown = bl.train(bl.q_learning, gym.Wrapper(env), episodes=3, max_steps=50, seed=0)
    assert "Exact" not in bl.plot_policy(unknown).get_label()


def test_the_heading_grades_the_policy(env, cliff):
    chart = bl.to_chart(bl.solve(env))
    assert "-0.04311, the best possible" in bl.plot_policy(chart).get_label()
    chart.loc["20", "10"] = "H"
    assert bl.plot_policy(chart).get_label().endswith("below the best; 1 wrong cell")
    assert "280 unvisited" in bl.plot_policy(bl.train(bl.sarsa, env, episodes=0)).get_label()
    assert "-∞" in bl.plot_policy(lambda state: 0, cliff).get_label()


def test_a_figure_saves_at_any_resolution(env, tmp_path):
    for name in "chart.png", "chart.svg", "chart.pdf":
        bl.plot_policy(bl.solve(env), title="$5 \\ <b>").savefig(tmp_path / name, dpi=200, bbox_inches="tight")
        assert (tmp_path / name).stat().st_size > 10_000


def test_bad_plots(env):
    with pytest.raises(TypeError, match="env="):
        bl.plot_policy(bold)
    with pytest.raises(ValueError, match="Did you mean 'values'"):
        bl.plot_policy(bl.solve(env), view="value")
    with pytest.raises(ValueError, match="needs a run"):
        bl.plot_policy(bl.solve(env), view="visits")
    with pytest.raises(TypeError, match="result of sweep"):
        bl.plot_curves(bl.solve(env))


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_control_of_explore(env, learner):
    settings = {"n": 2} if learner is bl.n_step_sarsa else needs(learner)  # hands are too short to tell 4 from 64
    assert move_everything(bl.explore(learner, env, episodes=20_000, **settings)) >= 6


def test_explore_shows_the_run_that_train_gives(env):
    explorer = bl.explore(bl.sarsa, env)
    assert explorer.run.episodes == 500_000 and list(explorer.controls)[:3] == ["epsilon", "alpha", "episodes"]
    explorer.controls["epsilon"].value, explorer.controls["alpha"].value = 0.3, 0.01
    assert np.array_equal(explorer.run.q, bl.train(bl.sarsa, env, episodes=500_000, epsilon=0.3, alpha=0.01, seed=0).q)
    explorer.controls["play"].value = 15
    assert np.array_equal(
        explorer.run.q, bl.train(bl.sarsa, env, episodes=explorer.run.episodes, epsilon=0.3, alpha=0.01, seed=0).q
    )
    explorer.controls["epsilon"].value = 0.2
    assert explorer.run.episodes == 500_000
    bundle = explorer._repr_mimebundle_()
    assert bundle["image/png"].startswith("iVBOR") and "0x" not in bundle["text/plain"]


def test_a_long_run_shows_progress_and_yields_to_the_next_move(env):
    one, other = bl.explore(bl.sarsa, env, episodes=1_000), bl.explore(bl.q_learning, env, episodes=1_000)
    frames, working = [], threading.Event()
    one.image.observe(lambda change: frames.append(change.new), "value")
    one.progress.layout.observe(lambda change: working.set(), "visibility")
    one.controls["episodes"].options = [1_000, 2_000, 10**10]
    one.controls["episodes"].value = 10**10
    assert working.wait(60)
    other.controls["episodes"].value = 5_000
    one.controls["episodes"].value = 2_000
    assert (one.run.episodes, other.run.episodes, len(frames)) == (2_000, 5_000, 1)
    assert one.progress.layout.visibility == "hidden"


def test_two_explorers_can_share_a_real_environment(env):
    explorers = [bl.explore(bl.sarsa, env, compiled=False) for _ in range(2)]
    for explorer in explorers:
        explorer.controls["episodes"].value = 5_000
    alone = bl.train(bl.sarsa, env, episodes=5_000, compiled=False, seed=0)
    assert all(np.array_equal(explorer.run.q, alone.q) for explorer in explorers)


def test_an_error_shows_in_the_widget_as_text(env):
    def fragile(threshold):
        if threshold == 13:
            raise ValueError("<b>unlucky</b>")
        return bl.evaluate(env, lambda state: int(state[0] < threshold))

    live = bl.slide(fragile, threshold=[12, 13, 14])
    live.controls["threshold"].value = 13
    assert "&lt;b&gt;unlucky" in live.message.value and live.image.layout.display == "none"
    with pytest.raises(ValueError, match="unlucky"):
        _ = live.result
    live.controls["threshold"].value = 14
    assert (live.message.value, live.image.layout.display) == ("", None)


def test_an_interrupt_does_not_leave_a_stale_picture(env):
    def interrupted(step):
        if step:
            raise KeyboardInterrupt
        return bl.solve(env)

    live = bl.slide(interrupted, step=[0, 1])
    live.controls["step"].value = 1
    assert "KeyboardInterrupt" in live.message.value


@pytest.mark.parametrize("settings", [{"epsilon": 10}, {"epsilonn": 0.1}, {"view": "x"}, {"episodes": -1}])
def test_explore_refuses_bad_arguments(env, settings):
    with pytest.raises((ValueError, TypeError), match=next(iter(settings))):
        bl.explore(bl.sarsa, env, **settings)


@pytest.mark.parametrize("make", [lambda: gym.make("Blackjack-v1"), lambda: table(surrender=True, max_hands=4)])
def test_the_table_keeps_the_real_games_score(make):
    seat, twin, rng = bl.play(make(), seed=1), make(), np.random.default_rng(0)
    seat.controls["values"].value = True
    names = [name for name, control in seat.controls.items() if isinstance(control, widgets.Button)]
    twin.reset(seed=1)
    score, used = 0, set()
    while seat.rounds < 150:
        allowed = [name for name in names if not seat.controls[name].disabled]
        assert ("face down" in seat.picture.value) == ("(best)" in seat.picture.value) == (allowed != ["deal"])
        name = "split" if "split" in allowed else rng.choice(allowed)
        used.add(name)
        for ignored in set(names) - set(allowed):
            seat.controls[ignored].click()
        seat.controls[name].click()
        if name == "deal":
            twin.reset()
        else:
            score += twin.step(names.index(name))[1]
    assert seat.score == score and used == set(names)


def test_stepping_through_a_hand(env):
    stepper = bl.step_through([bl.mc_control, bl.sarsa], env)
    for _ in range(20):
        hand, (monte_carlo, sarsa) = stepper.hand, stepper.updates
        pairs = [(step.state, step.action) for step in hand]
        assert [(u.steps, u.entry) for u in monte_carlo] == [(len(hand), pair) for pair in pairs[::-1]]
        assert [(u.steps, u.entry) for u in sarsa] == list(enumerate(pairs, 1))
        assert [u.target for u in monte_carlo] == pytest.approx([hand[-1].reward] * len(hand))
        assert [u.target for u in sarsa] == pytest.approx([u.old for u in sarsa[1:]] + [hand[-1].reward])
        pages = [stepper.picture.value]
        while not stepper.controls["next"].disabled:
            stepper.controls["next"].click()
            pages.append(stepper.picture.value)
        assert len(set(pages)) == len(pages) and f"<b>{sarsa[0].new:.3f}</b>" in pages[-1]
        stepper.controls["deal"].click()


def test_show_gives_the_code_that_runs():
    assert bl.show(bl.sarsa).data.startswith('```python\n@learner(uses=["alpha", "policy"])\ndef sarsa(world')
