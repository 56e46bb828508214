import pytest

from server.errors import ToolError
from server.tools.directives import new_directives
from server.tools.replacing import Replacement, replaced
from server.tools.text_diff import in_brief, text_diff


def replace(text, find, new, **more):
    return replaced("content", text, [Replacement(find=find, replace_with=new, **more)])


def test_a_replacement_is_exact_and_unambiguous():
    assert replace("a b a", " b", "") == "a a"
    assert replace("a b a", "a", "c", everywhere=True) == "c b c"
    assert replace("one\r\ntwo\r\n", "one\ntwo", "1\n2") == "1\r\n2\r\n"
    with pytest.raises(ToolError, match="2 times"):
        replace("a b a", "a", "c")
    with pytest.raises(ToolError, match="nearest line is 'Free Shipping'"):
        replace("Hello\nFree Shipping", "free shipping", "")
    with pytest.raises(ToolError, match="too long"):
        replace("a" * 60_000, "a", "b" * 100, everywhere=True)


def test_a_diff_shows_each_place_and_says_what_it_left_out():
    assert text_diff("title", "Old", "New") == []
    assert text_diff("content", "a\nb\nc\n", "a\nB\nc\nd\n") == [
        "content, line 2:\n- b\n+ B",
        "content, line 4:\n+ d",
    ]
    page = "".join(f"<p>{number}</p>" for number in range(200))
    assert text_diff("content", page, page.replace(">77<", ">x<")) == ["content, line 1:\n- 77</p>\n+ x</p>"]
    [place] = text_diff("content", "a" * 999 + "1" + "b" * 999, "a" * 999 + "2" + "b" * 999)
    assert place.endswith(f"+ …{'a' * 40}2{'b' * 40}…")

    many = text_diff("content", *("".join(f"{n}\n{word}{n}\n" for n in range(50)) for word in "ab"))
    assert many[-1] == "content also changes in 10 more places, not shown."
    [rewritten] = text_diff("content", "a\n" * 30_000, "b\n" * 30_000)
    assert len(rewritten) < 30_000
    assert rewritten.endswith("not shown)")


def test_long_texts_are_told_apart_in_brief():
    assert in_brief("Short") == "Short"
    assert in_brief("a" * 300) != in_brief("a" * 299 + "b")


def test_only_directives_that_run_something_new_count():
    before = '{{trans "Hi %n" n=$name}} {{if a}}x{{/if}}'
    assert (
        new_directives(before, '{{trans "Dear %n"  n=$name}} {{trans "Bye"}} {{if a}}y{{else}}{{/if}}') == []
    )
    for added in ('{{trans "Hi %n" n=$other}}', '{{trans "Hi %n" n=$name |raw}}', '{{block class="A"}}'):
        assert new_directives(before, before + added) == [added]
