"""Whose request it is: the peer's, or that of the client whom a trusted proxy names."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address

from workers.options import Networks


def client_address(peer: str, forwarded_for: str, trusted_proxies: Networks) -> str:
    """Each proxy appends its own peer, so the list is believed from the right, while proxies vouch for it."""
    address, text = _parse(peer)
    for hop in reversed(forwarded_for.split(",")):
        if not any(address in network for network in trusted_proxies):
            break
        try:
            address, text = _parse(hop.strip())
        except ValueError:
            break
    return text


@lru_cache(maxsize=16)
def _parse(text: str) -> tuple[IPv4Address | IPv6Address, str]:
    # A zone ("%eth0") is free text, and means nothing on another machine.
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return address, str(address)
