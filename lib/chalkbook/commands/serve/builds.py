"""The server's side of its talk with the watcher: news of the builds, and requests that wait."""

import contextlib
import itertools
import json
import threading
import time
from multiprocessing.connection import Connection, Listener
from typing import Any


class Builds:
    def __init__(self) -> None:
        self.news = threading.Condition()
        self.watcher: Connection | None = None
        self.numbers = itertools.count()
        self.asked: dict[int, str] = {}
        # An open page reloads when this is no longer the one that it came with.
        self.version = time.time_ns()
        self.is_building = True
        self.errors = self.doing = ""
        # During a build, the folder from which finished pages may be served, once there is one.
        self.draft = ""
        self.has_shipped = False  # whether the draft has its pages' scripts and styles too

    def listen(self, listener: Listener) -> None:
        """Hear one watcher after another."""
        with contextlib.suppress(OSError):  # the listener is closed when the server stops
            while True:
                with listener.accept() as watcher, contextlib.suppress(EOFError, OSError):
                    with self.news:
                        self.watcher = watcher
                        for request in self.asked.items():
                            self._send(request)
                    while True:
                        self._hear(json.loads(watcher.recv_bytes()))

    def _send(self, request: tuple[int, str]) -> None:
        if self.watcher:
            with contextlib.suppress(OSError):  # it is restarting, and the next will be asked
                self.watcher.send_bytes(json.dumps(request).encode())

    def _hear(self, news: dict[str, Any]) -> None:
        with self.news:
            self.doing = news.get("doing", self.doing)
            self.draft = news.get("draft", self.draft)
            self.has_shipped = news.get("shipped", self.has_shipped)
            for number in news.get("ready", ()):
                self.asked.pop(number, None)
            if "building" in news or "errors" in news:
                self.is_building, self.errors = "building" in news, news.get("errors", "")
                self.version += bool(self.is_building or self.errors)
                self.draft, self.doing, self.has_shipped = "", "", False
            if "errors" in news:
                print(self.errors or "The site is up to date.", flush=True)
            self.news.notify_all()

    def wait_until_current(self, name: str, seconds: float | None) -> bool:
        """Wait until this file of the site reflects every save so far. False if time runs out."""
        with self.news:
            self.asked[number := next(self.numbers)] = name
            self._send((number, name))
            is_current = self.news.wait_for(lambda: number not in self.asked, seconds)
            self.asked.pop(number, None)
            return is_current

    def wait_for_assets(self) -> str:
        """Returns the draft, if a build is under way."""
        with self.news:
            self.news.wait_for(lambda: self.has_shipped or not self.is_building)
            return self.draft

    def wait_for_version_after(self, version: str, seconds: float) -> bool:
        with self.news:
            return self.news.wait_for(lambda: str(self.version) != version, seconds)
