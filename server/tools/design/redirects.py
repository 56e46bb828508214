"""Custom redirects, one store view at a time."""

from typing import Annotated

from pydantic import AfterValidator, Field, JsonValue, StrictBool

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes.companion import urls
from server.tools.design import redirect_checks as checks
from server.tools.design.rewrites import at_path
from server.tools.design.urls import CUSTOM, RIGHT, Address, Url, address_of, owner_of, trace
from server.tools.kit.args import Args, Id, StoreName, UndoOnly
from server.tools.kit.tool import Toolset

tools = Toolset("design")

_PERMANENT, _TEMPORARY = 301, 302
_REMEMBERED = "Browsers and search engines remember a permanent redirect, even once it is deleted."


def _storable(text: str) -> str:
    if not checks.STORABLE.fullmatch(text):
        raise ValueError("give one line of at most 255 characters, without emoji")
    return text


class InView(Args):
    store: Annotated[StoreName, Field(description="The view, unless a full URL names it.")] = None
    verbatim: UndoOnly[bool] = False  # the URLs are a path and a target as Magento had them


class NewRedirect(InView):
    old_url: Url
    """A full URL or a path, at which there is no page."""
    new_url: Url
    """A full URL or a path."""
    permanent: StrictBool = True
    """301; otherwise 302."""
    description: Annotated[str, AfterValidator(_storable)] | None = None
    external: StrictBool = False
    """Needed for a target on another site."""
    allow_missing_target: StrictBool = False
    """Needed for a target that is not a live page yet, or that an extension serves."""


class OneRedirect(InView):
    old_url: Url | None = None
    """The full URL or the path that redirects."""
    rewrite_id: Id | None = None
    """Instead of old_url."""


async def _redirect_now(store: StoreReader, sent: Sent) -> Observed:
    criteria = Criteria().where("store_id", sent.facts["store_id"]).where("request_path", sent.facts["path"])
    found = (await store.search(urls.REWRITES, criteria, 1)).items
    if not found:
        return Observed(values=_values(None))
    return Observed(values=_values(found[0]), result={"rewrite_id": found[0]["id"]})


@tools.write(
    "Create a redirect",
    right=RIGHT,
    read_back=_redirect_now,
    routes=[urls.REWRITES, urls.TRACE, urls.CREATE_REDIRECT],
    idempotent=True,
)
async def create_redirect(store: StoreReader, args: NewRedirect) -> Plan:
    """Redirect (301 or 302) an old or broken link to another page, in one store view. Loops, and paths at
    which there is a page, are refused."""
    view, address = await _address(store, args, args.old_url)
    path, target = args.old_url, args.new_url
    if not args.verbatim:
        path = checks.path_to_store(address)
        target = await checks.target_to_store(store, view, args.new_url, external=args.external)
    redirect: Record = {
        "store_id": view.id,
        "request_path": path,
        "target_path": target,
        "redirect_type": _PERMANENT if args.permanent else _TEMPORARY,
        "description": args.description or None,
    }
    at_old, at_new = await together(trace(store, view, path), trace(store, view, target))
    holder = next(iter(at_old.rewrites), None)
    # An undo puts a redirect back beside its twin with a closing slash, or over a page that it used to hide.
    if not args.verbatim or (holder and holder["id"] and holder["request_path"] == path):
        if _values(holder) == _values(redirect):
            return Plan(summary=f"/{path} already redirects to {target}", entities=[_entity(view)])
        checks.check_vacant(path, at_old)
    lenient = args.allow_missing_target or args.verbatim
    warnings = checks.target_warnings(view, path, target, at_new, missing_is_fine=lenient)
    if earlier := await checks.redirects_to(store, view, path):
        warnings.append(f"This makes a chain for what already redirects to /{path}: {earlier}.")
    if others := [each.code for each in store.model.views if each.url == view.url and each != view]:
        warnings.append(f"Other views at this address do not get the redirect: {', '.join(others)}.")
    return Plan(
        summary=f"Redirect /{path} to {target} in the view {view.code}",
        entities=[_entity(view)],
        changes=differences({}, _values(redirect)),
        effects=[_REMEMBERED] if args.permanent else [],
        warnings=warnings,
        steps=[Step(does="create the redirect", request=urls.CREATE_REDIRECT(body=redirect))],
        inverse=ToolCall(tool="delete_redirect", arguments=_naming(view, path)),
        facts={"store_id": view.id, "path": path},
    )


