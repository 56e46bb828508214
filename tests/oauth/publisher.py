"""A loopback TLS server that publishes client metadata documents, under any name in its certificate."""

import asyncio
import json
import ssl

import trustme

from tests.oauth.harness import CALLBACK

_AUTHORITY = trustme.CA()
_SERVER_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
_AUTHORITY.issue_cert("client.test").configure_cert(_SERVER_TLS)
CLIENT_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_AUTHORITY.configure_trust(CLIENT_TLS)


class Publisher:
    def __init__(self):
        self.requests = []
        self._answer = None

    async def start(self):
        listener = await asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=_SERVER_TLS)
        self.url = f"https://client.test:{listener.sockets[0].getsockname()[1]}/oauth/client.json"
        self.publish()
        return listener

    def publish(self, headers="", **changes):
        document = {"client_id": self.url, "client_name": "Example", "redirect_uris": [CALLBACK], **changes}
        self.answer(200, json.dumps(document), headers)

    def answer(self, status, body="", headers=""):
        self._answer = f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode()

    def hang(self):
        self._answer = b""

    async def _serve(self, reader, writer):
        try:
            self.requests.append((await reader.readuntil(b"\r\n\r\n")).decode())
            writer.write(self._answer)
            await reader.read()
        except OSError:
            pass
        finally:
            writer.close()
