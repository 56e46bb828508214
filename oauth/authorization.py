"""The browser's side of pairing: `/authorize` begins a request, and `/authorize/status` hands over its end.

A cookie named after the request binds it to the browser that began it. The pairing code is of use only to
an admin, and the request's id is of no use without the cookie.
"""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import quote, urlencode
from uuid import UUID

from oauth import pages, pkce
from oauth.clients import Client, ClientKind, get_client
from oauth.config import Config
from oauth.credentials import Prefix, digest, new_secret
from oauth.database import Connection, LazyConnection
from oauth.documents import document_client, document_url
from oauth.errors import PairingClosed, ProtocolError
from oauth.pairing import CODE_LIFETIME, TIME_TO_COLLECT, pairing_code
from oauth.parameters import Parameters, check_resource
from oauth.safeguards import get_safeguards
from oauth.throttle import Throttle, address_key
from oauth.urls import is_allowed_redirect, same_redirect
from oauth.values import supported_scopes, tidied
from workers.messages import Request, Response

STATUS_PATH = "/authorize/status"

_AUTHORIZATION_CODE_LIFETIME = timedelta(minutes=5)
_LONGEST_STATE = 2048  # once encoded; the redirect must fit in the 4 KB that nginx gives a response's head
_LONGEST_USER_AGENT = 300
_ATTEMPTS = Throttle("authorizations", 30, timedelta(minutes=10))


@dataclass(frozen=True)
class _Callback:
    """A redirect URI that has been verified for its client."""

    uri: str
    state: str | None

    def redirect(self, config: Config, **fields: str) -> Response:
        state = {} if self.state is None else {"state": self.state}
        query = urlencode({**fields, **state, "iss": config.public_url}, quote_via=quote)  # RFC 9207 §2
        return Response.see_other(f"{self.uri}{'&' if '?' in self.uri else '?'}{query}")


async def authorize(config: Config, request: Request, database: LazyConnection) -> Response:
    # RFC 6749 §4.1.2.1: until the callback is verified, an error is shown and never redirected.
    parameters = Parameters(request.query)
    client_id = parameters.required("client_id")
    callback = _allowed_callback(config, parameters)
    db = await database()
    await _ATTEMPTS.count(db, address_key(request.client_address))
    client = await _find_client(db, config, client_id, request.client_address)
    if not any(same_redirect(uri, callback.uri) for uri in client.redirect_uris):
        raise ProtocolError("invalid_request", "The redirect_uri is not one of this client's.")

    try:
        if parameters.required("response_type") != "code":
            raise ProtocolError("unsupported_response_type", "The response_type must be code.")
        challenge = pkce.read_challenge(parameters)
        check_resource(config, parameters)
        scopes = supported_scopes(config, (parameters.optional("scope") or "").split())
    except ProtocolError as error:
        return callback.redirect(config, error=error.code, error_description=error.description)

    key = new_secret(Prefix.BROWSER_KEY)
    user_agent = tidied(request.headers.get("user-agent", ""), _LONGEST_USER_AGENT)
    request_id = await db.fetchval(
        """INSERT INTO oauth_requests (client_id, pairing_code_hash, browser_hash, redirect_uri, state,
               code_challenge, resource, requested_scopes, address, user_agent, expires_at)
           SELECT id, $2, $3, $4, $5, $6, $7, $8, $9, $10, now() + $11
           FROM oauth_clients WHERE id = $1 FOR KEY SHARE
           ON CONFLICT DO NOTHING RETURNING id""",
        *(client.id, digest(pairing_code(key)), digest(key), callback.uri, callback.state, challenge),
        *(config.resource, scopes, request.client_address, user_agent, CODE_LIFETIME),
    )
    if request_id is None:  # the client has just been deleted, or the code is taken
        raise ProtocolError("temporarily_unavailable", "The request could not be started.")
    response = _pairing_page(request_id, key, client.name, callback.uri, CODE_LIFETIME)
    response.headers.append(_cookie(config, request_id, key, CODE_LIFETIME + TIME_TO_COLLECT))
    return response


