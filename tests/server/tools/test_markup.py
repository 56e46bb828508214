import pytest

from server.tools.markup import code_in, new_code
from tests.support.cms import add
from tests.support.content import visit
from tests.support.layouts import node, written

BLOCK = (
    r'{{widget type="Magento\Cms\Block\Widget\Block" '
    'template="widget/static_block/default.phtml" block_id="2"}}'
)
HTML_TYPE = '<div data-content-type="html">'
REPAIRED = f"{HTML_TYPE}a</div>"  # one of these makes Page Builder pass the whole page through libxml
PRODUCTS = (
    r'{{widget type="Magento\CatalogWidget\Block\Product\ProductsList" products_count="1" title="T" '
    'template="product/widget/content/grid.phtml" conditions_encoded="^[^]"}}'
)
# A browser finds no code in any of these as it is stored.
MADE_BY_MAGENTO = [
    f"{HTML_TYPE}&lt;script&gt;go()&lt;/script&gt;</div>",
    f"{HTML_TYPE}&lt;scr</b>ipt&gt;go()&lt;/script&gt;</div>",
    f"{HTML_TYPE}&lt;&#p on\ufffecl&#0;ick=go()&gt;</div>",
    REPAIRED + '<div data-content-type="html&#1;a">&lt;script&gt;go()&lt;/script&gt;</div>',
    f"{HTML_TYPE}&lt;<?</b>p onclick=go()&gt;</div>",
    f"{HTML_TYPE}&lta=&lt;script&gt;go()&lt;/script&gt;</div>",
    f"{HTML_TYPE}<</b>script>go()&lt;/script&gt;</div>",
    HTML_TYPE + '&lt;a href="{{store direct_url=&quot;onclick=&quot;go()}}"&gt;a</div>',
    HTML_TYPE + PRODUCTS.replace('"T"', '"&lt;script&gt;go()&lt;/script&gt;"') + "</div>",
    '<div data-content-type="html" title="%1$s">" onclick="go()</div>',
    REPAIRED + "<script!>go()</script>",
    REPAIRED + '<p a!="b onclick=go() ">a</p>',
    REPAIRED + '<p a=\f"b onclick=go() ">a</p>',
    REPAIRED + "<!-- -\x01-><\x01p onclick=go()>a</p> -->",
    REPAIRED + '<textarea><a title="&lt;!--&lt;/textarea&gt;&lt;p onclick=go()&gt;--&gt;">',
    REPAIRED + "<a href='%7B%7B%22 onclick=go() a=%22%7D%7D'>a</a>",
    REPAIRED + """<a href='&#123;&#123;media url="a onclick=go() b"}}'>a</a>""",
    REPAIRED + "<p>=&quot;%7</b>B%7B%3Cscript%3Ego()%3C/script%3E%7D%7D&quot;</p>",
    '<p a={{media url=a}} b="{{/media}} onclick=go() ">a</p>',
    '<{{media url="a onclick=go() "}}>',
    '<p {{store url="a"}}onclick=go()>a</p>',
    '<p {{store url="a/b/c/d=e"}}onclick=go()>a</p>',
    """<p a='{{store url="a/b/c/'"}} b=' onclick=go() '>a</p>""",
]
# DOMParser runs and loads nothing.
WOULD_RUN = """html => [...new DOMParser().parseFromString(html, "text/html").all]
    .some(each => (each.getAttribute("onclick") ?? (each.matches("script") && each.text)) === "go()")"""


@pytest.mark.parametrize(
    "html",
    [
        "<SCRIPT src=a.js></SCRIPT>",
        "<img src=x onerror=go()>",
        "<img/src=x/ onerror=go()",
        '<a href=" java\tscript&#58;go()">a</a>',
        '<a href="javascript:&nbsp;go()">a</a>',
        "<!--><script>go()</script>-->",
        "<iframe src=https://example.com>",
        '<div data-content-type="html">&lt;script&gt;go()&lt;/script&gt;</div>',
    ],
)
def test_active_markup_is_found(html):
    assert code_in(html)


@pytest.mark.parametrize(
    "html",
    [
        "Learn JavaScript: a script a day",
        "1 < 2 > 0",
        '<p class="on"><a href="/a">on=1</a></p>',
        "&lt;script&gt;",
    ],
)
def test_plain_markup_is_not(html):
    assert not code_in(html)


