"""What installing the module would add, for `doctor` and the console."""

from collections import defaultdict

from server.tools.kit.catalogue import Catalogue

IMPROVEMENTS = (
    "Admins sign in from Magento's menu, and their assistants act with their Magento role.",
    "Previews show exact invoice and refund totals, and exactly which values a store view overrides.",
    "Product searches, bulk changes and the first copy of the orders are faster.",
    "Shoppers see a bulk change at once.",
    "Extensions' abilities get their true names, and open to the roles that Magento allows.",
)


def tools_by_area(catalogue: Catalogue) -> dict[str, list[str]]:
    """The tools that need it."""
    areas = defaultdict(list)
    for tool in catalogue.values():
        if any(route.is_companions for route in tool.routes):
            areas[tool.area].append(tool.name)
    return dict(sorted(areas.items()))
