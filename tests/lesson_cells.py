"""A notebook's own functions and tables, for trying its claims on other seeds."""

import ast
import contextlib
from types import SimpleNamespace

import nbformat


def names_in(path):
    """Run what defines a name. Pictures, sliders, sweeps and the work that waits for an exercise are left out."""
    names = {"__name__": "lesson"}
    for cell in nbformat.read(path, as_version=4).cells:
        for statement in ast.parse(cell.source).body if cell.cell_type == "code" else []:
            if not isinstance(statement, ast.Expr | ast.If) and "bl.sweep" not in ast.unparse(statement):
                with contextlib.redirect_stdout(None):
                    exec(ast.unparse(statement), names)
    return SimpleNamespace(**names)
