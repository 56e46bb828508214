from typing import Literal

from server.magento import names
from server.magento.criteria import Criteria
from server.magento.reader import StoreReader
from server.magento.routes.companion import reviews
from server.privacy import ShopperText
from server.tools.kit.args import Id, LocalTime, PersonalSearch, StoreName, matching, where_between
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset

tools = Toolset("reviews")


class TermSearch(PageArgs):
    results: Literal["none", "some", "any"] = "none"
    """What the term's latest search found."""
    text: PersonalSearch | None = None
    """Part of the term."""
    min_searches: Id | None = None
    last_searched_from: LocalTime | None = None
    sort: Literal["most_searched", "latest"] = "most_searched"
    store: StoreName = None


class Term(Result):
    term: ShopperText
    store: str
    searches: int
    """Since it was first searched for: Magento keeps no history."""
    results: int
    last_searched_at: str | None
    redirects_to: str | None


@tools.read("List search terms", right="Magento_Search::search", routes=[reviews.SEARCH_TERMS])
async def search_terms(store: StoreReader, args: TermSearch) -> Page[Term]:
    """List what shoppers type into the storefront's search box, most popular first. By default only the
    searches that found no results, which show gaps in the catalogue."""
    view = await names.view(store, args.store)
    zone = store.model.zone(view)
    criteria = Criteria().where("store_id", view and view.id).where("popularity", args.min_searches, "gteq")
    criteria = where_between(criteria, "updated_at", args.last_searched_from, None, zone)
    if args.results != "any":
        criteria = criteria.where("result_count", 0, "eq" if args.results == "none" else "gt")
    if args.text:
        criteria = criteria.where_any([matching("text", args.text)])
    criteria = criteria.sorted_by("updated_at" if args.sort == "latest" else "popularity", descending=True)
    found = await store.search(reviews.SEARCH_TERMS, criteria, args.page_size, args.offset)
    terms = [
        Term(
            term=each["text"],
            store=store.model.view_code(each["store_id"]),
            searches=each["popularity"],
            results=each["result_count"],
            last_searched_at=local_time(each["updated_at"], zone),
            redirects_to=each.get("redirect"),
        )
        for each in found.items
    ]
    return Page[Term].of(args, terms, found.total)
