"""The course in real JupyterLab, and in `present`."""

import re
import urllib.error
import urllib.request

import nbformat
import psutil
import pytest
from browser import CHROMIUM, LAB, command, open_lesson, open_page, press_slider, scroll_to_cell, serving, snap
from common import LESSONS
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

pytest.importorskip("playwright", reason="the browser tests need the playwright package")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need Chromium or Chrome on the PATH")


@pytest.fixture
def page():
    with open_page() as page:
        yield page


@pytest.fixture
def lab(tmp_path):
    with serving("--folder", tmp_path / "课程 folder", *LAB) as address:
        yield address


def drag(page, within, label):
    """Drag a slider to the right with the mouse, and wait for a new picture."""
    image = within.locator("img.widget-image").first
    handle = within.locator(".widget-slider", has_text=label).first.locator(".noUi-handle")
    handle.hover()
    before, box = image.get_attribute("src"), handle.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 40, box["y"] + 5, steps=12)
    page.mouse.up()
    page.wait_for_function("([image, old]) => image.src !== old", arg=[image.element_handle(), before])


def play_a_hand(within):
    within.get_by_role("button", name="Stick").click()
    within.get_by_text("Rounds: 1").wait_for()


def needs_its_token(address):
    try:
        landed = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address.partition("?")[0]).url
    except urllib.error.HTTPError as refusal:
        landed = refusal.url
    assert "/login" in landed


@pytest.mark.slow
def test_sliders_in_jupyterlab(lab, page):
    needs_its_token(lab)
    page.goto(lab)
    page.get_by_role("heading", name="00 · Start here").wait_for()
    snap(page, "lab-first-page")
    open_lesson(page, "05_mc_control.ipynb")
    scroll_to_cell(page, "bl.explore(").locator(".jp-RenderedImage img").wait_for()  # the saved picture
    command(page, "notebook:run-all-cells")
    cell = scroll_to_cell(page, "bl.explore(")
    press_slider(page, cell, "ε", "ArrowRight")
    press_slider(page, cell, "episodes", "ArrowLeft")
    drag(page, cell, "ε")
    drag(page, cell, "episodes")
    before = cell.locator("img.widget-image").get_attribute("src")
    cell.locator(".widget-play button").first.click()
    cell.locator(f'img.widget-image:not([src="{before}"])').wait_for()
    for theme in "Light", "Dark":
        command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
        page.locator(f'body[data-jp-theme-name="JupyterLab {theme}"]').wait_for(state="attached")
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        for words in "bl.explore(", "bl.step_through(", "bl.show(", "**Question 1", "bl.plot_curves(":
            scroll_to_cell(page, words)
            snap(page, f"lab-{theme}-{words.strip('*(')}")


def test_a_hand_and_an_exercise_in_jupyterlab(lab, page):
    page.goto(lab)
    open_lesson(page, "01_the_game.ipynb")
    command(page, "notebook:run-all-cells")
    play_a_hand(scroll_to_cell(page, "bl.play("))
    snap(page, "lab-table")
    cell = scroll_to_cell(page, "def hand_value")
    cell.get_by_text("is waiting for your code").wait_for()
    for soft, verdict in ("1 in cards", "known mistake: Aces"), ("1 in cards and sum(cards) < 12", "Correct"):
        source = f"def hand_value(cards):\n    soft = {soft}\n    return sum(cards) + 10 * soft, soft"
        source += "\n\nbl.check(hand_value)"
        page.evaluate(
            "text => jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(text)", source
        )
        command(page, "notebook:run-cell")
        cell.get_by_text(verdict).wait_for()
        snap(page, f"lab-exercise-{verdict[:5]}")


@pytest.mark.slow
def test_present(page):
    with serving("present", "5") as address:
        needs_its_token(address)
        page.goto(address)
        explorer = page.locator(".jp-Cell", has=page.locator("img.widget-image")).first
        explorer.locator("img.widget-image").wait_for()
        page.locator("mjx-container").first.wait_for()  # formulas are drawn with no network
        snap(page, "present-top")
        assert not page.locator(".jp-InputPrompt").first.is_visible()
        explorer.locator(".widget-vbox").evaluate("box => box.scrollIntoView()")
        snap(page, "present-explore")
        press_slider(page, explorer, "ε", "ArrowRight")
        drag(page, explorer, "episodes")
        rule = page.locator("pre", has_text="def mc_control")
        rule.scroll_into_view_if_needed()
        snap(page, "present-rule")
        assert rule.is_visible() and "NotImplementedError" not in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_hand_in_present_on_the_dark_theme(page):
    with serving("present", LESSONS[1], "--theme=dark") as address:
        page.goto(address)
        play_a_hand(page)
        snap(page, "present-dark")


