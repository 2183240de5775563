"""A lesson's own functions and constants, for tests and benchmarks that try them on other seeds."""

import ast
import linecache
import re
import runpy
from functools import cache
from types import SimpleNamespace

import nbformat
from common import NOTEBOOKS

SHOWS = r"\b(plt\.|plot\w*\(|bl\.sweep\(|bl\.train\(|lengths\(|real\b|print\()"


@cache
def lesson_code(stem):
    """Runs a lesson's definitions, assignments and loops, but not its pictures, its races or its exercises."""
    names = {"__name__": "lesson"}
    for cell in nbformat.read(NOTEBOOKS / f"{stem}.ipynb", as_version=4).cells:
        if cell.cell_type != "code" or "exercise" in cell.metadata.get("tags", []):
            continue
        file = f"<cell {cell.id}>"
        linecache.cache[file] = len(cell.source), None, cell.source.splitlines(keepends=True), file
        for statement in ast.parse(cell.source).body:
            defines = isinstance(statement, ast.FunctionDef | ast.Import | ast.ImportFrom)
            if defines or (
                isinstance(statement, ast.Assign | ast.For) and not re.search(SHOWS, ast.unparse(statement))
            ):
                exec(compile(ast.Module([statement], []), file, "exec"), names)
    return SimpleNamespace(**names)


def solutions_of(stem):
    return SimpleNamespace(**runpy.run_path(str(NOTEBOOKS / "exercises" / f"{stem}.solutions.py")))
