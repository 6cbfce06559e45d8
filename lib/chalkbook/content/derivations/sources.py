"""Checking a book's Markdown files without building it."""

from pathlib import Path

import yaml

from chalkbook.content.derivations.blocks import Block, definitions
from chalkbook.content.derivations.citations import Results, Task
from chalkbook.content.derivations.markdown import read_blocks
from chalkbook.content.derivations.verdicts import Verdict, book_checker, judge_page, load_worlds
from stepcheck import Checker


class Sources:
    def __init__(self, root: Path) -> None:
        from sphinx_external_toc.parsing import parse_toc_yaml

        config = yaml.safe_load((root / "_config.yml").read_bytes()) or {}
        settings = (config.get("sphinx") or {}).get("config") or {}
        self.worlds = load_worlds(settings.get("chalkbook_worlds", ""), root)
        notation = settings.get("chalkbook_notation", "")
        self.notation = (root / notation).with_suffix(".md") if notation else None
        paths = [
            root / f"{name.removesuffix('.md')}.md" for name in parse_toc_yaml(root / "_toc.yml")
        ]
        self.pages: dict[str, list[Block]] = {str(p): read_blocks(p) for p in paths if p.is_file()}
        self.results = Results(self.pages)
        lines = definitions(read_blocks(self.notation)) if self.notation else []
        self.checker = book_checker(self.worlds, lines)

    def tasks(self, page: str) -> list[Task]:
        return list(self.results.tasks(self.pages[page], strict=bool(self.worlds or self.notation)))

    def checker_for(self, page: str) -> Checker:
        return Checker(self.worlds) if page == str(self.notation) else self.checker.copy()

    def judge(self, page: str) -> list[Verdict]:
        return judge_page(self.checker_for(page), self.tasks(page))