def test_a_lecturers_edited_lesson_in_present(page, tmp_path):
    Image.new("RGB", (33, 20), "teal").save(tmp_path / "my picture.jpeg")
    text = '# Edited\n![](my%20picture.jpeg) <img src="my picture.jpeg">\n\n' + "A line.\n\n" * 99
    code = "import os; print(f'process {os.getpid()}')"
    nbformat.write(new_notebook(cells=[new_markdown_cell(text), new_code_cell(code)]), tmp_path / "05_mc_control.ipynb")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with serving("present", "5", cwd=tmp_path) as address:
        page.goto(address)
        page.get_by_role("heading", name="Edited").wait_for()
        kernel = psutil.Process(int(page.get_by_text(re.compile(r"process \d+")).inner_text().split()[1]))
        page.wait_for_function("[...document.images].filter(image => image.naturalWidth === 33).length === 2")
        page.reload()
        kernel.wait(60)
    assert [url for url in asked if not url.startswith(("http://localhost", "data:", "blob:"))] == []


# A lecturer who clicks at the very moment that the lesson appears.
EAGER_CLICK = """new MutationObserver((_, observer) => {
    if (!document.querySelector("h1")?.checkVisibility({ visibilityProperty: true })) return;
    observer.disconnect();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown", bubbles: true }));
}).observe(document, { subtree: true, childList: true, attributes: true })"""


def test_no_click_is_lost_in_present(page, tmp_path):
    nbformat.write(new_notebook(cells=[new_markdown_cell("# Long\n" + "A line.\n\n" * 99)]), tmp_path / "long.ipynb")
    page.add_init_script(EAGER_CLICK)
    with serving("present", "long.ipynb", cwd=tmp_path) as address:
        page.goto(address)
        lesson = page.locator("#main #rendered_cells")  # where Voila leaves it in the end
        lesson.wait_for()
        screens_down = "lesson => +(lesson.scrollTop / innerHeight).toFixed(2)"
        assert lesson.evaluate(screens_down) == 0.9
        for key, expected in ("PageDown", 1.8), ("ArrowLeft", 0.9), ("ArrowDown", 1), ("PageUp", 0.1):
            page.keyboard.press(key)
            assert lesson.evaluate(screens_down) == expected, key


@pytest.mark.slow
def test_typing_stopping_and_reopening_in_jupyterlab(tmp_path, page):
    code = "import gymnasium as gym, blackjack_lab as bl\nbl.explore(bl.sarsa, gym.make('Blackjack-v1'))"
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(new_notebook(cells=[new_code_cell(code)], metadata={"kernelspec": kernel}), tmp_path / "mine.ipynb")
    with serving("--folder", tmp_path, *LAB) as address:
        page.goto(address)
        open_lesson(page, "mine.ipynb")
        command(page, "notebook:run-all-cells")
        cell = scroll_to_cell(page, "bl.explore(")
        box = cell.locator(".widget-hbox", has_text="episodes").get_by_role("textbox").first
        box.fill("9e9")
        box.press("Enter")
        cell.locator(".widget-hprogress").wait_for()
        assert box.input_value() == "9,000,000,000" and box.evaluate("box => box.scrollWidth <= box.clientWidth")
        assert cell.get_by_role("slider").last.get_attribute("aria-valuenow") == "19.0"
        snap(page, "lab-long-run")
        command(page, "notebook:interrupt-kernel")
        cell.get_by_text("Stopped.").wait_for()
        assert box.input_value() == "500,000" and not cell.get_by_text("This is a saved picture").is_visible()

        command(page, "docmanager:save")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        command(page, "application:close")
        command(page, "docmanager:open", path="mine.ipynb")
        page.get_by_text("model not found").wait_for(state="attached")
        snap(page, "lab-reopened")
        assert not page.get_by_text("model not found").is_visible()
        assert page.locator(".bl-saved img").is_visible() and page.get_by_text("choose Run > Run All").is_visible()
