"""Time a command or an edit, and watch the memory of all its processes."""

import contextlib
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
STOCK = [BIN / "jupyter-book", "build"]
OURS = [BIN / "chalkbook", "build"]


def seconds(command, folder, *options):
    started = time.perf_counter()
    result = subprocess.run([*command, folder, *options], capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    return time.perf_counter() - started


def seconds_and_megabytes(command, folder):
    """Also the most that a build and its children hold at once, with shared pages counted once.

    Sampling takes time from a build that uses every core.
    """
    peak, done = 0, threading.Event()

    def sample():
        nonlocal peak
        while not done.wait(0.1):
            total = 0
            for process in psutil.Process(os.getpid()).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    memory = process.memory_full_info()
                    total += getattr(memory, "pss", memory.rss)
            peak = max(peak, total)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        elapsed = seconds(command, folder)
    finally:
        done.set()
        sampler.join()
    return elapsed, peak / 2**20


def revise(page, word):
    """Turn `word-3` into `word-4` in a page, and return the new text."""
    text = page.read_text(encoding="utf-8")
    old = re.search(rf"{word}-(\d+)", text)
    new = f"{word}-{int(old[1]) + 1}"
    page.write_text(text.replace(old[0], new), encoding="utf-8")
    return new


def family(server):
    parent = psutil.Process(server.process.pid)
    return [parent, *parent.children(recursive=True)]


@contextlib.contextmanager
def paused(server):
    """Even an idle server looks for changes, which would take time from the one being timed."""
    processes = family(server)
    send_to(processes, psutil.Process.suspend)
    try:
        yield
    finally:
        send_to(processes, psutil.Process.resume)


def send_to(processes, send):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            send(process)


def save_to_served(server, page, address, word, beside=None):
    """The time of one edit. Another server, `beside` this one, is paused meanwhile."""
    with paused(beside) if beside else contextlib.nullcontext():
        time.sleep(1)  # an author does not save twice in a second
        started = time.perf_counter()
        served = server.wait_for(address, revise(page, word))
        elapsed = time.perf_counter() - started
        assert "chalkbook-errors" not in served
        server.wait_for_site()  # the other pages must not be written while the peer is timed
    return elapsed
