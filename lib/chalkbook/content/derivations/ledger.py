"""The build's record of every page's blocks and verdicts, kept up to date as pages are read."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from chalkbook.config.outside import toolchain
from chalkbook.content.derivations.blocks import Block, definitions
from chalkbook.content.derivations.citations import Results, Task
from chalkbook.content.derivations.doctree import blocks_in
from chalkbook.content.derivations.markdown import read_blocks
from chalkbook.content.derivations.styles import require_styles
from chalkbook.content.derivations.verdicts import (
    Judgement,
    book_checker,
    judge_page,
    load_worlds,
    problems,
)
from chalkbook.core.storage import digest
from chalkbook.core.workspace import store
from chalkbook.execution.session import session
from stepcheck import Checker

logger = logging.getLogger(__name__)


@dataclass
class Ledger:
    blocks: dict[str, list[Block]] = field(default_factory=dict)
    verdicts: dict[str, list[Judgement]] = field(default_factory=dict)
    judged: dict[str, Any] = field(default_factory=dict)  # what each page's verdicts came from
    reports: set[str] = field(default_factory=set)  # pages that tell of the whole book
    reported: Any = None
    # The blocks without their line numbers, and all that the last check of the book went by.
    unplaced: dict[str, list[Block]] = field(default_factory=dict)
    checked: Any = None


def ledger(env: BuildEnvironment) -> Ledger:
    # The underscore keeps it out of the facts whose change rebuilds every page. `check` says
    # exactly which pages to write again.
    return vars(env).setdefault("_chalkbook_ledger", Ledger())


def is_strict(env: BuildEnvironment) -> bool:
    return bool(env.config.chalkbook_worlds or env.config.chalkbook_notation)


def notation(env: BuildEnvironment) -> list[str]:
    """The book-wide definitions. The page being read, if any, will follow changes to them."""
    page = env.config.chalkbook_notation.removesuffix(".md")
    path = Path(env.srcdir, page + ".md")
    if not page or not path.is_file():
        return []
    if env.temp_data.get("docname"):
        env.note_dependency(str(path))
    return _definitions(path, path.read_bytes())


@lru_cache(maxsize=1)
def _definitions(path: Path, content: bytes) -> list[str]:
    return definitions(read_blocks(path))


def forget_page(app: Sphinx, env: BuildEnvironment, page: str) -> None:
    ledger(env).blocks.pop(page, None)
    ledger(env).unplaced.pop(page, None)
    ledger(env).reports.discard(page)


def note_page(app: Sphinx, doctree: nodes.document) -> None:
    def matters(block: Block) -> bool:
        checked = block.steps and (is_strict(app.env) or block.steps[0].kind == "step")
        return bool(checked or block.anchor or block.kind == "derivation")

    blocks = list(blocks_in(app.env.docname, doctree))
    if any(map(matters, blocks)):
        ledger(app.env).blocks[app.env.docname] = blocks
        ledger(app.env).unplaced[app.env.docname] = [
            replace(block, steps=[step._replace(line=0) for step in block.steps])
            for block in blocks
        ]
        # A display that is tested, or states a theorem, may get a note about that.
        if any(b.states_a_theorem or (b.steps and b.steps[0].kind == "step") for b in blocks):
            require_styles(app.env)


def check(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Judge the pages whose steps changed, report every problem, and name the pages to rewrite."""
    book, changed = ledger(env), []
    for page in book.judged.keys() - book.blocks.keys():
        del book.judged[page], book.verdicts[page]
    results, shared = Results(book.blocks), notation(env)
    notation_page = env.config.chalkbook_notation.removesuffix(".md")
    if notation_page and notation_page not in env.found_docs:
        logger.warning(f"chalkbook_notation names {notation_page}, which is not in _toc.yml")
    judges, stated = _judges(app), tuple(results.stated.items())
    now = [judges, shared, dict(book.unplaced)]
    doubtful, book.checked = {} if now == book.checked else book.blocks, None
    for page, blocks in sorted(doubtful.items()):
        tasks: list[Task] = list(results.tasks(blocks, is_strict(env)))
        lines = [] if page == notation_page else shared
        key = [judges, lines, stated, tasks]
        if book.judged.get(page) == key:
            continue
        verdicts = store(app, "verdicts").get(key)
        if verdicts is None:
            verdicts = judge_page(_checker(app, digest(judges), tuple(lines), stated), tasks)
            toolchain(app).late.note()
            store(app, "verdicts").put(key, verdicts)
        if verdicts != book.verdicts.get(page):
            changed.append(page)
        book.judged[page], book.verdicts[page] = key, verdicts
    book.checked = now
    judged = [(book.blocks[page], book.verdicts[page]) for page in _at_fault(book, notation_page)]
    for place, message in problems(judged, results):
        logger.warning(message, location=place)
    # What a report can show of each page.
    reported = {
        page: [
            (b.label, b.anchor, b.title, b.assumes, b.theorem, [s[2:] for s in b.steps])
            for b in blocks
        ]
        for page, blocks in book.blocks.items()
    }
    if changed or reported != book.reported:
        changed += book.reports
    book.reported = reported
    return sorted(set(changed))


def _judges(app: Sphinx) -> list[Any]:
    """The checker and the worlds, which may read any of the project's files but its pages."""
    cache, worlds = session(app).cache, app.config.chalkbook_worlds
    return [toolchain(app).at_start, worlds, worlds and cache.now.digest_without(cache.text)]


@lru_cache(maxsize=2)
def _checker(
    app: Sphinx, judges: str, lines: tuple[str, ...], stated: tuple[tuple[str, str], ...]
) -> Checker:
    """It remembers its findings for as long as the `judges` stay the same."""
    return book_checker(load_worlds(app.config.chalkbook_worlds, Path(app.srcdir)), lines, stated)


def _at_fault(book: Ledger, notation_page: str) -> list[str]:
    """A fault in the notation would show as many more on other pages, so it is told alone."""
    if any(verdict["problem"] for verdict in book.verdicts.get(notation_page, [])):
        return [notation_page]
    return sorted(book.blocks)
