"""What an admin would check before adding a redirect. Magento checks little but that the path is free."""

import re
from urllib.parse import quote, unquote

from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.model import View
from server.magento.reader import StoreReader
from server.magento.routes.companion import urls
from server.tools.design.rewrites import at_path
from server.tools.design.urls import CUSTOM, Address, Trace, addresses_at, is_full_url, within

# What Magento's columns hold without cutting it.
STORABLE = re.compile(r"[\x20-\x7e\xa0-\ud7ff\ue000-\uffff]{0,255}")

_MOST_NAMED = 3
_OTHER_SITE = re.compile(r"(https?)(://[\w.-]+(?::\d+)?(?:[/?#].*)?)", re.IGNORECASE)
_URL_PUNCTUATION = "%/:?#[]@!$&'()*+,;="


def path_to_store(address: Address) -> str:
    if address.path != address.bare_path:
        raise ToolError(
            "Magento redirects by path alone, so old_url can have no ? or #. Without that part, the redirect "
            "covers every query."
        )
    path = unquote(address.path).rstrip("/")
    if not path:
        raise ToolError("old_url is the home page, which cannot be redirected.")
    if "//" in path or {".", ".."} & {*path.split("/")} or "\ufffd" in path or not STORABLE.fullmatch(path):
        raise ToolError("old_url must be a plain path of at most 255 characters, without //, .. or emoji.")
    return path


async def target_to_store(store: StoreReader, view: View, text: str, *, external: bool) -> str:
    """A path where that will do, since it survives a change of domain and passes a visitor's query on."""
    if found := await addresses_at(store, text):
        address = next((each for each in found if each.view == view), found[0])
        target = _as_target(address, view)
    elif elsewhere := _OTHER_SITE.fullmatch(text):
        if not external:
            raise ToolError(f"{text} is on another site. If shoppers are to be sent there, set `external`.")
        # Magento takes a scheme in capitals for part of a path.
        target = elsewhere[1].lower() + elsewhere[2]
    elif is_full_url(text) or re.match(r"[a-zA-Z][\w+.-]*:", text):
        raise ToolError("new_url must be a path, or an http or https URL without a user name.")
    else:
        target = _as_target(within(view, text), view)
    target = quote(target, safe=_URL_PUNCTUATION)
    if not STORABLE.fullmatch(target):
        raise ToolError("new_url is longer than the 255 characters that Magento keeps.")
    return target


def check_vacant(path: str, there: Trace) -> None:
    # Magento answers a page's path in other letters, or with a slash, by a redirect that it does not store.
    stored = [each for each in there.rewrites if each["id"] or not each["redirect_type"]]
    if stored:
        holder = stored[0]
        if holder["entity_type"] == CUSTOM and holder["redirect_type"]:
            raise ToolError(
                f"/{path} already redirects ({holder['redirect_type']}) to {holder['target_path']}. "
                "To change that, use delete_redirect first."
            )
        state = "a live page" if there.live and not holder["redirect_type"] else "kept by Magento"
        raise ToolError(
            f"/{path} is {state}: it {there.in_words()}. Only a free path can be redirected. For a page "
            "that moves, change its URL key; for one that is gone, delete it first."
        )
    if there.ending != "nothing":
        raise ToolError(f"/{path} is in use: it is {there.destination}. It cannot be redirected.")


def target_warnings(view: View, path: str, target: str, there: Trace, *, missing_is_fine: bool) -> list[str]:
    stops = [(view.id, target), *((each["store_id"], each["target_path"]) for each in there.redirects)]
    if there.ending == "loop" or any(_leads_to(view, path, *stop) for stop in stops):
        raise ToolError(f"That would be a loop: from {target}, shoppers would never reach a page.")
    if not there.live and not missing_is_fine:
        raise ToolError(
            f"The target {target} {there.in_words()}. Find the right path with search_url_rewrites, or set "
            "`allow_missing_target` if the page is yet to come or an extension serves it."
        )
    if there.redirects:
        final = there.redirects[-1]["target_path"]
        return [f"This makes a chain: {target} {there.in_words()}. Better to point straight at {final}."]
    if there.ending == "external":
        return [f"Shoppers leave the store for {target}, which has not been checked."]
    if there.ending in ("file", "reserved"):
        return [f"The target {there.in_words()}, and has not been checked."]
    return [] if there.live else [f"The target {there.in_words()}."]


async def redirects_to(store: StoreReader, view: View, path: str) -> str | None:
    """The paths that redirect to this one, in words."""
    criteria = (
        Criteria()
        .where("store_id", view.id)
        .where("redirect_type", 0, "gt")
        .where_any([*at_path("target_path", quote(path)), *at_path("target_path", view.url + quote(path))])
    )
    found = await store.search(urls.REWRITES, criteria, _MOST_NAMED)
    more = f" and {found.total - len(found.items)} more" if found.total > len(found.items) else ""
    return ", ".join(f"/{each['request_path']}" for each in found.items) + more or None


def _as_target(address: Address, view: View) -> str:
    # Magento would double the slash before a home page, and put a visitor's query behind the target's own.
    is_plain = address.view == view and address.path and address.path == address.bare_path
    return address.path if is_plain else f"{(address.view or view).url}{address.path}"


def _leads_to(view: View, path: str, store_id: int, target: str) -> bool:
    is_in_view = target.startswith(view.url) or store_id == view.id
    reached = Address(view, target.removeprefix(view.url)).bare_path
    return is_in_view and unquote(reached).strip("/").casefold() == path.casefold()
