from typing import Any

from server.changes.plan import Observed, Plan, Sent, Step, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import attributes, catalog
from server.tools.attributes import lookup, settings, usage
from server.tools.attributes.lookup import RIGHT, OneAttribute
from server.tools.kit.args import UndoOnly
from server.tools.kit.tool import Toolset

tools = Toolset("attributes")


class AttributeRemoval(OneAttribute):
    made_id: UndoOnly[int | None] = None
    made_with: UndoOnly[dict[str, Any] | None] = None


async def _deleted(store: StoreReader, sent: Sent) -> Observed:
    attribute = await store.find(attributes.ATTRIBUTE(sent.facts["code"]))
    return Observed(happened=attribute is None or attribute["attribute_id"] != sent.facts["attribute_id"])


@tools.write(
    "Delete a product attribute",
    right=RIGHT,
    read_back=_deleted,
    routes=[
        *(attributes.ATTRIBUTE, attributes.OPTIONS, attributes.DELETE),
        *(catalog.ATTRIBUTES, catalog.ATTRIBUTE_SETS, catalog.PRODUCTS),
    ],
    destructive=True,
    idempotent=True,
)
async def delete_product_attribute(store: StoreReader, args: AttributeRemoval) -> Plan:
    """Delete a product attribute for good, with its options and every product's value. Refused for a system
    attribute, and for one by which variants differ."""
    attribute = await lookup.find_attribute(store, args.attribute)
    lookup.refuse_system(attribute, "it cannot be deleted")
    code, values = attribute["attribute_code"], settings.values_of(attribute, store.model)
    used, sets = await usage.usage_of(store, attribute), await lookup.sets_holding(store, code)
    if args.made_with:
        usage.refuse_undo_if_used(used, f"The attribute {code}", "delete_product_attribute")
        await _check_as_made(store, attribute, args, sets)
    warnings = await usage.variant_warnings(store, attribute, used, f"{code} cannot be deleted")
    lost = {name: values[name] for name in ("label", "input", "options")} | {"attribute_sets": sets or None}
    rules = "Price rules that have a condition on it stay active, but no longer work as meant."
    return Plan(
        summary=f"Delete the product attribute {code}",
        entities=[lookup.attribute_entity(code)],
        changes=differences(lost, dict.fromkeys(lost)),
        effects=[f"It erases the value of {used}."],
        warnings=[*warnings, *([rules] if values["in_price_rules"] else [])],
        steps=[Step(does="delete the attribute", request=attributes.DELETE(code))],
        final_because="Magento erases the products' values with it.",
        facts={"code": code, "attribute_id": attribute["attribute_id"]},
    )


async def _check_as_made(
    store: StoreReader, attribute: Record, args: AttributeRemoval, sets: list[str]
) -> None:
    code, made = attribute["attribute_code"], args.made_with or {}
    values, options = settings.values_of(attribute, store.model), lookup.options_of(attribute)
    edited = [name for name, value in values.items() if (value or None) != made.get(name)]
    by_view = await lookup.options_by_view(store, code) if lookup.keeps_own_options(attribute) else {}
    edited += [f"options in {view}" for view, labels in by_view.items() if labels != options]
    reasons = {
        "has been deleted and made again": attribute["attribute_id"] != args.made_id,
        f"is in attribute sets by now ({', '.join(sets[:5])})": sets,
        f"has been edited since ({', '.join(edited[:5])})": edited,
    }
    if reason := next((reason for reason, holds in reasons.items() if holds), None):
        raise ToolError(
            f"The attribute {code} {reason}, so an undo does not delete it. If it should go all the same, "
            "use delete_product_attribute."
        )
