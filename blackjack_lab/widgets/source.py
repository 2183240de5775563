"""`show`: the code that runs, for reading."""

import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any

from IPython.display import Markdown

from blackjack_lab import arguments


def show(*functions: Callable[..., Any]) -> Markdown:
    """Display the source of functions, read from the files that Python runs."""
    for function in functions:
        if not inspect.isfunction(function) and not inspect.ismethod(function):
            raise TypeError(f"show needs functions such as bl.sarsa, not {arguments.describe(function)}")
    sources = [textwrap.dedent(inspect.getsource(function)).removeprefix("@jitable\n") for function in functions]
    listing = re.sub(r"(?m)^@learner\b", "@bl.learner", "\n".join(sources))  # as a notebook spells it
    return Markdown(f"```python\n{listing}```")