@pytest.mark.parametrize(
    "html",
    [
        '<noscript><p title="</noscript><img src=x onerror=go()>">',
        '<a href="data:text/html,a">a</a>',
        '<p title="left open',
        "<!-- ko template: go() -->",
        "<style>@import url(//example.com/a.css);</style>",
        '<iframe src="https://www.youtube.com/embed/a" srcdoc="a"></iframe>',
        '<iframe src="https://www.youtube.com.example.com/embed/a"></iframe>',
        '<div data-content-type="html">&#60;img src=x onerror=go()&#62;</div>',
        "<p data-content-type=html><!--</p>-->&lt;script&gt;</p>",
        '<p>a="%7B%7B%3Cscript%3E%7D%7D"</p>',
        '<div data-background-images="{&quot;a&quot;:&quot;\\\\u003c/style&quot;}">',
        '{{block class="A\\B"}}',
        "{{CONFIG path=a/b/c}}",
        "{{block class=A {{media url=a.jpg}}",
        "&#123;&#123;layout handle=a}}",
        '<scr{{trans "ipt"}}>',
        '<img src="{{media url=a&quot;/onerror=&quot;go()}}">',
        '<img src={{media url="a onerror=go()"}}>',
        '<a href="{{store url="javascript://%0Ago()"}}">',
        BLOCK.replace("widget/static_block/default", "other"),
        BLOCK.replace('"2"', '"2" cache_key="a"'),
        BLOCK.replace('"2"', '"2%22 template=%22other"'),
        f"<a title='{BLOCK}'>",
        f"<{BLOCK}script>",
        "{{block class=A&#125;&rcub;",
        "<style>@\\69mport 'a.css';</style>",
        """<div data-slick='{"prevArrow": "a"}'>""",
        '<div data-content-type="tabs"><ul><li><a href="https://example.com/a">a</a></li></ul></div>',
        "<div data-content-type='html'>",
        pytest.param(f'<a href="&#{"0" * 5000}106;avascript:go()">a</a>', id="a long entity"),
        *MADE_BY_MAGENTO,
    ],
)
def test_code_is_found_in_disguise_and_in_directives(html):
    assert code_in(html)


@pytest.mark.parametrize(
    "html",
    [
        BLOCK,
        '<img src="{{media url=&quot;wysiwyg/a b.jpg&quot;}}" alt="JavaScript: a guide">',
        '<a href="{{store url=\'about-us\'}}">a</a> <a href="{{store url=""}}">b</a>',
        "<a href=\"{{widget type='Magento\\Cms\\Block\\Widget\\Page\\Link' page_id='2' "
        "template='Magento_PageBuilder::widget/link_href.phtml' type_name='CMS Page Link'}}\">a</a>",
        '<iframe frameborder="0" allowfullscreen="" src="https://player.vimeo.com/video/1?title=0&amp;a=0">',
        '<div data-content-type="html">&lt;b&gt; &amp;lt;script&amp;gt;</div><p>&lt;script&gt;</p>',
        "<style>#html-body [data-pb-style=A]{color:red}</style>",
        '<a href="{{store url=&quot;about-us&quot;}}">a</a>',
        '<a href="{{store url="search/?q=a&amp;p=2"}}">b</a>',
        '<div data-content-type="tabs"><ul role="tablist"> <li><a href="#A1" class="tab-title">'
        '<span>A</span></a></li></ul><div><a href="https://example.com">a</a></div></div>',
        '<div data-background-images="{\\&quot;desktop_image\\&quot;:\\&quot;{{media url=a.jpg}}\\&quot;}">',
        f'{HTML_TYPE}<p style="width: 50%">Raw, S &lt; M</p>{PRODUCTS}</div>',
        "<style>@media (width > 1px){a{color:red}}</style>",
        '<img alt="A 12&quot; pan" src="a.jpg" ><td nowrap>S&lt;M</td><o:p></o:p>',
        "S<M, {1} and 50%, <ann@example.com>",
    ],
)
def test_what_page_builder_writes_is_not_code(html):
    assert code_in(html) == []
    assert "script" in html or code_in(html, is_block=True) == []


def test_a_block_is_also_read_as_the_html_type_of_a_page_would_decode_it():
    html = "<p>&lt;img src=x onerror=go()&gt;</p>"
    assert (code_in(html), code_in(html, is_block=True)) == ([], [("an event handler", 'onerror="go()"')])


def test_braces_that_would_blank_the_page_are_named():
    assert code_in("Dear {{ name }}") == [("double braces that Magento fails to render", "{{ name }}")]


@pytest.mark.live
@pytest.mark.skipif("not config.getoption('live')", reason="Only a real store renders a page.")
async def test_magento_does_make_code_of_these(store, shop, browser):
    tab = await browser.new_page()
    for html in MADE_BY_MAGENTO:
        page = await add(shop, "page", content=html, page_layout="empty")
        served = (await visit(store, page["identifier"])).text
        await shop.send("DELETE", "cmsPage/{}", page["id"])
        assert [await tab.evaluate(WOULD_RUN, each) for each in (html, served)] == [False, True], html


def test_only_what_was_not_there_is_new():
    before = '<p onclick="a()">x</p>\r\n<script>\r\nb()</script>{{config path="c"}}'
    assert new_code(before, "{{config path=\"c\"}}<script>\nb()</script><p class=d onclick='a()'>y</p>") == []
    for old, new in (("a()", "e()"), ("b()", "b();e()"), ("<script>", "<script src=e>"), ('"c"', '"e"')):
        assert len(new_code(before, before.replace(old, new))) == 1


@pytest.mark.parametrize("operator", ["==", "!=", ">=", "<=", ">", "<", "{}", "!{}", "()", "!()"])
def test_no_comparison_in_a_product_list_is_code(operator):
    condition = {"attribute": "price", "operator": operator, "value": "20"}
    markup = written([node("row", node("products", conditions=[condition]))])
    assert not code_in(markup)
    assert not code_in(markup, is_block=True)
    assert code_in(markup.replace("`20`", "`&lt;b`"))
