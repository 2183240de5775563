"""Times everything, and prints Markdown tables. Run it on an idle machine.

uv run python tests/benchmarks              every section
uv run python tests/benchmarks learners     only those named
"""

import importlib
import inspect
import os
import sys
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"
HERE = Path(__file__).parent
sys.path[0] = str(HERE.parent)

# A section is any function in this folder that takes nothing and yields the rows of a table, heading first.
sections = {}
for file in sorted(HERE.glob("*.py")):
    if file.stem not in ("__main__", "probes"):
        module = importlib.import_module(f"benchmarks.{file.stem}")
        for name, function in vars(module).items():
            if inspect.isgeneratorfunction(function) and not inspect.signature(function).parameters:
                sections[name] = function

if unknown := set(sys.argv[1:]) - set(sections):
    sys.exit(f"Unknown section {unknown.pop()}. Choose from: {', '.join(sections)}")
for name in sys.argv[1:] or sections:
    print(f"\n### {name}\n")
    for number, row in enumerate(sections[name]()):
        print("|", " | ".join(row), "|", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")
