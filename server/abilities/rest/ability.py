"""One service method of the store: how it is described, read, planned and read back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from server.abilities.raw import RawArgs, RawResult, check
from server.abilities.rest import guards, trimming, writing
from server.abilities.rest.facts import Facts
from server.abilities.rest.inputs import as_the_schema_spells, input_schema
from server.abilities.rest.requests import Routes, chosen, subject_of
from server.changes.plan import Observed, Plan, Sent
from server.magento import names
from server.magento.errors import Crashed
from server.magento.reader import StoreReader
from server.magento.swagger import Operation
from server.session import Forbidden
from server.tools.kit.results import MAX_RESULT_BYTES
from server.tools.kit.schemas import Schema

_UNKNOWN_FIELD = "(Most searches fail so if a filter or a sort order names a field that is no column.)"
_TOO_LARGE = "Ask for less, with `fields` or a smaller page. The next page would skip what was cut."
_STORE = {"type": "string", "description": "A store view's code, domain or URL. Without it, all views."}


@dataclass(frozen=True, slots=True, kw_only=True)
class RestAbility:
    facts: Facts
    operations: Sequence[Operation]
    types: Mapping[str, str]
    routes: Routes
    reads: bool  # so its answer is what the caller wants, even where it takes the way of a write
    also_writes: bool  # by the operator's word
    refusal: str | None

    def describe_input(self) -> Schema:
        if self.refusal:
            return {"type": "object", "description": self.refusal}
        return self._schema()[0]

    async def read(self, store: StoreReader, args: RawArgs) -> RawResult:
        given, scope, fields = await self._understood(store, args)
        operation = chosen(self.operations, given)
        request = self.routes.request(operation, given, scope, only_reads=True)
        try:
            answer, notes = trimming.trimmed(await store.get(request), fields, subject_of(operation))
        except Crashed as crash:
            if not any(name.endswith("[field]") for name in request.query):
                raise
            raise Crashed(f"{crash} {_UNKNOWN_FIELD}") from None
        if len(orjson.dumps(answer)) > MAX_RESULT_BYTES:
            notes.append(_TOO_LARGE)
        return RawResult(result=answer, note=" ".join(notes) or None)

    async def plan(self, store: StoreReader, args: RawArgs) -> Plan:
        guards.refuse_password_hash(args.model_extra or {})
        if self.refusal:
            raise Forbidden(self.refusal)
        given, scope, fields = await self._understood(store, args)
        guards.refuse_secrets(given)
        await guards.refuse_a_set_in_use(store, self.facts.name, given)
        operation = chosen(self.operations, given)
        if not self.reads:
            return await writing.plan(store, self.routes, self.facts, operation, given, scope)
        request = self.routes.request(operation, given, scope, only_reads=not self.also_writes)
        return writing.plan_of_a_read(self.facts, request, given, fields, subject_of(operation))

    async def read_back(self, store: StoreReader, sent: Sent) -> Observed:
        return await writing.read_back(store, self.routes, sent)

    def _schema(self) -> tuple[Schema, set[str]]:
        """And which of its arguments are ours. A parameter of the store's own keeps its name."""
        schema = input_schema(self.operations, self.types, self.facts)
        ours = {"store": _STORE, "fields": trimming.SCHEMA} if self.reads else {"store": _STORE}
        free = {name: each for name, each in ours.items() if name not in schema["properties"]}
        return schema | {"properties": schema["properties"] | free}, set(free)

    async def _understood(self, store: StoreReader, args: RawArgs) -> tuple[dict[str, Any], str, str | None]:
        schema, ours = self._schema()
        present = {name: value for name, value in (args.model_extra or {}).items() if value is not None}
        given = as_the_schema_spells(present, schema)
        check(given, schema)
        own = {name: given.pop(name) for name in ours & given.keys()}
        if fields := own.get("fields"):
            trimming.Selection.parse(fields)  # refused before the store is asked
        return given, names.scope_of(await names.view(store, own.get("store"))), fields
