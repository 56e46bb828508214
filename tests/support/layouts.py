"""A landing page with every content type, and ways to look at a tree."""

from server.layouts.editing import Editor
from server.layouts.reading import read_layout
from server.layouts.tree import as_json, wanted_root
from server.layouts.writing import write_layout

HERO, TALL = "wysiwyg/home/home-main.jpg", "wysiwyg/home/home-pants.jpg"  # of Luma's sample data
CHEAP = {"attribute": "price", "operator": "<", "value": "20"}
AWKWARD = 'Tom & Jerry\'s <b>"sale"</b> {{config path="web/unsecure/base_url"}} é'


def node(kind, *children, **fields):
    return {"type": kind, **fields, **({"children": list(children)} if children else {})}


def words(text):
    return node("text", html=f"<p>{text}</p>")


def landing_page():
    """As a read shows it: no field at its default, and every column with its width."""
    hero = node(
        "banner",
        html="<h2>Summer sale</h2>",
        link={"category_id": 3},
        button_text="Shop now",
        overlay_color="rgba(255,255,255,0.6)",
        background_image=HERO,
        background_mobile_image=TALL,
        background_position="center center",
        min_height=420,
        align="center",
    )
    slider = node(
        "slider",
        node("slide", name="First", html="<h2>New in</h2>", background_color="#f4efe6", padding=40),
        node(
            "slide",
            appearance="collage-right",
            html="<p>Made to move</p>",
            background_image=HERO,
            button_text="More",
            button_style="secondary",
            button_on_hover=True,
            overlay_color="#ffffff",
            overlay_on_hover=True,
            link="/gear.html?a=1&b=2",
            new_tab=True,
        ),
        show_arrows=True,
        infinite_loop=True,
    )
    columns = node(
        "columns",
        node(
            "column",
            node("image", image=TALL, alt=AWKWARD, caption="Pants", link={"product_id": 1}, border_radius=8),
            width=33.33,
            margin=[None, 10, None, None],
        ),
        node(
            "column",
            node("heading", text=AWKWARD, level=3, classes="promo-title"),
            node("text", html='<p>Up to <strong>40% off</strong>. <a href="/sale.html">See all</a></p>'),
            node(
                "buttons",
                node("button", text="About us", link={"page_id": 5}),
                node("button", text="Contact", style="secondary", link="{{store url='contact'}}"),
                node("button", text="Soon", style="link"),
                same_width=True,
            ),
            appearance="align-center",
            width=66.67,
            padding=20,
        ),
    )
    tabs = node(
        "tabs",
        node("tab", node("products", category_id=4, count=4, sort="name_ascending"), name="Bags"),
        node(
            "tab",
            node("products", appearance="carousel", skus=["24-MB01", "24-MB04"], show_arrows=True),
            name="Picks & more",
        ),
        node(
            "tab",
            node("products", conditions=[CHEAP], sort="price_high_to_low"),
            node(
                "columns", node("column", words("Left"), width=50), node("column", words("Right"), width=50)
            ),
            name="Under 20",
        ),
        navigation_align="center",
        active_tab=0,
    )
    shop = {"name": 'Our "flagship"', "city": "Amsterdam", "latitude": 52.37, "longitude": 4.89}
    return [
        node("row", hero, appearance="full-bleed"),
        node(
            "row",
            node("heading", text="Everything for the summer", level=1, align="center", margin=[20, 0, 20, 0]),
            columns,
            node("divider", color="#ff0000", thickness=2, width="50%", align="center"),
            tabs,
        ),
        node(
            "row",
            slider,
            node("video", url="https://www.youtube.com/embed/aqz-KE-bpKQ", max_width=480, align="center"),
            node("video", url="https://shop.example/media/sale.mp4", autoplay=True, hidden=True),
            node("map", locations=[shop], height=200),
            appearance="full-width",
            background_color="#eef3f7",
            padding=[30, 10, 30, 10],
            border="solid",
            border_color="#123456",
            border_width=1,
        ),
        node(
            "row",
            node("block", block_id=1),
            node(
                "html",
                html='<p class="note">Prices &amp; VAT <img src="{{media url=' + TALL + '}}" width="40"></p>',
            ),
            node("buttons", node("button", text="Top", link="#top"), appearance="stacked"),
            min_height="20vh",
            vertical_align="center",
        ),
    ]


def walk(nodes):
    for each in nodes:
        yield each
        yield from walk(each.get("children", ()))


def without_ids(nodes):
    return [
        {
            name: without_ids(value) if name == "children" else value
            for name, value in each.items()
            if name != "id"
        }
        for each in nodes
    ]


def first(nodes, kind):
    return next(each for each in walk(nodes) if each["type"] == kind)


def tree_of(markup):
    return [as_json(each) for each in read_layout(markup).root.children]


def written(tree, over="", **options):
    layout = read_layout(over)
    return write_layout(layout, wanted_root(layout, tree), **options).markup


def edited(markup, action, *arguments, **place):
    editor = Editor(layout := read_layout(markup))
    getattr(editor, action)(*arguments, *["nodes"] * (action == "insert"), **place)
    return write_layout(layout, editor.root).markup
