"""Which Magento permissions the integration lacks, and what goes without them."""

from collections import defaultdict
from collections.abc import Sequence

from server.magento import facts
from server.magento.client import StoreClient
from server.magento.errors import MissingPermission, StoreError
from server.magento.model import StoreModel
from server.magento.request import Route
from server.magento.routes.companion import identity
from server.mirror import source
from server.tools.extensions import for_store
from server.tools.kit.catalogue import Catalogue

_FOR_THE_MODEL = "looking up names"
_MOST_SHOWN = 4


async def missing_permissions(
    client: StoreClient, model: StoreModel, catalogue: Catalogue
) -> dict[str, list[str]]:
    """What needs each ACL resource that is missing. If the store hides its schema, only reads are checked."""
    uses: defaultdict[Route, list[str]] = defaultdict(
        list, {route: [_FOR_THE_MODEL] for route in facts.ROUTES}
    )
    uses[identity.SIGN_IN_KEY].append("Magento's own admins")
    for tool in for_store(catalogue, model).values():
        for route in (*tool.routes, *(source.ROUTES if tool.from_mirror else ())):
            uses[route].append(tool.name)
        for route in tool.may_use:
            uses[route].append(f"part of {tool.name}")
    missing: defaultdict[str, set[str]] = defaultdict(set)
    for route, users in uses.items():
        if route.resource and await _is_refused(client, model, route):
            missing[route.resource].update(users)
    return {resource: sorted(users) for resource, users in sorted(missing.items())}


def some_of(uses: Sequence[str]) -> str:
    more = len(uses) - _MOST_SHOWN
    return ", ".join(uses[:_MOST_SHOWN]) + (f" and {more} more" if more > 0 else "")


async def _is_refused(client: StoreClient, model: StoreModel, route: Route) -> bool:
    if model.why_absent(route):
        return False
    if model.routes is not None:
        # The schema also leaves out the routes of a module that is switched off, which no tick would bring.
        return not model.offers(route) and str(route.resource).partition("::")[0] in model.modules
    if route.method != "GET":
        return False
    try:
        # Magento checks the permission before it looks at the id or the search criteria.
        await client.send(route(*[0] * route.template.count("{")))
    except StoreError as error:
        return isinstance(error, MissingPermission)
    return False
