"""The two discovery documents: the protected resource's (RFC 9728) and the issuer's (RFC 8414)."""

from typing import Any

from oauth.config import Config

RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"
SERVER_METADATA_PATH = "/.well-known/oauth-authorization-server"

GRANT_TYPES = ("authorization_code", "refresh_token")
_AUTH_METHODS = ("none", "client_secret_post", "client_secret_basic")


def resource_metadata(config: Config) -> dict[str, Any]:
    return {
        "resource": config.resource,
        "authorization_servers": [config.public_url],
        "scopes_supported": list(config.scopes),
        "bearer_methods_supported": ["header"],
    }


def server_metadata(config: Config) -> dict[str, Any]:
    issuer = config.public_url
    return {
        "issuer": issuer,
        "authorization_endpoint": f"{issuer}/authorize",
        "token_endpoint": f"{issuer}/token",
        "revocation_endpoint": f"{issuer}/revoke",
        **({"registration_endpoint": f"{issuer}/register"} if config.allow_registration else {}),
        "scopes_supported": list(config.scopes),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": _AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": _AUTH_METHODS,
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }
