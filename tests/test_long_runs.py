"""A widget's long runs and its memory, on a real kernel, with the messages that a browser sends."""

import ast
import time

import pytest
from jupyter_client.manager import start_new_kernel

SETUP = """
import threading, gymnasium as gym, ipywidgets, blackjack_lab as bl
from blackjack_lab.widgets.job import Job
env = gym.make("Blackjack-v1")

def trains(episodes):
    return bl.train(bl.sarsa, env, episodes=episodes, seed=0)

def loops(episodes):
    while episodes > 10**6:
        pass
    return trains(episodes)

def jobs():
    return sum(isinstance(thread, Job) for thread in threading.enumerate())

senders, send = set(), ipywidgets.Widget._send
ipywidgets.Widget._send = lambda *a, **k: (senders.add(type(threading.current_thread())), send(*a, **k))
"""
PANELS = {
    "explore": "panel = bl.explore(bl.sarsa, env)\npanel.controls['episodes'].options = [1000, 10**5, 10**10]",
    "slide": "panel = bl.slide(trains, episodes=[1000, 10**5, 10**10])",
    "own loop": "panel = bl.slide(loops, episodes=[1000, 10**5, 10**10])",
}


class Browser:
    def __init__(self):
        self.manager, self.client = start_new_kernel()
        self.subshell = None
        self.run(SETUP)

    def run(self, code, ask="None"):
        reply = self.client.execute_interactive(code, user_expressions={"it": ask}, output_hook=id, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        return ast.literal_eval(reply["content"]["user_expressions"]["it"]["data"]["text/plain"])

    def use_subshell(self):
        """As JupyterLab does for widgets. Their callbacks then run off the main thread."""
        self.client.control_channel.send(self.client.session.msg("create_subshell_request", {}))
        self.subshell = self.client.get_control_msg(timeout=60)["content"]["subshell_id"]

    def move(self, stop):
        data = {"method": "update", "state": {"index": stop}, "buffer_paths": []}
        message = self.client.session.msg("comm_msg", {"comm_id": self.slider, "data": data})
        if self.subshell:
            message["header"]["subshell_id"] = self.subshell
        self.client.shell_channel.send(message)

    def hear(self, wanted):
        """Wait for an update to some widget, sending nothing that could bring it on."""
        while not wanted(self.client.get_iopub_msg(timeout=60)):
            pass

    def start_long_run(self, code):
        self.slider = self.run(code, "(panel.wait(), panel.controls['episodes'].model_id)[1]")
        self.move(2)
        heard = set()

        def shows_progress_and_is_idle(message):
            heard.update(word for word in ("'visible'", "'idle'") if word in str(message["content"]))
            return len(heard) == 2

        self.hear(shows_progress_and_is_idle)
        time.sleep(0.2)

    def falls_quiet(self):
        return any(self.run("", "jobs()") == 0 or time.sleep(0.2) for _ in range(150))


@pytest.fixture(scope="module")
def kernel():
    browser = Browser()
    yield browser
    browser.client.stop_channels()
    browser.manager.shutdown_kernel(now=True)


@pytest.fixture(params=["main shell", "subshell"])
def browser(kernel, request):
    kernel.subshell = None
    if request.param == "subshell":
        if kernel.run("import ipykernel", "ipykernel.version_info[0]") < 7:
            pytest.skip("subshells came with ipykernel 7")
        kernel.use_subshell()
    return kernel


@pytest.mark.parametrize("kind", PANELS)
def test_moving_back_stops_a_long_run(browser, kind):
    browser.start_long_run(PANELS[kind])
    browser.move(1)
    browser.hear(lambda message: message["buffers"] and bytes(message["buffers"][0]).startswith(b"\x89PNG"))
    assert browser.falls_quiet()
    assert browser.run("", "panel.result.episodes, panel.progress.layout.visibility") == (10**5, "hidden")
    assert not browser.run("", "Job in senders")


@pytest.mark.parametrize("kind", PANELS)
def test_interrupt_stops_a_long_run_and_puts_the_slider_back(browser, kind):
    browser.start_long_run(PANELS[kind])
    browser.manager.interrupt_kernel()
    browser.hear(lambda message: "Stopped" in str(message["content"]))
    assert browser.falls_quiet()
    assert browser.run("", "panel.result.episodes, panel.controls['episodes'].value") == (1_000, 1_000)


def test_running_the_cell_again_stops_its_old_run(kernel):
    kernel.start_long_run(PANELS["explore"])
    assert kernel.run("", "jobs()") == 1
    kernel.run(PANELS["explore"])
    assert kernel.falls_quiet()


COLLECTED = """
import gc, weakref
class Loop:
    def __init__(self):
        self.me = self
old, looked_at = Loop(), []
def look(ax, n):
    looked_at.append(any(type(thing) is Loop for thing in gc.get_objects()))
    ax.set_title(n)
panel = bl.slide(look, n=[0, 1])
"""


def test_the_collector_skips_old_objects_only_until_the_next_cell(browser):
    browser.slider = browser.run(COLLECTED, "panel.controls['n'].model_id")
    for stop in 1, 0:
        browser.move(stop)
        browser.hear(lambda message: message["buffers"])
        looked_at = browser.run("kept = weakref.ref(old); old = Loop(); gc.collect()", "kept() is None and looked_at")
    assert looked_at == [True, False, False]


def test_a_cell_that_makes_many_moves_keeps_only_the_last_result(kernel):
    code = """
import gc, weakref
panel, runs = bl.slide(trains, episodes=range(1, 9)), []
for episodes in range(1, 9):
    panel.move({"episodes": episodes})
    runs.append(weakref.ref(panel.result))
gc.collect()
alive = [run().episodes for run in runs if run() is not None]"""
    assert kernel.run(code, "alive") == [8]
