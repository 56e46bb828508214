"""What each kind of change must pass through on its way to the storefront."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "price", "catalog_rule", "stock", "product", "category", "search", "content", "design", "configuration"
]


@dataclass(frozen=True)
class Bearing:
    """Names end in `*` where they stand for every one that begins so."""

    otherwise: str  # where to look if nothing on the way is at fault
    indexers: tuple[str, ...] = ()
    caches: tuple[str, ...] = ("full_page", "block_html")
    jobs: tuple[str, ...] = ()
    queues: tuple[str, ...] = ()


INDEX_JOBS = ("indexer_reindex_all_invalid", "indexer_update_all_views")
_PRICES = ("catalog_product_price", "catalogrule_*")
_STOCK = ("cataloginventory_stock", "inventory")
_LISTINGS = ("catalog_category_*", "catalog_product_category", "catalogsearch_fulltext")
_MASS_UPDATES = ("product_action_attribute.*", "async.operations.all")

ANYTHING = Bearing(
    "Check that the change was saved for the store view being looked at, and that the view does not "
    "override it. Give `change` for more to look at.",
    indexers=("*",),
    caches=("*",),
    jobs=("*",),
    queues=(*_MASS_UPDATES, "inventory.*"),
)
BEARINGS: Mapping[Kind, Bearing] = {
    "price": Bearing(
        "A special price, tier price or catalog rule may undercut it, a website may have a price of its own, "
        "and a configurable product shows its variants' prices. get_product shows them.",
        indexers=_PRICES,
        jobs=(*INDEX_JOBS, "catalog_index_refresh_price", "catalogrule_apply_all"),
        queues=_MASS_UPDATES,
    ),
    "catalog_rule": Bearing(
        "Check that the rule is active today for that website and customer group, that no earlier rule stops "
        "it, and that apply_catalog_price_rules has been used since it was saved.",
        indexers=_PRICES,
        jobs=(*INDEX_JOBS, "catalogrule_apply_all"),
    ),
    "stock": Bearing(
        "Open orders may have reserved the quantity, or its source may not serve that website. get_stock "
        "shows what is salable.",
        # The price index leaves out what is not in stock, and listings are joined to it.
        indexers=(*_STOCK, "catalog_product_price", "catalogsearch_fulltext"),
        jobs=INDEX_JOBS,
        queues=("inventory.*", "async.operations.all"),
    ),
    "product": Bearing(
        "A product shows only if it is enabled, visible, in the website, and usually in stock; and a store "
        "view may override the value. get_product with `store` shows that view's.",
        indexers=("catalog_product_*", *_STOCK, *_LISTINGS),
        caches=("full_page", "block_html", "collections", "eav"),
        jobs=INDEX_JOBS,
        queues=_MASS_UPDATES,
    ),
    "category": Bearing(
        "A category shows only if it and its parents are active and under the store's root, and in the menu "
        "only if it is included there. A store view may override each of these.",
        indexers=_LISTINGS,
        caches=("full_page", "block_html", "collections"),
        jobs=INDEX_JOBS,
    ),
    "search": Bearing(
        "The attribute must be searchable or filterable, and the product visible in search. platform_status "
        "shows whether the search engine is well.",
        indexers=("catalogsearch_fulltext", "catalog_product_attribute"),
        caches=("full_page", "eav"),
        jobs=INDEX_JOBS,
    ),
    "content": Bearing(
        "Check that the page, block or widget is active and assigned to that store view, and that no other "
        "with the same identifier is.",
        caches=("full_page", "block_html", "layout"),
    ),
    "design": Bearing(
        "A store view, or a scheduled design change, may set another theme. In production mode, changed "
        "theme files need bin/magento setup:static-content:deploy.",
        caches=("full_page", "block_html", "layout", "config", "translate"),
    ),
    "configuration": Bearing(
        "A website or store view may have a value of its own, and app/etc/env.php or config.php outranks "
        "what is saved in the admin panel.",
        caches=("full_page", "block_html", "layout", "config"),
    ),
}
