"""What an exercise is made of. docs/teaching.md shows how to write one."""

import ast
import copy
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from blackjack_lab import arguments

Case = tuple[Any, ...]
Function = Callable[..., Any]
RANDOM_CASES = 12


class Mistake(NamedTuple):
    """`imitate(solution, *case)` answers as a student with this mistake would. A judge's mistakes need none."""

    name: str
    why: str
    imitate: Any = None


@dataclass(frozen=True)
class Exercise:
    """Checked either on `cases` and `draw`, against its solution, or on its behaviour, by `judge`."""

    signature: str  # "name(first, second)"
    cases: Sequence[Case] = ()
    draw: Callable[[random.Random], Case] | None = None
    hints: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    points: float = 1
    changes: str = ""  # the arguments that are updated in place, if any: "q, counts"
    tolerance: float = 1e-7
    judge: Callable[[Any, random.Random], bool | str | Mistake] | None = None
    seconds: float = 30  # of processor time, so that a busy machine fails nobody
    file: Path = Path()  # filled in when the file is read

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or not self.signature.endswith(")"):
            raise ValueError(f'a signature looks like "name(first, second)", not {self.signature!r}')
        arguments.number(f"points of {self.name}", self.points, 0, 1000)
        if bool(self.judge) == bool(self.cases or self.draw):
            raise ValueError(f"{self.name} needs cases (or draw), or else a judge")
        if isinstance(self.hints, str):
            raise TypeError(f"the hints of {self.name} must be a list")
        if not self.judge and not all(callable(mistake.imitate) for mistake in self.mistakes):
            raise TypeError(f"each mistake of {self.name} needs a function that imitates it")

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0].strip()

    @property
    def notebook(self) -> str:
        """The lesson or assignment that it belongs to, such as "05_mc_control"."""
        return self.file.stem

    @property
    def parameters(self) -> list[str]:
        definition: Any = ast.parse(f"def {self.signature}: pass").body[0]
        return [parameter.arg for parameter in definition.args.args]

    def chance(self, seed: int | None) -> random.Random:
        return random.Random(self.name if seed is None else f"{self.name} {seed}")

    def deal(self, seed: int | None = None) -> list[Case]:
        """Fresh copies of the fixed cases, and then random ones: the same for the same seed."""
        chance, count = self.chance(seed), len(self.parameters)
        cases = [*self.cases, *(self.draw(chance) for _ in range(RANDOM_CASES) if self.draw)]
        for case in cases:
            if not isinstance(case, tuple) or len(case) != count:
                raise ValueError(f"each case of {self.signature} must be a tuple of length {count}, not {case!r}")
        return [copy.deepcopy(case) for case in cases]
