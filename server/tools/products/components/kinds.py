"""Bundle options, custom options, downloads and samples are all titled records in a list of the product."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from server.changes.plan import Observed, Sent
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import StoreRequest
from server.magento.routes import catalog
from server.tools.kit.results import Result
from server.tools.products import parts

Shown = dict[str, Any]  # by `Change.field`


@dataclass(frozen=True, kw_only=True)
class Members:
    """The list inside such a record: an option's values or selections."""

    noun: str
    key: str
    id_key: str
    name_key: str
    show: Callable[[Record, Record], Result]  # given the product and the member


@dataclass(frozen=True, kw_only=True)
class Kind:
    noun: str
    tool: str  # its tools are save_<tool> and delete_<tool>
    argument: str  # which names a record in those tools
    key: str
    id_key: str
    show: Callable[[Record, Record], Result]  # given the product and the record
    members: Members | None = None
    # For an extension attribute, where Magento ignores an empty list; given the SKU and the id.
    delete_last: Callable[[str, int], StoreRequest] | None = None

    def listed(self, product: Record) -> list[Record]:
        found = parts.extension(product, self.key) if self.delete_last else product.get(self.key) or []
        return sorted(found, key=lambda each: (position_of(each), each[self.id_key]))

    def as_sent(self, records: list[Record]) -> Record:
        return {"extension_attributes": {self.key: records}} if self.delete_last else {self.key: records}

    def named(self, product: Record, name: str) -> Record:
        """By id, or else by title."""
        records = self.listed(product)
        found = [each for each in records if str(each[self.id_key]) == name] or titled(records, name)
        if len(found) > 1:
            ids = ", ".join(str(each[self.id_key]) for each in found)
            raise ToolError(f"{product['sku']} has several {self.noun}s titled {name!r}. Give its id: {ids}.")
        if not found:
            titles = (each.get("title") or "" for each in records)
            raise ToolError(f"{product['sku']} has no {self.noun} {name!r}. {suggest(name, titles)}")
        return found[0]

    def members_of(self, record: Record | None) -> list[Record]:
        return (record.get(self.members.key) or []) if record and self.members else []

    def labels(self, record: Record | None) -> dict[str, str]:
        """What a plan calls each member, by id. It holds through a renaming, and tells twins apart."""
        if not self.members:
            return {}
        names = {
            str(each[self.members.id_key]): each[self.members.name_key] for each in self.members_of(record)
        }
        taken = list(names.values())
        return {key: name if taken.count(name) == 1 else f"{name} (id {key})" for key, name in names.items()}

    def fields(self, product: Record, record: Record | None, labels: Mapping[str, str]) -> Shown:
        if record is None:
            return {}
        fields = _dumped(self.show(product, record))
        if members := self.members:
            fields.pop(f"{members.noun}s", None)
            for each in self.members_of(record):
                label = labels.get(str(each.get(members.id_key)), each[members.name_key])
                fields[f"{members.noun} {label}"] = _dumped(members.show(product, each))
        return fields

    def roster(self, record: Record | None) -> Shown:
        """For a new record, so that its undo notices a member that was added since."""
        if not (record and self.members):
            return {}
        return {f"number of {self.members.noun}s": len(self.members_of(record))}

    async def read_back(self, store: StoreReader, sent: Sent) -> Observed:
        facts, product = sent.facts, await store.get(catalog.PRODUCT(sent.facts["sku"]))
        records = sorted(self.listed(product), key=lambda each: each[self.id_key])
        if facts["id"]:
            found = [each for each in records if each[self.id_key] == facts["id"]]
        else:
            found = titled(
                (each for each in records if each[self.id_key] not in facts["known"]), facts["title"]
            )
        record = found[0] if found else None
        now = self.fields(product, record, facts["labels"]) | self.roster(record)
        return Observed(
            values={field: now.get(field) for field in facts["fields"]},
            result={"id": record[self.id_key]} if record else {},
        )


def titled(records: Iterable[Record], title: str) -> list[Record]:
    return [each for each in records if (each.get("title") or "").casefold() == title.casefold()]


def position_of(record: Record) -> int:
    return record.get("sort_order") or record.get("position") or 0


def next_position(records: Iterable[Record]) -> int:
    return max(map(position_of, records), default=0) + 1


def given(**fields: Any) -> Record:
    return {name: value for name, value in fields.items() if value is not None}


def _dumped(result: Result) -> Shown:
    return result.model_dump(mode="json", exclude_none=True, exclude={"id"})
