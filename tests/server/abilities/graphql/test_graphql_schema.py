import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

from server import app
from server.abilities.graphql.facts import GATES, ability_name
from server.abilities.graphql.schema import StoreSchema
from server.abilities.graphql.source import ONLY_FOR_CUSTOMERS, why_left_out
from server.access.grants import all_grants
from server.access.roles import EVERYTHING
from server.errors import OperatorError, ToolError
from server.magento.introspection import GraphqlSchema, read_introspection
from server.magento.model import StoreModel
from server.settings import parse_settings
from tests.support.shared import shared_file
from tests.support.storefront import recorded_schema, recording, schema_of

EXTENSION = """
    type Query { blogPosts(where: Where, at: Moment): [Post], search(selection: String): String }
    type Mutation { likePost(id: ID!): Boolean, redeemGiftCard(code: String): Boolean }
    extend type Mutation { sign(confirm: Int): Int }
    scalar Moment
    input Where { title: String, or: [Where!] }
    type Post { title: String, query: Query }
"""


def abilities(schema, **settings):
    settings = parse_settings({"expose_anonymous": True, "graphql_mutations": True} | settings)
    return app.abilities(settings, StoreModel(graphql_schema=schema))[1]


def root(schema, name):
    return next(each for each in schema.fields if each.name == name)


@pytest.fixture(scope="module")
def real():
    return abilities(recorded_schema())


@pytest.fixture(scope="module")
def products():
    schema = StoreSchema(recorded_schema().introspection)
    return lambda **arguments: schema.operation(root(recorded_schema(), "products"), arguments)


def test_every_recorded_field_is_a_valid_ability_or_is_left_out_for_a_reason(real):
    types = {each["name"]: each for each in recording()["__schema"]["types"]}
    recorded = {
        (kind.lower(), each["name"]) for kind in ("Query", "Mutation") for each in types[kind]["fields"]
    }
    assert {(each.kind, each.name) for each in recorded_schema().fields} == recorded
    rights = {line.split("\t")[0] for line in shared_file("magento/acl.tsv").read_text().splitlines()}
    for field in recorded_schema().fields:
        ability = real.get(ability_name(field.kind, field.name))
        assert why_left_out(field) == (None if ability else ONLY_FOR_CUSTOMERS)
        if ability:
            assert ability.anonymous
            assert ability.right in rights - {EVERYTHING}, ability.name
            assert not ability.writes or f"write:{ability.area}" in all_grants(app.catalogue())
            assert ability.writes == (field.kind == "mutation")
    for name in (
        "query.products",
        "query.pickup_locations",
        "query.currency",
        "mutation.create_product_review",
    ):
        Draft202012Validator.check_schema(real[f"graphql.{name}"].describe_input())
    assert all(each.describe_input()["type"] == "object" for each in real.values() if each.describe_input)
    assert sum(name.startswith("graphql.query.") for name in real) == 22
    assert {ability_name("query", each) for each in GATES.values()} - real.keys() == {
        "graphql.query.guest_order"
    }


def test_only_mutations_that_no_tool_covers_and_that_touch_no_money_or_secret_run(real):
    runnable = {
        name for name, each in real.items() if each.writes and not (each.only_points or each.denied_because)
    }
    assert {name.removeprefix("graphql.mutation.") for name in runnable} == {
        "create_compare_list",
        "add_products_to_compare_list",
        "remove_products_from_compare_list",
        "delete_compare_list",
        "create_product_review",
        "send_email_to_friend",
    }
    assert "deny-list" in real["graphql.mutation.generate_customer_token"].denied_because
    assert "deny-list" in real["graphql.mutation.reset_password"].denied_because


def test_an_extensions_fields_are_the_owners():
    schema = schema_of(EXTENSION)
    found = abilities(schema)
    posts = found["graphql.query.blog_posts"]
    assert (posts.right, posts.needs_personal_data) == (EVERYTHING, True)
    assert found["graphql.mutation.redeem_gift_card"].only_points
    assert not found["graphql.mutation.like_post"].only_points
    assert not {"graphql.query.search", "graphql.mutation.sign"} & found.keys()
    assert "selection" in why_left_out(root(schema, "search"))

    def run(**arguments):
        return StoreSchema(schema.introspection).operation(root(schema, "blogPosts"), arguments)

    given = {"where": {"or": [{"or": [{"title": "a"}]}]}, "at": 5}
    assert run(**given, selection="{ title }").variables == given
    with pytest.raises(ToolError, match="back into Query"):
        run(selection="{ query { search } }")


