"""`hint` and `solution`."""

import ast
from collections import Counter
from typing import Any

from IPython.display import Markdown

from blackjack_lab.exercises.catalogue import LESSONS, catalogue, course_folder, find, solutions_file
from blackjack_lab.exercises.verdict import show_unseen

_asked: Counter[str] = Counter()


def hint(exercise: Any) -> None:
    """Print an exercise's next hint, under those already given. Pass its function or its name."""
    show_unseen()
    found = find(exercise)
    _asked[found.name] += 1
    for number, text in enumerate(found.hints[: _asked[found.name]], 1):
        print(f"Hint {number} of {len(found.hints)}: {text}")
    more = _asked[found.name] < len(found.hints)
    print("Run this again for another." if more else f'Still stuck? Run bl.solution("{found.name}").')


def solution(exercise: Any) -> Markdown:
    """Show an exercise's solution, with the helpers that it uses, if the course folder has it."""
    show_unseen()
    found = find(exercise)
    file = solutions_file(found, course_folder())
    source = file.read_text(encoding="utf-8-sig") if file.exists() else ""
    others = catalogue(course_folder(), LESSONS).exercises.keys() - {found.name}
    wanted, parts = {found.name}, []
    for node in reversed(ast.parse(source).body):  # backwards, as a helper stands above its user
        targets = getattr(node, "targets", [])
        names = {part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)}
        if (names | {getattr(node, "name", "")}) & (wanted - others):
            wanted |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            parts.append("\n".join(source.split("\n")[first - 1 : node.end_lineno]))
    if not parts:
        advice = "Try `bl.hint`, or ask your lecturer."
        return Markdown(f"This copy of the course comes without a solution to `{found.name}`. {advice}")
    return Markdown("```python\n" + "\n\n\n".join(reversed(parts)) + "\n```")
