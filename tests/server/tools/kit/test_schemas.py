import json
from typing import Annotated, Any, Literal

from jsonschema import Draft202012Validator, validate
from pydantic import Field, JsonValue

from server import app
from server.privacy import Name, ShopperText
from server.tools.kit.args import Amount, Args, Text
from server.tools.kit.results import Money, Quantity, Result, present
from server.tools.kit.schemas import input_schema, outline, output_schema


class Percent(Args):
    kind: Literal["percent"]


class Fixed(Args):
    kind: Literal["fixed"]


class Node(Result):
    name: Name
    price: Money | None
    quantity: Quantity
    note: ShopperText | None
    anything: Any
    value: JsonValue
    gaps: list[int | None]
    children: list["Node"]


NODE = Node(name="a", price=None, quantity=2, note="b", anything=None, value=None, gaps=[None], children=[])


def test_an_input_schema_is_plain():
    class Edit(Args):
        """Not repeated in the schema."""

        title: Text
        """A field may be called title."""
        price: Amount | None = None

    assert input_schema(Edit) == {
        "type": "object",
        "additionalProperties": False,
        "required": ["title"],
        "properties": {
            "title": {"type": "string", "description": "A field may be called title."},
            "price": {"type": "string"},
        },
    }


def test_null_stays_a_value_in_a_map():
    class Edit(Args):
        attributes: dict[Text, Text | None] | None = None

    values = {"anyOf": [{"type": "string"}, {"type": "null"}]}
    assert input_schema(Edit)["properties"] == {
        "attributes": {"type": "object", "additionalProperties": values}
    }


def test_no_reference_is_left_dangling():
    class Rule(Args):
        action: Annotated[Percent | Fixed, Field(discriminator="kind")]
        pair: tuple[Percent, Fixed]

    schema = input_schema(Rule)
    assert "$" not in json.dumps(schema)
    validate({"action": {"kind": "fixed"}, "pair": [{"kind": "percent"}, {"kind": "fixed"}]}, schema)


def test_an_output_schema_requires_only_what_is_always_there():
    schema = output_schema(Node)
    assert schema["required"] == ["name", "quantity", "gaps", "children"]
    assert [schema["properties"][name] for name in ("price", "quantity")] == [
        {"type": "string"},
        {"type": "number"},
    ]
    tree = present(NODE.model_copy(update={"children": [NODE]}), None)
    validate(tree, schema)
    validate(tree, outline(schema))


def test_an_outline_is_the_top_level():
    properties = outline(output_schema(Node))["properties"]
    assert (properties["note"], properties["children"]) == (
        {"type": "object"},
        {"type": "array", "items": {"type": "object"}},
    )


def test_every_tool_has_valid_schemas_that_stand_alone():
    for tool in app.catalogue().values():
        for schema in (input_schema(tool.args), output_schema(tool.result)):
            Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object", tool.name
            assert '"$ref"' not in json.dumps(schema), tool.name
