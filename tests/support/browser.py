"""Fixtures that open a built site in Chromium, served from loopback under a sub-path."""

import gzip
import mimetypes
import os
import re
import shutil
import threading
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from chalkbook.export.chromium import SETTING, find_chromium
from support.project import run

ROOT = Path(__file__).parents[2]
SUB_PATH = "/courses/my-book/"
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
ALREADY_COMPRESSED = {".woff2", ".png", ".zip", ".whl", ".pdf"}

# As long as Playwright waits for a click. Its own 5 seconds run out on a busy machine.
expect.set_options(timeout=30_000)


@lru_cache(maxsize=100)
def compressed(body):
    return gzip.compress(body, 6)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        file = self.server.folder / path.removeprefix(SUB_PATH).lstrip("/")
        if file.is_dir():
            file /= "index.html"
        if not (path.startswith(SUB_PATH) and file.is_file()):
            self.server.missing.append(path)
            self.send_error(404)
            return
        body = file.read_bytes()
        self.send_response(200)
        if file.suffix not in ALREADY_COMPRESSED:
            body = compressed(body)
            self.send_header("Content-Encoding", "gzip")
        self.server.sent[path.removeprefix(SUB_PATH)] = len(body)
        self.send_header("Content-Type", mimetypes.guess_type(file)[0] or "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """Serves a folder at `url`. `sent` holds the bytes on the wire for each file asked for."""

    request_queue_size = 128  # a page asks for many files at once

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.sent, self.missing = Path(folder), {}, []
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A page that closes in the middle of a download is no fault."""


class Visitor:
    """Opens pages, and notes in `faults` every other host, script error and missing file."""

    def __init__(self, browser):
        self.browser, self.faults, self.servers, self.contexts = browser, [], [], []

    def __call__(self, folder, path="index.html", *, width=1280, height=800, dark=False, js=True):
        """Open `path` in a fresh profile. The page's `server` says what was downloaded."""
        server = Server(folder)
        context = self.browser.new_context(
            viewport={"width": width, "height": height},
            color_scheme="dark" if dark else "light",
            java_script_enabled=js,
        )
        self.servers.append(server)
        self.contexts.append(context)
        elsewhere = re.compile(rf"^(?!http://127\.0\.0\.1:{server.server_port}/)https?:")
        context.route(elsewhere, self.refuse)
        context.on("weberror", lambda event: self.faults.append(f"script error: {event.error}"))
        context.on("console", self.note_console)
        page = context.new_page()
        page.server = server
        page.goto(server.url + path)
        return page

    def refuse(self, route):
        self.faults.append(f"another host: {route.request.url}")
        route.abort()

    def note_console(self, message):
        if message.type == "error":
            self.faults.append(f"console error: {message.text} ({message.location['url']})")

    def close(self):
        for context in self.contexts:
            context.close()
        for server in self.servers:
            server.shutdown()
            server.server_close()
            self.faults += [f"missing file: {path}" for path in server.missing]


def accessibility_violations(page):
    """What axe-core finds against WCAG 2.2 AA, one line for each element at fault."""
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    violations = page.evaluate(
        """async (tags) => {
            const options = {runOnly: tags, resultTypes: ["violations"], preload: false};
            return (await axe.run(options)).violations;
        }""",
        WCAG_22_AA,
    )
    return [
        f"{rule['id']}: {node['html'][:160]}: {node['failureSummary']}"
        for rule in violations
        for node in rule["nodes"]
    ]


def sideways_scroll(page):
    """By how many pixels the page is wider than the window."""
    return page.evaluate(
        "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    )


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # The same engine, without the window and toolbar that Chromium makes for each profile.
        shell = None if SETTING in os.environ else shutil.which("chromium-headless-shell")
        program = shell or find_chromium()
        if program is None:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop("no Chromium: run `playwright install chromium`, or put one on PATH")
        chromium = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """A Visitor whose faults fail the test. A test that provokes one clears `visit.faults`."""
    visitor = Visitor(browser)
    yield visitor
    visitor.close()
    assert visitor.faults == []


@pytest.fixture(scope="session")
def site():
    """The folder of the real book, built once. Builds take a lock, so workers may all ask."""
    result = run("chalkbook", "build", ROOT, "--to", "all")
    assert result.returncode == 0 and "note:" not in result.stdout, result.stdout
    return ROOT / "_build" / "html"
