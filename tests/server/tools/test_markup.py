import pytest

from server.tools.markup import code_in, new_code

BLOCK = (
    r'{{widget type="Magento\Cms\Block\Widget\Block" '
    'template="widget/static_block/default.phtml" block_id="2"}}'
)


@pytest.mark.parametrize(
    "html",
    [
        "<SCRIPT src=a.js></SCRIPT>",
        "<img src=x onerror=go()>",
        "<img/src=x/ onerror=go()",
        '<a href=" java\tscript&#58;go()">a</a>',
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
        "S<M, {{ 1 }} and 50%",
    ],
)
def test_what_page_builder_writes_is_not_code(html):
    assert code_in(html) == []


def test_only_what_was_not_there_is_new():
    before = '<p onclick="a()">x</p>\r\n<script>\r\nb()</script>{{config path="c"}}'
    assert new_code(before, "{{config path=\"c\"}}<script>\nb()</script><p class=d onclick='a()'>y</p>") == []
    for old, new in (("a()", "e()"), ("b()", "b();e()"), ("<script>", "<script src=e>"), ('"c"', '"e"')):
        assert len(new_code(before, before.replace(old, new))) == 1
