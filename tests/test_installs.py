"""The course installed away from the checkout. Run with --installs: these need uv, git and a package index."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request

import pytest
from browser import LAB, serving
from common import ROOT

UV = os.environ.get("UV") or shutil.which("uv")

# Starts a kernel for each learner named, then has them all import, compile and train at the same moment.
COLD_START = """
import sys
from jupyter_client.manager import start_new_kernel
code = "import gymnasium as gym, blackjack_lab as bl; run = bl.train(bl.%s, gym.make('Blackjack-v1'), seed=0)"
kernels = [start_new_kernel() for _ in sys.argv[1:]]
for (_, client), learner in zip(kernels, sys.argv[1:]):
    client.execute(code % learner, user_expressions={"sum": "float(run.q.sum())"})
for manager, client in kernels:
    while (reply := client.get_shell_msg(timeout=600))["msg_type"] != "execute_reply":
        pass
    print(reply["content"]["user_expressions"]["sum"]["data"]["text/plain"])
    manager.shutdown_kernel(now=True)
"""


@pytest.fixture(autouse=True)
def only_when_asked(request):
    if not request.config.getoption("--installs"):
        pytest.skip("slow, and needs a package index: pass --installs")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", errors="replace", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(source, home):
    """A new environment with the locked libraries, for the saved outputs were made with those."""
    python = home / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(UV, "export", "--frozen", "--no-emit-project", "--no-hashes", "-o", home / "pins.txt", cwd=ROOT)
    if source == "wheel":
        run(UV, "build", "--wheel", "-o", home, cwd=ROOT)
    run(UV, "venv", "--python", sys.executable, home / "env")
    package = next(home.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(UV, "pip", "install", "--compile-bytecode", "--python", python, "-c", "pins.txt", package, "nbval", cwd=home)
    return python


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_course_opens_and_runs(source, tmp_path):
    home = tmp_path / "二十一点 course"
    home.mkdir()
    python = install(source, home)
    assert "blackjack-lab" in run(python.with_name("blackjack-lab"), "--help")
    with serving(*LAB, python=python, cwd=home) as address:
        base, _, token = address.partition("?")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        listing = json.load(direct.open(f"{base.partition('/lab')[0]}/api/contents?{token}"))
        assert "00_start_here.ipynb" in [entry["name"] for entry in listing["content"]]
    assert " passed" in run(python, "-m", "pytest", "--nbval", "05_mc_control.ipynb", cwd=home / "blackjack-course")


def test_eight_cold_kernels_and_nowhere_to_cache(tmp_path):
    python = install("wheel", tmp_path)

    def start(*learners, **variables):
        return run(python, "-c", COLD_START, *learners, cwd=tmp_path, env=os.environ | variables).split()

    learners = ["sarsa", "mc_control", "q_learning", "expected_sarsa"]
    cold = start(*learners, *learners)
    assert cold == start(*learners) * 2 and len(set(cold)) == 4

    # A file where each cache folder should be stops even an administrator from writing there.
    for cache in next(tmp_path.glob("env/**/site-packages/blackjack_lab")).glob("*/__pycache__"):
        shutil.rmtree(cache)
        cache.touch()
    assert start("sarsa", XDG_CACHE_HOME=str(tmp_path / "pins.txt")) == cold[:1]


@pytest.mark.parametrize("version", ["3.11", "3.13"])
@pytest.mark.parametrize(
    "machine", ["x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc", "aarch64-manylinux_2_28"]
)
def test_the_lock_file_has_wheels_for_other_machines(machine, version, tmp_path):
    run(UV, "export", "--frozen", "--no-emit-project", "--no-hashes", "-o", tmp_path / "pins.txt", cwd=ROOT)
    elsewhere = ["--python-platform", machine, "--python-version", version, "--only-binary", ":all:"]
    run(UV, "pip", "install", "--dry-run", "--target", "none", *elsewhere, "-r", "pins.txt", cwd=tmp_path)
