"""Checks on names, scopes and allow-lists, before they are stored and shown to an admin."""

from collections.abc import Collection, Iterable
from ipaddress import IPv4Network, IPv6Network, ip_interface

from oauth.config import Config
from oauth.errors import InvalidValue
from oauth.urls import DEFAULT_PORTS, is_allowed_redirect, split_url

LONGEST_NAME = 100
LONGEST_LIST = 500  # ChatGPT alone calls from more than a hundred networks

Network = IPv4Network | IPv6Network

_IPV4_IN_IPV6 = IPv6Network("::ffff:0:0/96")


def checked_name(name: str) -> str:
    """A name that an admin typed: refused rather than altered."""
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InvalidValue(f"A name must be one line of 1 to {LONGEST_NAME} printable characters.")
    return name


def tidied(text: str, longest: int = LONGEST_NAME) -> str:
    """Text that a stranger sent: cut short, without the characters that hide or reorder what follows."""
    printable = "".join(character if character.isprintable() else " " for character in text[:longest])
    return " ".join(printable.split())


def checked_scopes(config: Config, scopes: Iterable[str]) -> list[str]:
    wanted = set(scopes)
    if unknown := wanted.difference(config.scopes):
        raise InvalidValue(f"There is no scope {min(unknown)!r}. Choose from: {', '.join(config.scopes)}.")
    if not wanted:
        raise InvalidValue("Grant at least one scope.")
    return supported_scopes(config, wanted)


def supported_scopes(config: Config, scopes: Iterable[str]) -> list[str]:
    wanted = set(scopes)
    return [scope for scope in config.scopes if scope in wanted]


def checked_redirects(config: Config, uris: Collection[str]) -> list[str]:
    if refused := [uri for uri in _bounded(uris) if not is_allowed_redirect(config, uri)]:
        raise InvalidValue(f"The redirect URI {refused[0][:200]!r} is not on this server's allow-list.")
    if not uris:
        raise InvalidValue("A client needs at least one redirect URI.")
    return list(dict.fromkeys(uris))


def checked_networks(texts: Collection[str]) -> list[Network] | None:
    """None, which allows every address, for an empty list."""
    return list(dict.fromkeys(map(_network, _bounded(texts)))) or None


def checked_origins(texts: Collection[str]) -> list[str]:
    """Each as a browser would write it."""
    return list(dict.fromkeys(map(_origin, _bounded(texts))))


def _network(text: str) -> Network:
    try:
        typed = ip_interface(text.replace("%", "?"))  # a zone would pass here, and fail in the database
    except ValueError:
        raise InvalidValue(
            f"{text[:LONGEST_NAME]!r} is neither an address nor a network such as 192.0.2.0/24."
        ) from None
    if typed.ip != typed.network.network_address:
        raise InvalidValue(f"{text} could mean the address {typed.ip} or the network {typed.network}.")
    if typed.ip in _IPV4_IN_IPV6:
        raise InvalidValue(f"{text} would match nothing. Write an IPv4 address in its own form.")
    return typed.network


def _origin(text: str) -> str:
    url = split_url(text.lower().removesuffix("/"))
    if not url or url.scheme not in DEFAULT_PORTS or not url.hostname or url.path or set("?*") & set(text):
        raise InvalidValue(f"{text[:LONGEST_NAME]!r} is not an origin such as https://claude.ai.")
    return f"{url.scheme}://{url.netloc.removesuffix(f':{DEFAULT_PORTS[url.scheme]}')}"


def _bounded(entries: Collection[str]) -> Collection[str]:
    if len(entries) > LONGEST_LIST:
        raise InvalidValue(f"A list may have {LONGEST_LIST} entries at most.")
    return entries
