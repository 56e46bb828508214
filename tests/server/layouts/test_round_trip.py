"""Nothing is lost between markup and tree, whatever the markup."""

import random
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from server.errors import ToolError
from server.layouts import limits
from server.layouts.reading import read_layout
from server.layouts.tree import folded_to_fit, size_of
from server.layouts.types import KINDS
from server.tools.markup import code_in
from tests.support.layouts import edited, first, landing_page, node, tree_of, walk, without_ids, written
from tests.support.random_layouts import OPTIONS, any_tree, any_values

PAGE = written(landing_page())
PIECES = re.split("(?=<)", PAGE)
DEBRIS = [
    *(
        "<div>",
        "</div>",
        "</a>",
        "<",
        ">",
        '"',
        "'",
        "<!--",
        "-->",
        "<style>",
        "</style>",
        "<script>",
        "{",
        "}",
    ),
    *("{{", "}}", "\r\n  ", "&#", "&#" + "9" * 5000, "é🎉", '<div data-content-type="acme" data-x=1>', "<p"),
    *('<div data-content-type="row" data-appearance="wavy">', '<hr data-content-type="text">', "@media x{"),
    '<div data-content-type="map" data-locations="[1,{}]"></div>',
]
ROW = '<div data-content-type="row" data-appearance="full-bleed">'

texts = st.lists(
    st.sampled_from(
        ["{{", "}}", "{", "<script>", "</div>", '"', "'", "&amp;", '="%7B%7B', "\\", "🎉", "a b"]
    ),
    min_size=1,
    max_size=6,
).map("".join)


def broken(rng):
    pieces = PIECES.copy()
    for _ in range(rng.randint(1, 5)):
        at = rng.randrange(len(pieces))
        cut = rng.randint(0, len(pieces[at]))
        pieces[at] = rng.choice(
            ["", pieces[at] * 2, pieces[at][:cut] + rng.choice(DEBRIS) + pieces[at][cut:]]
        )
    return "".join(pieces)


def own_markup(markup):
    """Of each node without children, by id."""
    leaves = (each for each in read_layout(markup).root.descendants() if not each.slot)
    return {each.id: markup[each.start : each.end] for each in leaves}


def style_ids(markup):
    """Those that rules name, and those that elements have."""
    return sorted({*re.findall(r"\[data-pb-style=(\w+)", markup)}), sorted(
        re.findall(r' data-pb-style="(\w+)', markup)
    )


def test_the_sample_and_the_generator_cover_every_type_and_field():
    assert {each["type"] for each in walk(landing_page())} == KINDS.keys() - {"column_line"}
    assert all(OPTIONS.values())
    assert without_ids(tree_of(PAGE)) == landing_page()


def test_a_tree_reads_back_as_it_was_written_and_holds_no_code():
    for seed in range(80):
        tree = any_tree(random.Random(seed))
        markup = written(tree, column_lines=seed % 2)
        assert without_ids(tree_of(markup)) == tree, seed
        assert written(tree_of(markup), markup) == markup == written(tree, markup), seed
        assert not code_in(markup), seed


def test_an_update_gives_the_new_values_and_leaves_the_other_nodes_alone():
    for seed in range(120):
        rng = random.Random(seed)
        markup = written(any_tree(rng))
        tree = tree_of(markup)
        target = rng.choice([*walk(tree)])
        values = any_values(rng, KINDS[target["type"]])
        cleared = dict.fromkeys(target.keys() - {"type", "id", "children"})

        after = edited(markup, "update", target["id"], cleared | values)

        for name in cleared:
            del target[name]
        target |= values
        assert without_ids(tree_of(after)) == without_ids(tree), seed
        assert all(each in after for key, each in own_markup(markup).items() if key != target["id"]), seed
        ruled, used = style_ids(after)
        assert ruled == used, seed


def test_broken_markup_is_written_back_byte_for_byte_and_can_be_edited_around():
    edits = 0
    for seed in range(100):
        rng = random.Random(seed)
        markup = broken(rng)
        tree = tree_of(markup)
        assert written(tree, markup) == markup, seed
        target = rng.choice([each for each in walk(tree) if "children" not in each])
        with suppress(ToolError):
            after = edited(markup, "update", target["id"], {"classes": "new"})
            others = (each for key, each in own_markup(markup).items() if key != target["id"])
            assert all(each in after for each in others), seed
            edits += 1
    assert edits > 40


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*DEBRIS, *PIECES[:12], ROW, "</div>"]), max_size=25).map("".join))
def test_any_soup_is_written_back_byte_for_byte(markup):
    assert written(tree_of(markup), markup) == markup


