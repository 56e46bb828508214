import pytest

from server.tools.markup import code_in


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
