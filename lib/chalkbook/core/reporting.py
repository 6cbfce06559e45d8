"""Which warnings fail a build, and how they are printed: each fault once, with its count.

A warning fails the build unless it is known to leave every page right and complete.
"""

import atexit
import logging
import os
import re
from functools import cache
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.logging import WarningStreamHandler

# Matters of style: by the type that Sphinx gives the warning or, if it has none, by its text.
STYLE = re.compile(
    r"""(?x)
      chalkbook\.(notebook|unused)
    | myst\.(deprecated|domains|duplicate_def|header|strikethrough)
    | bibtex\.duplicate_(citation|local_citation|id)
    | mystnb\.(config|lexer)
    | misc\.highlighting_failure | Pygments\ lexer\ name
    | toc\.not_included | document\ isn't\ included\ in\ any\ toctree
    | (Document|At\ least\ one\ body\ element).*\ transition
    | Footnote\ .*\ is\ not\ referenced | No\ footnote\ definitions\ found
    | html_static_path\ entry | unsupported\ theme\ option | unknown\ config\ value
    | failed\ to\ reach\ any\ of\ the\ inventories
    """
)
DUPLICATE_LABEL = re.compile(r"duplicate label (?:of equation )?(.+), other instance in ")
PLACES_LISTED = 20


def _style(record: logging.LogRecord) -> str:
    """The kind of style warning that this is, or nothing."""
    kind = f"{getattr(record, 'type', '')}.{getattr(record, 'subtype', '')}"
    in_text = _text(record).rpartition(" [")[2]  # MyST ends the message with [its.type]
    found = STYLE.match(kind) or STYLE.match(in_text) or STYLE.match(_text(record))
    return found[0] if found else ""


def _text(record: logging.LogRecord) -> str:
    return logging.LogRecord.getMessage(record)  # Sphinx's own adds the place and the level


def _cause(message: str) -> str:
    """Its first line, since the rest is detail, unless that line ends in a colon."""
    first = message.partition("\n")[0]
    return message if first.endswith(":") else first


def _place(record: logging.LogRecord) -> str:
    return str(getattr(record, "location", None) or "")


class Report(logging.Filter):
    """Holds back the warnings of a build until it ends, so that repeats can be counted."""

    def __init__(self, app: Sphinx) -> None:
        super().__init__()
        self.app = app
        handlers = logging.getLogger("sphinx").handlers
        self.handler = next(one for one in handlers if isinstance(one, WarningStreamHandler))
        self.handler.addFilter(self)
        self.held: list[logging.LogRecord] = []
        self.is_holding = True
        self.faults = 0
        self.from_settings: tuple[list[logging.LogRecord], int] | None = None
        atexit.register(self.print)  # in case Sphinx stops before it builds

    def filter(self, record: logging.LogRecord) -> bool:
        if _place(record).endswith(":"):  # how Sphinx is given a file with no line
            vars(record)["location"] = _place(record)[:-1]
        self.faults += self._is_fault(record)
        if self.is_holding:
            self.held.append(record)
        return not self.is_holding

    def begin(self) -> None:
        """Under `serve`, a fault in the settings is found once, and holds for every build."""
        self.from_settings = self.from_settings or (self.held, self.faults)
        self.held, self.faults = list(self.from_settings[0]), self.from_settings[1]
        self.is_holding = True

    def print(self) -> None:
        groups: dict[str, dict[tuple[str, str], logging.LogRecord]] = {}
        for record in self.held:
            kind = _style(record)
            is_particular = not kind or kind.startswith("chalkbook")
            cause = _cause(_text(record)) if is_particular else kind
            groups.setdefault(cause, {}).setdefault((_place(record), _text(record)), record)
        self.held, self.is_holding = [], False
        notes, faults = [], []
        for first, *repeats in (group.values() for group in groups.values()):
            if self._is_fault(first):
                faults.append(self._fault(first, repeats))
            else:
                notes.append(_note(first, len(repeats)))
        for message in notes + faults:  # faults last, where the eye falls
            self.handler.stream.write(message + "\n")
            self.handler.flush()

    def _is_fault(self, record: logging.LogRecord) -> bool:
        if self.app.keep_going:  # `-W --keep-going` asks to fail on any warning
            return True
        if label := DUPLICATE_LABEL.match(_text(record)):
            return self._is_referred_to(label[1])
        return not _style(record)

    def _is_referred_to(self, label: str) -> bool:
        """A repeated label misleads nobody unless a role or a link names it."""
        name = re.escape(label)
        use = re.compile(rf"[`<{{#]{name}[`>}})]|\]\({name}\)|\]: *#?{name}\b", re.IGNORECASE)
        env = self.app.env
        pages = [env.doc2path(page) for page in env.found_docs]
        included = [file for files in env.dependencies.values() for file in files]
        paths = (Path(env.srcdir, file) for file in pages + included)
        return any(
            use.search(path.read_text(encoding="utf-8", errors="replace"))
            for path in paths
            if path.is_file()
        )

    def _fault(self, first: logging.LogRecord, repeats: list[logging.LogRecord]) -> str:
        if not repeats:
            return self.handler.format(first)
        places = [_place(one).removeprefix(f"{self.app.srcdir}{os.sep}") for one in repeats]
        listed = ", ".join(filter(None, places[:PLACES_LISTED]))
        others = f", also at {listed}{', ...' * (len(places) > PLACES_LISTED)}" * bool(listed)
        return f"{self.handler.format(first)}\n    This occurs {len(repeats) + 1} times{others}"


def _note(record: logging.LogRecord, repeats: int) -> str:
    place = f"{_place(record).removesuffix(':0')}: " * bool(_place(record))
    summary = _text(record).partition("\n")[0]
    return f"{place}note: {summary}" + f" ({repeats + 1} of this kind)" * bool(repeats)


@cache
def report(app: Sphinx) -> Report:
    return Report(app)


def setup(app: Sphinx) -> None:
    report(app)
