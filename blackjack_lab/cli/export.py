"""Handouts and slides: self-contained pages, made by nbconvert from the saved notebooks."""

import html
import re
from pathlib import Path
from typing import Any

import latex2mathml.converter
from pygments.formatters import HtmlFormatter

from blackjack_lab.cli.course import read_notebook
from blackjack_lab.files import write_whole

TEMPLATES = Path(__file__).with_name("templates")
SIGNATURE = b'content="blackjack-lab"'  # in the template's generator tag


def export(source: Path, folder: Path) -> str:
    lessons = {path.stem: read_notebook(path) for path in sorted(source.glob("*.ipynb"))}
    if not lessons:
        raise ValueError(f"there are no notebooks in {source}")
    for name in ["index", *lessons, *(f"{stem}.slides" for stem in lessons)]:
        target = folder / f"{name}.html"
        if target.exists() and SIGNATURE not in target.read_bytes():
            raise ValueError(f"{target} was not written by this command, and would be replaced; move it first")

    from nbconvert import HTMLExporter
    from nbformat.v4 import new_notebook

    exporter = HTMLExporter(
        template_name="basic",
        template_file=str(TEMPLATES / "page.html.j2"),
        extra_template_paths=[str(TEMPLATES)],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        filters={"prose": _prose},
    )
    titles = {stem: _title(notebook, stem) for stem, notebook in lessons.items()}
    shared = {"titles": titles, "code_colours": HtmlFormatter().get_style_defs(".highlight")}

    def page(notebook: Any, kind: str, stem: str) -> bytes:
        return exporter.from_notebook_node(notebook, shared | {"kind": kind, "stem": stem})[0].encode()

    pages = {"index.html": page(new_notebook(), "index", "")}
    for stem, notebook in lessons.items():
        pages[f"{stem}.html"] = page(notebook, "handout", stem)
        pages[f"{stem}.slides.html"] = page(notebook, "slides", stem)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in pages.items():
        write_whole(folder / name, content)
    return f"Wrote {len(lessons)} handouts and slide decks. Open {(folder / 'index.html').resolve()}"


def _title(notebook: Any, stem: str) -> str:
    headings = (re.match(r"# (.+)", cell.source) for cell in notebook.cells if cell.cell_type == "markdown")
    return next((heading[1] for heading in headings if heading), stem)


def _prose(markdown: str) -> str:
    """Markdown as HTML. Formulas become MathML, which a browser draws without the network."""
    from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

    class Renderer(IPythonRenderer):
        def inline_math(self, body: str) -> str:
            return _formula(body, "inline")

        def block_math(self, body: str) -> str:
            return _formula(body, "block")

    page = MarkdownWithMath(renderer=Renderer(escape=False, exclude_anchor_links=True)).render(markdown)
    return re.sub(r'(href="[^":/]+)\.ipynb(?=["#])', r"\1.html", page)


def _formula(latex: str, display: str) -> str:
    try:
        return latex2mathml.converter.convert(latex, display=display)
    except Exception:  # it has an exception class for each kind of bad formula
        return f"<code>{html.escape(latex)}</code>"
