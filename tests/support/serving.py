"""`chalkbook serve`, run as an author would run it."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request

from support import warm


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return result


class Serving:
    def __init__(self, root, log, env, start):
        self.log = log
        command = [*start, "-m", "chalkbook", "serve", str(root), "--port", "0"]
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, env=env)
        self.url = wait_for(lambda: re.search(r"http://\S+", self.printed()))[0]

    def printed(self):
        return self.log.read_text(encoding="utf-8")

    def get(self, path):
        try:
            with urllib.request.urlopen(self.url + path, timeout=300) as response:
                return response.read().decode()
        except urllib.error.HTTPError as error:
            return f"HTTP {error.code}"

    def wait_for(self, path, text):
        return wait_for(lambda: text in (page := self.get(path)) and page)

    def wait_for_site(self):
        """A page is served before its build ends, and only the end updates `_build/html`."""
        self.get("searchindex.js")

    def close(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(30)


def serving(root, log, env=None):
    return contextlib.closing(Serving(root, log, env, [sys.executable]))


def serving_warm(root, log):
    """Quicker to start and restart, for a test that neither times nor counts the processes."""
    # With no `env`, it would also get the LINES and COLUMNS that readline sets, and a new Python.
    return contextlib.closing(Serving(root, log, os.environ, warm.python()))
