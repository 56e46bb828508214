import pytest

from workers.messages import BadJson, Refusal, Request, Response, parse_json


def request(body=b"", query="", **headers):
    async def read_body(limit):
        return body

    return Request(
        method="POST",
        path="/",
        query_string=query,
        headers=headers,
        client_address="127.0.0.1",
        listener="public",
        read_body=read_body,
    )


@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"a":', b"}")])
def test_json_may_nest_64_levels(opening, closing):
    assert parse_json(b"[" + opening * 63 + b"1" + closing * 63 + b",[]]")
    for depth in (65, 100_000):
        with pytest.raises(BadJson):
            parse_json(opening * depth + b"1" + closing * depth)


def test_brackets_in_text_are_not_nesting():
    assert parse_json(b'"' + b"[" * 100 + b'"') == "[" * 100


@pytest.mark.parametrize("body", [b"", b"{", b"NaN", b'"\xff"', b'"\\ud800"'])
async def test_invalid_json_is_a_400(body):
    with pytest.raises(BadJson, match="not valid JSON") as caught:
        await request(body).json()
    assert caught.value.status == 400


async def test_fields_keep_their_order_repeats_and_blanks():
    encoded, fields = "a=1+2&b=&a=%C3%84%2B", [("a", "1 2"), ("b", ""), ("a", "Ä+")]
    assert request(query=encoded).query == await request(encoded.encode()).form() == fields


@pytest.mark.parametrize(("body", "reason"), [(b"a=%00", "NUL"), (b"a=1&" * 1001, "at most 1000")])
async def test_fields_that_are_refused(body, reason):
    with pytest.raises(Refusal, match=reason):
        await request(body).form()


def test_a_cookie_is_found_among_malformed_ones():
    found = request(cookie='cart={"a": [1]}; odd; my_session=no; session=a=b').cookie
    assert (found("session"), found("absent")) == ("a=b", None)


def test_responses_name_their_type():
    assert Response.json(["é"], 201, [("A", "b")]) == Response(
        201, '["é"]'.encode(), [("Content-Type", "application/json"), ("A", "b")]
    )
    assert Response.html("é") == Response(200, b"\xc3\xa9", [("Content-Type", "text/html; charset=utf-8")])
    assert Response.see_other("/next") == Response(303, b"", [("Location", "/next")])
