"""Times everything, and prints Markdown tables. Run it on an idle machine.

uv run python tests/benchmarks              every section: about 10 minutes
uv run python tests/benchmarks learners     only those named
"""

import os
import sys
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"
sys.path[0] = str(Path(__file__).parents[1])

from benchmarks import course, package  # noqa: E402  # needs the path above

SECTIONS = [package.learners, package.tasks, package.accuracy, package.sweeps, package.slider, package.functions]
SECTIONS += [course.lessons, course.starts, package.profiles]
by_name = {section.__name__: section for section in SECTIONS}

if unknown := set(sys.argv[1:]) - set(by_name):
    sys.exit(f"Unknown section {unknown.pop()}. Choose from: {', '.join(by_name)}")
for name in sys.argv[1:] or by_name:
    print(f"\n### {name}\n")
    for number, row in enumerate(by_name[name]()):
        print("|", " | ".join(row), "|" + ("\n" + "|---" * len(row) + "|") * (number == 0), flush=True)
