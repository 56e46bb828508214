"""A tool call to a running daemon, in MCP's current revision, which needs no handshake."""

import ssl
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlsplit

import httpcore2
import orjson

from server.cli.arguments import Schema
from server.errors import OperatorError, ToolError
from server.mcp.wire import META, MODERN

_TIMEOUTS = {"connect": 10, "write": 30, "read": 150}  # the daemon gives a request 120 s
_META = {f"{META}protocolVersion": MODERN, f"{META}clientCapabilities": {}}
_FAILURES = (httpcore2.NetworkError, httpcore2.TimeoutException, httpcore2.ProtocolError)


class Daemon:
    def __init__(self, url: str, token: str | None) -> None:
        self._url = _endpoint(url)
        self._token = (token or "").strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise OperatorError("Give --token or STOREHAND_TOKEN, as `storehand token create` prints it.")

    def schema_of(self, tool: str) -> Schema:
        """Empty for a tool that is not offered, which the call itself will then be told."""
        every_tool = f"{self._url}{'&' if '?' in self._url else '?'}profile=all"
        listed = self._request(every_tool, "tools/list", {})["tools"]
        return next((each["inputSchema"] for each in listed if each["name"] == tool), {})

    def call(self, tool: str, arguments: dict[str, Any]) -> tuple[Any, bool]:
        """The result, and whether it describes a change that went wrong."""
        if not (tool.isascii() and tool.isidentifier()):
            raise OperatorError(f"There is no tool {tool!r}.")
        result = self._request(self._url, "tools/call", {"name": tool, "arguments": arguments})
        if "structuredContent" not in result:
            raise ToolError(result["content"][0]["text"])
        return result["structuredContent"], result["isError"]

    def _request(self, url: str, method: str, params: dict[str, Any]) -> Any:
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": MODERN,
            "Mcp-Method": method,
            **({"Mcp-Name": params["name"]} if "name" in params else {}),
        }
        body = orjson.dumps(
            {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": _META}}
        )
        tls = ssl.create_default_context() if url.startswith("https:") else None
        try:
            with httpcore2.ConnectionPool(ssl_context=tls) as pool:
                response = pool.request(
                    "POST",
                    url,
                    headers=list(headers.items()),
                    content=body,
                    extensions={"timeout": _TIMEOUTS},
                )
        except _FAILURES as error:
            raise OperatorError(f"No answer from {self._url}: {str(error) or 'it took too long'}.") from None
        return self._result(response)

    def _result(self, response: httpcore2.Response) -> Any:
        if response.status == 401:
            raise OperatorError("The daemon refused the token: it is wrong, expired or revoked.")
        with suppress(orjson.JSONDecodeError):
            match orjson.loads(response.content):
                case {"result": result}:
                    return result
                case {"error": {"message": message}} | {"error_description": message}:
                    raise OperatorError(message)
        raise OperatorError(f"{self._url} answered with HTTP {response.status}, and not in MCP.")


def _endpoint(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(quote(url, safe="%/:?=&,[]"))
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts._replace(path=parts.path.rstrip("/") or "/mcp").geturl()
    raise OperatorError("--url must be an MCP endpoint, such as https://mcp.example.com/mcp.")
