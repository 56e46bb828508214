"""URL keys. Magento rewrites one that is not plain, and refuses one that is in use without saying by whom."""

import re
import unicodedata
from collections.abc import Collection

from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.model import View
from server.magento.names import scope_of
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.products import values

_LONGEST = 200  # the whole path, with its categories and suffix, must fit in 255


def key_from(text: str) -> str:
    letters = (
        each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each)
    )
    return re.sub(r"[^a-z0-9]+", "-", "".join(letters))[:_LONGEST].strip("-")


def check_form(key: str) -> None:
    if key != (plain := key_from(key)):
        example = f", such as {plain!r}" if plain else ""
        raise ToolError(f"A URL key is up to {_LONGEST} of a-z, 0-9 and single hyphens{example}.")


async def check_free(
    store: StoreReader, key: str, sku: str, websites: Collection[int], view: View | None = None
) -> None:
    """REST does not show redirects, so a clash with one of those comes to light only in the save."""
    criteria = Criteria(fields="sku,visibility,extension_attributes[website_ids]").where("url_key", key)
    for other in await store.search_all(catalog.PRODUCTS, criteria, scope_of(view)):
        theirs = (other.get("extension_attributes") or {}).get("website_ids") or ()
        has_page = other.get("visibility") != values.VISIBILITIES["not_visible"]
        if other["sku"] != sku and has_page and not set(websites).isdisjoint(theirs):
            raise ToolError(f"The URL key {key!r} is in use by {other['sku']}. Give another url_key.")
