"""Checking a book's Markdown files without building it."""

from pathlib import Path
from types import ModuleType

from chalkbook.config.settings import SPHINX, read_settings
from chalkbook.config.toc import listed_files
from chalkbook.config.yaml_files import SettingsError, entries
from chalkbook.content.derivations.blocks import Block, definitions
from chalkbook.content.derivations.citations import Results, Task
from chalkbook.content.derivations.markdown import read_blocks
from chalkbook.content.derivations.verdicts import Judgement, book_checker, judge_page, load_worlds
from stepcheck import Checker


class Sources:
    """The Markdown pages of the book in `root`. With no root, it checks plain algebra."""

    def __init__(self, root: Path | None) -> None:
        self.worlds: ModuleType | None = None
        self.notation: Path | None = None
        self.pages: dict[str, list[Block]] = {}
        files = listed_files(root) if root else []
        if root:
            self._configure(root)
        self.add({str(file): read_blocks(file) for file in files if file.suffix == ".md"})
        lines: list[str] = definitions(read_blocks(self.notation)) if self.notation else []
        self.checker = book_checker(self.worlds, lines, ())

    def _configure(self, root: Path) -> None:
        path = root / "_config.yml"
        settings = read_settings(path).get("sphinx", {}).get("config") or {}

        def fault(setting: str, message: str) -> SettingsError:
            lines = {keys: line for keys, _, line in entries(path)}
            return SettingsError(f"{path}:{lines.get((*SPHINX, setting), 1)}: {message}")

        try:
            self.worlds = load_worlds(settings.get("chalkbook_worlds", ""), root)
        except ImportError as error:
            raise fault("chalkbook_worlds", str(error)) from None
        if page := settings.get("chalkbook_notation"):
            self.notation = root / f"{str(page).removesuffix('.md')}.md"
            if not self.notation.is_file():
                raise fault("chalkbook_notation", f"there is no Markdown page `{page}`")

    def add(self, pages: dict[str, list[Block]]) -> None:
        """Take in more pages, whose results can then be cited."""
        self.pages |= pages
        self.results = Results(self.pages)

    def tasks(self, page: str) -> list[Task]:
        return list(self.results.tasks(self.pages[page], strict=bool(self.worlds or self.notation)))

    def checker_for(self, page: str) -> Checker:
        checker = Checker(self.worlds) if page == str(self.notation) else self.checker.copy()
        for tag, tex in self.results.stated.items():
            checker.assume(tag, tex)
        return checker

    def judge(self, page: str) -> list[Judgement]:
        return judge_page(self.checker_for(page), self.tasks(page))
