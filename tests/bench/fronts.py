"""What stands between the client and a server: the nginx site that we ship, or nothing."""

import ssl
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from tests.support.nginx import nginx

_CLOSING = ('proxy_set_header Connection "";', "proxy_set_header Connection close;")


@dataclass(frozen=True)
class Door:
    port: int
    tls: ssl.SSLContext | None = None
    # For a server that is to get a new connection for each request, where no proxy sees to that.
    once: bool = False

    @property
    def mcp_url(self):
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}/mcp"


@contextmanager
def through_nginx(port, *, keep_alive=True):
    with nginx(port, port, edits=[] if keep_alive else [_CLOSING]) as proxy:
        yield Door(urlsplit(proxy.public_url).port, proxy.tls)


@contextmanager
def direct(port, *, keep_alive=True):
    yield Door(port, once=not keep_alive)
