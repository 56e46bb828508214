from dataclasses import replace
from fnmatch import filter as matching
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server import app
from server.abilities.search.index import Index
from tests.support.abilities import recorded_abilities, requests

WORDS = ("please", "and", "the", "take", "off", "refund", "change", "it", "order", ",", "5%", "24-MB01")


@cache
def of_a_stock_store():
    return Index(recorded_abilities().values())


@cache
def of_named_tools():
    return Index(app.catalogue().values())


def found(index, request):
    return [tool.name for tool in index.search(request, lambda tool: not tool.denied_because)]


def test_the_right_ability_is_in_the_first_five_for_95_in_100_model_labelled_requests(report_figure):
    def within(count, request, right):
        return any(matching(found(of_a_stock_store(), request)[:count], each) for each in right)

    names = list(recorded_abilities())
    asked = [(request, right) for request, right in requests() if any(matching(names, p) for p in right)]
    missed = [request for request, right in asked if not within(5, request, right)]
    first = sum(within(1, *each) for each in asked)
    report_figure(
        f"search: of {len(asked)} requests, {len(asked) - len(missed)} in the first five and {first} first"
    )
    assert len(asked) >= 300
    assert len(missed) <= len(asked) * 0.05, missed


def test_every_ability_is_first_for_its_name_and_every_named_tool_near_the_top_for_its_title():
    for name, tool in recorded_abilities().items():
        assert tool.denied_because or found(of_a_stock_store(), name)[0] == name
        assert "." in name or name in found(of_a_stock_store(), tool.title)[:3]


@pytest.mark.parametrize(
    ("request_", "first"),
    [
        ("show a customer", "get_customer"),
        ("which customers do we have", "search_customers"),
        ("could you please add a customer", "create_customer"),
        ("amend a customer", "update_customer"),
        ("get rid of a customer", "delete_customer"),
        ("find the order and cancel it", "cancel_order"),
        ("list the refunds", "search_credit_memos"),
        ("refund it", "create_credit_memo"),
        ("delte a catgeory", "delete_category"),
        ("create an invoice", "create_invoice"),
        ("list tax rates", "tax.tax_rate_repository.get_list"),
    ],
)
def test_verbs_and_typos_are_understood_and_a_named_tool_comes_before_its_route(request_, first):
    assert found(of_a_stock_store(), request_)[0] == first


def test_a_tool_that_is_new_needs_no_entry_in_the_thesaurus():
    model = app.catalogue()["list_stores"]
    new = replace(model, name="list_beehives", title="List beehives", description="Show the apiary.")
    index = Index([*app.catalogue().values(), new])
    assert [found(index, each)[0] for each in ("any beehive?", "our apiaries", "beehvies")] == [new.name] * 3


def test_no_phrase_of_the_thesaurus_is_heard_in_a_shorter_word():
    assert "custom_option" not in "".join(found(of_a_stock_store(), "customer"))
    assert "list_product_options" in found(of_named_tools(), "customisation")[:3]


def test_a_run_of_sizes_means_variants():
    for request in ("new t-shirt in S, M and L", "add a jacket, XS to XXL"):
        assert "create_product_variants" in found(of_named_tools(), request)[:5]


def test_nonsense_finds_nothing():
    assert [found(of_named_tools(), each) for each in ("xyzzy", "the of and", "…", "注文")] == [[]] * 4


@given(st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join))
def test_any_text_finds_only_what_is_admitted_and_each_once(text):
    tools = of_named_tools().search(text, lambda tool: not tool.writes)
    assert len(set(tools)) == len(tools)
    assert not any(tool.writes for tool in tools)
