"""The widgets, without a browser."""

import inspect
import re
import runpy
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal

import gymnasium as gym
import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
from common import CONTROLLERS, LEARNERS, bold, needs, table
from controls import move_everything

import blackjack_lab as bl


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


def test_the_film_starts_at_one_episode_and_stop_shows_the_whole_run(env):
    explorer = bl.explore(bl.sarsa, env, episodes=20_000, epsilon=bl.Decay(1, 0.1))
    whole, film, lengths = explorer.run, explorer.controls["play"], []
    for frame in range(1, film.max + 1):
        film.value = frame
        lengths.append(explorer.run.episodes)
    assert lengths[0] == 1 and lengths == sorted(set(lengths)) and np.array_equal(explorer.run.q, whole.q)
    film.value = 3
    film.value = film.min  # as ■ does
    assert np.array_equal(explorer.run.q, whole.q)


@pytest.mark.parametrize(
    ("name", "typed", "value", "shown"),
    [
        *[("episodes", typed, 12_000, "12,000") for typed in ("12000", "12,000", " 12 000 ", "1.2e4")],
        *[("alpha", typed, 0.125, "0.125") for typed in ("0.125", "0,125", ".125")],
        ("alpha", "1/N", bl.Harmonic(1), "1/N"),
        ("epsilon", "0.005", 0.005, "0.005"),
    ],
)
def test_a_typed_number_is_used(env, name, typed, value, shown):
    explorer = bl.explore(bl.sarsa, env, episodes=1_000, alpha=0.1)
    explorer.boxes[name].value = typed
    expected = bl.train(bl.sarsa, env, **{"episodes": 1_000, "alpha": 0.1, "seed": 0, name: value})
    assert np.array_equal(explorer.run.q, expected.q)
    assert (explorer.controls[name].value, explorer.boxes[name].value) == (value, shown)


@pytest.mark.parametrize(("name", "typed"), [("alpha", "5"), ("episodes", "2.5"), ("epsilon", "2"), ("alpha", "nan")])
def test_a_bad_typed_number_is_refused_and_does_not_stay_on_show(env, name, typed):
    explorer = bl.explore(bl.sarsa, env, episodes=1_000)
    before = explorer.run, {"alpha": "1/N", "episodes": "1,000", "epsilon": "0.1"}[name]
    explorer.boxes[name].value = typed
    assert (explorer.run, explorer.boxes[name].value) == before and f"{name} must" in explorer.message.value


def test_a_slide_leaves_no_pyplot_figure_to_show_under_a_later_cell():
    plt.switch_backend("agg")
    before = plt.get_fignums()
    live = bl.slide(lambda width: plt.figure(figsize=(width, 1), dpi=100), width=[1, 2])
    live.move({"width": 2})
    assert live.result.get_figwidth() == 2 and plt.get_fignums() == before


def test_a_slide_takes_a_typed_stop_and_refuses_others():
    live = bl.slide(lambda ax, size=2: size, size=[0.5, 2, 1_000])
    live.boxes["size"].value = "1e3"
    assert live.result == 1_000
    live.boxes["size"].value = "3"
    assert (live.result, live.boxes["size"].value) == (1_000, "1,000") and "0.5; 2; 1,000" in live.message.value


def test_a_learners_own_settings_get_controls_and_its_note_shows(env):
    @bl.learner(c=2.0, rounds=5, doubled=False, uses=[])
    def constant(world, agent):
        state = world.reset()
        world.step(0)
        agent.q[state, 0] = float(str(agent.c * agent.rounds * (1 + agent.doubled)))  # numba cannot do this

    explorer = bl.explore(constant, env, episodes=500)
    explorer.move({"c": 0.4, "rounds": 25, "doubled": True})
    assert explorer.run.q.max() == 20 and "alpha" not in explorer.controls
    assert "constant runs as plain Python" in explorer.message.value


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
    live.wait()
    assert "&lt;b&gt;unlucky" in live.message.value and live.image.layout.display == "none"
    with pytest.raises(ValueError, match="unlucky"):
        _ = live.result
    live.controls["threshold"].value = 14
    live.wait()
    assert (live.message.value, live.image.layout.display) == ("", None)


