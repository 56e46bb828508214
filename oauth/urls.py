"""Which URLs may receive a code (RFC 8252 §7.3), and which name our resource (RFC 8707)."""

import re
from urllib.parse import SplitResult, urlsplit

from oauth.config import Config

LONGEST_URL = 512
DEFAULT_PORTS = {"http": 80, "https": 443}

# RFC 3986's characters, less `#`. Python and browsers disagree about the host of a URL with others (`\`).
_URL = re.compile(r"[A-Za-z0-9._~:/?\[\]@!$&'()*+,;=%-]+")
_LOOPBACK_ORIGIN = re.compile(r"\A(http://(?:127\.0\.0\.1|\[::1\]|localhost))(?::[0-9]+)?(?=[/?]|\Z)")
_SEGMENT = re.compile(r"[A-Za-z0-9_-]+")


def split_url(url: str) -> SplitResult | None:
    """The parts of an absolute URL that has no fragment or userinfo and can be read in only one way."""
    if len(url) > LONGEST_URL or not _URL.fullmatch(url):
        return None
    try:
        parts = urlsplit(url)
        usable = parts.scheme and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return None
    return parts if usable else None


def is_loopback(uri: str) -> bool:
    return _LOOPBACK_ORIGIN.match(uri) is not None


def same_redirect(registered: str, uri: str) -> bool:
    """Exactly equal, but for a loopback port, which a native client picks afresh each time."""
    return _LOOPBACK_ORIGIN.sub(r"\1", registered) == _LOOPBACK_ORIGIN.sub(r"\1", uri)


def is_usable_redirect(uri: str) -> bool:
    """Whether it could ever receive a code. An allow-list entry that fails this matches nothing."""
    parts = split_url(uri)
    return parts is not None and (parts.scheme != "http" or is_loopback(uri))


def is_allowed_redirect(config: Config, uri: str) -> bool:
    if not is_usable_redirect(uri):
        return False
    if config.allow_loopback_redirects and is_loopback(uri):
        return True
    return any(_covers(entry, uri) for entry in config.redirect_uris)


def redirect_host(uri: str) -> str:
    """Where a person is told the code goes. Under a private scheme, the scheme picks the application."""
    parts = urlsplit(uri)
    host = parts.hostname or ""
    return host if parts.scheme in DEFAULT_PORTS else f"{parts.scheme}://{host}"


def is_our_resource(config: Config, resource: str) -> bool:
    # A query such as `?profile=` narrows the tool list; it does not name another server.
    parts = split_url(resource.partition("?")[0])
    return parts is not None and _identity(parts) == _identity(urlsplit(config.resource))


def _covers(entry: str, uri: str) -> bool:
    if not entry.endswith("/*"):
        return same_redirect(entry, uri)
    parent, _, segment = uri.rpartition("/")
    return same_redirect(entry.removesuffix("/*"), parent) and _SEGMENT.fullmatch(segment) is not None


def _identity(url: SplitResult) -> tuple[object, ...]:
    return url.scheme, url.hostname, url.port or DEFAULT_PORTS.get(url.scheme), url.path.removesuffix("/")
