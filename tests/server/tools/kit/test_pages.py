import pytest

from server.errors import ToolError
from server.privacy import Mask
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import present


class Search(PageArgs):
    having: dict[str, str] | None = None


class OtherSearch(Search):
    pass


def walk(everything, mask=None, **arguments):
    pages, cursor = [], None
    while not pages or cursor:
        pages.append(present(Page[str].among(Search(cursor=cursor, **arguments), everything), mask))
        cursor = pages[-1].get("next_cursor")
    return pages


@pytest.mark.parametrize(("count", "sizes"), [(0, [0]), (4, [2, 2]), (5, [2, 2, 1])])
def test_the_last_page_has_no_cursor(count, sizes):
    pages = walk(["x"] * count, page_size=2)
    assert [(len(page["items"]), page["total_count"]) for page in pages] == [(size, count) for size in sizes]


@pytest.mark.parametrize("mask", [None, Mask(b"key")])
def test_a_page_that_is_too_large_ends_early_and_loses_nothing(mask):
    everything = [f"{number:02}" * 1500 for number in range(50)]
    pages = walk(everything, mask, page_size=100)
    assert [item for page in pages for item in page["items"]] == everything
    assert len(pages) == 3
    assert not any("cut" in page for page in pages)


def test_one_item_that_is_too_large_is_cut_and_the_rest_follow():
    first, second = walk(["x" * 100_000, "y"])
    assert first["cut"] == ["items.0: only the first 50000 of 100000 characters fit"]
    assert second["items"] == ["y"]


def test_a_cursor_survives_another_page_size_and_order_of_keys():
    cursor = Search(having={"a": "1", "b": "2"}).cursor_at(40)
    assert Search(having={"b": "2", "a": "1"}, page_size=5, cursor=cursor).offset == 40


@pytest.mark.parametrize(
    "cursor",
    [
        Search(having={"a": "1"}).cursor_at(2),
        OtherSearch().cursor_at(2),
        Search().cursor_at(-2),
        "2",
        "x" * 999,
    ],
)
def test_a_cursor_from_elsewhere_is_refused(cursor):
    with pytest.raises(ToolError, match="not from this search"):
        Page[str].among(Search(cursor=cursor), ["x"])
