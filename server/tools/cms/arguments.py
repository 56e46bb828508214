"""Arguments that the tools for pages and blocks share."""

import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, StrictBool, StringConstraints, model_validator

from server.magento import names
from server.magento.reader import StoreReader
from server.tools.cms.lookup import BLOCK, PAGE, Item, Kind, find
from server.tools.kit.args import Args, StoreName, Text, UndoOnly

LONGEST_CONTENT = 1_000_000

Html = Annotated[str, StringConstraints(strip_whitespace=False, max_length=LONGEST_CONTENT)]
Line = Annotated[str, Field(max_length=255)]
Paragraph = Annotated[str, Field(max_length=2000)]
Views = Annotated[list[Text], Field(min_length=1, max_length=200)]
# By Magento's names, exactly as they were stored, and `stores` as ids.
Restoring = UndoOnly[dict[str, Any] | None]

_EMOJI = re.compile("[\U00010000-\U0010ffff]")


class One(Args):
    kind: ClassVar[Kind]

    store: StoreName = None

    async def item(self, store: StoreReader) -> Item:
        return await find(
            store, self.kind, getattr(self, self.kind.name), await names.view(store, self.store)
        )


class OnePage(One):
    kind = PAGE

    page: Text
    """Identifier, id or URL."""


class OneBlock(One):
    kind = BLOCK

    block: Text
    """Identifier or id."""


class Copy(Args):
    title: Text | None = None
    identifier: Text | None = None
    active: StrictBool | None = None
    content: Html | None = None
    stores: Views | None = None
    """The views that show it, or ["all"]."""
    restoring: Restoring = None


class PageCopy(Copy):
    identifier: Text | None = None
    """Its URL key, such as about-us."""
    content_heading: Line | None = None
    meta_title: Line | None = None
    meta_description: Paragraph | None = None
    meta_keywords: Paragraph | None = None
    page_layout: Annotated[str, Field(pattern=r"^[\w-]{0,64}$")] | None = None
    """Such as 1column or 2columns-left."""

    @model_validator(mode="after")
    def _url_key(self) -> Self:
        if self.identifier is not None and not is_url_key(self.identifier):
            raise ValueError(
                "an identifier has 2 to 100 small letters, digits, dashes, underscores or slashes, not "
                "digits alone, and may end like .html"
            )
        return self


def is_url_key(text: str) -> bool:
    fits = re.fullmatch(r"[a-z0-9][a-z0-9_/-]+(\.[a-z0-9_-]+)?", text) and len(text) <= 100
    return bool(fits) and not text.isdecimal() and "//" not in text


def has_emoji(text: str) -> bool:
    return bool(_EMOJI.search(text))


def storable(html: str) -> str:
    """Up to 2.4.7 Magento's tables turn an emoji into question marks, and an entity shows the same."""
    return _EMOJI.sub(lambda each: f"&#{ord(each[0])};", html)
