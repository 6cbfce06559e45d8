"""A problem set and its key, each as one HTML file that needs no other."""

import base64
import mimetypes
import re
from collections.abc import Callable
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from chalkbook import VENDOR
from chalkbook.core.workspace import folders
from chalkbook.interactive.exercises.completion import part

HERE = Path(__file__).parent
# The address that a picture in raw HTML has in the site.
PUBLISHED = re.compile(r'(?<=")(?:\.\./)*_files/\w+\.\w+')
STYLES = [
    *sorted(HERE.parent.glob("content/maths/*.css")),
    *sorted(HERE.parent.glob("content/derivations/*.css")),
    HERE / "sheets.css",
]
PAGE = """<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}: {book}</title>
<style>{styles}</style>
</head>
<body>
<header><p>{book}</p><h1>{title}</h1>{lead}</header>
<main>
{body}
</main>
</body>
</html>
"""

# Each page, with its resolved exercises.
Sections = list[tuple[str, list[nodes.admonition]]]


def problem_set(app: Sphinx, sections: Sections, seed: int) -> str:
    def content(exercise: nodes.Element) -> list[nodes.Node]:
        space = nodes.container(classes=["space", f"space-{exercise['task']['kind']}"])
        return [part(exercise, "question"), space]

    return _sheet(app, sections, f"Problem set {seed}", '<p class="name">Name:</p>', content)


def key(app: Sphinx, sections: Sections, seed: int) -> str:
    def content(exercise: nodes.Element) -> list[nodes.Node]:
        source = nodes.paragraph("", f"{exercise[0][0].astext()} in the book.", classes=["source"])
        solution = [node.deepcopy() for node in part(exercise, "solution")[1:]]
        return [part(exercise, "question"), nodes.container("", *solution, source, classes=["key"])]

    return _sheet(app, sections, f"Key to problem set {seed}", "", content)


def _sheet(
    app: Sphinx,
    sections: Sections,
    title: str,
    lead: str,
    content: Callable[[nodes.Element], list[nodes.Node]],
) -> str:
    numbers, html = count(1), []
    for page, exercises in sections:
        html.append(f"<h2>{escape(app.env.titles[page].astext())}</h2>")
        for exercise in exercises:
            name = nodes.strong("", f"Problem {next(numbers)}.")
            words = [node.deepcopy() for node in exercise[0][1:]]
            heading = nodes.paragraph("", "", name, *words, classes=["heading"])
            parts = [node.deepcopy() for node in content(exercise)]
            html.append(_html(app, page, nodes.container("", heading, *parts, classes=["problem"])))
    return PAGE.format(
        language=escape(app.config.language),
        title=title,
        book=escape(app.config.html_title),
        lead=lead,
        styles=_styles(),
        body="\n".join(html),
    )


def _html(app: Sphinx, page: str, problem: nodes.Element) -> str:
    kept = folders(app).draft
    for link in list(problem.findall(nodes.reference)):
        if "://" not in link.get("refuri", ""):  # A link into the book would be broken here.
            link.parent.replace(link, link.children)
    for node in problem.findall(nodes.Element):
        if isinstance(node, nodes.image) and "://" not in node["uri"]:
            node["uri"] = _inline(Path(app.srcdir, node["uri"]))
    for node in list(problem.findall(nodes.raw)):
        node[:] = [
            nodes.Text(
                PUBLISHED.sub(lambda found: _inline(kept / found[0].lstrip("./")), node.astext())
            )
        ]
    builder: Any = app.builder
    builder.current_docname, builder.imgpath, builder.dlpath = page, "", ""
    builder.secnumbers, builder.fignumbers = {}, app.env.toc_fignumbers.get(page, {})
    # Remove the ids: they come from the author's labels, which may give the answer away.
    return re.sub(r'(<\w+[^<>]*?) id="[^"]*"', r"\1", builder.render_partial(problem)["fragment"])


def _inline(file: Path) -> str:
    kind = mimetypes.guess_type(file)[0]
    return f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"


def _styles() -> str:
    katex = re.sub(
        r"src:url\(([^)]*\.woff2)\)[^;}]*",
        lambda found: f"src:url({_inline(VENDOR / 'katex' / found[1])})",
        (VENDOR / "katex" / "katex.min.css").read_text(encoding="utf-8"),
    )
    notice = f"/* KaTeX\n{(VENDOR / 'katex' / 'LICENSE').read_text(encoding='utf-8')}*/"
    return "\n".join([notice, katex, *(file.read_text(encoding="utf-8") for file in STYLES)])
