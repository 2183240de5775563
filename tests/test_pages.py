"""The exported pages, in Chromium: on a phone, on a desktop and on paper."""

import base64
import io
import re
import shutil

import gymnasium as gym
import nbformat
import numpy as np
import pytest
from browser import CHROMIUM, open_page, snap
from common import LESSONS
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

import blackjack_lab as bl
from blackjack_lab.cli import frames, main

pytest.importorskip("playwright", reason="the browser tests need the playwright package")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need Chromium or Chrome on the PATH")

MATHS = r"""$\pi(s) = \arg\max_a Q(s, a)$ and $a<b$

$$\begin{aligned} G_t &= R_{t+1} + \gamma G_{t+1} \\ &= 3 \end{aligned}$$

\begin{align} v &= 1 \label{v} \\ w &= 2 \end{align}"""
LIVE = """import gymnasium as gym, blackjack_lab as bl
env = gym.make("Blackjack-v1")
def bar(ax, height=2, red=False):
    assert height != 3, "unlucky"
    ax.bar([0, 1], [1, height], color="red" if red else "blue")
bl.slide(bar, height=[1, 2, 3], red=False)"""


def png(width):
    file = io.BytesIO()
    Image.new("RGB", (width, 20), "teal").save(file, "png")
    return file.getvalue()


def write(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)


def visit(page, path):
    page.goto(path.as_uri())
    return page


@pytest.fixture
def page():
    with open_page() as page:
        yield page


@pytest.fixture
def phone():
    with open_page(phone=True) as page:
        yield page


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A lecturer's own folder, exported."""
    source, site = tmp_path_factory.mktemp("课程 source"), tmp_path_factory.mktemp("site")
    pasted = new_markdown_cell("![pasted](attachment:image.png) ![lost](attachment:lost.png)")
    pasted.attachments = {"image.png": {"image/png": base64.b64encode(png(31)).decode()}}
    beside = new_markdown_cell('![beside](my%20picture.png) <img src="my picture.png"> [on](index.ipynb)')
    notice = new_markdown_cell("<details><summary><b>What to notice</b></summary>\n\nIt is teal.\n\n</details>")
    write(source / "a #1.ipynb", new_markdown_cell("# <b>Mine</b>"), new_markdown_cell(MATHS), pasted, beside, notice)
    write(source / "index.ipynb", new_markdown_cell("# My own index"))
    (source / "my picture.png").write_bytes(png(32))
    main(["export", str(site), "--source", str(source)])
    shutil.rmtree(source)
    return site


def test_a_lecturers_own_lesson(own, page):
    visit(page, own / "index.html").get_by_role("link", name="<b>Mine</b>").click()
    drawn = page.locator(".katex-html").all_inner_texts()
    assert len(drawn) == 4 and "argmax" in "".join(drawn[0].split()) and not re.search(r"[\\&]", "".join(drawn))
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [31, 0, 32, 32]
    snap(page, "own-handout")
    page.get_by_role("link", name="on", exact=True).click()
    assert page.inner_text("h1") == "My own index"


def test_a_page_that_is_not_ours_is_never_replaced(tmp_path):
    (tmp_path / "index.html").write_text("my own page")
    with pytest.raises(SystemExit, match="not written by this command"):
        main(["export", str(tmp_path)])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my own page"]


def test_a_deck_turns_on_a_phone(own, phone):
    counter = visit(phone, own / "a #1.slides.html").locator("#counter")
    touch = phone.context.new_cdp_session(phone)

    def swipe(start, end):
        for kind, places in ("Start", [start]), ("Move", [(start + end) / 2]), ("Move", [end]), ("End", []):
            points = [{"x": x, "y": 600} for x in places]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    phone.touchscreen.tap(350, 600)
    counter.get_by_text("2 / 4").wait_for()
    phone.touchscreen.tap(30, 600)
    counter.get_by_text("1 / 4").wait_for()
    phone.get_by_label("Next slide").tap()
    for start, end, number in (300, 100, 3), (100, 300, 2), (300, 100, 3), (300, 100, 4):
        swipe(start, end)
        counter.get_by_text(f"{number} / 4").wait_for()
    assert phone.get_by_alt_text("beside").is_visible() and phone.get_by_text("What to notice").is_visible()
    phone.get_by_role("link", name="Next deck").click()
    phone.get_by_role("link", name="All lessons").click()
    assert phone.inner_text("h1") == "blackjack-lab"


def test_a_deck_turns_on_a_desktop_and_prints_one_slide_to_a_page(own, page):
    visit(page, own / "a #1.slides.html").mouse.click(1000, 650)
    page.keyboard.press("PageDown")
    assert page.inner_text("#counter") == "3 / 4"
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == 4


