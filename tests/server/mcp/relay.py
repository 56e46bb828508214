"""The conformance suite cannot send a token. This adds one to each request, and changes no other byte."""

import socket
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread


@contextmanager
def adding_token(port, token):
    """Yields the port to call instead."""
    # One request to a connection, so that only its first line needs finding.
    added = f"Authorization: Bearer {token}\r\nConnection: close\r\n".encode()

    class Relay(StreamRequestHandler):
        def handle(self):
            if request_line := self.rfile.readline():
                with socket.create_connection(("127.0.0.1", port)) as daemon:
                    daemon.sendall(request_line + added)
                    Thread(target=_pour, args=(daemon.recv, self.connection), daemon=True).start()
                    _pour(self.rfile.read1, daemon)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def _pour(read, sink):
    with suppress(OSError):
        while data := read(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
