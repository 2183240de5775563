"""What to run of a notebook, statement by statement, and where to try each exercise."""

import ast
import re
import symtable
import warnings
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass(eq=False)
class Statement:
    cell: int
    source: str  # of the whole cell
    node: Any  # or the error that Python found in it
    binds: set[str]
    uses: set[str]
    checks: list[tuple[str, str]]  # the function and the exercise of each bl.check


@dataclass(eq=False)
class Answer:
    """Try `function`, an expression, as the answer to `exercise`."""

    function: str
    exercise: str
    needs: list[Statement] = field(default_factory=list)


def make_plan(cells: list[str], lesson: list[str], exercises: list[str]) -> list[Statement | Answer]:
    """All of the student's own statements, and those of the lesson's that define something or that an answer needs."""
    given = {ast.dump(one.node) for one in statements(lesson) if isinstance(one.node, ast.stmt)}
    every = statements(cells)
    own = {one for one in every if not isinstance(one.node, ast.stmt) or ast.dump(one.node) not in given}
    answered = {name for one in own for name in one.binds if name in exercises}
    # The lesson's pictures change nothing, and its stubs must not replace an answer that was written above them.
    usable = [one for one in every if one in own or not (_only_shows(one.node) or one.binds & answered)]

    def answers(checks: list[tuple[str, str]]) -> list[Answer]:
        return [Answer(function, name, _needs(function, usable)) for function, name in checks if name in exercises]

    # An answer is tried where the notebook checks it, and again at the end, because a helper may come later.
    steps = [step for one in every for step in [one, *answers(one.checks)]]
    checks = [*(check for one in every for check in one.checks), *((name, name) for name in exercises)]
    steps += answers(list(dict.fromkeys(checks)))
    wanted = own.union(*(step.needs for step in steps if isinstance(step, Answer)))
    wanted.update(one for one in usable if isinstance(one.node, DEFINITIONS))
    return [step for step in steps if isinstance(step, Answer) or step in wanted]


def statements(cells: list[str]) -> list[Statement]:
    with warnings.catch_warnings(action="ignore"):
        return [one for number, source in enumerate(cells, 1) for one in _read_cell(number, source)]


@cache
def _read_cell(number: int, source: str) -> list[Statement]:
    # Timed code still runs. Other magics, and shell commands such as `!pip install`, will only raise an error.
    try:
        source = TransformerManager().transform_cell(re.sub(r"(?m)^%%(time|capture)\b.*|(?<![^\s=])%time ", "", source))
        return [_statement(number, source, node) for node in ast.parse(source).body]
    except Exception:  # mostly a SyntaxError
        found = []
    # Read each function alone, so that one slip spoils only one answer.
    starts = [match.start() for match in re.finditer(r"(?m)^(@.*\n)*(def|class) ", source)]
    for start, end in pairwise([0, *starts, len(source)]):
        part = "\n" * source.count("\n", 0, start) + source[start:end]
        try:
            found += [_statement(number, source, node) for node in ast.parse(part, "the cell").body]
        except Exception as error:
            binds = set(re.findall(r"(?m)^\s*(?:def\s+|class\s+|(?=\w+\s*=))(\w+)", part))
            checks = re.findall(r"""check\(\s*(\w+)[^)"']*["'](\w+)""", part)
            found.append(Statement(number, source, error, binds, set(), checks))
    return found


def _statement(number: int, source: str, node: ast.stmt) -> Statement:
    top = symtable.symtable(ast.unparse(node), "the cell", "exec")
    tables, symbols = [top], []
    for table in tables:
        tables += table.get_children()
        symbols += [symbol for symbol in table.get_symbols() if table is top or symbol.is_global()]
    binds = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds.add("*")
    checks = []
    for call in ast.walk(node):
        if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == "check":
            given = dict(zip(["function", "name"], call.args, strict=False))
            given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
            function = ast.unparse(given.get("function", call))
            checks.append((function, getattr(given.get("name"), "value", function)))
    return Statement(number, source, node, binds, {symbol.get_name() for symbol in symbols}, checks)


def _needs(function: str, usable: list[Statement]) -> list[Statement]:
    """The statements that a function depends on: those that bind its names, or that might alter their values."""
    variables = {name for one in usable if not _is_fixed(one) for name in one.binds}
    names, found = {"*", *re.findall(r"\w+", function)}, []
    while new := [one for one in usable if one not in found and names & (one.binds | one.uses & variables)]:
        found += new
        names = names.union(*(one.uses for one in new))
    return found


def _is_fixed(one: Statement) -> bool:
    """Whether using what it binds alters nothing: a module, a constant, or a function that assigns to no global."""
    if isinstance(one.node, ast.Assign):
        return all(isinstance(part, ast.Constant | ast.Tuple | ast.Load) for part in ast.walk(one.node.value))
    return isinstance(one.node, ast.Import | ast.ImportFrom) or one.binds == {getattr(one.node, "name", None)}


def _only_shows(node: Any) -> bool:
    return isinstance(node, ast.Expr) and ast.unparse(node).startswith(("bl.", "print("))
