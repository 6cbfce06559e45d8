"""One painter for all forked builds. It has threads, so it cannot be forked itself."""

import json
import socketserver
import threading

from chalkbook.core.processes import PAINTER


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(json.dumps(PAINTER.ask(json.loads(self.rfile.readline()))).encode())


def start(address):
    server = socketserver.UnixStreamServer(address, Handler)
    server.handle_error = lambda *_: None  # a build may be stopped while it waits for a chart
    threading.Thread(target=server.serve_forever, daemon=True).start()
