"""Divide a chapter's HTML between the slides and the speaker's notes."""

import copy
import re
from dataclasses import dataclass, field
from html import escape
from itertools import zip_longest

from bs4 import NavigableString, Tag

from chalkbook.export.common.page import HEADINGS, Page, children, element

LEFT_OUT = ".exercise, .solution, .footnote-list, hr, .tag_hide-cell"
BOXES = ".statement, .keypoint, .proof, .objectives"
DISPLAYS = "div.math, .derivation, .table-box, div[class*=highlight-], .cell_output"
SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!e\.g)(?<!i\.e)[.?!][”’\")]?\s+(?=[A-Z“]|$)")
LONG_CODE = 16  # lines
LEAD_IN = 130  # characters
LONG_ITEM = 220  # characters


@dataclass(eq=False)
class Unit:
    """What one key press reveals on a slide, such as a theorem, with its speaker's notes."""

    headings: tuple[Tag, ...]
    shown: list[Tag]
    kind: str = ""
    notes: list[Tag] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)


def sentences(paragraph: Tag) -> list[Tag]:
    found = [element("<p></p>")]
    for child in paragraph.children:
        if not isinstance(child, NavigableString):
            found[-1].append(copy.copy(child))
            # A full stop may be inside bold type, or bound to the formula before it.
            if child.text.endswith((".", "?")) and re.match(r"\s+[A-Z“]", str(child.next_sibling)):
                found.append(element("<p></p>"))
            continue
        start = 0
        for end in SENTENCE_END.finditer(child):
            found[-1].append(child[start : end.end()])
            found.append(element("<p></p>"))
            start = end.end()
        found[-1].append(child[start:])
    return [one for one in found if one.text.strip() or one.find()]


def _lead_in(before: Tag, block: Tag) -> list[Tag]:
    """The last sentences of the paragraph `before`, if they introduce a formula, table or list."""
    if before.name != "p" or block.css.match(BOXES) or _is_picture(block):
        return []
    if block.select(".cell_input") and not before.text.rstrip().endswith(":"):
        return []
    *earlier, last = sentences(before) or [copy.copy(before)]
    while earlier and len(earlier[-1].text + last.text) <= LEAD_IN:
        last.insert(0, *earlier.pop().contents)
    return [last]


def _is_shown(block: Tag) -> bool:
    if block.name == "section":
        return False
    if block.name in ("ul", "ol"):
        return len(block.text) <= LONG_ITEM * len(children(block))
    return bool(block.css.match(f"{BOXES}, {DISPLAYS}, .cell") or _is_picture(block))


def _is_picture(block: Tag) -> bool:
    if block.name == "p" and block.text.strip() or block.css.match(BOXES):
        return False
    return block.name == "img" or len(block.select("img")) == 1 and not block.select(".admonition")


def _blocks(section: Tag) -> list[Tag]:
    """The section's children, with each cell's pictures apart from its code."""
    blocks = []
    for block in children(section):
        pictures = block.select(".cell_output > :is(img, :has(img))") if block.name == "div" else []
        pictures = [picture.extract() for picture in pictures if block.css.match(".cell")]
        if block.text.strip() or block.select("img, x-formula") or block.name in ("img", "section"):
            blocks.append(block)
        blocks += pictures
    return blocks


def _first_sentences(block: Tag) -> list[Tag]:
    """The first sentence of each paragraph, or the whole of a block that has none."""
    paragraphs = [block] if block.name == "p" else block.select("p:not(.admonition-title, p + p)")
    found = [one for paragraph in paragraphs for one in sentences(paragraph)[:1]]
    for one in found:
        one["class"] = "point"
    return found or [copy.copy(block)]


def _move_to_notes(block: Tag) -> list[Tag]:
    """Remove a proof's prose and any long code from a block, and return them for the notes."""
    taken = []
    if block.css.match(".proof:has(> .derivation)"):
        for paragraph in block.select(":scope > p:not(.admonition-title)"):
            following = paragraph.find_next_sibling()
            taken.append(paragraph)
            paragraph.replace_with(*_lead_in(paragraph, following) if following else [])
    code = block.select_one(".cell_input:has(+ .cell_output)")
    if code and len(code.text.strip().splitlines()) > LONG_CODE:
        taken.append(code.extract())
    return taken


