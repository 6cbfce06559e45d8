"""A page's HTML body, parsed, without the scripts and controls that work only on the site."""

import html
import re
from collections.abc import Callable
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree.ElementTree import fromstring

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

from chalkbook.content.maths import engine
from chalkbook.content.maths.titles import plain_text
from chalkbook.export.common import bodies

SITE_ONLY = """script, link, button, input, select, textarea, template, [hidden], a.headerlink,
    details.without, .toctree-wrapper, .cell details > summary, .exercise-mount, .live-cell"""
EMBEDDED = "iframe, video, audio, object, embed"
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
FORMULA = '<span class="katex">'
SPAN = re.compile("<(/?)span")
PLACE = re.compile(r'<x-formula n="(\d+)"></x-formula>')
SITE = "https://site.invalid/"


def element(markup: str) -> Tag:
    return next(BeautifulSoup(markup, "html.parser").children).extract()  # type: ignore[return-value]


def children(parent: Tag) -> list[Tag]:
    return [child for child in parent.children if isinstance(child, Tag)]


def mathml(formula: str) -> str:
    return formula[formula.index("<math") : formula.index("</math>")] + "</math>"


def tex(formula: str) -> str:
    return html.unescape(re.findall(r"(?s)<annotation[^>]*>(.*?)</annotation>", formula)[0])


class Page:
    """A parsed page.

    Typeset formulas hold most of a page's tags and would be slow to parse. So they are kept as
    text in `formulas`, an <x-formula> tag stands in for each, and `html` puts them back.
    """

    def __init__(self, app: Sphinx, name: str) -> None:
        self.name = name
        self.address = app.builder.get_target_uri(name)
        self.formulas: list[str] = []
        markup = self._set_aside(bodies(app).get(name))
        self.body = BeautifulSoup(markup, "html.parser")
        for tag in self.body.select(".cell_output .text_html:has(script):has(div:empty)"):
            if not tag.get_text(strip=True) and not tag.select("img, svg"):
                tag.append(element("<p>This interactive output is on the web page.</p>"))
        for tag in self.body.select(SITE_ONLY):
            tag.extract()
        for tag in self.body.select(EMBEDDED):
            link = f'<a href="{html.escape(str(tag.get("src", "")))}">on the web</a>'
            tag.replace_with(element(f"<p>This embedded content is {link}.</p>"))
        for tag in self.body.select("noscript, div.scroll"):
            tag.unwrap()
        for tag in self.body.select("img"):
            del tag["loading"], tag["srcset"]
        for tag in self.body.select(".proof:has(.statement-name)"):
            tag["class"] = "proof argument"  # sphinx-proof gives the class `proof` to theorems too
        self._typeset_the_rest(app)

    def unfold(self) -> None:
        """Open every fold, for slides or paper. Code tagged `hide-input` is removed instead."""
        for tag in self.body.select(".cell.tag_hide-input details:has(> .cell_input)"):
            tag.extract()
        for tag in self.body.select(".cell details"):
            tag.unwrap()
        for tag in self.body.select("details, summary"):
            tag.name = "div"
        for tag in self.body.select("table"):
            tag.wrap(element('<div class="table-box"></div>'))

    def html(self, tag: Tag, write: Callable[[str], str] = str) -> str:
        return PLACE.sub(lambda place: write(self.formulas[int(place[1])]), str(tag))

    def text(self, tag: Tag) -> str:
        spelt = self.html(tag, lambda one: html.escape(plain_text(fromstring(mathml(one)))))
        return " ".join(element(spelt).get_text().split())

    def locate(self, link: object) -> tuple[str, str] | None:
        """A link's path from the site's root, and its fragment; None if it leaves the site."""
        whole = urljoin(SITE + self.address, str(link))
        if not whole.startswith(SITE):
            return None
        return unquote(urlsplit(whole).path[1:]), unquote(urlsplit(whole).fragment)

    def _set_aside(self, markup: str) -> str:
        pieces, end = [], 0
        while (start := markup.find(FORMULA, end)) >= 0:
            pieces += [markup[end:start], f'<x-formula n="{len(self.formulas)}"></x-formula>']
            depth = 0
            for tag in SPAN.finditer(markup, start):
                depth += -1 if tag[1] else 1
                if not depth:
                    break
            end = tag.end() + 1
            self.formulas.append(markup[start:end])
        return "".join(pieces) + markup[end:]

    def _typeset_the_rest(self, app: Sphinx) -> None:
        """A book that chose MathJax has left its formulas for the browser to typeset."""
        tags = self.body.select(".math.notranslate:not(.typeset)")
        numbers = [[one.extract() for one in tag.select(".eqno")] for tag in tags]
        sources = [re.sub(r"(?s)^\\[(\[](.*)\\[)\]]$", r"\1", tag.text.strip()) for tag in tags]
        formulas = [(source, tag.name == "div") for source, tag in zip(sources, tags, strict=True)]
        results = engine.render(app, formulas, slot=f"outputs of {self.name}") if tags else []
        for tag, source, number, result in zip(tags, sources, numbers, results, strict=True):
            markup = result.get("html", f'<code class="tex">{html.escape(source)}</code>')
            tag.clear()
            tag["class"] = "math typeset"
            tag.extend(
                [element(f'<span class="formula">{self._set_aside(markup)}</span>'), *number]
            )
