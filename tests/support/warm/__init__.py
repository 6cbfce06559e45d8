"""Start a Python command without waiting for its libraries to be imported.

`python("-m", "chalkbook", ...)` gives a command line for `subprocess`. It runs `relay.py`, which
has `forker.py` fork a process that has imported Sphinx already, and that process does the work.
"""

import atexit
import itertools
import os
import socket
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

from chalkbook.core.platforms import folder_for_sockets
from chalkbook.core.processes import CAN_FORK, IN_KERNELS
from support.warm import painter

HERE = Path(__file__).parent
IS_ON = CAN_FORK and not os.environ.get("COLD")
# As it is before any test changes it. Commands may keep bytecode, as an author's do.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
}
# A fork orders its sets as its parent does. Forkers take turns, so that a site which depends on
# that order still differs from one build to the next.
FORKERS = 3

_lock = threading.Lock()


def python(*arguments):
    """A command line that does what `python` would with these arguments."""
    if not IS_ON:
        return [sys.executable, *arguments]
    with _lock:
        address = next(_forkers())
    return [sys.executable, "-IS", HERE / "relay.py", address, *arguments]


@cache
def _forkers():
    """Their addresses, in turn. The folder of sockets also holds what their forks share."""
    folder = tempfile.TemporaryDirectory(dir=folder_for_sockets())
    atexit.register(folder.cleanup)
    painter.start(f"{folder.name}/painter")
    _start(f"{folder.name}/kernels", ENVIRONMENT | IN_KERNELS, "-Xfrozen_modules=off")
    addresses = [f"{folder.name}/{number}" for number in range(FORKERS)]
    for address in addresses:
        _start(address, ENVIRONMENT)
    return itertools.cycle(addresses)


def _start(address, environment, *options):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        forker = subprocess.Popen(
            [sys.executable, *options, HERE / "forker.py", str(listener.fileno())],
            pass_fds=[listener.fileno()],
            env=environment,
            # Python fits its streams to what it starts with, and most commands are given pipes.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    atexit.register(_stop, forker)


def _stop(forker):
    forker.kill()
    sys.stderr.write(forker.communicate()[1].decode())
