"""Serve the site on loopback, with a script that reloads each page and shows the build's errors."""

import contextlib
import html
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

from chalkbook.commands.serve.watcher import RESTART
from chalkbook.core.platforms import use_standard_mime_types
from chalkbook.core.processes import APART, kill_family, python_command

RELOAD = Path(__file__).with_name("reload.js")
BANNER = (
    '<pre id="chalkbook-errors" role="alert" tabindex="0" style="position:fixed;inset:auto 0 0;'
    "z-index:99999;max-height:60vh;overflow:auto;margin:0;padding:1em;white-space:pre-wrap;"
    'background:#4a0d0d;color:#fff;font:14px/1.4 monospace">The build failed.\n\n{}</pre>'
)


class Builds:
    """News of the builds, for the threads that answer the browser."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.running = True
        self.latest = ""
        self.errors = ""

    def listen(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            self.hear(json.loads(line))

    def hear(self, news: dict[str, Any]) -> None:
        with self.changed:
            self.running = "errors" not in news
            if not self.running:
                self.latest, self.errors = str(time.time_ns()), news["errors"]
                print(self.errors or "The site is up to date.", flush=True)
            self.changed.notify_all()


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, builds: Builds, *arguments: Any, **options: Any) -> None:
        self.builds = builds
        with contextlib.suppress(ConnectionError):  # the reader moved on
            super().__init__(*arguments, **options)

    def do_GET(self) -> None:
        url, builds = urlsplit(self.path), self.builds
        # A site elsewhere could point its own name at this address, and read an unpublished book.
        if urlsplit(f"//{self.headers['Host']}").hostname not in ("localhost", "127.0.0.1"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        with builds.changed:
            builds.changed.wait_for(lambda: not builds.running)
            if url.path == "/_chalkbook/build":
                # Briefly: a browser allows few connections to one host, over all its tabs.
                builds.changed.wait_for(lambda: url.query != f"after={builds.latest}", timeout=2)
            latest, errors = builds.latest, builds.errors
        if url.path == "/_chalkbook/build":
            return self.send_text(latest.encode(), HTTPStatus.OK)
        file = Path(self.translate_path(url.path + ("index.html" if url.path[-1] == "/" else "")))
        if file.suffix != ".html":
            return super().do_GET()
        found = file.is_file()
        page = file.read_bytes() if found else b"<!doctype html><meta charset=utf-8>No such page."
        added = f'<script data-build="{latest}">{{{RELOAD.read_bytes().decode()}}}</script>'
        added += BANNER.format(html.escape(errors)) if errors else ""
        return self.send_text(page + added.encode(), HTTPStatus.OK if found or errors else 404)

    def send_text(self, body: bytes, status: int) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *arguments: Any) -> None:
        pass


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
    command = [*python_command("chalkbook.commands.serve.watcher"), str(root), str(os.getpid())]
    while True:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **APART
        ) as watcher:
            listener = threading.Thread(target=builds.listen, args=[watcher.stdout], daemon=True)
            listener.start()
            try:
                while watcher.poll() is None or listener.is_alive():
                    time.sleep(0.05)  # a wait with no limit can sleep through a Ctrl-C
            finally:
                if watcher.poll() is None:
                    kill_family(watcher.pid)
            if watcher.wait() != RESTART:
                sys.exit("The process that rebuilds the book stopped unexpectedly.")
        builds.hear({"building": True})
