"""Turns the names that a merchant uses into the store's records, looking again live before it refuses one."""

import difflib
from collections.abc import Callable, Iterable
from typing import TypeVar
from urllib.parse import urlsplit

from server.errors import ToolError
from server.magento.facts import Section
from server.magento.model import Attribute, StoreModel, View, Website
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS

T = TypeVar("T")

_MOST_LISTED = 12


def suggest(wanted: str, known: Iterable[str]) -> str:
    """A sentence with the nearest real names, or with all of them if there are few."""
    by_folded = {name.casefold(): name for name in known}
    if near := difflib.get_close_matches(wanted.casefold()[:100], by_folded, n=3):
        return f"Did you mean {' or '.join(repr(by_folded[name]) for name in near)}?"
    names = list(by_folded.values())
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return f"There are: {', '.join(names[:_MOST_LISTED])}{more}." if names else "There are none."


async def view(store: StoreReader, name: str | None) -> View | None:
    """The view with this code, domain or URL; None stands for all views."""
    if name is None or name.casefold() == ALL_VIEWS:
        return None
    return await _one(
        store,
        "views",
        f"store view {name!r}",
        find=lambda model: _views_named(model, name),
        describe=lambda _, view: view.code,
        hint=lambda model: suggest(name, (view.code for view in model.views)),
    )


def scope_of(view: View | None) -> str:
    return view.code if view else ALL_VIEWS


async def website(store: StoreReader, name: str) -> Website:
    """The website with this code, name or id."""

    def find(model: StoreModel) -> list[Website]:
        websites = {view.website.id: view.website for view in model.views}
        by_code = _keys_named({key: each.code for key, each in websites.items()}, name)
        by_name = _keys_named({key: each.name for key, each in websites.items()}, name)
        return [websites[key] for key in by_code or by_name]

    return await _one(
        store,
        "views",
        f"website {name!r}",
        find=find,
        describe=lambda _, each: each.code,
        hint=lambda model: suggest(name, (view.website.code for view in model.views)),
    )


async def category(store: StoreReader, name: str, *, fresh: bool = False) -> int:
    """The id of the category with this id, name, or end of a path such as `Women/Tops`.

    A plan asks for it `fresh`: the model may still hold one that has been deleted, renamed or moved.
    """
    if fresh:
        await store.refresh("categories")

    def find(model: StoreModel) -> list[int]:
        if name.isdecimal() and int(name) in model.categories:
            return [int(name)]
        wanted = _comparable_path(name)
        whole = [each for each in model.categories if _comparable_path(model.category_path(each)) == wanted]
        return whole or [
            each
            for each in model.categories
            if _comparable_path("/".join(model.category_names(each))).endswith(wanted)
        ]

    return await _one(
        store,
        "categories",
        f"category {name!r}",
        find=find,
        describe=lambda model, each: f"{model.category_path(each)} (id {each})",
        hint=lambda model: suggest(name, (each.name for each in model.categories.values())),
    )


async def customer_group(store: StoreReader, name: str) -> int:
    return await _one(
        store,
        "customer_groups",
        f"customer group {name!r}",
        find=lambda model: _keys_named(model.customer_groups, name),
        describe=lambda _, each: f"id {each}",
        hint=lambda model: suggest(name, model.customer_groups.values()),
    )


async def attribute_set(store: StoreReader, name: str) -> int:
    return await _one(
        store,
        "attribute_sets",
        f"attribute set {name!r}",
        find=lambda model: _keys_named(model.attribute_sets, name),
        describe=lambda _, each: f"id {each}",
        hint=lambda model: suggest(name, model.attribute_sets.values()),
    )


async def attribute(store: StoreReader, code: str, *, fresh: bool = False) -> Attribute:
    """A plan asks for it `fresh`, since Magento stores the id of a deleted option without a word."""
    known = attribute_coded(store.model, code)
    if fresh or not known:
        await store.refresh_attributes([known.code if known else code])
    if found := attribute_coded(store.model, code):
        return found
    why = store.model.refused.get("attributes") or suggest(code, store.model.attributes)
    raise ToolError(f"No product attribute {code!r}. {why}")


async def option_values(store: StoreReader, code: str, label: str, *, fresh: bool = False) -> list[str]:
    """The stored values behind a label: Magento lets two options of an attribute share one."""
    known = await attribute(store, code, fresh=fresh)
    if not _keys_named(known.options, label, by_key=False):
        await store.refresh_attributes([known.code])
    options = (await attribute(store, code)).options
    if values := _keys_named(options, label, by_key=False):
        return values
    raise ToolError(f"The attribute {code} has no option {label!r}. {suggest(label, options.values())}")


async def _one(
    store: StoreReader,
    section: Section,
    what: str,
    *,
    find: Callable[[StoreModel], list[T]],
    describe: Callable[[StoreModel, T], str],
    hint: Callable[[StoreModel], str],
) -> T:
    if not (found := find(store.model)):
        await store.refresh(section)
        found = find(store.model)
    if not found:
        raise ToolError(f"No {what}. {store.model.refused.get(section) or hint(store.model)}")
    if len(found) > 1:
        choices = ", ".join(describe(store.model, each) for each in found[:_MOST_LISTED])
        raise ToolError(f"The {what} is ambiguous. Name one of: {choices}.")
    return found[0]


def attribute_coded(model: StoreModel, code: str) -> Attribute | None:
    """A code may have capitals, which Magento ignores when it compares."""
    alike = (each for each in model.attributes.values() if each.code.casefold() == code.casefold())
    return model.attributes.get(code) or next(alike, None)


def _comparable_path(path: str) -> str:
    """`/women/tops`, from `Women > Tops` too. A name may itself hold a slash: `Hats / Caps`."""
    parts = path.replace(" > ", "/").casefold().strip("/").split("/")
    return "".join(f"/{part.strip()}" for part in parts)


def _keys_named(labels: dict[T, str], name: str, *, by_key: bool = True) -> list[T]:
    named = [key for key, label in labels.items() if label.strip().casefold() == name.casefold()]
    return named or [key for key in labels if by_key and str(key) == name]


def _views_named(model: StoreModel, name: str) -> list[View]:
    if by_code := [view for view in model.views if view.code.casefold() == name.casefold()]:
        return by_code
    try:
        address = _address(name)
    except ValueError:
        return []
    serving = [view for view in model.views if address.startswith(_address(view.url))]
    longest = max((len(_address(view.url)) for view in serving), default=0)
    on_host = [view for view in model.views if _address(view.url).startswith(address)]
    return [view for view in serving if len(_address(view.url)) == longest] or on_host


def _address(url: str) -> str:
    """`shop.example/de/`, from a URL with or without its scheme."""
    parts = urlsplit(url.casefold() if "//" in url else f"//{url.casefold()}")
    return f"{parts.netloc.removeprefix('www.')}{parts.path.rstrip('/')}/"
