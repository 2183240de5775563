"""Imports point one way: down the layers."""

import re

from common import ROOT

import blackjack_lab as bl

LAYERS = ["cli", "exercises", "widgets", "plots", "charts", "training", "exact", "learners", "games", "model"]


def test_no_layer_imports_one_above_it():
    for depth, layer in enumerate(LAYERS):
        files = list((ROOT / "blackjack_lab" / layer).glob("*.py"))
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


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in bl.__all__ if not re.search(rf"`(bl\.)?{name}\b", page)] == []
