from decimal import Decimal

import pytest

from server.magento.criteria import Criteria, Filter, among, containing


def test_groups_sorts_fields_and_the_page_become_a_query():
    criteria = (
        Criteria(fields="sku")
        .where("price", Decimal("1E+2"), "gteq")
        .where_any([Filter("new", True), Filter("sale", False, "neq")])
        .sorted_by("name", descending=True)
        .sorted_by("entity_id")
    )
    assert {name.removeprefix("searchCriteria"): value for name, value in criteria.query(20, 3).items()} == {
        "[pageSize]": "20",
        "[currentPage]": "3",
        "[filterGroups][0][filters][0][field]": "price",
        "[filterGroups][0][filters][0][value]": "100",
        "[filterGroups][0][filters][0][conditionType]": "gteq",
        "[filterGroups][1][filters][0][field]": "new",
        "[filterGroups][1][filters][0][value]": "1",
        "[filterGroups][1][filters][0][conditionType]": "eq",
        "[filterGroups][1][filters][1][field]": "sale",
        "[filterGroups][1][filters][1][value]": "0",
        "[filterGroups][1][filters][1][conditionType]": "neq",
        "[sortOrders][0][field]": "name",
        "[sortOrders][0][direction]": "DESC",
        "[sortOrders][1][field]": "entity_id",
        "[sortOrders][1][direction]": "ASC",
        "fields": "items[sku],total_count",
    }


def test_none_filters_nothing_but_zero_does():
    assert Criteria().where("a", None).where("b", 0).groups == ((Filter("b", 0),),)


def test_no_alternatives_is_not_taken_for_everything():
    with pytest.raises(ValueError, match="empty group"):
        Criteria().where_any(among("sku", []))


def test_wildcards_in_a_search_stay_text():
    assert containing("name", r"5%_\x") == Filter("name", r"%5\%\_\\x%", "like")


def test_a_value_with_a_comma_stands_alone():
    assert among("sku", ["a", "b,c", 4, "a"]) == [Filter("sku", "a,4", "in"), Filter("sku", "b,c")]
    assert among("sku", ["b,c"]) == [Filter("sku", "b,c")]
