"""What a schema does not say: whose business each field is, and which must not be run raw."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from server.abilities.rest.extensions import EXTENSIONS_AREA
from server.access.roles import EVERYTHING
from server.field_names import snake_case
from server.magento.introspection import RootField


@dataclass(frozen=True, slots=True)
class Facts:
    area: str
    right: str  # what Magento's admin panel asks for the same data
    stands_for: Sequence[str] = ()  # named tools that show the same, and so must be the caller's too
    personal: bool = False
    covered_by: Sequence[str] = ()  # named tools to use instead
    moves_money: bool = False
    effect: str | None = None


_PRODUCTS = Facts("products", "Magento_Catalog::products", ["search_products", "get_product"])
_CATEGORIES = Facts("categories", "Magento_Catalog::categories", ["get_category_tree", "get_category"])
_CONFIG = Facts("config", "Magento_Config::config", ["get_config"])
_ADDRESSES = Facts("design", "Magento_UrlRewrite::urlrewrite", ["search_url_rewrites"])
_REVIEWS = Facts("reviews", "Magento_Review::reviews_all", ["search_reviews", "get_review"])
_CARTS = Facts("carts", "Magento_Cart::cart", ["get_cart"], personal=True)
_ORDERS = Facts("sales", "Magento_Sales::actions_view", ["get_order"], personal=True)
_CUSTOMERS = Facts("customers", "Magento_Customer::manage", personal=True)
_UNKNOWN = Facts(EXTENSIONS_AREA, EVERYTHING, personal=True)


def _cart_change(*tools: str, moves_money: bool = False) -> Facts:
    return Facts("carts", "Magento_Cart::manage", personal=True, covered_by=tools, moves_money=moves_money)


_QUERIES = {
    "products compareList": _PRODUCTS,
    "categories category categoryList": _CATEGORIES,
    "customAttributeMetadata": Facts(
        "attributes", "Magento_Catalog::attributes_attributes", ["get_product_attribute"]
    ),
    "cmsPage": Facts("cms", "Magento_Cms::page", ["get_cms_page"]),
    "cmsBlocks": Facts("cms", "Magento_Cms::block", ["get_cms_block"]),
    "route urlResolver": _ADDRESSES,
    "productReviewRatingsMetadata": _REVIEWS,
    "storeConfig availableStores": _CONFIG,
    "countries country currency": Facts("store", "Magento_Backend::store"),
    "checkoutAgreements": Facts("config", "Magento_CheckoutAgreements::checkoutagreement"),
    "pickupLocations": Facts("stock", "Magento_InventoryApi::source"),
    "cart": _CARTS,
    "getHostedProUrl getPayflowLinkToken guestOrder guestOrderByToken": _ORDERS,
    "isEmailAvailable": replace(_CUSTOMERS, stands_for=["search_customers"]),
}
_MUTATIONS = {
    "createCompareList addProductsToCompareList removeProductsFromCompareList deleteCompareList": _PRODUCTS,
    "createProductReview": replace(
        _REVIEWS, personal=True, effect="Adds a review in a shopper's name, which then awaits moderation."
    ),
    "sendEmailToFriend": replace(_CUSTOMERS, effect="E-mails each recipient from the store."),
    "subscribeEmailToNewsletter": Facts(
        "customers",
        "Magento_Newsletter::subscriber",
        personal=True,
        covered_by=["set_newsletter_subscription"],
    ),
    "createCustomer createCustomerV2": replace(_CUSTOMERS, covered_by=["create_customer"]),
    """generateCustomerToken generateCustomerTokenAsAdmin revokeCustomerToken deletePaymentToken
    changeCustomerPassword requestPasswordResetEmail resetPassword""": _CUSTOMERS,  # on the deny-list
    "createEmptyCart createGuestCart": _cart_change("create_cart"),
    """addProductsToCart addSimpleProductsToCart addVirtualProductsToCart addConfigurableProductsToCart
    addBundleProductsToCart addDownloadableProductsToCart""": _cart_change("add_cart_item"),
    "updateCartItems": _cart_change("update_cart_item"),
    "removeItemFromCart clearCart": _cart_change("remove_cart_item"),
    "applyCouponToCart removeCouponFromCart": _cart_change("set_cart_coupon"),
    """setGuestEmailOnCart setBillingAddressOnCart setShippingAddressesOnCart
    setShippingMethodsOnCart""": _cart_change("set_cart_delivery"),
    "setPaymentMethodOnCart": _cart_change("set_cart_payment_method"),
    "placeOrder setPaymentMethodAndPlaceOrder": _cart_change("place_order", moves_money=True),
    "createPayflowProToken createPaypalExpressToken handlePayflowProResponse": _cart_change(moves_money=True),
}
_KNOWN = {
    (kind, name): facts
    for kind, table in (("query", _QUERIES), ("mutation", _MUTATIONS))
    for names, facts in table.items()
    for name in names.split()
}

_NEED_A_CUSTOMER = """
    customer customerCart customerDownloadableProducts customerOrders customerPaymentTokens wishlist
    updateCustomer updateCustomerV2 updateCustomerEmail deleteCustomer createCustomerAddress
    updateCustomerAddress deleteCustomerAddress assignCustomerToGuestCart mergeCarts reorderItems
    assignCompareListToCustomer addProductsToWishlist updateProductsInWishlist removeProductsFromWishlist
    addWishlistItemsToCart
"""
FOR_CUSTOMERS = frozenset(_NEED_A_CUSTOMER.split())

# A selection can walk from one area into another, as from a product to its reviews. Each of these types, and
# whatever implements it, is only for a caller who may run the query beside it.
GATES = {
    "ProductInterface": "products",
    "CategoryInterface": "categories",
    "CmsPage": "cmsPage",
    "CmsBlock": "cmsBlocks",
    "ProductReview": "productReviewRatingsMetadata",
    "StoreConfig": "storeConfig",
    "Cart": "cart",
    "Customer": "isEmailAvailable",
    "CustomerOrder": "guestOrder",
}

# Fields whose names do not give away that shoppers write them, each with a name that does.
TREATED_AS = {
    ("GiftMessage", "from"): "text",
    ("GiftMessage", "to"): "text",
    ("SelectedCustomizableOptionValue", "value"): "text",
    ("ShippingCartAddress", "customer_notes"): "customer_note",
    ("BillingCartAddress", "customer_notes"): "customer_note",
}

_ABOUT_MONEY = re.compile(
    r"(^|_)(orders?|pay\w*|refunds?|capture|charge|checkout|invoices?|credit|gift_?cards?|rewards?)(_|$)"
)


def facts_of(field: RootField) -> Facts:
    """One that we do not know is the owner's, and its name is all that tells whether it moves money."""
    if known := _KNOWN.get((field.kind, field.name)):
        return known
    about_money = field.kind == "mutation" and bool(_ABOUT_MONEY.search(snake_case(field.name)))
    return replace(_UNKNOWN, moves_money=about_money)


def ability_name(kind: str, field: str) -> str:
    return f"graphql.{kind}.{snake_case(field)}"
