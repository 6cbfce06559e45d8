"""Have Chromium print the book, then fill in the contents' page numbers and add bookmarks."""

import contextlib
import io
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pypdf
from pypdf import PdfReader, PdfWriter
from pypdf.generic import Fit, NameObject
from sphinx.application import Sphinx
from sphinx.util import logging

from chalkbook.core.disks import require_room
from chalkbook.core.platforms import folder_for_sockets
from chalkbook.core.processes import kill_family
from chalkbook.core.storage import code_digest, digest, write_whole
from chalkbook.core.workspace import store
from chalkbook.export.pdf.assemble import Book

logger = logging.getLogger(__name__)

OPTIONS = [
    "--headless",
    "--no-first-run",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--use-mock-keychain",
    "--password-store=basic",
    "--font-render-hinting=none",
    "--no-pdf-header-footer",
    "--disable-pdf-tagging",
]
SECONDS = 600


class PrintingFailed(Exception):
    pass


def _is_whole(pdf: Path) -> bool:
    try:
        return pdf.read_bytes().rstrip().endswith(b"%%EOF")
    except (FileNotFoundError, PermissionError):  # Windows may refuse while it is being written
        return False


def _run_until_printed(command: list[str], result: Path) -> str:
    """Return what the browser said. Chrome on macOS may never exit, so we end it once it prints."""
    browser = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"TMPDIR": folder_for_sockets()},
    )
    try:
        for _ in range(SECONDS):
            # Look before waiting, so that a browser that has finished gets a second to exit.
            printed = _is_whole(result)
            with contextlib.suppress(subprocess.TimeoutExpired):
                return browser.communicate(timeout=1)[0].decode(errors="replace")
            if printed:
                return ""
        raise PrintingFailed(f"{command[0]} had not finished after {SECONDS} s")
    finally:
        if browser.poll() is None:
            kill_family(browser.pid)
            browser.wait()


def _print(program: str, folder: Path, markup: str) -> PdfReader:
    source, result = folder / "book.html", folder / "book.pdf"
    source.write_bytes(markup.encode())
    result.unlink(missing_ok=True)
    # A new profile each time: a browser that we ended may have left the last one locked.
    profile = tempfile.mkdtemp(dir=folder)
    command = [program, *OPTIONS, f"--user-data-dir={profile}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # as root, Chromium starts only without its sandbox
    command += [f"--print-to-pdf={result}", source.as_uri()]
    try:
        said = _run_until_printed(command, result)
    except OSError as error:
        raise PrintingFailed(str(error)) from None
    if not _is_whole(result):
        require_room(folder)
        raise PrintingFailed(f"{program} printed nothing. It said:\n{said[-1000:].strip()}")
    return PdfReader(io.BytesIO(result.read_bytes()))


def _bind(printed: PdfReader, front: PdfReader, book: Book, numbers: dict[str, int]) -> bytes:
    writer, places = PdfWriter(clone_from=printed), printed.named_destinations
    # The contents were printed again with page numbers. The layout is the same, so the links
    # from the first printing are still in the right places.
    for page, numbered in zip(writer.pages, front.pages, strict=False):
        for key in map(NameObject, ("/Contents", "/Resources")):
            page[key] = numbered.raw_get(key).clone(writer)
    above: list[tuple[int, Any]] = []
    for entry in book.entries:
        above = [(level, item) for level, item in above if level < entry.level]
        item = writer.add_outline_item(
            title=f"{entry.number} {entry.text}".strip(),
            page_number=numbers[entry.anchor] - 1,
            parent=above[-1][1] if above else None,
            fit=Fit.xyz(top=places[f"/{entry.anchor}"].top),
            is_open=False,
        )
        above.append((entry.level, item))
    writer.page_mode = "/UseOutlines"
    writer.metadata = {"/Title": book.title, "/Author": book.author}  # and no date
    writer.write(result := io.BytesIO())
    return result.getvalue()


def _make(program: str, folder: Path, book: Book) -> bytes:
    for name, content in book.files.items():
        write_whole(folder / name, content)
    printed = _print(program, folder, book.whole())
    numbers = {
        name.removeprefix("/"): (printed.get_destination_page_number(place) or 0) + 1
        for name, place in printed.named_destinations.items()
    }
    return _bind(printed, _print(program, folder, book.front(numbers)), book, numbers)


def print_book(app: Sphinx, book: Book) -> bytes:
    """The PDF, from the cache if it was the last one made."""
    inputs = {name: digest(content) for name, content in book.files.items()}
    tools = [app.config.chalkbook_chromium, code_digest(Path(__file__)), pypdf.__version__]
    kept, key = store(app, "pdf"), [book.whole(), inputs, tools]
    if (pdf := kept.get_bytes(key)) is None:
        logger.info("printing the PDF")
        shutil.rmtree(kept.folder, ignore_errors=True)
        # Not in the system's temporary folder, which a Chromium installed as a snap cannot see.
        scratch = kept.folder / "scratch"
        kept.put_bytes(key, pdf := _make(app.config.chalkbook_chromium[0], scratch, book))
        shutil.rmtree(scratch, ignore_errors=True)
    return pdf
