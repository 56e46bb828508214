"""The path of a request made for one of Magento's own admins, which the companion holds to both roles.

The admin goes in the path because OAuth 1.0a signs that and no header, and because a store without the
companion knows no such path, where it would ignore a header and use the integration's rights alone.
"""

import hmac
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from server.magento.request import StoreRequest
from server.magento.signing import BearerToken, Credentials, encode_query


@dataclass(frozen=True, slots=True)
class Actor:
    account: str  # such as admin-5 or integration-3
    stamp: str  # Magento changes it to end the account's connections, and then refuses the old one

    def prefix(self, credentials: Credentials, request: StoreRequest, route: str, content: bytes) -> str:
        """What goes before `route`. Its seal also covers the body, which OAuth 1.0a leaves unsigned."""
        who = f"{self.account}/{self.stamp}"
        query = "&".join(sorted(encode_query(request.query).split("&")))
        sealed = [
            *(request.method.encode(), request.scope.encode(), who.encode()),
            *(unquote_to_bytes(route.rstrip("/")), query.encode(), content),
        ]
        key = credentials.token if isinstance(credentials, BearerToken) else credentials.access_token
        seal = hmac.digest(key.encode(), b"\n".join(sealed), "sha256").hex()[:32]
        return f"/storehand-as/{who}/{seal}"
