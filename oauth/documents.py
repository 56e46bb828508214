"""Clients whose id is the URL of their metadata (draft-ietf-oauth-client-id-metadata-document).

Only `/authorize` fetches. The copy that it stores serves as the cache, as the last good copy while the
publisher is unreachable, and as the client at `/token`, so a refresh never depends on the publisher.
"""

import re
from datetime import timedelta
from typing import Any
from urllib.parse import SplitResult, unquote

from oauth.client_metadata import ClientMetadata, invalid_metadata
from oauth.clients import Client, existing_client, get_client
from oauth.config import DEFAULT_REDIRECT_URIS, Config
from oauth.database import Connection
from oauth.errors import ProtocolError, Throttled
from oauth.safe_fetch import FetchFailed, fetch
from oauth.throttle import Throttle, address_key
from oauth.urls import split_url
from oauth.values import tidied
from workers.messages import BadJson, parse_json

# Never fetched: claude.ai answers 403 to some data centres.
BUILT_IN = {
    "https://claude.ai/oauth/mcp-oauth-client-metadata": ClientMetadata(
        client_name="Claude", redirect_uris=list(DEFAULT_REDIRECT_URIS)
    ),
    "https://claude.ai/oauth/claude-code-client-metadata": ClientMetadata(
        client_name="Claude Code", redirect_uris=["http://localhost/callback", "http://127.0.0.1/callback"]
    ),
}

_SHORTEST_CACHE = timedelta(minutes=5)
_LONGEST_CACHE = timedelta(days=1)
_MAX_AGE = re.compile(r"(?<![\w-])max-age=\"?([0-9]{1,10})")
_FETCHES = Throttle("document_fetches", 10, timedelta(minutes=10))


class _Document(ClientMetadata):
    client_id: str
    client_name: str
    client_secret: Any = None
    token_endpoint_auth_method: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None


def document_url(client_id: str) -> SplitResult | None:
    """The URL, if the id has the form that the draft's §3 requires."""
    url = split_url(client_id)
    if url is None or url.scheme != "https" or not url.hostname or url.path in ("", "/"):
        return None
    return None if {".", ".."} & set(unquote(url.path).split("/")) else url


async def know_built_in(db: Connection, client_id: str) -> None:
    """So that a built-in client can be given rules, or disabled, before its first request."""
    if client_id in BUILT_IN:
        await _store(db, client_id, BUILT_IN[client_id], _SHORTEST_CACHE)


async def document_client(
    db: Connection, config: Config, client_id: str, url: SplitResult, address: str
) -> Client:
    known = await get_client(db, client_id)
    fresh = await db.fetchval("SELECT fresh_until > now() FROM oauth_clients WHERE id = $1", client_id)
    if known and (fresh or known.disabled):
        return known
    if client_id in BUILT_IN:
        return await _store(db, client_id, BUILT_IN[client_id], _SHORTEST_CACHE)
    try:
        await _FETCHES.count(db, address_key(address))
        fetched = await fetch(url, config.tls)
        document = parse_json(fetched.body)
    except Throttled:
        if known:
            return known
        raise
    except BadJson:  # a maintenance page or a bot challenge, as likely as not
        failure = FetchFailed("is not valid JSON")
    except FetchFailed as error:
        failure = error
    else:
        return await _store(db, client_id, _checked(client_id, document), cache_time(fetched.cache_control))
    if known and not failure.lasting:
        return known
    raise ProtocolError("invalid_client", f"The client's metadata document {failure}.")


def cache_time(cache_control: str) -> timedelta:
    directives = cache_control.lower()
    max_age = _MAX_AGE.search(directives)
    if max_age is None or "no-store" in directives or "no-cache" in directives:
        return _SHORTEST_CACHE
    return min(max(timedelta(seconds=int(max_age[1])), _SHORTEST_CACHE), _LONGEST_CACHE)


def _checked(client_id: str, value: Any) -> ClientMetadata:
    document = _Document.parse(value)
    if document.client_id != client_id:
        raise invalid_metadata("The client_id in the client's metadata document is not the document's URL.")
    if document.client_secret is not None:
        raise invalid_metadata("A client's metadata document is public, and must not hold a client_secret.")
    # ChatGPT names private_key_jwt in the singular field, and offers none only in the plural one.
    methods = document.token_endpoint_auth_methods_supported or [
        document.token_endpoint_auth_method or "none"
    ]
    if "none" not in methods:
        raise invalid_metadata("The client must support the token endpoint authentication method none.")
    return document


async def _store(db: Connection, client_id: str, metadata: ClientMetadata, fresh_for: timedelta) -> Client:
    name = tidied(metadata.client_name or "") or tidied(client_id)
    await db.execute(
        """INSERT INTO oauth_clients (id, kind, name, redirect_uris, fresh_until)
           VALUES ($1, 'document', $2, $3, now() + $4)
           ON CONFLICT (id) DO UPDATE
           SET name = $2, redirect_uris = $3, fresh_until = excluded.fresh_until""",
        *(client_id, name, [uri for uri in metadata.redirect_uris if split_url(uri)], fresh_for),
    )
    return await existing_client(db, client_id)
