"""An OAuth 2.1 authorization server in which an admin approves a client by entering a pairing code."""

from oauth.admission import KEY_HEADER, REFUSED, Arrival, Objection, Unwelcome, check_place
from oauth.bearer import bearer_token, challenge
from oauth.cleanup import clean_up
from oauth.client_rules import RuleChanges, set_client_rules
from oauth.clients import (
    Client,
    ClientKind,
    SecondApproval,
    count_clients,
    create_client,
    default_redirects,
    delete_client,
    existing_client,
    get_client,
    list_clients,
    rotate_client_secret,
    set_client_disabled,
)
from oauth.config import DEFAULT_REDIRECT_URIS, Config
from oauth.connection_editing import ConnectionEditor
from oauth.connections import (
    ConnectionFilter,
    ConnectionInfo,
    Trait,
    count_by_client,
    create_static_token,
    get_connection,
    list_connections,
    local_connection,
    revoke_connection,
    revoke_subject,
    touch,
)
from oauth.credentials import digest
from oauth.database import Connection
from oauth.documents import BUILT_IN, know_built_in
from oauth.errors import AdminError, InvalidValue, LockedOut, NotApprovable, NotFound, Throttled, WrongCode
from oauth.events import Event
from oauth.pairing import (
    PendingRequest,
    approve,
    areas_to_approve,
    deny,
    find_request,
    get_request,
    why_not_approvable,
    would_replace,
)
from oauth.routes import Endpoint, routes
from oauth.safeguards import PAIRING_WINDOW, SafeguardEditor, Safeguards, get_safeguards
from oauth.throttle import Throttle, address_key
from oauth.urls import is_allowed_redirect, is_usable_redirect, same_redirect
from oauth.values import Network

__all__ = [
    "BUILT_IN",
    "DEFAULT_REDIRECT_URIS",
    "KEY_HEADER",
    "PAIRING_WINDOW",
    "REFUSED",
    "AdminError",
    "Arrival",
    "Client",
    "ClientKind",
    "Config",
    "Connection",
    "ConnectionEditor",
    "ConnectionFilter",
    "ConnectionInfo",
    "Endpoint",
    "Event",
    "InvalidValue",
    "LockedOut",
    "Network",
    "NotApprovable",
    "NotFound",
    "Objection",
    "PendingRequest",
    "RuleChanges",
    "SafeguardEditor",
    "Safeguards",
    "SecondApproval",
    "Throttle",
    "Throttled",
    "Trait",
    "Unwelcome",
    "WrongCode",
    "address_key",
    "approve",
    "areas_to_approve",
    "bearer_token",
    "challenge",
    "check_place",
    "clean_up",
    "count_by_client",
    "count_clients",
    "create_client",
    "create_static_token",
    "default_redirects",
    "delete_client",
    "deny",
    "digest",
    "existing_client",
    "find_request",
    "get_client",
    "get_connection",
    "get_request",
    "get_safeguards",
    "is_allowed_redirect",
    "is_usable_redirect",
    "know_built_in",
    "list_clients",
    "list_connections",
    "local_connection",
    "revoke_connection",
    "revoke_subject",
    "rotate_client_secret",
    "routes",
    "same_redirect",
    "set_client_disabled",
    "set_client_rules",
    "touch",
    "why_not_approvable",
    "would_replace",
]
