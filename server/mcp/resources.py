"""Resources. Reading one is a call of the tool behind it, so rights, masking and audit are that tool's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import orjson

from server.calls import Answer, call_tool
from server.magento.errors import NotFound, StoreError
from server.mcp.wire import MODERN, Code, Json, RpcError, titled
from server.reports import charts
from server.session import Busy, Session, UnknownTool

_JSON = "application/json"
_LONGEST_URI = 1024


@dataclass(frozen=True, kw_only=True)
class Resource:
    name: str
    title: str
    description: str
    uri: str  # a template ends in its one variable
    tool: str
    argument: str | None = None  # the tool's name for that variable

    @property
    def variable(self) -> str:
        return self.uri.partition("{")[2].removesuffix("}")

    def arguments_for(self, uri: str) -> Mapping[str, str] | None:
        """The tool's arguments, or None if the URI is not one of this resource's."""
        if self.argument is None:
            return {} if uri == self.uri else None
        stem = self.uri.partition("{")[0]
        return {self.argument: unquote(uri.removeprefix(stem))} if uri.startswith(stem) else None


RESOURCES = (
    Resource(
        name="settings",
        title="Store settings",
        description="The store views, each with its website, URL, language, time zone and currencies.",
        uri="store://settings",
        tool="list_stores",
    ),
    Resource(
        name="product",
        title="Product",
        description="One product by its SKU: prices, attributes, categories, images, links and options.",
        uri="store://products/{sku}",
        tool="get_product",
        argument="sku",
    ),
    Resource(
        name="order",
        title="Order",
        description="One order by its number: customer, addresses, payment, totals, lines and comments.",
        uri="store://orders/{number}",
        tool="get_order",
        argument="order",
    ),
)


def offered(session: Session) -> list[Resource]:
    return [each for each in RESOURCES if session.reads_at_once(each.tool)]


def listing(session: Session, revision: str, *, templates: bool) -> list[Json]:
    return [
        {
            "uriTemplate" if templates else "uri": each.uri,
            "name": each.name,
            **titled(each.title, revision),
            "description": each.description,
            "mimeType": _JSON,
        }
        for each in offered(session)
        if bool(each.argument) == templates
    ]


async def read(session: Session, uri: Any, revision: str) -> Json:
    if not isinstance(uri, str) or len(uri) > _LONGEST_URI:
        raise RpcError(Code.INVALID_PARAMS, f"`uri` must be a string of at most {_LONGEST_URI} characters.")
    if uri == charts.APP_URI:
        # It holds no data, so it needs no right. Hosts find it on a tool, and it stays out of the list.
        about = {"ui": {"prefersBorder": True}}
        return {"uri": uri, "mimeType": charts.APP_TYPE, "text": charts.app_page(), "_meta": about}
    answer = await _answer(session, uri)
    if answer and answer.data is not None:
        return {"uri": uri, "mimeType": _JSON, "text": orjson.dumps(answer.data).decode()}
    if answer:
        check_store_answered(answer)
        why = str(answer.error)
    else:
        why = f"This connection has: {', '.join(each.uri for each in offered(session)) or 'none'}."
    code = Code.INVALID_PARAMS if revision == MODERN else Code.RESOURCE_NOT_FOUND
    raise RpcError(code, f"Resource not found. {why}", {"uri": uri})


def check_store_answered(answer: Answer) -> None:
    """A store that is away must not pass for a record that does not exist."""
    if isinstance(answer.cause, StoreError | Busy) and not isinstance(answer.cause, NotFound):
        raise RpcError(Code.STORE_FAILED, str(answer.error))


async def _answer(session: Session, uri: str) -> Answer | None:
    """None for a resource that does not exist, and for one that is withheld."""
    for resource in RESOURCES:
        if (arguments := resource.arguments_for(uri)) is not None:
            try:
                return await call_tool(session, resource.tool, arguments)
            except UnknownTool:
                break
    return None
