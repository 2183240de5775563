"""Starts the real command, and drives its pages in headless Chromium."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", "chrome"])), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Port 0 is any free one. Two servers that start together would both choose the usual port, and one would exit.
LAB = ["--port=0", "--LabApp.expose_app_in_browser=True", "--allow-root", "--LabApp.news_url=None"]


def is_listening(port):
    with contextlib.suppress(OSError), socket.create_connection(("localhost", port), timeout=5):
        return True
    return False


@contextlib.contextmanager
def serving(*arguments, python=sys.executable, cwd=None):
    """Run `blackjack-lab`, and give the address that it prints, token and all."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log = Path(scratch) / "log"
        private = {f"JUPYTER{name}_DIR": scratch for name in ("LAB_SETTINGS", "LAB_WORKSPACES", "_RUNTIME", "_CONFIG")}
        with log.open("wb") as file:
            command = [python, "-u", "-m", "blackjack_lab", *map(str, arguments), "--no-browser"]
            server = subprocess.Popen(command, stdout=file, stderr=file, env=os.environ | private, cwd=cwd)
        try:
            for _ in range(1200):
                said = log.read_text(encoding="utf-8", errors="replace")
                found = re.search(r"http://localhost:(\d+)/\S*token=\w+\s", said)
                if found and is_listening(int(found[1])):  # Jupyter prints its address before it listens there
                    break
                assert server.poll() is None, said
                time.sleep(0.1)
            else:
                raise TimeoutError(said)
            yield found[0].strip()
        finally:
            server.terminate()
            server.wait(60)


@contextlib.contextmanager
def open_page(phone=False):
    """A 1280 x 720 page, or a phone's, that can reach nothing but this machine."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        size = {"width": 390, "height": 844} if phone else {"width": 1280, "height": 720}
        page = browser.new_page(viewport=size, has_touch=phone, is_mobile=phone)
        page.set_default_timeout(120_000)
        page.route(re.compile(r"^https?://(?!localhost[:/])"), lambda route: route.abort())
        yield page
        browser.close()


def snap(page, name):
    """Set SCREENSHOTS to a folder to keep pictures."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(700)
        page.screenshot(path=Path(folder) / f"{name}.png")


def command(page, name, **arguments):
    page.evaluate("([name, args]) => jupyterapp.commands.execute(name, args).then(() => null)", [name, arguments])


def open_lesson(page, name):
    page.get_by_role("heading", name="00 · Start here").wait_for()  # or it would open on top of ours
    command(page, "docmanager:open", path=name)
    page.wait_for_function(
        "name => { const open = jupyterapp.shell.currentWidget.sessionContext;"
        " return open?.path === name && open.session?.kernel?.status === 'idle' }",
        arg=name,
    )


def scroll_to_cell(page, words):
    """Make the first cell that holds these words the active one, and return it."""
    page.evaluate(
        """async (words) => {
            const book = jupyterapp.shell.currentWidget.content;
            book.activeCellIndex = book.widgets.findIndex(cell => cell.model.sharedModel.getSource().includes(words));
            await book.scrollToItem(book.activeCellIndex, "start");
        }""",
        words,
    )
    return page.locator(f"#{page.evaluate('jupyterapp.shell.currentWidget.id')} .jp-Cell.jp-mod-active")


def press_slider(page, within, label, key):
    """Press a key on a slider, and wait for the new picture. Returns the seconds that it took."""
    handle = within.locator(".widget-slider", has_text=label).first.locator(".noUi-handle")
    image = within.locator("img.widget-image").first
    handle.focus()
    image.evaluate(
        """(image) => { window.redrawn = new Promise(done => {
            let pressed;
            addEventListener("keydown", () => (pressed = performance.now()), { once: true, capture: true });
            image.addEventListener("load", () => done(performance.now() - pressed), { once: true });
            setTimeout(() => done(null), 60000);
        }); }"""
    )
    page.keyboard.press(key)
    milliseconds = page.evaluate("window.redrawn")
    assert milliseconds is not None, f"the picture did not change with {label}"
    return milliseconds / 1000