class Outline:
    """Walks through a chapter's sections in order, and collects its units."""

    def __init__(self, heading: Tag, has_key_points: bool) -> None:
        self.has_key_points = has_key_points
        self.units = [Unit((heading,), [])]
        # These wait for a unit to belong to: the ids of sections that have shown nothing yet,
        # and the prose that has been read since the last unit.
        self.pending_ids: list[str] = []
        self.pending_notes: list[Tag] = []

    def add(self, headings: tuple[Tag, ...], shown: list[Tag], kind: str = "") -> None:
        self.units.append(Unit(headings, shown, kind, self.pending_notes, self.pending_ids))
        self.pending_notes, self.pending_ids = [], []

    def attach_notes(self, keep: int = 0) -> None:
        """Add the pending prose to the last unit's notes, since prose usually comments on that.

        The final `keep` paragraphs are left to introduce the next unit. So is all the prose at
        the start of a new section.
        """
        if not self.pending_ids:
            cut = max(0, len(self.pending_notes) - keep)
            self.units[-1].notes += self.pending_notes[:cut]
            del self.pending_notes[:cut]

    def section(self, section: Tag, headings: tuple[Tag, ...]) -> None:
        ids = [str(tag["id"]) for tag in section.select(":scope > span[id]")]
        anchors = self.pending_ids if len(headings) > 1 else self.units[0].ids
        anchors.extend([str(section["id"]), *ids])
        blocks = [block for block in _blocks(section) if block.name not in HEADINGS]
        is_all_prose = len(headings) == 2 and not any(map(_is_shown, section.select("section > *")))
        for block, following in zip_longest(blocks, blocks[1:]):
            if block.name == "section":
                self.attach_notes()
                self.section(block, (*headings, block.find(HEADINGS) or headings[-1]))
            elif _is_shown(block):
                self.show(block, headings)
            else:
                self.pending_notes.append(block)
                leads_in = following and _is_shown(following) and _lead_in(block, following)
                if (is_all_prose or not self.has_key_points) and not leads_in:
                    self.add(headings, _first_sentences(block))
        if self.pending_ids and len(headings) == 2 and self.units[-1].headings[1:2] != headings[1:]:
            self.add(headings, [])
        elif len(headings) == 2:
            self.units[-1].ids += self.pending_ids
            self.pending_ids = []
        self.attach_notes()

    def show(self, block: Tag, headings: tuple[Tag, ...]) -> None:
        pair = [*self.units[-1].shown[-1:], block]
        is_adjacent = not (self.pending_notes or self.pending_ids)
        if is_adjacent and sum(one.css.match("div.math") for one in pair) == 2:
            self.units[-1].shown.append(block)  # consecutive equations appear together
            return
        self.attach_notes(keep=1)
        lead_in = _lead_in(self.pending_notes[-1], block) if self.pending_notes else []
        self.pending_notes += _move_to_notes(block)
        # A key point sums up its section, whichever subsection it follows.
        headings = headings[:2] if block.css.match(".keypoint") else headings
        self.add(headings, [*lead_in, block], "picture" * _is_picture(block))


def outline(page: Page, title: str) -> tuple[Tag, Unit, list[Unit]]:
    """The chapter's heading, the unit for its title slide, and the other units in order."""
    for tag in page.body.select(LEFT_OUT):
        tag.extract()
    page.unfold()
    for step in page.body.select(".derivation > .step"):
        step["class"] = [*step.get_attribute_list("class"), "fragment"]  # type: ignore[assignment]
    heading = page.body.find("h1") or element(f"<h1>{escape(title)}</h1>")
    chapter = Outline(heading, has_key_points=bool(page.body.select(".keypoint")))
    for section in page.body.find_all("section", recursive=False):
        chapter.section(section, (section.find(HEADINGS) or heading,))
    opening, *units = chapter.units
    return heading, opening, units
