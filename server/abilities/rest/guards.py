"""Raw writes that are refused for their arguments, whoever asks."""

from collections.abc import Iterator, Mapping
from typing import Any

from server.abilities.raw import within
from server.errors import ToolError
from server.field_names import is_secret, named_parts, snake_case
from server.magento.criteria import Criteria
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.session import Forbidden

_PRODUCTS = Route("GET", "products", "Magento_Catalog::products")


def refuse_password_hash(arguments: Mapping[str, Any]) -> None:
    if any(snake_case(name) == "password_hash" for name, _ in _named_values(arguments)):
        raise Forbidden(
            "A password is never set through an assistant, so leave out passwordHash. A customer can be "
            "sent a password reset instead."
        )


def refuse_secrets(arguments: Mapping[str, Any]) -> None:
    """A change keeps its arguments. And to write back a `[secret]` would destroy the real one."""
    for name, value in _named_values(arguments):
        if value and value is not True and (is_secret(name) or "password" in snake_case(name)):
            raise Forbidden(
                f"{name[:64]} is a secret, which would be stored with the change. Leave it out, or make this "
                "change in Magento's admin panel."
            )


async def refuse_a_set_in_use(store: StoreReader, ability: str, arguments: Mapping[str, Any]) -> None:
    """Magento deletes it without a word, and its products can then never be saved again."""
    if ability.endswith(".attribute_set_repository.delete_by_id"):
        criteria = Criteria(fields="sku").where("attribute_set_id", arguments["attributeSetId"])
        if users := (await store.get(_PRODUCTS(query=criteria.query(1))))["total_count"]:
            raise ToolError(f"{users} products use this attribute set. Move them to another one first.")


def _named_values(arguments: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    records = (each for each in within(arguments) if isinstance(each, Mapping))
    return ((name, value) for record in records for _, name, value in named_parts(record))