@tools.write(
    "Delete a redirect",
    right=RIGHT,
    read_back=_redirect_now,
    routes=[urls.REWRITES, urls.TRACE, urls.DELETE_REDIRECT],
    destructive=True,
)
async def delete_redirect(store: StoreReader, args: OneRedirect) -> Plan:
    """Delete a custom redirect, so that its old link stops forwarding. The URL rewrites that Magento makes
    for products, categories and pages are left alone."""
    redirect = await _custom_redirect(store, args)
    path, target = redirect["request_path"], redirect["target_path"]
    view = await _view_with_id(store, redirect["store_id"])
    effects = [f"/{path} answers 404, unless something else serves it."]
    warnings = [
        f"The rewrite of /{each['request_path']} stays, and will answer this path too."
        for each in await _rewrites_at(store, view, path)
        if each["id"] != redirect["id"]
    ]
    if earlier := await checks.redirects_to(store, view, path):
        warnings.append(f"These redirect to /{path}, and would end there: {earlier}.")
    loops = (await trace(store, view, target)).ending == "loop"
    again = _naming(view, path) | {
        "new_url": target,
        "permanent": redirect["redirect_type"] == _PERMANENT,
        "description": redirect.get("description"),
    }
    return Plan(
        summary=f"Delete the redirect from /{path} in the view {view.code}",
        entities=[_entity(view)],
        changes=differences(_values(redirect), _values(None)),
        effects=[*effects, *([_REMEMBERED] if again["permanent"] else [])],
        warnings=warnings,
        steps=[Step(does="delete the redirect", request=urls.DELETE_REDIRECT(redirect["id"]))],
        inverse=None if loops else ToolCall(tool="create_redirect", arguments=again),
        final_because="It leads into a loop, and no loop is ever created." if loops else None,
        facts={"store_id": view.id, "path": path},
    )


async def _address(store: StoreReader, args: InView, url: str) -> tuple[View, Address]:
    if args.verbatim:
        address = Address(await names.view(store, args.store), url)
    else:
        address = await address_of(store, url, args.store)
    if address.view is None:
        codes = ", ".join(each.code for each in store.model.views)
        raise ToolError(f"A redirect belongs to one store view. Give `store` as one of: {codes}.")
    return address.view, address


async def _custom_redirect(store: StoreReader, args: OneRedirect) -> Record:
    if args.old_url and not args.rewrite_id:
        view, address = await _address(store, args, args.old_url)
        path = address.path if args.verbatim else address.bare_path
        found = await _rewrites_at(store, view, path)
    elif args.rewrite_id and not args.old_url:
        path, found = "", await store.search_all(urls.REWRITES, Criteria().where("id", args.rewrite_id))
    else:
        raise ToolError("Name the redirect in one way: by old_url, or by rewrite_id.")
    if not found:
        raise ToolError("There is no such redirect. Look for it with search_url_rewrites.")
    rewrite = next((each for each in found if each["request_path"] == path), found[0])
    if rewrite["entity_type"] == CUSTOM and rewrite["redirect_type"]:
        return rewrite
    whose = "is no redirect" if rewrite["entity_type"] == CUSTOM else f"belongs to {owner_of(rewrite)}"
    raise ToolError(
        f"The rewrite of /{rewrite['request_path']} {whose}. Only custom redirects can be deleted here; the "
        "others are under Marketing > URL Rewrites in the admin panel."
    )


async def _rewrites_at(store: StoreReader, view: View, path: str) -> list[Record]:
    criteria = Criteria().where("store_id", view.id).where_any(at_path("request_path", path))
    return await store.search_all(urls.REWRITES, criteria)


async def _view_with_id(store: StoreReader, view_id: int) -> View:
    if not store.model.view_by_id(view_id):
        await store.refresh("views")
    if view := store.model.view_by_id(view_id):
        return view
    raise ToolError("That redirect is in no store view, so it has no effect. Delete it in the admin panel.")


def _values(redirect: Record | None) -> dict[str, JsonValue]:
    redirect = redirect or {}
    return {
        "target": redirect.get("target_path"),
        "redirect": redirect.get("redirect_type"),
        "description": redirect.get("description") or None,
    }


def _naming(view: View, path: str) -> dict[str, JsonValue]:
    return {"store": view.code, "old_url": path, "verbatim": True}


def _entity(view: View) -> str:
    """All of a view's at once, since two redirects that are each sound may make a loop together."""
    return f"redirects of {view.code}"
