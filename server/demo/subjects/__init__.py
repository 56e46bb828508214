"""One module for each Magento subject. Importing one declares its routes."""

from server.demo.rest.routes import route as ROUTES  # noqa: N812
from server.demo.subjects import (
    attributes,
    categories,
    customer_groups,
    customers,
    directory,
    inventory,
    products,
    stock,
    stores,
    taxes,
)

__all__ = [
    "ROUTES",
    "attributes",
    "categories",
    "customer_groups",
    "customers",
    "directory",
    "inventory",
    "products",
    "stock",
    "stores",
    "taxes",
]