@pytest.mark.slow
def test_every_page_of_the_course_fits_and_can_be_read(tmp_path):
    main(["export", str(tmp_path)])
    fits = """() => slides.map((slide, i) => {
        show(i);
        const box = slide.getBoundingClientRect();
        const inside = box.top >= 0 && box.bottom <= innerHeight && slide.scrollWidth <= slide.offsetWidth + 1;
        return [inside, box.height / slide.offsetHeight];
    })"""
    widest = """() => Math.max(...(window.slides ?? [0]).map((_, i) => {
        window.show?.(i);
        return document.documentElement.scrollWidth;
    }))"""
    faults = []
    with open_page() as page:
        for lesson in LESSONS:
            sizes = enumerate(visit(page, tmp_path / f"{lesson.stem}.slides.html").evaluate(fits), 1)
            faults += [(lesson.name, number, scale) for number, (inside, scale) in sizes if not inside or scale < 0.7]
    with open_page(phone=True) as phone:
        for path in sorted(tmp_path.glob("*.html")):
            if visit(phone, path).evaluate(widest) > 390:
                faults.append((path.name, "scrolls sideways"))
            garbled = phone.locator(".katex-error, .katex [style*='cc0000'], .katex [style*='204, 0, 0']")
            faults += [(path.name, formula) for formula in garbled.all_text_contents()]
            links = phone.evaluate("[...document.links].map(link => link.getAttribute('href'))")
            local = [link.partition("#")[0] for link in links if "//" not in link]
            faults += [(path.name, link) for link in local if not (tmp_path / link).exists()]
    assert not faults, "\n".join(map(str, faults))


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("live")
    wanted = {"live": [{"epsilon": 0.37, "seed": "all", "view": "gap"}]}
    explorer = new_code_cell("bl.explore(bl.mc_control, env, episodes=1_000)", metadata=wanted)
    others = [new_code_cell(f"bl.{call}") for call in ("step_through(bl.sarsa, env, episodes=99)", "play(env)")]
    write(source / "lesson.ipynb", new_code_cell(LIVE), explorer, *others)
    main(["export", str(site), "--source", str(source), "--live"])
    return site


def on_show(widget, site):
    return np.asarray(Image.open(site / widget.locator("img").get_attribute("src")).convert("RGB"), dtype=int)


def is_picture_of(frame, panel):
    """Whether no pixel is further from the real widget's than a palette of 256 colours can put it."""
    panel.wait()
    real = np.asarray(Image.open(io.BytesIO(panel.image.value)).convert("RGB"), dtype=int)
    return frame.shape == real.shape and np.abs(frame - real).max() < 64


@pytest.mark.slow
def test_a_live_page_shows_what_the_real_widgets_do(live, phone):
    fetched = []
    phone.on("request", lambda request: fetched.append(request.url))
    bars, explorer = visit(phone, live / "lesson.html").locator(".live").all()
    assert sum(url.endswith(".webp") for url in fetched) <= 2 and phone.evaluate("innerWidth") == 390
    bars.get_by_label("height").fill("2")
    assert "needs a kernel" in bars.inner_text() and bars.locator("output").inner_text() == "2"

    real = bl.explore(bl.mc_control, gym.make("Blackjack-v1"), episodes=1_000)
    assert is_picture_of(on_show(explorer, live), real)
    phone.clock.install(time=0)
    phone.clock.pause_at(3600)  # or on a slow machine the film could end before it is paused
    explorer.get_by_role("button", name="▶").tap()
    explorer.get_by_role("button", name="❚❚").tap()
    assert not is_picture_of(on_show(explorer, live), real)
    explorer.get_by_role("button", name="■").tap()
    assert is_picture_of(on_show(explorer, live), real)
    explorer.get_by_label("ε").fill("5")
    explorer.get_by_label("view").select_option("Lead of the best action")
    explorer.get_by_role("button", name="New seed").tap()
    real.move({"epsilon": 0.37, "view": "gap"})
    assert not is_picture_of(on_show(explorer, live), real)
    real.controls["seed"].click()
    assert is_picture_of(on_show(explorer, live), real)
    snap(phone, "live-explorer")

    stepper = bl.step_through(bl.sarsa, gym.make("Blackjack-v1"), episodes=99)
    for name, label in ("deal", "New hand"), ("next", "Next"), ("next", "Next"):
        stepper.controls[name].click()
        phone.get_by_role("button", name=label).tap()
    assert re.search(r"<br>([^<]+) = ", stepper.picture.value)[1] in phone.inner_text(".stepper")
    assert "Your move" in phone.inner_text("body") and "controls need a kernel" in phone.inner_text("body")


def test_a_saved_frame_is_the_real_widgets_picture(env):
    def stick_from(total=20, soft=False):
        return bl.evaluate(env, lambda state: int(state[0] < total + soft * state[2]))

    panel = bl.slide(stick_from, total=[15, 20], soft=False)
    recorded = frames.record(panel, [])["frames"]
    panel.move({"total": 15, "soft": True})
    pictures = {key: Image.open(io.BytesIO(base64.b64decode(frame))).convert("RGB") for key, frame in recorded.items()}
    assert [key for key, one in pictures.items() if is_picture_of(np.asarray(one, dtype=int), panel)] == ["0,1"]


def test_a_frame_keeps_unvisited_cells_apart_from_the_paper(env):
    png = bytes(bl.explore(bl.sarsa, env, episodes=50, view="values").image.value)
    real, frame = (np.asarray(Image.open(io.BytesIO(one)).convert("RGB"), int) for one in (png, frames.to_webp(png)))
    for level in 244, 255:
        assert np.abs(frame[(real == level).all(axis=2)] - level).max() <= 4


def test_live_metadata_that_names_no_stop_is_refused(env):
    explorer = bl.explore(bl.sarsa, env, episodes=10)
    for wanted, words in ({"epsilom": 1}, "its controls are"), ({"alpha": 0.123}, "not one of"):
        with pytest.raises(ValueError, match=words):
            frames.record(explorer, [wanted])
