"""A page's HTML as the Markdown that Jupyter shows."""

import re
from pathlib import Path
from urllib.parse import urljoin

from bs4 import Tag
from markdownify import MarkdownConverter
from nbformat import NotebookNode, v4
from sphinx.application import Sphinx

from chalkbook.content.maths.dialect import top_level
from chalkbook.export.common.page import Page, tex
from chalkbook.export.notebooks.pictures import attachment

Tags = set[str]


def _language(pre: Tag) -> str:
    box = pre.css.closest("[class*=highlight-]")
    name = (
        re.findall(r"highlight-(\S+)", " ".join(box.get_attribute_list("class")))[0] if box else ""
    )
    return {"default": "python", "ipython3": "python", "none": ""}.get(name, name)


def _without_braces(term: str) -> str:
    """Remove the braces that control line breaks on the site. In a notebook they spoil spacing."""
    is_boxed = [token.span() for token in top_level(term)] == [(0, 1), (len(term) - 1, len(term))]
    is_infix = re.search(r"\\(over|choose|atop)\b", term)
    return term[1:-1] if is_boxed and not is_infix and term[0] == "{" else term


class Markdown(MarkdownConverter):
    def __init__(self, app: Sphinx, page: Page) -> None:
        super().__init__(
            heading_style="atx",
            bullets="-",
            wrap=True,
            wrap_width=None,
            sub_symbol="<sub>",
            sup_symbol="<sup>",
            code_language_callback=_language,
        )
        self.app, self.page = app, page
        self.attachments: dict[str, dict[str, str]] = {}

    def cell(self, blocks: list[Tag]) -> NotebookNode | None:
        self.attachments = {}
        texts = (self.process_tag(block, set()).strip() for block in blocks)
        if not (source := "\n\n".join(filter(None, texts))):
            return None
        cell = v4.new_markdown_cell(source)
        if self.attachments:
            cell.attachments = self.attachments
        return cell

    def escape(self, text: str, parent_tags: Tags) -> str:
        text = re.sub(r"[\\`*_\[\]|~]|^#", r"\\\g<0>", text)
        # Jupyter hands Markdown's result to MathJax, so a dollar sign is escaped for both.
        return re.sub(r"&(?=\w)", "&amp;", text).replace("<", "&lt;").replace("$", "\\\\$")

    def tex(self, tag: Tag | None) -> str:
        """A formula's TeX on one line, so that it can stand in a quotation or a table."""
        places = tag.select("x-formula, code.tex") if tag else []
        parts = (
            tex(self.page.formulas[int(str(one["n"]))]) if one.get("n") else one.text
            for one in places
        )
        terms = (term.strip() for part in parts for term in part.split(r"\allowbreak"))
        joined = re.sub(r"\{\}([+-])\\nobreak", r"\1", " ".join(map(_without_braces, terms)))
        return " ".join(joined.split())

    def derivation(self, tag: Tag) -> str:
        """A derivation as a table, so that the relations line up and long reasons wrap."""
        lines = [self.process_tag(one, set()).strip() + "\n" for one in tag.select(".premise")]
        lines += ["| | | Why |", "| --: | :-- | :-- |"]
        for step in tag.select(".step"):
            left, sign, right = (
                self.tex(step.select_one(f".step-{part}")) for part in ("left", "sign", "right")
            )
            sides = [
                f"$\\displaystyle {one}$" * bool(one) for one in (left, f"{{}} {sign} {right}")
            ]
            sides[1] += "".join(f" &emsp;{number.text}" for number in step.select(".eqno"))
            reason, *cited = [
                self.process_tag(one, {"_inline"}).strip() for one in step.select(".step-why p")
            ] or [""]
            reason += f" \\[{', '.join(cited)}\\]" * bool(cited)
            lines.append(f"| {' | '.join(sides)} | {reason} |")
        return "\n".join(lines)

    def convert_div(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        if tag.css.match(".derivation"):
            return f"\n\n{self.derivation(tag)}\n\n"
        if tag.css.match(".math"):
            number = "".join(rf" \tag{{{one.text.strip('()')}}}" for one in tag.select(".eqno"))
            return f"\n\n$${self.tex(tag)}{number}$$\n\n"
        if tag.css.match(".admonition:not(.exercise, :has(.derivation))"):
            return super().convert_blockquote(tag, text, parent_tags)
        return super().convert_div(tag, text, parent_tags)

    def convert_span(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        if tag.css.match(".math"):
            return f"${self.tex(tag)}$"
        if tag.css.match(".exercise-reason"):
            return f"&emsp;*{text}*"
        if tag.css.match(".caption-number"):
            return f"**{text.strip()}.** "
        if tag.css.match(".admonition-title > .statement-name:not(:last-child)"):
            return f"{text}."
        return text

    def convert_p(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        if tag.css.match(".admonition-title, .rubric"):
            text = f"**{text.strip()}**"
        return super().convert_p(tag, text, parent_tags)

    def convert_li(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        if tag.css.match(".loweralpha > li"):  # Markdown has no lettered list
            return f"({chr(ord('a') + len(tag.find_previous_siblings('li')))}) {text.strip()}\n\n"
        return super().convert_li(tag, text, parent_tags)

    def convert_details(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        return (
            text if tag.css.match(".proof") else f"\n\n<details>\n{text.strip()}\n\n</details>\n\n"
        )

    def convert_summary(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        if tag.css.match(".proof > *"):
            return self.convert_p(tag, text, parent_tags)
        return f"<summary>{text.strip()}</summary>\n\n"

    def convert_label(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        return f"\n\n**{text.strip()}**\n\n" if tag.css.match(".sd-tab-label") else text

    def convert_dt(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        return f"\n\n**{text.strip()}**\n\n"

    def convert_dd(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        return f"\n\n{text.strip()}\n\n"

    def convert_a(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        """A notebook is downloaded alone, so a link into the book needs the site's address."""
        link = str(tag.get("href", ""))
        if self.page.locate(link):
            if not (site := self.app.config.html_baseurl) or not link:
                is_title = tag.select(".std-ref, .doc") and not re.search(r"\d|^.$", text)
                return f"*{text}*" if is_title else text
            tag["href"] = urljoin(f"{site.rstrip('/')}/{self.page.address}", link)
        del tag["title"]
        return super().convert_a(tag, text, parent_tags)

    def convert_img(self, tag: Tag, text: str, parent_tags: Tags) -> str:
        link = str(tag.get("src", ""))
        place = self.page.locate(link)
        if place and (file := Path(self.app.outdir, place[0])).is_file():
            name = f"picture-{len(self.attachments) + 1}"
            self.attachments[name], link = attachment(file), f"attachment:{name}"
        return f"![{self.escape(str(tag.get('alt', '')), parent_tags)}]({link})"
