from server.errors import ToolError
from server.magento.model import View
from server.magento.reader import StoreReader
from server.magento.routes import store as routes
from server.tools.kit.args import Args
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("store")


class StoreView(Result):
    code: str
    """What other tools take as `store`."""
    name: str
    active: bool
    website: str
    website_name: str
    default_of_website: bool
    store_group: str
    url: str
    locale: str
    timezone: str
    base_currency: str
    display_currency: str
    weight_unit: str | None
    root_category_id: int


class StoreViews(Result):
    items: list[StoreView]


@tools.read("List store views", right=None, routes=[routes.VIEWS], everyday=True)
async def list_stores(store: StoreReader, args: Args) -> StoreViews:
    """List the shop's store views, each with its website, URL, language, time zone and currencies. Other
    tools take a view's code as `store`; without one they work on the values that all views share."""
    if why := store.model.refused.get("views"):
        raise ToolError(why)
    return StoreViews(items=[_store_view(view) for view in store.model.views])


def _store_view(view: View) -> StoreView:
    return StoreView(
        code=view.code,
        name=view.name,
        active=view.active,
        website=view.website.code,
        website_name=view.website.name,
        default_of_website=view.is_default,
        store_group=view.group,
        url=view.url,
        locale=view.locale,
        timezone=view.timezone,
        base_currency=view.base_currency,
        display_currency=view.display_currency,
        weight_unit=view.weight_unit,
        root_category_id=view.root_category_id,
    )
