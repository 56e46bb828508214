"""The HTTP boundary: which endpoint serves which path, and how an error reaches a browser or a client."""

from collections.abc import Awaitable, Callable
from typing import Any

from oauth import pages
from oauth.admission import Unwelcome
from oauth.authorization import STATUS_PATH, authorize, status
from oauth.config import Config
from oauth.database import LazyConnection
from oauth.errors import PairingClosed, ProtocolError, Throttled
from oauth.metadata import RESOURCE_METADATA_PATH, SERVER_METADATA_PATH, resource_metadata, server_metadata
from oauth.registration import register
from oauth.tokens import revoke, token
from workers.messages import Refusal, Request, Response

Endpoint = Callable[[Request, LazyConnection], Awaitable[Response]]
_Step = Callable[[Config, Request, LazyConnection], Awaitable[Response]]

# Any origin may call the endpoints for clients: none of them reads a cookie.
_CORS = (
    ("Access-Control-Allow-Origin", "*"),
    ("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After"),
)
_NO_STORE = ("Cache-Control", "no-store")
_OPEN_A_WINDOW = (
    "This store lets an assistant connect only while an admin expects it. Ask an admin to open a pairing "
    "window in Storehand, and then reload this page."
)


def routes(config: Config) -> dict[str, dict[str, Endpoint]]:
    """Path, then method, then endpoint."""
    resource = _document(resource_metadata(config))
    return {
        RESOURCE_METADATA_PATH: resource,
        f"{RESOURCE_METADATA_PATH}/mcp": resource,
        f"{RESOURCE_METADATA_PATH}/mcp/": resource,  # derived from a URL typed with a trailing slash
        SERVER_METADATA_PATH: _document(server_metadata(config)),
        "/authorize": _for_browsers(config, authorize),
        STATUS_PATH: _for_browsers(config, status),
        "/token": _for_clients(config, token),
        "/revoke": _for_clients(config, revoke),
        **({"/register": _for_clients(config, register)} if config.allow_registration else {}),
    }


def _document(content: dict[str, Any]) -> dict[str, Endpoint]:
    async def get(request: Request, database: LazyConnection) -> Response:
        return Response.json(content, 200, [*_CORS, ("Cache-Control", "max-age=300")])

    return {"GET": get, "OPTIONS": _preflight("GET")}


def _for_browsers(config: Config, step: _Step) -> dict[str, Endpoint]:
    async def get(request: Request, database: LazyConnection) -> Response:
        try:
            response = await step(config, request, database)
        except ProtocolError as error:
            response = pages.problem(400, "This client cannot connect", error.description)
        except PairingClosed:
            response = pages.problem(403, "Pairing is closed", _OPEN_A_WINDOW)
        except Throttled as error:
            response = pages.problem(429, "Please wait", str(error))
            response.headers.append(("Retry-After", str(error.retry_after)))
        response.headers += [_NO_STORE, ("Referrer-Policy", "no-referrer")]
        return response

    return {"GET": get}


def _for_clients(config: Config, step: _Step) -> dict[str, Endpoint]:
    async def post(request: Request, database: LazyConnection) -> Response:
        try:
            response = await step(config, request, database)
        except ProtocolError as error:
            response = _error(400, error.code, error.description)
            if error.code == "invalid_client":  # RFC 6749 §5.2
                response.status = 401
                response.headers.append(("WWW-Authenticate", 'Basic realm="OAuth clients"'))
        except Throttled as error:
            response = _error(429, "temporarily_unavailable", str(error))
            response.headers.append(("Retry-After", str(error.retry_after)))
        except Unwelcome as unwelcome:
            await unwelcome.record(await database(), config)
            response = _error(403, "access_denied", str(unwelcome))
        except Refusal as refusal:
            response = _error(refusal.status, "invalid_request", refusal.reason)
        response.headers += [*_CORS, _NO_STORE]
        return response

    return {"POST": post, "OPTIONS": _preflight("POST")}


def _preflight(method: str) -> Endpoint:
    async def options(request: Request, database: LazyConnection) -> Response:
        allowed = [
            ("Access-Control-Allow-Methods", method),
            # `*` covers the Mcp-* headers, but by the Fetch standard never Authorization.
            ("Access-Control-Allow-Headers", "Authorization, Content-Type, MCP-Protocol-Version, *"),
            ("Access-Control-Max-Age", "7200"),
        ]
        return Response(204, b"", [*_CORS, *allowed])

    return options


def _error(status_code: int, code: str, description: str) -> Response:
    return Response.json({"error": code, "error_description": description}, status_code)
