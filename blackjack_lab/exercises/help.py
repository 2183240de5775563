"""`hint` and `solution`."""

import ast
from collections import Counter
from pathlib import Path
from typing import Any

from IPython.display import Markdown

from blackjack_lab.exercises.checker import find

SOLUTIONS = "solutions.py"
_asked: Counter[str] = Counter()


def hint(exercise: Any) -> None:
    """Print an exercise's next hint, under those already given. Pass its function or its name."""
    found = find(exercise)
    _asked[found.name] += 1
    for number, text in enumerate(found.hints[: _asked[found.name]], 1):
        print(f"Hint {number} of {len(found.hints)}: {text}")
    more = _asked[found.name] < len(found.hints)
    print("Run this again for another." if more else f'Still stuck? Run bl.solution("{found.name}").')


def solution(exercise: Any) -> Markdown:
    """Show an exercise's solution, from the solutions.py beside the lessons."""
    name, file = find(exercise).name, Path(SOLUTIONS)
    source = file.read_text(encoding="utf-8") if file.exists() else ""
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return Markdown(f"```python\n{ast.get_source_segment(source, node)}\n```")
    return Markdown(
        f"This copy of the course comes without a solution to `{name}`. Try `bl.hint`, or ask your lecturer."
    )
