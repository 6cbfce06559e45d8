"""Write a chapter's outline as the page that reveal.js shows."""

from html import escape
from itertools import groupby
from urllib.parse import quote

from bs4 import Tag
from sphinx.application import Sphinx

from chalkbook.export.common import contents
from chalkbook.export.common.page import Page, mathml
from chalkbook.export.slides.outline import Unit, outline
from chalkbook.interactive import labs

ASSETS = "slides/_static"
DOCUMENT = """<!DOCTYPE html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}: slides</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{root}{assets}/style.css">
<script defer src="{root}{assets}/script.js"></script>
{labs}</head>
<body><main class="reveal"><div class="slides">
{slides}
</div></main></body>
</html>
"""


def _link_to_site(page: Page, root: str) -> None:
    for name in ("href", "src"):
        for tag in page.body.select(f"a[{name}], img[{name}]"):
            if place := page.locate(tag[name]):
                tag[name] = root + quote(place[0]) + f"#{place[1]}" * bool(place[1])


def _unit(page: Page, unit: Unit) -> str:
    # The speaker's window has none of our styles, but a browser can show MathML unaided.
    notes = "".join(page.html(note, mathml) for note in unit.notes)
    anchors = "".join(f'<span id="{escape(name)}"></span>' for name in unit.ids)
    shown = "".join(map(page.html, unit.shown))
    return (
        f'<div class="unit {unit.kind}">{shown}{anchors}<aside class="notes">{notes}</aside></div>'
    )


def _inside(page: Page, tag: Tag) -> str:
    return page.html(tag).partition(">")[2].rpartition("<")[0]


def _slide(page: Page, headings: tuple[Tag, ...], units: list[Unit]) -> str:
    above = f'<p class="above">{_inside(page, headings[-2])}</p>' if len(headings) > 1 else ""
    header = f"<header>{above}<h2>{_inside(page, headings[-1])}</h2></header>"
    body = "\n".join(_unit(page, unit) for unit in units)
    return f'<section class="{units[0].kind}">{header}<div class="body">{body}</div></section>'


def _cover(page: Page, book: str, heading: Tag, opening: Unit, units: list[Unit]) -> str:
    starts: dict[int, str] = {}
    for unit in units:
        if len(unit.headings) > 1 and unit.ids:
            link = f'<a href="#/{escape(unit.ids[0])}">{escape(page.text(unit.headings[1]))}</a>'
            starts.setdefault(id(unit.headings[1]), f"<li>{link}</li>")
    header = f'<header><p class="above">{book}</p><h1>{_inside(page, heading)}</h1></header>'
    listing = f'<div class="unit"><ul>{"".join(starts.values())}</ul></div>' * bool(starts)
    body = f'<div class="body">{listing}{_unit(page, opening)}</div>'
    return f'<section class="cover">{header}{body}</section>'


def deck(app: Sphinx, page: Page, path: str) -> str:
    root = "../" * path.count("/")
    _link_to_site(page, root)
    has_labs = page.body.find("chalkbook-lab") is not None
    heading, opening, units = outline(page, app.env.titles[page.name].astext())
    book = f'<a href="{root}{page.address}">{escape(contents.title(app))}</a>'
    slides = [_cover(page, book, heading, opening, units)]
    # Units under one heading share slides, as far as they fit. A picture has its own.
    for _, group in groupby(units, lambda one: id(one if one.kind else one.headings[-1])):
        together = list(group)
        slides.append(_slide(page, together[0].headings, together))
    return DOCUMENT.format(
        language=escape(app.config.language),
        title=escape(page.text(heading)),
        root=root,
        assets=ASSETS,
        labs=f'<script defer src="{root}{labs.SCRIPT}"></script>\n' * has_labs,
        slides="\n".join(slides),
    )