async def status(config: Config, request: Request, database: LazyConnection) -> Response:
    """Polled for JSON, which uses nothing up; visited for the page again or, once decided, the redirect."""
    request_id = _request_id(Parameters(request.query))
    key = request.cookie(_cookie_name(request_id)) or ""
    db = await database()
    row = await db.fetchrow(
        """SELECT stage, name, redirect_uri, expires_at - now() AS time_left
           FROM oauth_requests r JOIN oauth_clients c ON c.id = client_id
           WHERE r.id = $1 AND browser_hash = $2 AND expires_at > now()
             AND stage IN ('pending', 'approved', 'denied')""",
        *(request_id, digest(key)),
    )
    if request.method == "HEAD" or "application/json" in request.headers.get("accept", ""):
        return Response.json({"status": row["stage"] if row else "gone"}, 200 if row else 410)
    if row and row["stage"] == "pending":
        return _pairing_page(request_id, key, row["name"], row["redirect_uri"], row["time_left"])
    response = await _deliver(db, config, request_id) if row else None
    if response is None:
        return pages.problem(
            410,
            "This request is over",
            "Its code has expired or been used, or it was begun in another browser. Pairing needs cookies.",
        )
    response.headers.append(_cookie(config, request_id, "", timedelta(0)))
    return response


def _allowed_callback(config: Config, parameters: Parameters) -> _Callback:
    uri, state = parameters.required("redirect_uri"), parameters.optional("state")
    if not is_allowed_redirect(config, uri):
        raise ProtocolError(
            "invalid_request", "The redirect_uri is not on this server's allow-list. Its operator can add it."
        )
    if state and len(quote(state, safe="")) > _LONGEST_STATE:
        raise ProtocolError("invalid_request", f"The state is longer than {_LONGEST_STATE} characters.")
    return _Callback(uri, state)


async def _find_client(db: Connection, config: Config, client_id: str, address: str) -> Client:
    url = document_url(client_id)
    if url:
        await _check_window(db)  # first, so that nothing is fetched or stored while it is closed
    client = await (
        document_client(db, config, client_id, url, address) if url else get_client(db, client_id)
    )
    # Once registration is off, those who registered keep their connections but can ask for no more.
    if (
        not client
        or client.disabled
        or (client.kind is ClientKind.REGISTERED and not config.allow_registration)
    ):
        raise ProtocolError("invalid_client", "This server does not know the client.")
    if client.kind is ClientKind.REGISTERED:
        await _check_window(db)
    return client


async def _check_window(db: Connection) -> None:
    if (await get_safeguards(db)).pairing_is_closed:
        raise PairingClosed


async def _deliver(db: Connection, config: Config, request_id: UUID) -> Response | None:
    """The redirect, once. The authorization code is made only now, so it is never stored in the clear."""
    code = new_secret(Prefix.AUTHORIZATION_CODE)
    approved = await db.fetchrow(
        """UPDATE oauth_requests SET stage = 'delivered', code_hash = $2, expires_at = now() + $3
           WHERE id = $1 AND stage = 'approved' RETURNING redirect_uri, state""",
        *(request_id, digest(code), _AUTHORIZATION_CODE_LIFETIME),
    )
    if approved:
        return _Callback(*approved).redirect(config, code=code)
    denied = await db.fetchrow(
        "DELETE FROM oauth_requests WHERE id = $1 AND stage = 'denied' RETURNING redirect_uri, state",
        request_id,
    )
    if denied:
        description = "An admin denied the request."
        return _Callback(*denied).redirect(config, error="access_denied", error_description=description)
    return None


def _pairing_page(
    request_id: UUID, key: str, client: str, redirect_uri: str, time_left: timedelta
) -> Response:
    return pages.pairing(
        pairing_code(key), client, redirect_uri, time_left, f"{STATUS_PATH}?request={request_id}"
    )


def _request_id(parameters: Parameters) -> UUID:
    try:
        return UUID(parameters.required("request"))
    except ValueError:
        raise ProtocolError("invalid_request", "The request parameter is malformed.") from None


def _cookie_name(request_id: UUID) -> str:
    return f"pairing_{request_id.hex}"


def _cookie(config: Config, request_id: UUID, key: str, lifetime: timedelta) -> tuple[str, str]:
    attributes = f"Path={STATUS_PATH}; Max-Age={lifetime.total_seconds():.0f}; HttpOnly; SameSite=Lax"
    secure = "; Secure" if config.public_url.startswith("https:") else ""
    return "Set-Cookie", f"{_cookie_name(request_id)}={key}; {attributes}{secure}"
