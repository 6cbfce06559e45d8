"""Hand a command to `forker.py`, with this process's streams, and exit as the command does."""

import marshal
import os
import signal
import socket
import sys

address, *arguments = sys.argv[1:]
with socket.socket(socket.AF_UNIX) as forker:
    forker.connect(address)
    socket.send_fds(forker, [b"!"], [0, 1, 2])
    forker.sendall(marshal.dumps([arguments, os.getcwd(), dict(os.environ)]))  # noqa: PTH109
    answers = forker.makefile("rb")
    pid = int(answers.readline())
    signal.signal(signal.SIGINT, lambda *_: os.kill(pid, signal.SIGINT))
    status = int(answers.readline())
if status < 0:
    os.kill(os.getpid(), -status)
os._exit(status)
