"""An OAuth 2.1 authorization server in which an admin approves a client by entering a pairing code."""

from oauth.bearer import bearer_token, challenge
from oauth.cleanup import clean_up
from oauth.clients import (
    Client,
    ClientKind,
    create_client,
    delete_client,
    list_clients,
    rotate_client_secret,
    set_client_disabled,
)
from oauth.config import DEFAULT_REDIRECT_URIS, Config
from oauth.connections import (
    ConnectionInfo,
    create_static_token,
    list_connections,
    local_connection,
    revoke_connection,
    revoke_subject,
    touch,
)
from oauth.credentials import digest
from oauth.database import Connection
from oauth.errors import AdminError, InvalidValue, LockedOut, NotFound, Throttled, WrongCode
from oauth.events import Event
from oauth.pairing import PendingRequest, approve, deny, find_request, get_request
from oauth.routes import Endpoint, routes
from oauth.throttle import Throttle, address_key
from oauth.urls import is_usable_redirect

__all__ = [
    "DEFAULT_REDIRECT_URIS",
    "AdminError",
    "Client",
    "ClientKind",
    "Config",
    "Connection",
    "ConnectionInfo",
    "Endpoint",
    "Event",
    "InvalidValue",
    "LockedOut",
    "NotFound",
    "PendingRequest",
    "Throttle",
    "Throttled",
    "WrongCode",
    "address_key",
    "approve",
    "bearer_token",
    "challenge",
    "clean_up",
    "create_client",
    "create_static_token",
    "delete_client",
    "deny",
    "digest",
    "find_request",
    "get_request",
    "is_usable_redirect",
    "list_clients",
    "list_connections",
    "local_connection",
    "revoke_connection",
    "revoke_subject",
    "rotate_client_secret",
    "routes",
    "set_client_disabled",
    "touch",
]
