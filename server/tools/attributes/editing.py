from server.changes.plan import Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import attributes, catalog
from server.tools.attributes import lookup, settings, usage
from server.tools.attributes.lookup import RIGHT, OneAttribute
from server.tools.attributes.settings import AttributeSettings, Settings
from server.tools.kit.args import Text
from server.tools.kit.tool import Toolset

tools = Toolset("attributes")

_STRUCTURAL = ("scope", "required", "unique", "default_options")


class AttributeEdit(AttributeSettings, OneAttribute):
    label: Text | None = None


async def _edited(store: StoreReader, sent: Sent) -> Observed:
    attribute = await store.find(attributes.ATTRIBUTE(sent.facts["code"]))
    return Observed(values=settings.values_of(attribute or {}, store.model))


@tools.write(
    "Edit a product attribute",
    right=RIGHT,
    read_back=_edited,
    routes=[attributes.ATTRIBUTE, attributes.SAVE, catalog.ATTRIBUTES],
    may_use=[catalog.PRODUCTS],
    destructive=True,
    idempotent=True,
)
async def update_product_attribute(store: StoreReader, args: AttributeEdit) -> Plan:
    """Change a product attribute's labels, scope, default or storefront switches. What is left out stays.
    Its code and input type cannot change. Of a system attribute, only labels and storefront switches can."""
    asked, labels = args.given(), await lookup.view_ids(store, args.labels)
    if not (asked or labels or args.default_options is not None):
        raise ToolError("Give what to change, such as `label`, `labels`, `filterable` or `required`.")
    attribute = await lookup.find_attribute(store, args.attribute)
    code, before = attribute["attribute_code"], settings.values_of(attribute, store.model)
    if args.searchable is False:  # Magento ties the two together
        asked = {"in_advanced_search": False} | asked
    asked = {name: value for name, value in asked.items() if value != before[name]}
    settings.check_settings(before["input"], asked, before | asked)
    old_labels = settings.view_labels_of(attribute)
    stored = settings.as_stored(asked)
    if labels:  # the list replaces the labels of all views
        stored["frontend_labels"] = lookup.as_store_labels(old_labels | labels)
    after = asked | settings.as_view_values(labels, store.model)
    if args.default_options is not None:
        defaults = _defaults(attribute, args.default_options)
        stored["default_value"], after["default_options"] = ",".join(defaults), [*defaults.values()] or None
    changes, entities = differences(before, after), [lookup.attribute_entity(code)]
    if not changes:
        return Plan(summary=f"The attribute {code} is already as asked", entities=entities)
    changed = {each.field: each.after for each in changes}
    if structural := [name for name in _STRUCTURAL if name in changed]:
        lookup.refuse_system(attribute, f"`{structural[0]}` cannot be changed")
    restoring = {name: before[name] for name in asked if before[name] is not None}
    if "default_options" in changed:
        restoring["default_options"] = before["default_options"] or []
    restoring["labels"] = {
        store.model.view_code(key): old_labels.get(key, "")
        for key, label in labels.items()
        if label != old_labels.get(key, "")
    }
    return Plan(
        summary=f"Edit the product attribute {code}",
        entities=entities,
        changes=changes,
        effects=settings.effects_of(changed),
        warnings=await _warnings(store, attribute, changed),
        steps=[Step(does="save the attribute", request=settings.saving(attribute, stored))],
        inverse=ToolCall(tool="update_product_attribute", arguments={"attribute": code, **restoring}),
        facts={"code": code},
    )


def _defaults(attribute: Record, labels: list[str]) -> dict[str, str]:
    if attribute.get("frontend_input") not in lookup.WITH_OPTIONS:
        raise ToolError(
            f"{attribute['attribute_code']} is not a select or multiselect, so it has no options."
        )
    options = lookup.options_of(attribute)
    return {
        key: options[key] for key in settings.chosen_defaults(attribute["frontend_input"], labels, options)
    }


async def _warnings(store: StoreReader, attribute: Record, changed: Settings) -> list[str]:
    warnings = []
    if changed.get("in_price_rules") is False:
        warnings.append("Price rules that have a condition on it can stop matching.")
    if "scope" in changed and attribute["scope"] == "global":
        # Magento's admin panel refuses this, but its API does not.
        fate = f"{attribute['attribute_code']} must stay global"
        await usage.rule_out_variants(store, attribute, await usage.usage_of(store, attribute), fate)
    elif "scope" in changed:
        warnings.append("Values that products have in single views are not removed, and may go on showing.")
    return warnings
