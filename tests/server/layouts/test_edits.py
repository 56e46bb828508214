"""Edits of a page that the editor and an extension have made, and what is refused."""

import re

import pytest

from server.errors import ToolError
from server.layouts.comparing import differences
from server.layouts.editing import Editor
from server.layouts.reading import read_layout
from server.layouts.tree import wanted_root
from server.layouts.types import KINDS
from server.layouts.writing import write_layout
from tests.support.layouts import CHEAP, edited, first, node, tree_of, walk, without_ids, words, written

COUNTDOWN = '<div data-content-type="acme_countdown" data-pb-style="DDD"><b>{{acme until=friday}}</b></div>'
NESTED = "^[`1`:^[`aggregator`:`all`,`value`:`1`^],`1--1`:^[`aggregator`:`any`^],`1--1--1`:^[`value`:`3`^]^]"
THEIRS = f"""<style>#html-body [data-pb-style=AAA],#html-body [data-pb-style=BBB]{{text-align:center;\
margin:0 0 10px;letter-spacing:2px}}#html-body [data-pb-style=DDD]{{color:red}}\
@media only screen and (max-width: 768px) {{ \
#html-body [data-pb-style=BBB]{{text-align:center;min-height:9px}} }}\
</style><div data-content-type="row" data-appearance="contained" data-element="main">
 <div data-element="inner" data-pb-style="AAA" data-acme-fade='in "slow"'>
  <h2 data-content-type="heading" data-appearance="default" data-element="main" data-acme="1" \
data-pb-style="BBB">Call {{{{config path="general/store_information/phone"}}}}</h2>
  {COUNTDOWN}
  <p>Stray</p>
  <figure data-content-type="image" data-appearance="full-width" data-element="main"><source \
srcset="a.avif"><img data-element="desktop_image" src="{{{{media url="a.jpg"}}}}" alt="Old" \
loading=lazy><img data-element="mobile_image" src="{{{{media url="a.jpg"}}}}" alt="Old"></figure>
  <div data-content-type="products" data-appearance="grid" data-element="main" style="border-color: red"\
>{{{{widget type="Acme\\List" products_count="5" acme_badge="1" conditions_encoded="{NESTED}"}}}}</div>
 </div>
</div>"""
IDS = {each["type"]: each["id"] for each in walk(tree_of(THEIRS))}


def test_what_we_do_not_know_reads_as_unknown():
    box = {"align": "center", "margin": [0, 0, 10, 0]}
    assert without_ids(tree_of(THEIRS)) == [
        node(
            "row",
            node("heading", text='Call {{config path="general/store_information/phone"}}', **box),
            node("unknown", markup=COUNTDOWN),
            node("unknown", markup="<p>Stray</p>"),
            node("image", image="a.jpg", alt="Old"),
            node("products", border_color="#ff0000", unreadable=["conditions"]),
            **box,
        )
    ]
    assert written(tree_of(THEIRS), THEIRS) == THEIRS


@pytest.mark.parametrize(
    ("kind", "fields", "old", "new"),
    [
        ("products", {"count": 9}, 'products_count="5"', 'products_count="9"'),
        ("heading", {"text": 'Ring {{config path="general/store_information/phone"}}'}, ">Call ", ">Ring "),
        ("heading", {"level": 4}, "h2", "h4"),
    ],
)
def test_an_update_changes_only_what_it_names(kind, fields, old, new):
    assert edited(THEIRS, "update", IDS[kind], fields) == THEIRS.replace(old, new)


def test_a_new_style_keeps_the_unknown_ones_and_spares_those_that_shared_the_rule():
    after = edited(THEIRS, "update", IDS["heading"], {"align": "right"})

    [new_id] = re.findall(r'data-acme="1" data-pb-style="(\w+)"', after)
    sheet = read_layout(after).sheet
    assert sheet.of("AAA") == read_layout(THEIRS).sheet.of("AAA")
    assert sheet.of(new_id) == {
        "": sheet.of("AAA")[""] | {"text-align": "right"},
        "@media only screen and (max-width: 768px)": {"min-height": "9px"},
    }
    assert "BBB" not in after


def test_foreign_markup_in_a_node_stays_or_is_warned_of():
    assert '<source srcset="a.avif">' in edited(THEIRS, "update", IDS["image"], {"alt": "New"})

    editor = Editor(layout := read_layout(THEIRS))
    editor.update(IDS["image"], {"link": "/sale"})
    after, [warning] = write_layout(layout, editor.root)
    assert 'loading="lazy"' in after
    assert warning.startswith(f"image 'Old' {IDS['image']} is built anew")


