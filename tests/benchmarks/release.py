"""Today's code against the last release, taking turns on the same machine."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.package import ms
from common import ROOT

LAST_RELEASE = "9f8dffa"


def probe(folder):
    script = Path(__file__).with_name("probes.py")
    printed = subprocess.check_output([sys.executable, script], env=os.environ | {"PYTHONPATH": str(folder)})
    return json.loads(printed.splitlines()[-1])


def release():
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", LAST_RELEASE, "blackjack_lab"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)
        rounds = [(probe(old), probe(ROOT)) for _ in range(4)][1:]  # the first fills the caches on disk
    yield "Path", "0.1.0", "Now", "Times as fast"
    for name in rounds[0][0]:
        before, now = (statistics.median(times[name] for times in side) for side in zip(*rounds, strict=True))
        yield name, ms(before), ms(now), f"{before / now:.2f}"
