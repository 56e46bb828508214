"""The options of a select or multiselect attribute, one at a time, so that the others stay untouched."""

from typing import Annotated, Any

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import attributes, catalog
from server.tools.attributes import lookup, settings, usage
from server.tools.attributes.lookup import RIGHT, OneAttribute
from server.tools.attributes.settings import ViewLabels
from server.tools.kit.args import Text, UndoOnly
from server.tools.kit.tool import Toolset

tools = Toolset("attributes")

_ROUTES = (attributes.ATTRIBUTE, attributes.OPTIONS, attributes.SAVE, catalog.ATTRIBUTES)
_AFTER_THE_REST = 10_000  # REST does not show the others' sort orders
_SWATCHES = (
    "Magento's API does not say whether this attribute shows swatches. A text swatch shows the label; a "
    "colour swatch stays blank unless you give `swatch`."
)


class NewOption(OneAttribute):
    label: Text
    labels: ViewLabels = Field(default_factory=dict)
    """By store view."""
    swatch: Annotated[str, Field(pattern=r"^(#[0-9a-fA-F]{6}|[^#/].{0,49})$")] | None = None
    """If the attribute shows swatches: a colour such as `#1a7f5a`, or a short text."""


class OptionRemoval(OneAttribute):
    option: Text
    """Its label, or its id."""
    made_with: UndoOnly[dict[str, Any] | None] = None


async def _added(store: StoreReader, sent: Sent) -> Observed:
    attribute = await store.find(attributes.ATTRIBUTE(sent.facts["code"])) or {}
    made = [key for key, label in lookup.options_of(attribute).items() if label == sent.facts["label"]]
    if not made:
        return Observed(values={"option": None}, happened=False)
    values = {"option": sent.facts["label"]}
    for view in sent.facts["views"]:
        in_view = lookup.options_among(await store.get(attributes.OPTIONS(sent.facts["code"], scope=view)))
        values[f"label in {view}"] = in_view.get(made[0])
    return Observed(values=values, result={"option_id": made[0]}, notes=_lost_default(attribute, sent))


@tools.write(
    "Add an attribute option",
    right=RIGHT,
    read_back=_added,
    routes=[*_ROUTES, attributes.ADD_OPTION],
    idempotent=True,
)
async def add_product_attribute_option(store: StoreReader, args: NewOption) -> Plan:
    """Add an option to the end of a select or multiselect attribute's list. Other tools take its label at
    once."""
    attribute = await _with_own_options(store, args)
    code, options = attribute["attribute_code"], lookup.options_of(attribute)
    entities = [lookup.attribute_entity(code)]
    if twin := next((each for each in options.values() if each.casefold() == args.label.casefold()), None):
        ignored = "An existing option keeps its labels and swatch, which only the admin panel can change."
        return Plan(
            summary=f"The attribute {code} already has the option {twin!r}",
            entities=entities,
            warnings=[ignored] if args.labels or args.swatch else [],
        )
    if args.label in options:
        raise ToolError(
            f"Magento's API would mistake the label {args.label!r} for the id of the option "
            f"{options[args.label]!r}, and refuse it. Add it in the admin panel."
        )
    labels = {key: label for key, label in (await lookup.view_ids(store, args.labels)).items() if label}
    values = {"option": args.label} | settings.as_view_values(labels, store.model)
    option = {
        "label": args.label,
        "value": args.swatch or args.label.lstrip("#/"),  # only a swatch attribute reads it
        "sort_order": _AFTER_THE_REST + len(options),
        "store_labels": lookup.as_store_labels(labels),
    }
    adding = attributes.ADD_OPTION(code, body={"option": option})
    defaults = settings.default_ids(attribute)
    may_show_swatches = attribute["frontend_input"] == "select" and not args.swatch
    return Plan(
        summary=f"Add the option {args.label!r} to the attribute {code}",
        entities=entities,
        changes=differences({}, values | {"swatch": args.swatch}),
        warnings=[_SWATCHES] if may_show_swatches else [],
        steps=[Step(does="add the option", request=adding, fields=[*values]), *_keep(attribute, defaults)],
        inverse=ToolCall(
            tool="delete_product_attribute_option",
            arguments={"attribute": code, "made_with": values},
            from_result={"option": "option_id"},
        ),
        facts={
            "code": code,
            "label": args.label,
            "views": [store.model.view_code(each) for each in labels],
            "defaults": list(defaults),
        },
    )


