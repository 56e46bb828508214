"""What all GraphQL abilities share: the schema, built once, and the view that they run in."""

from functools import cached_property
from typing import TYPE_CHECKING

from server.abilities.graphql.description import DescribedType, NamedType
from server.abilities.graphql.facts import ability_name
from server.errors import ToolError
from server.magento import names
from server.magento.introspection import GraphqlSchema
from server.magento.reader import StoreReader

if TYPE_CHECKING:
    from server.abilities.graphql.schema import StoreSchema


class Storefront:
    def __init__(self, known: GraphqlSchema, view: str | None) -> None:
        self._known, self._view = known, view

    @cached_property
    def schema(self) -> "StoreSchema":
        if not self._known.fields:
            cause = self._known.missing_because or "it has not been read yet"
            raise ToolError(f"The store's GraphQL schema is not known: {cause}")
        # Here, since most servers never offer GraphQL, and graphql-core is large.
        from server.abilities.graphql.schema import StoreSchema

        return StoreSchema(self._known.introspection)

    async def scope(self, store: StoreReader) -> str:
        try:
            return names.scope_of(await names.view(store, self._view))
        except ToolError as error:
            raise ToolError(f"{error} An operator must check STOREHAND_GRAPHQL_VIEW.") from None

    async def describe_type(self, store: StoreReader, args: NamedType) -> DescribedType:
        described = self.schema.describe(args.name)
        if kind := self.schema.root_kind(args.name):
            described.fields = [
                each for each in described.fields or () if args.caller_may_use(ability_name(kind, each.name))
            ]
        return described
