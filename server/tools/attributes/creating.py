import re
from collections import Counter
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import attributes
from server.tools.attributes import lookup, settings
from server.tools.attributes.lookup import RIGHT, WITH_OPTIONS
from server.tools.attributes.settings import AttributeSettings
from server.tools.kit.args import Text
from server.tools.kit.tool import Toolset

tools = Toolset("attributes")

# The likelier of the names that a product has for itself. Magento refuses most of them, but not all.
_RESERVED = """
    id entity_id attribute_set_id type_id store store_id store_ids website_ids category category_id position
    options qty final_price url data types attributes collection resource
"""


def _usable(code: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", code):
        raise ValueError(
            "a code has up to 60 small letters, digits and underscores, and starts with a letter"
        )
    if code in _RESERVED.split():
        raise ValueError(f"Magento uses {code!r} itself, so choose another")
    return code


class NewAttribute(AttributeSettings):
    code: Annotated[str, AfterValidator(_usable)]
    label: Text
    input: Literal["text", "textarea", "select", "multiselect", "boolean", "date", "datetime", "price"]
    options: Annotated[list[Text], Field(max_length=500)] = Field(default_factory=list)
    """For a select or multiselect: their labels, in order."""


async def _created(store: StoreReader, sent: Sent) -> Observed:
    attribute = await store.find(attributes.ATTRIBUTE(sent.facts["code"]))
    if attribute is None:
        return Observed(happened=False)
    values = settings.values_of(attribute, store.model) | {"code": attribute["attribute_code"]}
    return Observed(values=values, result={"attribute_id": attribute["attribute_id"]})


@tools.write(
    "Create a product attribute",
    right=RIGHT,
    read_back=_created,
    routes=[attributes.ATTRIBUTE, attributes.CREATE],
)
async def create_product_attribute(store: StoreReader, args: NewAttribute) -> Plan:
    """Create a catalogue-wide product attribute: global, with every switch off, by default. Its code and
    input are final, and no product has it until assign_product_attribute_to_set. For a choice that a shopper
    makes on one product, use save_product_option."""
    if await store.find(attributes.ATTRIBUTE(args.code)):
        raise ToolError(f"The attribute {args.code} already exists. Change it with update_product_attribute.")
    asked = {"scope": "global"} | {name: value for name, value in args.given().items() if value}
    settings.check_settings(args.input, asked, asked)
    labels = {key: label for key, label in (await lookup.view_ids(store, args.labels)).items() if label}
    options = _options(args)
    values = {
        "code": args.code,
        "input": args.input,
        **asked,
        **settings.as_view_values(labels, store.model),
        "options": args.options or None,
        "default_options": [each["label"] for each in options if each["is_default"]] or None,
    }
    body = {
        "attribute_code": args.code,
        "frontend_input": args.input,
        **settings.as_stored(dict.fromkeys(settings.FLAGS, False) | asked),
        "frontend_labels": lookup.as_store_labels(labels),
        **({"options": options} if options else {}),
    }
    return Plan(
        summary=f"Create the product attribute {args.code}",
        entities=[lookup.attribute_entity(args.code)],
        changes=differences({}, values),
        effects=[
            "No product has it until assign_product_attribute_to_set puts it in an attribute set.",
            *settings.effects_of(values),
        ],
        warnings=["Its code and input type can never be changed."],
        steps=[Step(does="create the attribute", request=attributes.CREATE(body={"attribute": body}))],
        inverse=ToolCall(
            tool="delete_product_attribute",
            arguments={"attribute": args.code, "made_with": values},
            from_result={"made_id": "attribute_id"},
        ),
        facts={"code": args.code},
    )


def _options(args: NewAttribute) -> list[Record]:
    if (args.options or args.default_options) and args.input not in WITH_OPTIONS:
        raise ToolError(f"Only a select or multiselect has options, and the input is {args.input}.")
    # Magento checks this when an option is added later, but not here.
    counts = Counter(label.casefold() for label in args.options)
    if twice := next((label for label in args.options if counts[label.casefold()] > 1), None):
        raise ToolError(f"The option {twice!r} is given twice. Give each label once.")
    by_label = {label: label for label in args.options}
    defaults = settings.chosen_defaults(args.input, args.default_options or [], by_label)
    return [
        {"label": label, "sort_order": place, "is_default": label in defaults}
        for place, label in enumerate(args.options, 1)
    ]