def test_the_settings_choose_what_there_is():
    schema = schema_of(EXTENSION)
    assert not abilities(schema, graphql=False)
    assert not any(each.writes for each in abilities(schema, graphql_mutations=False).values())
    assert {bool(each.denied_because) for each in abilities(schema, expose_anonymous=False).values()} == {
        True
    }
    with pytest.raises(OperatorError, match="must end in /graphql"):
        parse_settings({"graphql_url": "https://shop.example.com/rest"})


def test_a_schema_that_cannot_be_built_gives_no_abilities():
    schema = schema_of(EXTENSION)
    broken = schema.introspection.replace(b'"type":{"name":"Where"}', b'"type":{"name":"Gone"}')
    assert not abilities(GraphqlSchema(fields=schema.fields, introspection=broken))


def test_the_schema_is_compact_and_the_same_in_any_order():
    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(value[key]) for key in reversed(value)}
        return [backwards(each) for each in reversed(value)] if isinstance(value, list) else value

    model = StoreModel(graphql_schema=recorded_schema())
    assert read_introspection(backwards(recording())) == model.graphql_schema
    assert StoreModel.model_validate_json(model.model_dump_json()).graphql_schema == model.graphql_schema
    assert len(model.graphql_schema.introspection) < 500_000


def test_a_server_that_does_not_offer_them_never_imports_graphql_core():
    script = """import sys
from server import app
from server.magento.model import StoreModel
from server.settings import parse_settings
found = app.abilities(parse_settings({}), StoreModel.model_validate_json(sys.stdin.read()))[1]
sys.exit("graphql" in sys.modules or "graphql.query.blog_posts" not in found)"""
    model = StoreModel(graphql_schema=schema_of(EXTENSION)).model_dump_json()
    assert subprocess.run([sys.executable, "-c", script], input=model, text=True).returncode == 0


def test_arguments_travel_as_variables(products):
    words = '") { items { sku } } storeConfig { code } #'
    operation = products(search=words, pageSize=None, selection="{total_count}")
    assert operation.variables == {"search": words}
    sent = " ".join(operation.document.split())
    assert sent == "query($search: String) { products(search: $search) { total_count } }"


@pytest.mark.parametrize(
    ("selection", "cause"),
    [
        ("", "exactly one group"),
        ("total_count", "exactly one group"),
        ("query { total_count }", "exactly one group"),
        ("{ total_count } { total_count }", "exactly one group"),
        ("{ total_count } } storeConfig { code }", "exactly one group"),
        ("{ ...f } fragment f on Products { total_count }", "exactly one group"),
        ("{ total_count # all\n }", "comments"),
        ("{ total_count } # all", "comments"),
        ("{ items { sku }", "line 1, column 16: Expected Name"),
        ("{ ...f }", "Unknown fragment"),
        ("{ items { skuu } }", "Did you mean 'sku'"),
        ("{ items }", "must have a selection"),
        ("{ __schema { types { name } } }", "Cannot query field"),
        ("{ total_count @include(if: $search) }", "variables"),
        ("{ items { reviews(pageSize: 101) { items { text } } } }", "above 100"),
        ("{ items { ... on SimpleProduct { a: sku } ... on BundleProduct { a: name } } }", "two different"),
        ("{ items " + "{ related_products " * 9 + "{ sku" + "}" * 11, "10 levels"),
        ("{ items { reviews(pageSize: " + "[" * 3000, "10 levels"),
        ("{" + " ".join(f"a{n}: total_count" for n in range(201)) + "}", "200 fields"),
        ("{ total_count" + " " * 8000 + "}", "8000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_selection_is_refused(products, selection, cause):
    with pytest.raises(ToolError, match=cause):
        products(search="bag", selection=selection)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"selection": None}, "selection is required"),
        ({"serch": "bag"}, "Did you mean 'search'"),
        ({"filter": {"sku": {"like": "a"}}}, "Unknown argument filter.sku.like"),
        ({"sort": {"name": "UP"}}, "one of: ASC, DESC"),
        ({"pageSize": 101}, "maximum: 100"),
    ],
)
def test_bad_arguments_are_refused(products, arguments, cause):
    with pytest.raises(ToolError, match=cause):
        products(**{"selection": "{ total_count }"} | arguments)