@pytest.mark.parametrize("settings", [{"epsilon": 10}, {"epsilonn": 0.1}, {"view": "x"}, {"episodes": -1}])
def test_explore_refuses_bad_arguments(env, settings):
    with pytest.raises((ValueError, TypeError), match=next(iter(settings))):
        bl.explore(bl.sarsa, env, **settings)


def shoe():
    return gym.make("blackjack_lab/Shoe-v0", decks=1, surrender=True, tags=[-1, 1, 1, 1, 1, 1, 0, 0, 0, -1])


def test_the_count_on_show_is_that_of_the_cards_on_show():
    seat, running, shuffles = bl.play(shoe(), seed=0), 0, 0
    assert "count" not in seat.picture.value
    seat.controls["count"].value = True

    def tags():
        ranks = re.findall(r'">(\w+)<span style="display:block', seat.picture.value)
        return sum(1 if rank in "23456" else 0 if rank in "789" else -1 for rank in ranks)

    for _ in range(40):
        if "shuffled" in seat.picture.value:
            running, shuffles = 0, shuffles + 1
        for button in "stick", "deal":
            assert f"Running count {running + tags():+d}," in seat.picture.value
            running += tags() if button == "deal" else 0
            seat.controls[button].click()
    assert shuffles > 3


@pytest.mark.parametrize("make", [lambda: gym.make("Blackjack-v1"), lambda: table(surrender=True, max_hands=4), shoe])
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


@pytest.mark.parametrize("settings", [{}, {"alpha": None, "gamma": 0.93}])
def test_every_sum_of_the_stepper_passes_a_calculator(env, settings):
    stepper = bl.step_through(CONTROLLERS, env, episodes=2_000, **settings)
    aims = {learner.__name__: set() for learner in CONTROLLERS}
    for _ in range(30):
        page = stepper.still()["text/html"]
        sums = re.findall(r"<br>([^<]+) = <b>([^<]+)</b>", page)
        assert len(sums) == sum(map(len, stepper.updates))
        for working, answer in sums:
            keys = re.sub(r"[\d.]+", r"Decimal('\g<0>')", working.replace("×", "*").replace("−", "-"))
            rounded = {eval(keys).quantize(Decimal("0.001"), way) for way in (ROUND_HALF_UP, ROUND_HALF_DOWN)}
            assert Decimal(answer) in rounded, working
        for name, sheet in re.findall(r"<b>([a-z_]+)</b>(.*?)</div></div>", page):
            aims[name] |= set(re.findall(r"the return|Q(?=\([^)]+\):)|an average|its own rule", sheet))
        stepper.controls["deal"].click()
    assert aims["mc_control"] == {"the return"} and aims["sarsa"] == aims["q_learning"] == {"the return", "Q"}
    assert aims["expected_sarsa"] == {"the return", "an average"} and aims["off_policy_mc"] == {"its own rule"}
    assert "its own rule" in aims["sarsa_lambda"] and "an average" not in aims["sarsa_lambda"]


def test_a_pasted_listing_is_the_same_algorithm(env, tmp_path):
    listing = bl.show(bl.off_policy_mc).data.removeprefix("```python\n").removesuffix("```")
    assert listing == inspect.getsource(bl.off_policy_mc).replace("@learner", "@bl.learner")
    (tmp_path / "pasted.py").write_text(listing, encoding="utf-8")
    pasted = runpy.run_path(tmp_path / "pasted.py", {"bl": bl} | vars(bl))["off_policy_mc"]
    ours, theirs = (bl.train(one, env, policy=bold, episodes=150, seed=0) for one in (bl.off_policy_mc, pasted))
    assert np.array_equal(ours.q, theirs.q)


def test_monte_carlo_gets_a_step_size_slider_only_on_request(env):
    def has_alpha(learner, **settings):
        return "alpha" in bl.explore(learner, env, episodes=10, **settings).controls

    assert has_alpha(bl.sarsa) and has_alpha(bl.mc_control, alpha=0.1) and not has_alpha(bl.mc_control)
