"""Calls one tool again and again with odd arguments, and at times applies and undoes what it previews."""

import asyncio
import inspect
import json
import pickle

from jsonschema import ValidationError

from server.errors import ToolError
from server.tools.kit.args import Confirmation, check_text, parse_args
from server.tools.kit.results import MAX_RESULT_BYTES
from tests.fuzz.arguments import Lore, changed, made_up
from tests.fuzz.messages import mcp
from tests.server.mcp.schemas import check_response
from tests.server.sweep.examples import all_examples
from tests.support.mcp import MODERN, _validator

EXAMPLES = all_examples()
AT_WORK = ("queued", "running", "applying")
# Any tool takes these, so they would crowd out its own.
CONTROLS = Confirmation.model_fields.keys() | {"cursor", "page_size"}
# A read's good arguments are those of the write that sets its scene, as far as it takes them.
SCENES = {
    "list_cart_payment_methods": "place_order",
    "estimate_cart_shipping": "place_order",
    "list_configurable_children": "remove_configurable_child",
    "list_bundle_options": "delete_bundle_option",
    "list_downloadable_links": "delete_downloadable_link",
    "list_downloadable_samples": "delete_downloadable_sample",
    "list_rma_attachments": "delete_rma_attachment",
}
# Or else these, by the argument's name.
KNOWN = {
    "sku": "PK-100",
    "attribute": "color",
    "category": "Gear",
    "text": "free",
    "source": "page",
    "store": "default",
    "country": "US",
    "measures": ["orders"],
    "file": "system.log",
    "template": "New Order",
    "name": "get_stock",
    "arguments": {"sku": "PK-100"},
    "csv": "sku,price,special_to,quantity\nPK-100,9.50,2031-03-31,4\n",
    **dict.fromkeys(["page", "record"], "about-us"),
    **dict.fromkeys(["order", "shipment", "rma"], "000000001"),
    **dict.fromkeys(["customer", "block", "rule", "widget_id", "review_id"], 1),
}


def passes_validation(tool, arguments):
    try:
        check_text(arguments)
        parse_args(tool.args, arguments, sees_people=True)
    except ToolError:
        return False
    except Exception:
        return True  # the daemon is to meet this too
    return True


def odd_arguments(rng, lore, tool, schema, good):
    """Four times in five, it tries until it has some that reach the tool's own code."""
    if rng.random() < 0.8:
        own = {name: field for name, field in schema.get("properties", {}).items() if name not in CONTROLS}
        schema = schema | {"properties": own}
    for _ in range(rng.choice([1, 30, 30, 30, 30])):
        arguments = good
        for _ in range(rng.choice([1, 1, 1, 2, 2, 4])):
            arguments = changed(rng, lore, schema, arguments)
        if isinstance(arguments, dict) and passes_validation(tool, arguments):
            break
    return arguments


class Caller:
    def __init__(self, run, line, tokens, scenery):
        self.run, self.line, self.tokens, self.scenery = run, line, tokens, scenery
        self.lore, self.known = Lore(), dict(KNOWN)
        self.lore.learn(KNOWN)
        self._demo = scenery["store"].demo

    async def set_the_scene(self):
        """Records that the demo store lacks, and a change to look up."""
        order = await self.scenery["shop"].order(invoiced=True)
        preview = await self.call("create_credit_memo", {"order": order["increment_id"]})
        outcome = await self.call("apply_change", {"plan_id": preview["plan_id"]})
        self.known["change_id"] = outcome["change_id"]
        for document in ("invoice", "credit_memo"):
            found = await self.call(f"search_{document}s", {"order": order["increment_id"]})
            self.known[document] = found["items"][0][document]
        self._scene = pickle.dumps(self._demo.shop)

    async def call(self, name, arguments, *, masked=False):
        """The structured result, if there is one. An internal error is logged, and so is a fault already."""
        params = {"name": name, "arguments": arguments}
        answer = await self.run.ask(self.line, mcp(self.tokens[masked], MODERN, "tools/call", params))
        check_response(answer.json(), "tools/call", MODERN)
        result = answer.json().get("result", {})
        text = result["content"][0]["text"] if result else answer.json()["error"]["message"]
        if result.get("isError"):
            self.run.check_words(text)
        if len(text.encode()) > MAX_RESULT_BYTES:
            self.run.fault(f"an oversized answer from {name}", text[:200])
        if data := result.get("structuredContent"):
            self.run.outcomes[data["status"] if {"changes", "status"} <= data.keys() else "read"] += 1
            self.lore.learn(data)
            if self.run.is_long and not name.endswith("_ability"):
                self._check_against_schema(name, data)
        return data or {}

    def _check_against_schema(self, name, data):
        try:
            _validator(name).validate(data)
        except ValidationError as error:
            self.run.fault(f"{name} breaks its output schema", error.message[:500])

    async def good_arguments(self, rng, tool, schema):
        if example := EXAMPLES.get(SCENES.get(tool.name, tool.name)):
            made = await example(*(self.scenery[each] for each in inspect.signature(example).parameters))
            arguments = json.loads(json.dumps(made.arguments))
            self.lore.learn(arguments)
            return {name: value for name, value in arguments.items() if name in schema["properties"]}
        fields = schema.get("properties", {})
        known = self.known if tool.source == "tool" else {}
        return {
            name: known.get(name) or made_up(rng, self.lore, fields[name], name, oddness=0)
            for name in schema.get("required", ())
        }

    async def fuzz(self, tool, short):
        schema = tool.input_schema()
        good = None
        for rng in self.run.chances(tool.name, short=short):
            if not good or tool.name not in EXAMPLES | SCENES:
                good = await self.good_arguments(rng, tool, schema)
            arguments = odd_arguments(rng, self.lore, tool, schema, good)
            name, masked = tool.name, rng.random() < 0.15
            if tool.source != "tool":
                name, arguments = (
                    "execute_ability" if tool.writes else "read_ability",
                    {"name": name, "arguments": arguments},
                )
            before = self._demo.fingerprint()
            result = await self.call(name, arguments, masked=masked)
            if before != self._demo.fingerprint() and result.get("status") != "applied":
                self.run.fault(f"{tool.name} changed the store without a confirmation")
            if result.get("status") == "preview" and rng.random() < 0.3:
                await self._apply_and_undo(result, masked)
                # It may have deleted what the next example needs.
                self._demo.shop, good = pickle.loads(self._scene), None

    async def _apply_and_undo(self, preview, masked):
        change = await self._apply(preview, masked)
        if change_id := change.get("change_id"):
            name = "cancel_change" if change["status"] == "scheduled" else "undo_change"
            if (undo := await self.call(name, {"change_id": change_id})).get("status") == "preview":
                await self._apply(undo, masked=False)

    async def _apply(self, preview, masked):
        change = await self.call("apply_change", {"plan_id": preview["plan_id"]}, masked=masked)
        while "change_id" in change:
            change = await self.call("get_change", {"change_id": change["change_id"]}, masked=masked)
            if change.get("status") not in AT_WORK:
                break
            await asyncio.sleep(0.05)
        return change
