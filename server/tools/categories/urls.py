"""A category's URL key, which must be free among its siblings."""

import unicodedata
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from server.errors import ToolError
from server.magento.paging import Record
from server.tools.kit.args import Text
from server.tools.products.urls import key_from
from server.tools.products.values import custom_values

_RESERVED = ("admin", "soap", "rest", "graphql", "standard")


def _usable(key: str) -> str:
    if key in _RESERVED:
        raise ValueError(f"Magento keeps {key!r} for itself, so choose another")
    if key != key_from(key):
        example = key_from(key) or "summer-sale"
        raise ValueError(f"a URL key has only small Latin letters, digits and hyphens, such as {example!r}")
    return key


UrlKey = Annotated[Text, AfterValidator(_usable)]


def key_for_name(name: str) -> str:
    """For a name in which nothing but accents would be lost."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    key = key_from(name.replace("&", " and "))
    if not key or key in _RESERVED or any(each.isalpha() and not each.isascii() for each in letters):
        raise ToolError(f"No URL key can be made from the name {name!r}. Give `url_key`, in Latin letters.")
    return key


def check_key_is_free(key: str | None, siblings: Iterable[Record], advice: str) -> None:
    for each in siblings:
        if key and custom_values(each).get("url_key") == key:
            raise ToolError(
                f"Under that parent, {each['name']!r} (id {each['id']}) has the URL key {key!r}. {advice}"
            )


def url_path_below(line: Iterable[Record]) -> str:
    """The URL of the last of these categories, without the store's suffix. A root has no part in it."""
    return "/".join(custom_values(each).get("url_key", "") for each in list(line)[1:])