async def _removed(store: StoreReader, sent: Sent) -> Observed:
    attribute = await store.find(attributes.ATTRIBUTE(sent.facts["code"])) or {}
    label = lookup.options_of(attribute).get(sent.facts["option_id"])
    return Observed(values={"option": label}, notes=_lost_default(attribute, sent))


@tools.write(
    "Delete an attribute option",
    right=RIGHT,
    read_back=_removed,
    routes=[*_ROUTES, catalog.PRODUCTS, attributes.DELETE_OPTION],
    destructive=True,
    idempotent=True,
)
async def delete_product_attribute_option(store: StoreReader, args: OptionRemoval) -> Plan:
    """Delete an option of a select or multiselect attribute for good. Products that have it lose it. Refused
    if a configurable product has a variant with it."""
    attribute = await _with_own_options(store, args)
    code, key = attribute["attribute_code"], _find_option(attribute, args)
    label, defaults = lookup.options_of(attribute)[key], settings.default_ids(attribute)
    used = await usage.usage_of(store, attribute, option=key)
    if args.made_with:
        usage.refuse_undo_if_used(used, f"The option {label!r}", "delete_product_attribute_option")
        await _check_as_made(store, code, key, args.made_with, is_default=key in defaults)
    await usage.rule_out_variants(store, attribute, used, f"{label!r} cannot be deleted", option=key)
    left = [each for each in defaults if each != key]
    rules = "A price rule with a condition on this option stops matching."
    return Plan(
        summary=f"Delete the option {label!r} of the attribute {code}",
        entities=[lookup.attribute_entity(code)],
        changes=[Change(field="option", before=label)],
        effects=[
            f"It is erased from {used}.",
            *(["It is no longer the default."] if left != defaults else []),
        ],
        warnings=[rules] if settings.settings_of(attribute)["in_price_rules"] else [],
        steps=[
            Step(does="delete the option", request=attributes.DELETE_OPTION(code, key), fields=["option"]),
            *_keep(attribute, left),
        ],
        final_because="Magento erases the option from its products, and a new one would have another id.",
        facts={"code": code, "option_id": key, "defaults": list(left)},
    )


async def _with_own_options(store: StoreReader, args: OneAttribute) -> Record:
    attribute = await lookup.find_attribute(store, args.attribute)
    lookup.refuse_system(attribute, "its options cannot be changed")
    if not lookup.keeps_own_options(attribute):
        kind = attribute.get("frontend_input")
        why = "they come from an extension" if kind in lookup.WITH_OPTIONS else f"its input is {kind}"
        raise ToolError(f"{attribute['attribute_code']} has no options that can be changed: {why}.")
    return attribute


def _find_option(attribute: Record, args: OptionRemoval) -> str:
    options, name = lookup.options_of(attribute), args.option
    # An undo gives the id, which may also be some option's label.
    named = (
        [] if args.made_with else [key for key, each in options.items() if each.casefold() == name.casefold()]
    )
    if len(named) > 1:
        raise ToolError(
            f"Several options have the label {name!r}. Give one of their ids: {', '.join(named)}."
        )
    if named or name in options:
        return named[0] if named else name
    code = attribute["attribute_code"]
    raise ToolError(f"The attribute {code} has no option {name!r}. {suggest(name, options.values())}")


def _keep(attribute: Record, defaults: list[str]) -> list[Step]:
    """Magento forgets the default whenever an option is added or deleted."""
    request = settings.saving(attribute, {"default_value": ",".join(defaults)})
    return [Step(does="restore the attribute's default option", request=request)] if defaults else []


def _lost_default(attribute: Record, sent: Sent) -> list[str]:
    options = lookup.options_of(attribute)
    lost = [
        options[key]
        for key in sent.facts["defaults"]
        if key in options.keys() - settings.default_ids(attribute)
    ]
    advice = "Set `default_options` with update_product_attribute."
    return [f"Magento no longer has {', '.join(lost)} as the default. {advice}"] if lost else []


async def _check_as_made(
    store: StoreReader, code: str, key: str, made_with: dict[str, Any], *, is_default: bool
) -> None:
    by_view = await lookup.options_by_view(store, code)
    expected = {view: made_with.get(f"label in {view}", made_with["option"]) for view in by_view}
    if is_default or any(labels.get(key) != expected[view] for view, labels in by_view.items()):
        raise ToolError(
            f"The option {made_with['option']!r} has been translated or made the default since, so an undo "
            "does not delete it. If it should go all the same, use delete_product_attribute_option."
        )
