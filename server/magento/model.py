"""The store model: the slow-changing facts that every call needs, read once and shared by all workers."""

import hashlib
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict

from server.magento.companion import Companion, Service, why_unusable
from server.magento.introspection import GraphqlSchema
from server.magento.request import Route
from server.magento.signing import Dialect
from server.magento.swagger import RestSchema


class Fact(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Website(Fact):
    id: int
    code: str
    name: str


class View(Fact):
    id: int
    code: str
    name: str
    active: bool
    is_default: bool  # of its website
    website: Website
    group: str
    root_category_id: int
    locale: str
    timezone: str
    base_currency: str
    display_currency: str
    weight_unit: str | None
    url: str
    media_url: str


class Attribute(Fact):
    id: int
    code: str
    label: str
    input: str  # text, select, multiselect, boolean, price, date…
    options: dict[str, str]  # label by stored value


class Category(Fact):
    id: int
    parent_id: int
    name: str


class Stock(Fact):
    id: int
    name: str
    websites: list[str]


class StoreModel(Fact):
    """A section is empty when the store has not been reached yet, or would not show it."""

    views: list[View] = []
    attributes: dict[str, Attribute] = {}
    attribute_sets: dict[int, str] = {}
    categories: dict[int, Category] = {}
    customer_groups: dict[int, str] = {}
    sources: dict[str, str] = {}
    stocks: list[Stock] = []
    modules: list[str] = []
    companion: Companion | None = None
    routes: list[str] | None = None  # those open to the integration; None if the store does not say
    services: dict[str, Service] = {}  # by route; only the companion reports them
    rest_schema: RestSchema = RestSchema()  # the input of those routes
    graphql_schema: GraphqlSchema = GraphqlSchema()
    dialect: Dialect = Dialect.UP_TO_2_4_7
    refused: dict[str, str] = {}  # why, by section

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    @cached_property
    def default_view(self) -> View | None:
        """REST does not say which website is the default one, so this is the first website's."""
        return min(self.views, key=lambda view: (not view.is_default, view.website.id), default=None)

    def view_by_id(self, view_id: int | None) -> View | None:
        return next((view for view in self.views if view.id == view_id), None)

    def attribute_by_id(self, attribute_id: int | str) -> Attribute | None:
        return self._attributes_by_id.get(int(attribute_id))

    def zone(self, view: View | None = None) -> ZoneInfo:
        view = view or self.default_view
        return ZoneInfo(view.timezone if view else "UTC")

    def local_time(self, moment: datetime) -> str:
        return moment.astimezone(self.zone()).isoformat(timespec="seconds")

    def base_currency(self, view: View | None = None) -> str | None:
        view = view or self.default_view
        return view.base_currency if view else None

    def website_code(self, website_id: int) -> str:
        return next((v.website.code for v in self.views if v.website.id == website_id), str(website_id))

    def view_code(self, view_id: int) -> str:
        view = self.view_by_id(view_id)
        return view.code if view else str(view_id)

    def category_path(self, category_id: int) -> str:
        """`Women/Tops`: the names below the root category, or the id of a category that is not known."""
        names = self.category_names(category_id)
        return "/".join(names[1:] or names) or str(category_id)

    def category_names(self, category_id: int) -> list[str]:
        """From its root category down to itself."""
        names: list[str] = []
        category = self.categories.get(category_id)
        while category and len(names) < len(self.categories):
            names.append(category.name)
            category = self.categories.get(category.parent_id)
        return names[::-1]

    def subtree(self, category_id: int) -> list[int]:
        found, level = [], {category_id}
        while level:
            found += sorted(level)
            level = {each.id for each in self.categories.values() if each.parent_id in level} - {*found}
        return found

    def offers(self, route: Route) -> bool:
        return self.why_closed(route) is None

    def why_closed(self, route: Route) -> str | None:
        if reason := self.why_absent(route):
            return reason
        if self.routes is not None and route.key not in self._route_keys:
            return f"the Magento integration lacks {route.resource}"
        return None

    def why_absent(self, route: Route) -> str | None:
        """A reason that no permission would remove."""
        if route.is_companions and self.why_no_companion:
            return self.why_no_companion
        if route.module and route.module not in self.modules:
            return f"the store lacks the module {route.module}"
        return None

    @cached_property
    def why_no_companion(self) -> str | None:
        return why_unusable(self.companion)

    @cached_property
    def _attributes_by_id(self) -> dict[int, Attribute]:
        return {attribute.id: attribute for attribute in self.attributes.values()}

    @cached_property
    def _route_keys(self) -> frozenset[str]:
        return frozenset(self.routes or ())
