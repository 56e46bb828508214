"""A small MCP client over real HTTP. It holds every result to its tool's whole output schema."""

import itertools
import json
from functools import cache

from jsonschema import Draft202012Validator

from server import app
from server.tools.kit.schemas import output_schema

MODERN = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientCapabilities": {},
}


def modern_request(method, params=None, request_id=1, capabilities=None):
    """The headers and the body of a request in the current revision."""
    params = params or {}
    headers = {"MCP-Protocol-Version": MODERN, "Mcp-Method": method}
    if method in ("tools/call", "prompts/get", "resources/read"):
        headers["Mcp-Name"] = params["uri" if method == "resources/read" else "name"]
    meta = META | {"io.modelcontextprotocol/clientCapabilities": capabilities or {}}
    return headers, {
        "jsonrpc": "2.0",
        "id": request_id,
        "method": method,
        "params": {**params, "_meta": meta},
    }


class ToolFailed(AssertionError):
    """`outcome` is the structured result, for a change that went wrong."""

    def __init__(self, text, outcome=None):
        super().__init__(text)
        self.outcome = outcome


class NoSuchTool(AssertionError):
    pass


@cache
def _validator(tool):
    """Lenient with a tool that a test has made up."""
    return Draft202012Validator(
        output_schema(app.catalogue()[tool].result) if tool in app.catalogue() else {}
    )


class Assistant:
    def __init__(self, http, url, token):
        self.http, self.url, self.token = http, url, token
        self._ids = itertools.count(1)

    def at(self, query):
        return Assistant(self.http, f"{self.url}?{query}", self.token)

    async def post(self, headers, body):
        return await self.http.post(
            self.url, json=body, headers={"Authorization": f"Bearer {self.token}", **headers}
        )

    async def request(self, method, params=None, capabilities=None):
        return await self.post(*modern_request(method, params, next(self._ids), capabilities))

    async def tools(self):
        return {each["name"]: each for each in (await self.request("tools/list")).json()["result"]["tools"]}

    async def call(self, tool, /, **arguments):
        """The structured result of a call that succeeds."""
        response = await self.request("tools/call", {"name": tool, "arguments": arguments})
        body = response.json()
        if response.status_code == 400 and body["error"]["message"].startswith("Unknown tool"):
            raise NoSuchTool(body["error"]["message"])
        assert "result" in body, body
        text = body["result"]["content"][0]["text"]
        if body["result"]["isError"]:
            raise ToolFailed(text, body["result"].get("structuredContent"))
        assert json.loads(text) == body["result"]["structuredContent"]
        _validator(tool).validate(body["result"]["structuredContent"])
        return body["result"]["structuredContent"]

    async def preview(self, tool, /, **arguments):
        preview = await self.call(tool, **arguments)
        assert preview["status"] == "preview", preview
        return preview

    async def confirm(self, preview):
        """The outcome, whether it went well or not."""
        try:
            return await self.call("apply_change", plan_id=preview["plan_id"])
        except ToolFailed as failure:
            if failure.outcome is None:
                raise
            return failure.outcome

    async def apply(self, tool, /, **arguments):
        """Preview and confirm a change, which must come out exactly as previewed, estimates included."""
        preview = await self.preview(tool, **arguments)
        outcome = await self.call(tool, **arguments, confirm=True, plan_id=preview["plan_id"])
        assert outcome["status"] == "applied", outcome
        assert outcome["changes"] == preview["changes"]
        return outcome

    async def undo(self, outcome):
        return await self.apply("undo_change", change_id=outcome["change_id"])

    async def refusal(self, tool, /, **arguments):
        """The sentence with which a call fails."""
        try:
            result = await self.call(tool, **arguments)
        except ToolFailed as failure:
            return str(failure)
        raise AssertionError(f"{tool} succeeded: {result}")