def test_an_id_outlives_edits_elsewhere_but_never_names_another_node():
    markup = written([node("row", words("Same"), words("Same"), words("Other"))])
    one, twin, other = (each["id"] for each in tree_of(markup)[0]["children"])

    after = edited(markup, "remove", one)

    for stale in (one, twin):
        with pytest.raises(ToolError, match="read the layout again"):
            edited(after, "remove", stale)
    reworded = edited(after, "update", other, {"html": "<p>New</p>"})
    with pytest.raises(ToolError, match="has no node"):
        edited(reworded, "remove", other)


def test_columns_share_out_their_widths():
    def widths(markup):
        return [each["width"] for each in walk(tree_of(markup)) if each["type"] == "column"]

    markup = written([node("columns", node("column", width=25), node("column"))])
    narrow, wide = (each["id"] for each in tree_of(markup)[0]["children"])

    assert widths(markup) == [25, 75]
    assert widths(edited(markup, "insert", [node("column")], after=wide)) == [33.33] * 3
    assert widths(edited(markup, "update", narrow, {"width": 33})) == [33.33, 66.67]
    assert widths(edited(markup, "move", wide, before=narrow)) == [75, 25]
    assert widths(edited(markup, "remove", narrow)) == [100]
    assert widths(edited(markup, "update", narrow, {"width": 40})) == [40, 60]

    five = [node("columns", *[node("column", words("Same"))] * 5)]
    markup = written(five)
    assert widths(markup) == [20] * 5
    assert written(five, markup) == markup
    assert widths(edited(markup, "remove", first(tree_of(markup), "column")["id"])) == [25] * 4
    assert widths(written([node("columns", node("column", width=60), node("column"))])) == [60, 40]
    assert widths(written([node("columns", *[node("column")] * 3, grid_size=4)])) == [50, 25, 25]


def test_conditions_are_stored_as_the_editor_reads_them():
    markup = written([node("row", node("products", conditions=[CHEAP]))])
    as_other_widgets_do = markup.replace("&lt;", "^(")

    assert "`operator`:`&lt;`" in markup
    for each in (markup, as_other_widgets_do):
        [row] = without_ids(tree_of(each))
        assert row["children"] == [node("products", conditions=[CHEAP], sort="date_newest_top")]


def test_what_is_seldom_meant_is_warned_of_once():
    row = node("row", node("products", skus=[*"ABCDEF"]), node("banner", button_text="Go"))
    empty = read_layout("")
    markup, warnings = write_layout(empty, wanted_root(empty, [row]))

    assert warnings == [
        "products at layout[0].children[0] shows only 5 of its 6 SKUs. Raise its `count` to show them all.",
        "banner 'Go' at layout[0].children[1] has a button but no `link`.",
    ]
    layout = read_layout(markup)
    assert write_layout(layout, wanted_root(layout, [row, node("row")])).warnings == []


def test_lines_of_columns_and_a_release_without_them():
    line = node("column_line", node("column", width=100))
    markup = written([node("columns", line, line)])
    assert without_ids(tree_of(markup)) == [node("columns", line, line)]

    single = edited(markup, "remove", first(tree_of(markup), "column_line")["id"])
    assert without_ids(tree_of(single)) == [node("columns", *line["children"])]
    assert "column-line" not in written(without_ids(tree_of(single)), column_lines=False)
    with pytest.raises(ToolError, match=r"needs Magento 2\.4\.5"):
        written([node("columns", line, line)], column_lines=False)


def test_the_headers_of_tabs_follow_their_tabs():
    def headers(markup):
        links = re.findall(r'href="#(\w+)" class="tab-title"><span class="tab-title">(\w+)', markup)
        assert links == re.findall(r' id="(\w+)" data-tab-name="(\w+)"', markup)
        return "".join(name for _, name in links)

    markup = written([node("tabs", node("tab", name="A"), node("tab", name="B"))])
    a, b = (each["id"] for each in tree_of(markup)[0]["children"])

    assert headers(edited(markup, "update", a, {"name": "C"})) == "CB"
    assert headers(edited(markup, "move", b, before=a)) == "BA"
    assert headers(edited(markup, "insert", [node("tab", name="N")], after=a)) == "ANB"
    assert headers(edited(markup, "remove", a)) == "B"


def test_a_preview_names_each_node_that_changes():
    layout = read_layout(
        written([node("row", node("heading", text="Hi"), words("A"), words("B"), node("divider"))])
    )
    [row] = tree_of(layout.markup)
    heading, a, b, divider = row["children"]
    row["children"] = [a, b, heading | {"level": 1}, words("C")]

    assert differences(wanted_root(layout, [row])) == [
        f"Moves heading 'Hi' {heading['id']} to position 3 of row {row['id']}.",
        f"Changes heading 'Hi' {heading['id']}: level from the default to 1.",
        f'Adds text at position 4 of row {row["id"]}: html "<p>C</p>".',
        f"Removes divider {divider['id']}.",
    ]


