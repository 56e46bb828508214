"""Holds a message to its revision's published schema, closed so that a later revision's field fails too."""

import json
from functools import cache

from jsonschema.validators import validator_for

from tests.support.mcp_tools import installed

_RESULTS = {
    "completion/complete": "CompleteResult",
    "initialize": "InitializeResult",
    "ping": "EmptyResult",
    "prompts/get": "GetPromptResult",
    "prompts/list": "ListPromptsResult",
    "resources/list": "ListResourcesResult",
    "resources/read": "ReadResourceResult",
    "resources/templates/list": "ListResourceTemplatesResult",
    "server/discover": "DiscoverResult",
    "subscriptions/listen": "SubscriptionsListenResult",
    "tools/call": "CallToolResult",
    "tools/list": "ListToolsResult",
}
_ERRORS = {-32020: "HeaderMismatchError", -32022: "UnsupportedProtocolVersionError"}


def check_response(response, method, revision):
    renamed = revision >= "2025-11-25"
    if "error" in response:
        plain = "JSONRPCErrorResponse" if renamed else "JSONRPCError"
        check(response, _ERRORS.get(response["error"]["code"], plain), revision)
    else:
        check(response, "JSONRPCResultResponse" if renamed else "JSONRPCResponse", revision)
        asks = response["result"].get("resultType") == "input_required"
        check(response["result"], "InputRequiredResult" if asks else _RESULTS[method], revision)


def check(value, definition, revision):
    _validator(definition, revision).validate(value)


@cache
def _validator(definition, revision):
    schema = _schema(revision)
    section = "$defs" if "$defs" in schema else "definitions"
    for name, each in schema[section].items():
        if "properties" in each and "Meta" not in name:  # `_meta` is open by design
            each.setdefault("additionalProperties", False)
    return validator_for(schema)({**schema, "$ref": f"#/{section}/{definition}"})


def _schema(revision):
    if revision != "2024-11-05":
        return json.loads(installed(f"schemas/{revision}.json").read_text())
    # No package carries this one. It is the next, less what that added for a server to send.
    schema = _schema("2025-03-26")
    definitions = schema["definitions"]
    del definitions["Tool"]["properties"]["annotations"]
    del definitions["ServerCapabilities"]["properties"]["completions"]
    del definitions["ProgressNotification"]["properties"]["params"]["properties"]["message"]
    definitions["AudioContent"] = definitions["JSONRPCBatchResponse"] = {"not": {}}
    return schema
