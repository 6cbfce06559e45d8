"""Join the pages into one document, with a title page, contents and solutions at the back."""

import json
import re
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urljoin

from bs4 import Tag
from sphinx.application import Sphinx

from chalkbook.export.common import contents
from chalkbook.export.common.assets import assets
from chalkbook.export.common.page import Page, element
from chalkbook.export.pdf.solutions import take_solutions

MATHML = re.compile(r'(?s)<span class="katex-mathml">.*?</math></span>')
DOCUMENT = """<!DOCTYPE html>
<html lang="{language}"><meta charset="utf-8"><title>{title}</title>
<link rel="stylesheet" href="style.css"><style>{heads}</style>
<header class="title-page"><h1>{title}</h1><p>{author}</p><p class="address">{address}</p></header>
<nav><h1>Contents</h1>{contents}</nav>
<p class="margin-letters">0{letters}</p>
{pages}
<script src="script.js"></script>
<script>
// Printing waits only for fonts that have been asked for, and text that lacks its font is blank.
document.fonts.forEach((face) => face.load());
addEventListener("beforeprint", fitWidths);
</script>
</html>
"""


class Entry(NamedTuple):
    """A heading, for the contents and the bookmarks."""

    level: int
    number: str
    text: str
    anchor: str
    part: str = ""


def _first_visible(target: Tag) -> Tag:
    """The first visible element at a link's target.

    An empty anchor, or the top of a section, may be printed at the foot of the previous page.
    """
    while True:
        following = target.find() if target.name == "section" else target.find_next_sibling()
        is_mark = target.name == "span" and not target.contents
        if following is None or not (is_mark or target.name == "section"):
            return target
        target = following


class Book:
    def __init__(self, app: Sphinx) -> None:
        self.app = app
        self.title, self.author = contents.title(app), app.config.author
        self.files = assets([Path(__file__).with_name("print.css")], [])
        self.entries: list[Entry] = []
        self.heads: list[str] = []
        self.articles: list[str] = []
        pages = [Page(app, name) for name in contents.pages(app)]
        for page in pages:
            self._prepare(page)
        solutions = [take_solutions(page, app.env.titles[page.name].astext()) for page in pages]
        self._link(pages, solutions)
        parts = contents.parts(app)
        for number, page in enumerate(pages):
            self._list(page, number, parts.get(page.name, ""))
            self._add(page.html(page.body), app.env.titles[page.name].astext())
        answered = [
            page.html(one) for page, one in zip(pages, solutions, strict=True) if one.find()
        ]
        if answered:
            self.entries.append(Entry(1, "", "Solutions", "solutions", part=" "))
            self._add(f'<h1 id="solutions">Solutions</h1>{"".join(answered)}', "Solutions")

    def whole(self) -> str:
        return self._document({}, self.articles)

    def front(self, numbers: dict[str, int]) -> str:
        """The title page and contents alone, given the page number of each heading."""
        return self._document(numbers, [])

    def _document(self, numbers: dict[str, int], articles: list[str]) -> str:
        def line(entry: Entry) -> str:
            part = f'<p class="part">{escape(entry.part)}</p>' * bool(entry.part)
            cells = (entry.number, entry.text, str(numbers.get(entry.anchor, "")))
            spans = "".join(f"<span>{escape(cell)}</span>" for cell in cells)
            return f'{part}<a class="level-{entry.level}" href="#{entry.anchor}">{spans}</a>'

        return DOCUMENT.format(
            language=escape(self.app.config.language),
            title=escape(self.title),
            author=escape(self.author),
            address=escape(self.app.config.html_baseurl),
            heads="\n".join(self.heads),
            letters=escape("".join(entry.text for entry in self.entries)),
            contents="\n".join(map(line, self.entries)),
            pages="\n".join(articles),
        )

    def _add(self, markup: str, running_head: str) -> None:
        name = f"part-{len(self.articles)}"
        text = json.dumps(running_head, ensure_ascii=False).replace("<", "\\3c ")
        self.heads.append(f"@page {name} {{ @top-left {{ content: {text} }} }}")
        self.articles.append(f'<article style="page: {name}">{MATHML.sub("", markup)}</article>')

    def _prepare(self, page: Page) -> None:
        page.body.insert(0, element('<span id="top-of-page"></span>'))
        page.unfold()
        for image in page.body.select("img[src]"):
            place = page.locate(image["src"])
            if place and (file := Path(self.app.outdir, place[0])).is_file():
                self.files[f"site/{place[0]}"] = file.read_bytes()
                image["src"] = quote(f"site/{place[0]}")

    def _link(self, pages: list[Page], solutions: list[Tag]) -> None:
        """Make ids unique across the joined pages, and update the links to match."""
        targets: dict[tuple[str, object], Tag] = {}
        links = []
        for page, solved in zip(pages, solutions, strict=True):
            path = (page.locate("") or ("",))[0]
            named = [*page.body.select("[id]"), *solved.select("[id]")]
            targets |= {(path, tag["id"]): _first_visible(tag) for tag in reversed(named)}
            links += [
                (page, link) for tree in (page.body, solved) for link in tree.select("a[href]")
            ]
        renamed: dict[int, str] = {}
        for page, link in links:
            if not (place := page.locate(link["href"])):
                continue
            target = targets.get(place, targets.get((place[0], "top-of-page")))
            if target is not None:
                target["id"] = renamed.setdefault(id(target), f"link-{len(renamed)}")
                link["href"] = f"#{target['id']}"
            elif site := self.app.config.html_baseurl:
                link["href"] = urljoin(f"{site.rstrip('/')}/{page.address}", str(link["href"]))
            else:
                del link["href"]

    def _list(self, page: Page, index: int, part: str) -> None:
        for serial, heading in enumerate(page.body.select("section > :is(h1, h2)")):
            number = heading.select_one(".section-number")
            label = number.text.strip() if number else ""
            text = page.text(heading).removeprefix(label).strip()
            anchor = heading["id"] = str(heading.get("id", f"heading-{index}-{serial}"))
            if number:
                number.string = label.rstrip(".")
            level = int(heading.name[1])
            self.entries.append(Entry(level, label.rstrip("."), text, anchor, part * (not serial)))
