"""A storefront address as a view and a path in it, and what the store serves there."""

import re
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import urls

RIGHT = "Magento_UrlRewrite::urlrewrite"
CUSTOM = "custom"

Url = Annotated[str, Field(min_length=1, max_length=1000)]

_SCHEME = re.compile(r"(?:https?:)?//", re.IGNORECASE)
_OWNERS = {"product": "the product", "category": "the category", "cms-page": "the CMS page"}
_ENDINGS = {
    "home": "the home page",
    "route": "one of Magento's own pages",
    "cms-page": "a CMS page",
    "file": "the address of a file, which the web server answers",
    "reserved": "an address that Magento reserves",
    "external": "another site",
    "loop": "a loop of redirects",
    "nothing": "no page (404), unless an extension serves it",
}


class Address(NamedTuple):
    view: View | None  # None for a path that may be any view's
    path: str  # below the view's URL, with any query and fragment

    @property
    def bare_path(self) -> str:
        return re.split(r"[?#]", self.path)[0]


@dataclass(frozen=True)
class Trace:
    rewrites: list[Record]
    ending: str
    live: bool

    @property
    def redirects(self) -> list[Record]:
        return [each for each in self.rewrites if each["redirect_type"]]

    @property
    def destination(self) -> str:
        if not self.rewrites or self.rewrites[-1]["redirect_type"]:
            return _ENDINGS[self.ending]
        hidden = "" if self.live else ", which is disabled or hidden (404)"
        return f"{owner_of(self.rewrites[-1])}{hidden}"

    def in_words(self) -> str:
        hops = [f"redirects ({each['redirect_type']}) to {each['target_path']}" for each in self.redirects]
        return ", which ".join([*hops, f"is {self.destination}"])


async def trace(store: StoreReader, view: View, path: str) -> Trace:
    # Magento takes an empty parameter for a missing one.
    answer = await store.get(urls.TRACE(query={"storeId": str(view.id), "path": path or "/"}))
    return Trace(answer["rewrites"], answer["ending"], answer["live"])


def owner_of(rewrite: Record) -> str:
    kind = rewrite["entity_type"]
    if kind == CUSTOM:
        return f"a custom rewrite that serves {rewrite['target_path']}"
    return f"{_OWNERS.get(kind, f'the {kind}')} {rewrite.get('sku') or rewrite['entity_id']}"


async def address_of(store: StoreReader, text: str, view_name: str | None) -> Address:
    """From a path or a full URL of this store. A `view_name` must agree with the URL."""
    view = await names.view(store, view_name)
    found = await addresses_at(store, text)
    if not found and is_full_url(text):
        known = ", ".join(dict.fromkeys(each.url for each in store.model.views))
        raise ToolError(f"{text} is not an address of this store, whose views are at: {known}.")
    if not found:
        only = store.model.views[0] if len(store.model.views) == 1 else None
        return within(view or only, text)
    if view is None:
        return found[0] if len(found) == 1 else Address(None, found[0].path)
    if fitting := [each for each in found if each.view == view]:
        return fitting[0]
    raise ToolError(f"{text} is not an address of the view {view.code}. Leave out `store`, or give a path.")


async def addresses_at(store: StoreReader, url: str) -> list[Address]:
    """One for each view that serves the URL, which may lack its scheme. Views can share an address."""
    if is_full_url(url) and not _served(store.model.views, url):
        await store.refresh("views")
    return _served(store.model.views, url)


def within(view: View | None, path: str) -> Address:
    """A path as a browser shows it begins with the view's own folder, if that has one: `/de/sale.html`."""
    folder = _without_scheme(view.url).partition("/")[2] if view else ""
    return Address(view, path.removeprefix(f"/{folder}").lstrip("/"))


def is_full_url(text: str) -> bool:
    return bool(_SCHEME.match(text))


def _served(views: list[View], url: str) -> list[Address]:
    wanted = _without_scheme(url)
    bases = [(view, _without_scheme(view.url).lower()) for view in views]
    serving = [(view, len(base)) for view, base in bases if f"{wanted.lower()}/".startswith(base)]
    longest = max((length for _, length in serving), default=0)
    return [Address(view, wanted[length:]) for view, length in serving if length == longest]


def _without_scheme(url: str) -> str:
    scheme = _SCHEME.match(url)
    return url[scheme.end() if scheme else 0 :].removeprefix("www.")
