"""Raw writes that are refused for their arguments, whoever asks."""

from collections.abc import Iterator, Mapping
from typing import Any

from server.abilities.raw import named_parts, snake_case
from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.session import Forbidden

_PRODUCTS = Route("GET", "products", "Magento_Catalog::products")


def refuse_password_hash(arguments: Mapping[str, Any]) -> None:
    if "password_hash" in map(snake_case, _names(arguments)):
        raise Forbidden(
            "A password is never set through an assistant, so leave out passwordHash. A customer can be "
            "sent a password reset instead."
        )


async def refuse_a_set_in_use(store: StoreReader, ability: str, arguments: Mapping[str, Any]) -> None:
    """Magento deletes it without a word, and its products can then never be saved again."""
    if ability.endswith(".attribute_set_repository.delete_by_id"):
        criteria = Criteria(fields="sku").where("attribute_set_id", arguments["attributeSetId"])
        if users := (await store.get(_PRODUCTS(query=criteria.query(1))))["total_count"]:
            raise ToolError(f"{users} products use this attribute set. Move them to another one first.")


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        for _, name, each in named_parts(value):
            yield name
            yield from _names(each)
    elif isinstance(value, list):
        for each in value:
            yield from _names(each)
