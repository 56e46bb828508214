"""A REST route, and a request to one as plain data that can be shown, stored and sent later."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote

from server.errors import ToolError
from server.magento.companion import PREFIX

Method = Literal["GET", "POST", "PUT", "DELETE"]

# With no code in the path Magento uses the default view, whose overrides hide the global values.
ALL_VIEWS = "all"
GRAPHQL = "/graphql"

_PARAMETER = re.compile(r"\{[^}]*\}")
# As a SKU, each of these would be taken for a fixed part of a neighbouring route, or resolved by a proxy.
_MISTAKEN_FOR_A_ROUTE = re.compile(
    r"\.\.?|attributes|attribute-sets|types|lowStock|links|media|options|downloadable-links"
    r"|(base-prices|cost|special-price|tier-prices)(-delete|-information)?"
)


@dataclass(frozen=True, kw_only=True)
class StoreRequest:
    method: Method
    path: str  # below /V1/, percent-encoded
    query: Mapping[str, str] = field(default_factory=dict)
    body: Any = None
    scope: str = ALL_VIEWS
    only_reads: bool
    answer_field: str | None = None
    keeps_errors: bool = False  # GraphQL's whole answer is wanted: partial `data`, beside `errors`

    def __post_init__(self) -> None:
        # Any query keeps the path's id from reaching a PUT's body, and Magento then creates a second record.
        if self.method == "PUT" and self.query:
            raise ValueError("A PUT to Magento must not have a query.")


@dataclass(frozen=True)
class Route:
    """Call it with the path's values to get a request: `PRODUCT("A/B 1", scope="de")`."""

    method: Method
    template: str
    resource: str | None  # the ACL resource that the integration needs; None if open to guests
    only_reads: bool = False  # for a POST that changes nothing
    answer_field: str | None = None  # all that is kept of the answer: a new record's id, if not called `id`
    module: str | None = None  # one that a route of the companion needs, and a store may lack
    finer_resource: str | None = None  # one that the service itself asks for, past the route's own

    def __call__(
        self,
        *values: str | int,
        query: Mapping[str, str] | None = None,
        body: Any = None,
        scope: str = ALL_VIEWS,
    ) -> StoreRequest:
        return StoreRequest(
            method=self.method,
            path=_PARAMETER.sub("{}", self.template).format(*map(_segment, values)),
            query=query or {},
            body=body,
            scope=scope,
            only_reads=self.only_reads or self.method == "GET",
            answer_field=self.answer_field,
        )

    def leads_to(self, request: StoreRequest) -> bool:
        pattern = "[^/]+".join(map(re.escape, _PARAMETER.split(self.template)))
        return self.method == request.method and bool(re.fullmatch(pattern, request.path))

    @cached_property
    def key(self) -> str:
        return route_key(self.method, self.template)

    @cached_property
    def is_companions(self) -> bool:
        return self.template.startswith(PREFIX)


def graphql_query(query: str, variables: Mapping[str, Any], view_code: str) -> StoreRequest:
    """Sent as a guest of that view, and answered with its `data`. A guest may run mutations; we may not."""
    if not query.lstrip().startswith("query"):
        raise ValueError("Only a query may be sent to the storefront.")
    body = {"query": query, "variables": variables}
    return StoreRequest(method="POST", path=GRAPHQL, body=body, scope=view_code, only_reads=True)


def route_key(method: str, template: str) -> str:
    """A route's identity, whatever its parameters are called: `GET products/{}`."""
    return f"{method.upper()} {_PARAMETER.sub('{}', template).removeprefix('/V1/').strip('/')}"


def _segment(value: str | int) -> str:
    text = str(value)
    if not text:
        raise ValueError("An empty value would turn the path into another route's.")
    if _MISTAKEN_FOR_A_ROUTE.fullmatch(text):
        return f"%{ord(text[0]):02X}{text[1:]}"
    # nginx decodes the path before it resolves it, so this would climb out of /rest.
    if ".." in text.split("/"):
        raise ToolError(f"{text!r} cannot be part of a REST path, since `..` stands between its slashes.")
    return quote(text, safe="")
