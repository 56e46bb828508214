"""A client of any revision that holds every answer to that revision's schema."""

import json

from tests.server.mcp.schemas import check_response
from tests.support.mcp import MODERN, modern_request

HANDSHAKE = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
REVISIONS = [*HANDSHAKE, MODERN]
LIST_STORES = {"name": "list_stores"}


def rpc(method, params=None, request_id=1):
    message = {"jsonrpc": "2.0", "id": request_id, "method": method}
    return message if params is None else message | {"params": params}


def request_in(revision, method, params=None, request_id=1):
    """The headers and the body."""
    if revision == MODERN:
        return modern_request(method, params, request_id)
    return {"MCP-Protocol-Version": revision}, rpc(method, params, request_id)


def refusal_of(response):
    return response.status_code, response.json()["error"]["code"]


class Client:
    def __init__(self, http, url, token):
        self.http, self.url, self.token = http, url, token

    def post(self, headers, body, url=None):
        """Bytes go as they are, and anything else as JSON. A header that is None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json", **headers}
        return self.http.post(
            url or self.url,
            headers={name: value for name, value in headers.items() if value is not None},
            content=body if isinstance(body, bytes) else json.dumps(body),
        )

    def request(self, revision, method, params=None, request_id=1):
        response = self.post(*request_in(revision, method, params, request_id))
        assert response.headers["content-type"] == "application/json"
        assert response.json()["id"] == request_id
        check_response(response.json(), method, revision)
        return response

    def result(self, revision, method, params=None):
        response = self.request(revision, method, params)
        assert response.status_code == 200, response.text
        return response.json()["result"]
