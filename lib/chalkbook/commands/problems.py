"""`chalkbook problems`: a problem set and its key, from the book's own exercises."""

import re
import sys
from pathlib import Path

from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import process_only_nodes

from chalkbook.commands.project import open_book
from chalkbook.content.theorems import Statements
from chalkbook.core.storage import digest, write_whole
from chalkbook.export import sheets
from chalkbook.interactive.exercises.completion import complete, exercises_in

FILES = ("problems.html", "key.html")
SEAL = re.compile(rb"(.*)<!-- chalkbook problems (\w+) -->\n", re.DOTALL)


class Refusal(Exception):
    """The command cannot do what it was asked."""


def write_problems(root: Path, seed: int, out: Path, chapters: list[str]) -> int:
    try:
        _check_folder(out)
        texts = _make(root, seed, chapters)
        _check_folder(out)
    except Refusal as refusal:
        print(f"{refusal} Nothing was written.", file=sys.stderr)
        return 1
    # If the disk fills between the two, the last set's key must not be left beside the new set.
    (out / FILES[1]).unlink(missing_ok=True)
    for name, text in zip(FILES, texts, strict=True):
        content = text.encode()
        write_whole(
            out / name, content + f"<!-- chalkbook problems {digest(content)} -->\n".encode()
        )
        print(f"Wrote {out / name}")
    return 0


def _check_folder(out: Path) -> None:
    """Each of our files ends with a hash of itself, so that it shows who last wrote it."""
    for folder in (out, *out.parents):
        if folder.exists() and not folder.is_dir():
            raise Refusal(f"{folder} is a file, not a folder.")
    for file in (out / name for name in FILES):
        if file.exists() or file.is_symlink():
            sealed = file.is_file() and not file.is_symlink() and SEAL.fullmatch(file.read_bytes())
            if not sealed or digest(sealed[1]) != sealed[2].decode():
                raise Refusal(
                    f"{file} was not written by this command, or has been changed since: "
                    "move it, or choose another folder."
                )


def _make(root: Path, seed: int, chapters: list[str]) -> tuple[str, str]:
    with open_book(root, aside="problems") as app:
        app.build()
        if app.statuscode:
            raise Refusal("The build failed: see the errors above.")
        env, sections = app.env, []
        for page in _pages(env, chapters):
            doctree = env.get_doctree(page)
            process_only_nodes(doctree, app.tags)
            doctree[:] = exercises_in(doctree)
            env.temp_data["docname"] = page
            if not complete(env, exercises_in(doctree), seed):
                raise Refusal("Numbers could not be drawn: see the errors above.")
            env.apply_post_transforms(doctree, page)
            sections += [(page, found)] if (found := exercises_in(doctree)) else []
        return sheets.problem_set(app, sections, seed), sheets.key(app, sections, seed)


def _pages(env: BuildEnvironment, chapters: list[str]) -> list[str]:
    """The pages with exercises, in the book's order, that lie in any of these chapters."""
    relations = env.collect_relations()
    statements = Statements.of(env)
    pages = [p for p in relations if any(s.kind == "exercise" for s in statements.on_page(p))]
    if not pages:
        raise Refusal("This book has no exercises.")

    def names(page: str | None) -> set[str]:
        if page is None:
            return set()
        file = Path(env.doc2path(page, base=False))
        number = ".".join(map(str, env.toc_secnumbers.get(page, {}).get("") or ()))
        own = {page, file.as_posix(), file.name, file.stem, env.titles[page].astext(), number}
        parent = relations[page][0]
        above = names(parent) if parent != env.config.root_doc else set()
        return {name.casefold() for name in own if name} | above

    def chosen(text: str) -> set[str]:
        wanted = text.strip().replace("\\", "/").removeprefix("./").casefold()
        if found := {page for page in pages if wanted in names(page)}:
            return found
        if "," in text:
            return set().union(*(chosen(part) for part in text.split(",") if part.strip()))
        known = ", ".join(page.rpartition("/")[2] for page in pages)
        raise Refusal(f"No chapter with exercises is called {text!r}. There are: {known}.")

    selected = set().union(*map(chosen, chapters)) or set(pages)
    return [page for page in pages if page in selected]