@given(texts)
def test_text_stays_text(text):
    tree = [
        node(
            "row",
            node("heading", text=text),
            node("image", image="a.png", alt=text, title=text, caption=text),
            node("tabs", node("tab", node("buttons", node("button", text=text)), name=text)),
            node("slider", node("slide", name=text, button_text=text)),
            node("map", locations=[{"name": text, "latitude": 1, "longitude": 2}]),
        )
    ]
    markup = written(tree)
    assert without_ids(tree_of(markup)) == tree
    assert not code_in(markup)
    assert markup.count("{{") == 2  # the picture, for desktops and for phones
    assert max(map(ord, markup)) < 0x10000


@given(st.integers(1, 2 * limits.MOST_LEVELS))
def test_deep_markup_is_kept_up_to_the_limit_and_refused_past_it(levels):
    markup = ROW * levels + "</div>" * levels
    if levels <= limits.MOST_LEVELS:
        assert written(tree_of(markup), markup) == markup
    else:
        with pytest.raises(ToolError, match="limit of 20 levels"):
            read_layout(markup)


@pytest.mark.parametrize(
    ("start", "repeated", "times", "limit"),
    [
        ("", "x", limits.MOST_CHARACTERS + 1, "2,000,000 characters"),
        ("", f"{ROW}</div>", limits.MOST_NODES + 1, "1,000 nodes"),
        (ROW, "<div>", 300_000, "250 HTML elements"),
    ],
)
def test_markup_past_a_limit_is_refused(start, repeated, times, limit):
    with pytest.raises(ToolError, match=f"past the limit of {limit}"):
        read_layout(start + repeated * times)


def test_the_styles_of_one_element_are_limited_over_all_its_rules():
    css = "".join(f"@media (width:{at}px){{#html-body [data-pb-style=A]{{a:b}}}}" for at in range(201))
    with pytest.raises(ToolError, match="200 style declarations"):
        read_layout(f'<style>{css}</style><h2 data-content-type="heading" data-pb-style="A"></h2>')


def test_a_tree_past_a_limit_is_refused():
    deep = node("row")
    for _ in range(2000):
        deep = node("row", deep)
    for tree, limit in [
        ([deep], "20 levels"),
        ([node("row", *[node("divider")] * 1000)], "1,000 nodes"),
        ([node("html", html="<" * 600_000)], "2,000,000 characters"),
    ]:
        with pytest.raises(ToolError, match=f"past the limit of {limit}"):
            written(tree)


@pytest.mark.parametrize("unit", ["<a ", '<a b="', "<!--", "<style>", "{{", "a=", "(", "@media", "</b>"])
def test_what_is_never_closed_is_scanned_once(unit):
    """At this size, anything quadratic would outlast the suite's timeout."""
    junk = unit * (200_000 // len(unit))
    for markup in (
        f'<div data-content-type="block">{junk}</div>',
        f"<style>{junk}#html-body [data-pb-style=A]{{{junk}}}</style>{ROW}</div>",
    ):
        assert written(tree_of(markup), markup) == markup


def test_a_folded_tree_fits_and_is_written_back_unchanged():
    top = read_layout(PAGE).root.children
    for room in (300, 900, 2500):
        folded = folded_to_fit(top, room)
        assert room / 2 < size_of(folded) <= room
        assert any(each.get("folded") for each in walk(folded))
        assert written(folded, PAGE) == PAGE


def test_plain_html_is_one_node_and_stays_plain_while_it_is_alone():
    plain = ' <p>Open <b>{{config path="a/b/c"}}<li>daily\n'
    [only] = tree_of(plain)
    assert without_ids([only]) == [node("html", html=plain)]
    assert edited(plain, "update", only["id"], {"html": "<p>Shut"}) == "<p>Shut"

    mixed = tree_of(edited(plain, "insert", [node("row")]))
    assert without_ids(mixed) == [node("html", html=plain), node("row")]
    assert tree_of("") == tree_of(" \n") == []


def test_removing_everything_leaves_no_style_block():
    assert written([], PAGE) == ""
    after = edited(PAGE, "remove", first(tree_of(PAGE), "tabs")["id"])
    ruled, used = style_ids(after)
    assert ruled == used != style_ids(PAGE)[1]
