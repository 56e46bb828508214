"""Finding attributes and sets as they are now, whatever the store model remembers."""

from collections.abc import Mapping

from server.errors import ToolError
from server.magento import names
from server.magento.batches import for_each
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import attributes, catalog
from server.tools.kit.args import Args, Text

RIGHT = "Magento_Catalog::attributes_attributes"
SETS_RIGHT = "Magento_Catalog::sets"
WITH_OPTIONS = ("select", "multiselect")
_OWN_OPTIONS = "Magento\\Eav\\Model\\Entity\\Attribute\\Source\\Table"


class OneAttribute(Args):
    attribute: Text
    """Its code."""


async def find_attribute(store: StoreReader, code: str) -> Record:
    # No code begins with a digit, and Magento would take a number for an id.
    found: Record | None = await store.find(attributes.ATTRIBUTE(code)) if code[0].isalpha() else None
    if found:
        return found
    await store.refresh("attributes")
    known = store.model.attributes.values()
    labelled = [each.code for each in known if each.label.casefold() == code.casefold()]
    hint = f"The one with that label has the code {labelled[0]!r}." if labelled else None
    raise ToolError(f"No product attribute {code!r}. {hint or names.suggest(code, store.model.attributes)}")


def options_among(listed: list[Record] | None) -> dict[str, str]:
    """Label by stored value, without the blank entry that the list begins with."""
    real = (each for each in listed or () if each.get("value") not in (None, ""))
    return {str(each["value"]): (each.get("label") or "").strip() for each in real}


def options_of(attribute: Record) -> dict[str, str]:
    return options_among(attribute.get("options"))


async def options_by_view(store: StoreReader, code: str) -> dict[str, dict[str, str]]:
    codes = [view.code for view in store.model.views]
    lists = await for_each(codes, lambda view: store.get(attributes.OPTIONS(code, scope=view)))
    return {view: options_among(listed) for view, listed in zip(codes, lists, strict=True)}


def keeps_own_options(attribute: Record) -> bool:
    """Other attributes get their options from PHP code."""
    source = (attribute.get("source_model") or _OWN_OPTIONS).lstrip("\\")
    is_list = attribute.get("frontend_input") in WITH_OPTIONS
    return bool(attribute.get("is_user_defined")) and is_list and source == _OWN_OPTIONS


def refuse_system(attribute: Record, fate: str) -> None:
    if not attribute.get("is_user_defined"):
        raise ToolError(
            f"{attribute['attribute_code']} is a system attribute, on which Magento or an extension "
            f"relies, so {fate}."
        )


async def view_ids(store: StoreReader, by_view: Mapping[str, str]) -> dict[int, str]:
    """The same labels, by the id of the view that each key names."""
    labels = {}
    for name, label in by_view.items():
        view = await names.view(store, name)
        if view is None:
            raise ToolError("`labels` is for single store views. The label for all of them is `label`.")
        labels[view.id] = label
    return labels


def as_store_labels(labels: Mapping[int, str]) -> list[Record]:
    return [{"store_id": view_id, "label": label} for view_id, label in labels.items()]


async def all_sets(store: StoreReader) -> dict[int, str]:
    found = await store.search_all(catalog.ATTRIBUTE_SETS, Criteria().sorted_by("attribute_set_id"))
    return {each["attribute_set_id"]: each["attribute_set_name"] for each in found}


async def find_set(store: StoreReader, name: str) -> tuple[int, str]:
    sets = await all_sets(store)
    named = [each for each in sets.items() if each[1].strip().casefold() == name.casefold()]
    if found := named or [each for each in sets.items() if str(each[0]) == name]:
        return found[0]
    raise ToolError(f"No attribute set {name!r}. {names.suggest(name, sets.values())}")


async def is_in_set(store: StoreReader, code: str, set_id: int) -> bool:
    criteria = Criteria(fields="attribute_id").where("attribute_code", code).where("attribute_set_id", set_id)
    return bool((await store.search(catalog.ATTRIBUTES, criteria, 1)).total)


async def sets_holding(store: StoreReader, code: str) -> list[str]:
    """No route lists them, so each set is asked."""
    sets = await all_sets(store)
    holds = await for_each(sets, lambda set_id: is_in_set(store, code, set_id))
    return [name for name, held in zip(sets.values(), holds, strict=True) if held]


def attribute_entity(code: str) -> str:
    return f"attribute {code.casefold()}"
