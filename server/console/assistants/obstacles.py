"""What would stop an assistant from connecting, judged by the settings and rules as they are now."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network, collapse_addresses, ip_address
from urllib.parse import urlsplit

import oauth
from server.console.assistants.recipes import Recipe


@dataclass(frozen=True)
class Obstacle:
    text: str
    setting: str = ""  # the one that removes it
    value: str | bool | list[str] = ""
    certain: bool = True  # or else only the admin can tell

    @property
    def as_toml(self) -> str:
        return f"{self.setting} = {json.dumps(self.value, indent=2)}"


@dataclass(frozen=True, kw_only=True)
class Attempt:
    recipe: Recipe
    config: oauth.Config
    allowed_origins: Sequence[str]
    safeguards: oauth.Safeguards
    client: oauth.Client | None  # None: it has not been here yet, and so has no rules
    why_not_approvable: str | None

    @property
    def has_secret(self) -> bool:
        return self.client is not None and self.client.kind is oauth.ClientKind.CREATED

    @property
    def needs_key(self) -> bool:
        return self.safeguards.key_made_at is not None and (self.client is None or self.client.needs_key)

    def obstacles(self) -> list[Obstacle]:
        checks = (self._url, self._callbacks, self._identity, self._addresses, self._headers)
        return [obstacle for check in checks for obstacle in check()]

    def _url(self) -> Iterator[Obstacle]:
        name, url = self.recipe.name, urlsplit(self.config.public_url)
        example = "public_url", "https://mcp.example.com"
        if self.recipe.hosted and (url.scheme != "https" or _is_private(url.hostname or "")):
            text = f"{name} calls from the internet, so it needs a public https address, behind your proxy."
            yield Obstacle(text, *example)
        elif self.recipe.port and url.port not in (None, self.recipe.port):
            yield Obstacle(f"{name} calls only port {self.recipe.port}, and this is {url.port}.", *example)

    def _callbacks(self) -> Iterator[Obstacle]:
        callbacks = self.recipe.callbacks
        if refused := [uri for uri in callbacks if not oauth.is_allowed_redirect(self.config, uri)]:
            yield Obstacle(
                f"The server does not allow the callback of {self.recipe.name}.",
                "allowed_redirect_uris",
                [*self.config.redirect_uris, *refused],
            )
        own = self.client.redirect_uris if self.client and self.has_secret else callbacks
        if lacking := [uri for uri in callbacks if not any(oauth.same_redirect(each, uri) for each in own)]:
            yield Obstacle(f"The client lacks {' and '.join(lacking)}. Add to its callbacks, under Clients.")

    def _identity(self) -> Iterator[Obstacle]:
        if not (self.has_secret or self.recipe.document or self.config.allow_registration):
            yield Obstacle(
                f"{self.recipe.name} registers itself, which is switched off. Create a client for it under "
                "Clients, or let anyone register:",
                "allow_dynamic_registration",
                True,
            )
        if self.client and self.client.disabled:
            yield Obstacle("Its client is disabled. Enable it under Clients.")
        if self.why_not_approvable:
            yield Obstacle(self.why_not_approvable)

    def _addresses(self) -> Iterator[Obstacle]:
        name, theirs = self.recipe.name, self.recipe.network
        lists = {
            "server": self.safeguards.addresses,
            "client": self.client.addresses if self.client else None,
        }
        for whose, allowed in lists.items():
            if allowed is None:
                continue
            if theirs is None:
                where = "its maker's servers" if self.recipe.hosted else "the computer that it runs on"
                text = f"{name} calls from {where}. Check that the {whose}'s address list allows that."
                yield Obstacle(text, certain=False)
            elif not _covers(allowed, theirs):
                yield Obstacle(
                    f"{name} calls from {theirs}. Add that to the {whose}'s addresses, under Clients."
                )

    def _headers(self) -> Iterator[Obstacle]:
        name, origin = self.recipe.name, self.recipe.origin
        if origin and origin not in self.allowed_origins:
            text = f"{name} may send the origin {origin}, which the server refuses."
            yield Obstacle(text, "allowed_origins", [*self.allowed_origins, origin])
        if origin and self.client and self.client.origins is not None and origin not in self.client.origins:
            yield Obstacle(f"{name} may send the origin {origin}. Add it to the client's, under Clients.")
        if self.needs_key and not self.recipe.can_send_key:
            yield Obstacle(f"{name} cannot send the connector key. Create a client for it, and exempt that.")
        if self.needs_key and self.recipe.may_drop_key:
            text = f"{name} may leave out the connector key once it signs in. If so, exempt its client."
            yield Obstacle(text, certain=False)


def _is_private(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal", ".test"))


def _covers(allowed: Sequence[oauth.Network], network: IPv4Network) -> bool:
    joined = collapse_addresses(each for each in allowed if isinstance(each, IPv4Network))
    return any(map(network.subnet_of, joined))