def test_values_are_taken_as_people_write_them():
    given = node(
        "row",
        node("video", url="https://youtu.be/aqz-KE-bpKQ?si=x&start=5", max_width="300px"),
        node("image", image='{{media url="a/b.png"}}', link={"page_id": "4"}, caption=""),
        background_color="RGB(255, 0, 0)",
        padding=[8, 16],
        margin="30px 0",
    )
    assert without_ids(tree_of(written([given]))) == [
        node(
            "row",
            node("video", url="https://www.youtube.com/embed/aqz-KE-bpKQ?start=5", max_width=300),
            node("image", image="a/b.png", link={"page_id": 4}),
            background_color="#ff0000",
            padding=[8, 16, 8, 16],
            margin=[30, 0, 30, 0],
        )
    ]


@pytest.mark.parametrize("name", KINDS)
def test_each_example_can_be_written(name):
    example = {"type": name, **KINDS[name].example}
    parents = {
        "column": "columns",
        "column_line": "columns",
        "tab": "tabs",
        "slide": "slider",
        "button": "buttons",
    }
    example = node(parents[name], example, example) if name in parents else example
    assert first(tree_of(written([example if name == "row" else node("row", example)])), name)


@pytest.mark.parametrize(
    ("child", "said"),
    [
        (
            node("row"),
            r"row at layout\[0\].children\[0\] cannot be in row at layout\[0\]. It belongs in: the top",
        ),
        (node("button", text="Go"), "button 'Go' at .* It belongs in: buttons"),
        (node("divider", words("A")), "text at .* cannot be in divider at"),
        (node("tabs"), "tabs at .* needs at least one tab"),
        (node("headline"), "unknown type 'headline'. Did you mean heading"),
        ("heading", "must be an object"),
        ({"text": "A"}, "needs a `type`"),
        ({"id": "0123abcd"}, "has no node '0123abcd'"),
        (node("heading"), "needs `text`"),
        (node("heading", text="A", colour="red"), "has no field 'colour'"),
        (node("heading", text="A", level=True), "`level` must be a number from 1 to 6"),
        (node("heading", text=["A"]), "`text` must be plain text"),
        (node("heading", text="A", border_color="red}</style>"), "`border_color` must be"),
        (node("heading", text="A", classes='a" onclick="b'), "`classes` must be"),
        (node("divider", padding=[0, -1]), "`padding` must be px from 0"),
        (node("buttons", node("button", text="A", border_radius=51)), "from 0 to 50"),
        (node("map", locations=[{"name": "Pole", "latitude": 90, "longitude": 0}]), "`locations` must be"),
        (node("text", html="</div><p>Out</p>"), "</div> does not close"),
        (node("text", html="<table><tr><td>In"), "<table> is never closed"),
        (node("text", html="<!-- on"), "a comment is never closed"),
        (node("text", html="<style>p{}</style>"), "use an html node"),
        (node("image", image="a.png}}{{config path=a}}.png"), "a path in the media folder"),
        (node("image", image="https://shop.example/a.png"), "a path in the media folder"),
        (node("image", image="a.png", link="java\tscript:a()"), "`link` must be"),
        (node("image", image="a.png", link="JavaScript:a()"), "`link` must be"),
        (node("image", image="a.png", link="%7B%7B%22a%7D%7D"), "`link` must be"),
        (node("image", image="a.png", new_tab=True), "`new_tab` needs `link`"),
        (node("video", url="https://shop.example/page"), "YouTube or Vimeo"),
        (node("banner", link="/a", html='<a href="/b">B</a>'), "cannot hold a link"),
        (node("products"), "exactly one of"),
        (node("products", skus=['A" template="x']), "`skus` must be"),
        (node("products", category_id=3, autoplay=True), "needs the appearance carousel"),
        (node("columns", node("column", width=50), node("column", width=25)), "must add up to 100"),
        (node("columns", node("column", width=41), node("column")), "whole cells"),
        (node("unknown", markup="</div></div><div>"), "unknown at .* does not stand on its own"),
    ],
)
def test_what_the_editor_could_not_hold_is_refused_by_name(child, said):
    with pytest.raises(ToolError, match=said):
        written([node("row", child, node("divider"))])


def test_edits_that_make_no_sense_are_refused():
    editor = Editor(read_layout(THEIRS))
    with pytest.raises(ToolError, match="beside or into itself"):
        editor.move(IDS["row"], after=IDS["heading"])
    with pytest.raises(ToolError, match="cannot set `type`"):
        editor.update(IDS["heading"], {"type": "text"})
    editor.remove(IDS["row"])
    with pytest.raises(ToolError, match="removed by an earlier edit"):
        editor.update(IDS["heading"], {"level": 1})


def test_a_border_that_the_editor_would_change_is_warned_of():
    row = node("row", node("products", category_id=4, border_color="rgba(0,0,0,0.5)"))
    empty = read_layout("")
    [warning] = write_layout(empty, wanted_root(empty, [row])).warnings
    assert warning.endswith("which the next save in Page Builder makes solid.")
