"""The companion's product search, with its answers in the form of stock REST's.

A record has only what was asked for. Beyond stock REST's, it may have `level` and `overrides`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.paging import Found, Record
from server.magento.reader import StoreReader
from server.magento.request import StoreRequest
from server.magento.routes.companion.products import SEARCH
from server.tools.products.levels import Level, amount

Part = Literal["categories", "websites", "stock", "variants", "overrides"]

_TOP_LEVEL = {
    **dict.fromkeys(("name", "created_at", "updated_at"), str),
    **dict.fromkeys(("status", "visibility"), int),
    **dict.fromkeys(("price", "weight"), float),
}


@dataclass(frozen=True)
class Search:
    store: StoreReader
    codes: Sequence[str] = ()
    parts: Sequence[Part] = ()
    in_stock: bool | None = None
    min_quantity: Decimal | None = None
    max_quantity: Decimal | None = None

    async def page(self, criteria: Criteria, limit: int, offset: int, scope: str) -> Found:
        return await self._reader().search(SEARCH, replace(criteria, fields=None), limit, offset, scope)

    async def among(self, field: str, values: Iterable[object], scope: str) -> list[Record]:
        in_order = Criteria().sorted_by("entity_id")
        return await search_among(self._reader(), SEARCH, field, values, in_order, scope)

    def _reader(self) -> StoreReader:
        return StoreReader(self._send, self.store.model)

    async def _send(self, request: StoreRequest) -> Any:
        own = {
            "attributes": ",".join(self.codes),
            "include": ",".join(self.parts),
            "inStock": "" if self.in_stock is None else str(int(self.in_stock)),
            "minQuantity": "" if self.min_quantity is None else f"{self.min_quantity:f}",
            "maxQuantity": "" if self.max_quantity is None else f"{self.max_quantity:f}",
        }
        query = {**request.query, **{name: value for name, value in own.items() if value}}
        answer = await self.store.get(replace(request, query=query))
        return answer | {"items": [self._record(item) for item in answer["items"]]}

    def _record(self, item: Record) -> Record:
        held = {code: value for code, value in zip(self.codes, item.pop("values"), strict=True) if value}
        record = item | {code: kind(held.pop(code)) for code, kind in _TOP_LEVEL.items() if code in held}
        if "quantity" in item:
            record["level"] = Level(amount(item["quantity"]), item["in_stock"])
        links = zip(item.get("category_ids", ()), item.get("positions", ()), strict=True)
        custom = held | {"category_ids": item.get("category_ids")}
        return record | {
            "custom_attributes": [{"attribute_code": code, "value": value} for code, value in custom.items()],
            "extension_attributes": {
                "website_ids": item.get("website_ids"),
                "category_links": [{"category_id": each, "position": position} for each, position in links],
                "configurable_product_links": item.get("variant_ids"),
            },
        }
