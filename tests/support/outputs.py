"""Ways to read a deck, a PDF and a site's links."""

import re
from urllib.parse import unquote

import pytest

from chalkbook.export.chromium import find_chromium

needs_chromium = pytest.mark.skipif(find_chromium() is None, reason="no Chromium to print with")

SMALLEST_TEXT = 19  # pixels on a slide 720 high: 14 points on a standard slide
FAULTS = """(smallest) => {
    const slide = Reveal.getCurrentSlide(), body = slide.querySelector(".body");
    const faults = new Set(), edge = slide.getBoundingClientRect();
    if (body.matches(".scrolls")) faults.add("scrolls");
    // What is inside a formula or a drawing is clipped or invisible, and may lie anywhere.
    const inside = ".katex-base *, .katex-mathml *, svg *, option, .notes *, .lab-status";
    for (const box of slide.querySelectorAll(`:not(${inside})`)) {
        const at = box.getBoundingClientRect();
        if (!at.width || !at.height) continue;
        const name = box.className || box.tagName;
        if (at.left < edge.left - 1 || at.right > edge.right + 1) faults.add(`too wide: ${name}`);
        if (at.top < edge.top - 1 || at.bottom > edge.bottom + 1) faults.add(`too tall: ${name}`);
        const hasText = [...box.childNodes].some((one) => one.nodeType == 3 && one.data.trim());
        const size = parseFloat(getComputedStyle(box).fontSize) * box.currentCSSZoom;
        if ((hasText || box.matches(".katex")) && size < smallest) faults.add(`small: ${name}`);
    }
    if (!slide.innerText.trim()) faults.add("blank");
    return [...faults].map((fault) => `slide ${Reveal.getIndices().h + 1}: ${fault}`);
}"""


def open_deck(visit, site, path):
    page = visit(site, path, width=1280, height=720)
    page.wait_for_selector(".reveal.ready")
    return page


def slide_faults(page):
    """Go through a deck with every step shown and every lab opened; list what is amiss."""
    faults = []
    for index in range(page.evaluate("Reveal.getTotalSlides()")):
        found, has_lab = page.evaluate(
            f"""([index, smallest]) => {{
                Reveal.slide(index, 0, Infinity);
                return [({FAULTS})(smallest), !!document.querySelector(".present chalkbook-lab")];
            }}""",
            [index, SMALLEST_TEXT],
        )
        faults += found
        if has_lab:
            page.locator(".present chalkbook-lab button").click()
            page.wait_for_selector(".present .lab-frame svg")
            faults += page.evaluate(FAULTS, SMALLEST_TEXT)
    return faults


def bookmarks(pdf, outline=None):
    """The index of the page that each bookmark opens, by its title."""
    found = {}
    for item in pdf.outline if outline is None else outline:
        if isinstance(item, list):
            found |= bookmarks(pdf, item)
        else:
            found[item.title] = pdf.get_destination_page_number(item)
    return found


def broken_links(site):
    """Links to or from an output that lead to no file."""
    broken = []
    for page in site.rglob("*.html"):
        for link in re.findall(r' (?:href|src)="([^"#?:]+)["#?]', page.read_text(encoding="utf-8")):
            concerns_us = page.parent.name == "slides" or re.search("slides/|ipynb$|pdf$", link)
            if concerns_us and not (page.parent / unquote(link)).exists():
                broken.append(f"{page.name}: {link}")
    return broken
