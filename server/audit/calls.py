"""What the audit log says of tool calls: refusals in masked words, and reads as ids."""

from collections.abc import Iterator, Mapping
from typing import Any

from server.errors import ToolError
from server.session import Session
from server.tools.kit.args import strings_in
from server.tools.kit.results import Result
from server.tools.kit.tool import Tool

_LONGEST_REASON = 500
_LONGEST_PERSONAL_VALUE = 255
_MOST_VALUES = 200
_IDENTIFIERS = (
    "order",
    "last_order",
    "invoice",
    "shipment",
    "credit_memo",
    "cart_id",
    "customer_id",
    "sku",
    "change_id",
    "file_id",
    "id",
)


async def refusal(session: Session, tool: Tool, arguments: Mapping[str, Any], error: ToolError) -> None:
    mask, reason = session.full_mask(), str(error)[:_LONGEST_REASON]
    if tool.shows_people:
        # No pattern finds a name, so whatever words the caller gave count as one.
        given = (text for text in strings_in(arguments, keys=False) if len(text) <= _LONGEST_PERSONAL_VALUE)
        mask.remember("name", {text for text in given if text in reason and not text.isdecimal()})
    await session.audit("call_refused", tool=tool.name, reason=mask.text(reason).replace("\0", ""))


async def read(session: Session, tool: Tool, result: Result) -> None:
    wanted = session.runtime.settings.audit_reads
    if wanted == "all" or (wanted == "personal_data" and tool.shows_people):
        masked = not session.caller.sees_people if tool.shows_people else None
        ids = list(dict.fromkeys(_identifiers(result)))[:_MOST_VALUES]
        await session.audit("read", tool=tool.name, records=ids, masked=masked)


def _identifiers(value: Any) -> Iterator[str]:
    """Of the outermost records: an order's number, and not also the SKUs on its lines."""
    if isinstance(value, list):
        for each in value:
            yield from _identifiers(each)
    elif isinstance(value, Result):
        fields = vars(value)  # `dict()` would take a field called `keys` for the method
        named = [f"{name} {fields[name]}" for name in fields if name in _IDENTIFIERS and fields[name]]
        yield from named[:1] or _identifiers(list(fields.values()))
