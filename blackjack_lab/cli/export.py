"""Handouts and slides, made by nbconvert from the saved notebooks."""

import base64
import hashlib
import html
import io
import mimetypes
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup
from mistune import HTMLRenderer
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat.v4 import new_notebook
from PIL import Image
from pygments.formatters import HtmlFormatter

from blackjack_lab.cli.course import read_notebook
from blackjack_lab.cli.kernels import add_frames
from blackjack_lab.files import write_whole

TEMPLATES = Path(__file__).with_name("templates")
SIGNATURE = b'content="blackjack-lab"'  # in the template's generator tag
ASSETS = "blackjack-lab-files"  # a live site's frames, pictures and fonts, each named by its digest


def export(source: Path, folder: Path, live: bool = False) -> str:
    paths = [*sorted(source.glob("[!.]*.ipynb")), *sorted(source.glob("assignments/[!.]*.ipynb"))]
    notebooks = {path: read_notebook(path) for path in paths}
    if not notebooks:
        raise ValueError(f"there are no notebooks in {source}")
    site = Site(paths, live)
    pages: list[dict[str, Any]] = [
        {"name": site.names[path.resolve()], "title": _title(notebook, path), "deck": path.parent == source}
        for path, notebook in notebooks.items()
    ]
    for name in ["index", *(page["name"] + ending for page in pages for ending in ("", ".slides"))]:
        target = folder / f"{name}.html"
        if target.exists() and SIGNATURE not in target.read_bytes():
            raise ValueError(f"{target} was not written by this command, and would be replaced; move it first")
    if live:
        site.notes += add_frames(notebooks, source)

    site.add("index.html", new_notebook(), source, kind="index", pages=pages)
    for page, (path, notebook) in zip(pages, notebooks.items(), strict=True):
        site.add(f"{page['name']}.html", notebook, path, kind="handout", pages=pages, page=page)
        if page["deck"]:
            site.add(f"{page['name']}.slides.html", notebook, path, kind="slides", pages=pages, page=page)
    (folder / ASSETS if live else folder).mkdir(parents=True, exist_ok=True)
    for name, content in site.files.items():
        write_whole(folder / name, content)
    for old in folder.glob(f"{ASSETS}/{'[0-9a-f]' * 16}.*"):
        if live and f"{ASSETS}/{old.name}" not in site.files:
            old.unlink()
    size = sum(map(len, site.files.values())) / 1e6
    summary = f"Wrote the pages of {len(pages)} notebooks, {size:.1f} MB. Open {(folder / 'index.html').resolve()}"
    return "\n".join([*dict.fromkeys(site.notes), summary])


class Site:
    """The files to write. A plain page holds all that it needs; live pages share files, and fetch them late."""

    def __init__(self, paths: list[Path], live: bool) -> None:
        self.live = live
        self.files: dict[str, bytes] = {}
        self.notes: list[str] = []
        self.names: dict[Path, str] = {}
        taken = {"index"}
        for path in paths:
            name = path.stem
            while taken & {name.lower(), f"{name.lower()}.slides"}:
                name += "-notebook"
            taken |= {name.lower(), f"{name.lower()}.slides"}
            self.names[path.resolve()] = name
        self._exporter = HTMLExporter(
            template_name="basic",
            template_file=str(TEMPLATES / "page.html.j2"),
            extra_template_paths=[str(TEMPLATES)],
            exclude_input_prompt=True,
            exclude_output_prompt=True,
            filters={"prose": _prose, "picture": self._picture},
        )
        style = (TEMPLATES / "katex/katex.min.css").read_text(encoding="utf-8")
        style = re.sub(r"src:url\((fonts/[\w-]+\.woff2)\)[^;}]*", self._font, style)
        self._shared = {
            "live": live,
            "code_colours": HtmlFormatter().get_style_defs(".highlight"),
            "katex_style": style,
            "katex": self._address((TEMPLATES / "katex/katex.min.js").read_bytes(), "text/javascript"),
        }

    def add(self, name: str, notebook: Any, path: Path, **resources: Any) -> None:
        page = BeautifulSoup(self._exporter.from_notebook_node(notebook, self._shared | resources)[0], "html.parser")
        for link in page.select(".part a[href]"):
            address = urlsplit(str(link["href"]))
            if not address.netloc and (linked := self.names.get((path.parent / unquote(address.path)).resolve())):
                link["href"] = address._replace(path=f"{quote(linked)}.html").geturl()
        for image in page.select(".part img[src]"):
            if not str(image["src"]).startswith(("data:", "http:", "https:", "//", ASSETS)):
                file = path.parent / unquote(str(image["src"]))
                kind = mimetypes.guess_type(file)[0] or ""
                if file.is_file() and kind.startswith("image/"):
                    image["src"] = self._address(file.read_bytes(), kind)
                else:
                    self.notes.append(f"{path.name} shows a picture that was not found: {image['src']}")
        if not page.select_one(".maths"):
            for unused in page.select(".for-maths"):
                unused.decompose()
        self.files[name] = page.encode()

    def _address(self, content: bytes, kind: str) -> str:
        if not self.live:
            return f"data:{kind};base64,{base64.b64encode(content).decode()}"
        ending = {"text/javascript": "js", "image/svg+xml": "svg"}.get(kind, kind.partition("/")[2])
        name = f"{ASSETS}/{hashlib.sha256(content).hexdigest()[:16]}.{ending}"
        self.files[name] = content
        return name

    def _font(self, found: re.Match[str]) -> str:
        return f"src:url({self._address((TEMPLATES / 'katex' / found[1]).read_bytes(), 'font/woff2')})"

    def _picture(self, encoded: str, kind: str) -> dict[str, Any]:
        """The attributes of an <img>. With its size known, the page can be laid out before it arrives."""
        content = base64.b64decode(encoded)
        width, height = Image.open(io.BytesIO(content)).size
        return {"src": self._address(content, kind), "width": width, "height": height}


class Renderer(IPythonRenderer):
    """Marks each formula for KaTeX, which draws it in the browser."""

    image = HTMLRenderer.image  # nbconvert's own stops the export at a pasted picture that is missing

    def inline_math(self, body: str) -> str:
        return f'<span class="maths">{html.escape(body)}</span>'

    def block_math(self, body: str) -> str:
        return f'<span class="maths display">{html.escape(body)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")


def _prose(markdown: str, attachments: dict[str, dict[str, str]]) -> str:
    page = MarkdownWithMath(renderer=Renderer(escape=False, exclude_anchor_links=True)).render(markdown)
    for name, formats in attachments.items():
        for kind, encoded in formats.items():
            address = html.escape(f"data:{kind};base64,{encoded}")
            for spelling in name, quote(name):
                page = page.replace(f'"attachment:{spelling}"', f'"{address}"')
    return page


def _title(notebook: Any, path: Path) -> str:
    headings = (re.match(r"# (.+)", cell.source) for cell in notebook.cells if cell.cell_type == "markdown")
    return next((heading[1] for heading in headings if heading), path.stem)
