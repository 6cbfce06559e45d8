"""Serve the site on loopback, with a script that reloads each page and shows the build's errors."""

import contextlib
import html
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from multiprocessing.connection import Listener
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from chalkbook.commands.serve.builds import Builds
from chalkbook.commands.serve.watcher import RESTART
from chalkbook.core.platforms import folder_for_sockets, use_standard_mime_types
from chalkbook.core.processes import APART, KEEP_MEMORY, kill_family, python_command

RELOAD = Path(__file__).with_name("reload.js")
BANNER = (
    '<pre id="chalkbook-errors" role="alert" tabindex="0" style="position:fixed;inset:auto 0 0;'
    "z-index:99999;max-height:60vh;overflow:auto;margin:0;padding:1em;white-space:pre-wrap;"
    'background:#4a0d0d;color:#fff;font:14px/1.4 monospace">The build failed.\n\n{}</pre>'
)
# These describe the whole book, so they are written last.
WRITTEN_LAST = ("searchindex.js", "objects.inv")
BLANK_PAGE = b"<!doctype html><meta charset=utf-8><title>chalkbook</title><body>"
# After this long, a browser that has no page yet is given one that says what the build is doing.
PATIENCE_SECONDS = 5


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, builds: Builds, *arguments: Any, **options: Any) -> None:
        self.builds = builds
        with contextlib.suppress(ConnectionError):  # the reader moved on
            super().__init__(*arguments, **options)

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        # A site elsewhere could point its own name at this address, and read an unpublished book.
        is_local = urlsplit(f"//{self.headers['Host']}").hostname in ("localhost", "127.0.0.1")
        if not is_local:
            self.send_error(HTTPStatus.FORBIDDEN)
        return is_local

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path == "/_chalkbook/build":
            return self.send_news(dict(parse_qsl(url.query)))
        file = Path(self.translate_path(url.path + ("index.html" if url.path[-1] == "/" else "")))
        name = file.relative_to(self.directory).as_posix()
        return self.send_page(name) if file.suffix == ".html" else self.send_asset(name)

    def send_news(self, query: dict[str, str]) -> None:
        builds, news = self.builds, dict[str, Any]()
        # Briefly: a browser allows few connections to one host, over all its tabs.
        if builds.wait_for_version_after(query.get("after", ""), seconds=2):
            is_ready = builds.wait_until_current(query.get("page", ""), seconds=0.7)
            news = {"ready": is_ready, "doing": builds.doing}
        self.send_text(json.dumps(news).encode(), HTTPStatus.OK, "application/json")

    def send_asset(self, name: str) -> None:
        draft = self.builds.wait_for_assets()
        if draft and name not in WRITTEN_LAST and Path(draft, name).is_file():
            self.directory = draft
        else:
            self.builds.wait_until_current("", seconds=None)
        super().do_GET()

    def send_page(self, name: str) -> None:
        builds, is_browser = self.builds, self.headers["Sec-Fetch-Dest"] == "document"
        while True:
            if not builds.wait_until_current(name, PATIENCE_SECONDS if is_browser else None):
                return self.send_text(BLANK_PAGE + _script(name, ""), HTTPStatus.OK)
            with builds.news:
                # Another build may have begun since the answer, and be writing this very file.
                if builds.draft or not builds.is_building:
                    file, errors = Path(builds.draft or self.directory, name), builds.errors
                    page = file.read_bytes() if file.is_file() else None
                    added = _script(name, str(builds.version))
                    break
        added += BANNER.format(html.escape(errors)).encode() if errors else b""
        status = HTTPStatus.OK if page or errors else HTTPStatus.NOT_FOUND
        return self.send_text((page or BLANK_PAGE + b"No such page.") + added, status)

    def send_text(self, body: bytes, status: int, kind: str = "text/html") -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *arguments: Any) -> None:
        pass


def _script(page: str, version: str) -> bytes:
    start = f'<script data-build="{version}" data-page="{html.escape(page)}">{{'
    return start.encode() + RELOAD.read_bytes() + b"}</script>"


class Server(ThreadingTCPServer):
    """Python's HTTPServer looks up this machine's name, which on macOS can take half a minute."""

    allow_reuse_address = os.name != "nt"  # Windows would share a port that is in use
    daemon_threads = True
    request_queue_size = 128  # a page asks for many files at once


def serve(root: Path, port: int) -> int:
    if not (root / "_toc.yml").is_file():
        sys.exit(f"{root / '_toc.yml'} is missing: is this the book's folder?")
    use_standard_mime_types()
    builds = Builds()
    handler = partial(Handler, builds, directory=str(root / "_build" / "html"))
    try:
        server = Server(("127.0.0.1", port), handler)
    except (OSError, OverflowError) as error:
        sys.exit(f"Cannot serve on port {port} ({error}). Choose another with --port.")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"Serving at http://127.0.0.1:{server.server_address[1]}/ (Ctrl-C stops)", flush=True)
    with (
        tempfile.TemporaryDirectory(dir=folder_for_sockets()) as private,
        # On Windows this is a named pipe, whose name Python chooses.
        Listener(None if os.name == "nt" else f"{private}/watcher") as listener,
    ):
        threading.Thread(target=builds.listen, args=[listener], daemon=True).start()
        while _watch(root, str(listener.address)) == RESTART:
            pass
    sys.exit("The process that rebuilds the book stopped unexpectedly.")


def _watch(root: Path, address: str) -> int:
    """Run one watcher, and return its exit code."""
    arguments = [str(root), address, str(os.getpid())]
    command = [*python_command("chalkbook.commands.serve.watcher"), *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=os.environ | KEEP_MEMORY, **APART
    ) as watcher:
        try:
            while watcher.poll() is None:
                time.sleep(0.05)  # a wait with no limit can sleep through a Ctrl-C
        finally:
            if watcher.poll() is None:
                kill_family(watcher.pid)
        return watcher.wait()
