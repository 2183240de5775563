"""Imports point one way: down the layers."""

import ast
import re

from common import LEARNERS, ROOT

import blackjack_lab as bl

LAYERS = ["cli", "exercises", "widgets", "diagnosis", "plots", "charts", "training", "exact"]
LAYERS += ["learners", "games", "model"]


def test_no_layer_imports_one_above_it():
    for depth, layer in enumerate(LAYERS):
        files = list((ROOT / "blackjack_lab" / layer).rglob("*.py"))
        source = "\n".join(file.read_text(encoding="utf-8") for file in files)
        imported = set(
            re.findall(
                r"\w+",
                " ".join(
                    re.findall(r"from blackjack_lab(?:\.(?=\w)| import )([\w, ]+?)(?:\.| import|$)", source, re.M)
                ),
            )
        )
        assert files and not imported & set(LAYERS[:depth]), layer
        assert layer != "learners" or "games" not in imported
        assert layer in ("widgets", "cli") or "ipywidgets" not in source


def test_widgets_and_exercises_use_only_what_training_offers():
    for layer in "widgets", "exercises":
        for file in (ROOT / "blackjack_lab" / layer).glob("*.py"):
            assert "blackjack_lab.training." not in file.read_text(encoding="utf-8"), file


def test_nothing_asks_which_learner_it_is():
    names = "|".join(learner.__name__ for learner in LEARNERS)
    for layer in "training", "widgets":
        for file in (ROOT / "blackjack_lab" / layer).glob("*.py"):
            code = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
            words = [getattr(node, part, "") for node in code for part in ("id", "attr", "value")]
            assert not [word for word in words if isinstance(word, str) and re.fullmatch(names, word)], file


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in bl.__all__ if not re.search(rf"`(bl\.)?{name}\b", page)] == []
