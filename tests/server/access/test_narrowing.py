from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server import app
from server.access.narrowing import PROFILES, BadNarrowing, parse_narrowing
from tests.server.access.conftest import TOOLS
from tests.server.mcp.client import refusal_of, rpc


def admitted(query, catalogue):
    narrowing = parse_narrowing(query, catalogue)
    return {name for name, tool in catalogue.items() if narrowing.admits(tool)}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", set(TOOLS)),
        ("profile=all", set(TOOLS)),
        ("profile=support", {"about", "carry_out", "see_order", "hold"}),
        ("profile=content", {"about", "carry_out"}),
        ("domains=prices,+sales,", {"about", "carry_out", "reprice", "see_order", "hold"}),
        ("domains=prices,sales&profile=catalog", {"about", "carry_out", "reprice"}),
        ("domains=prices&domains=sales", {"about", "carry_out"}),
        ("tools=hold,rarely&profile=all", {"hold", "rarely"}),
        ("tools=hold,rarely&domains=sales", {"hold"}),
        ("tools=hold&tools=rarely", set()),
    ],
)
def test_what_a_query_admits(catalogue, query, expected):
    assert admitted(parse_qsl(query), catalogue) == expected


def test_other_parameters_choose_no_slice(catalogue):
    assert not parse_narrowing([("utm_source", "a")], catalogue).chosen
    assert parse_narrowing([("utm_source", "a"), ("profile", "all")], catalogue).chosen


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("profile", "catalogue", "Did you mean 'catalog'"),
        ("profile", "catalog,support", "unknown profile"),
        ("profile", "", "There are: analytics"),
        ("domains", "sales,price", "Did you mean 'prices'"),
        ("domains", ",", "unknown domain"),
        ("tools", "hold,repric", "unknown tool: 'repric'.$"),
        ("tools", "", "unknown tool"),
    ],
)
def test_a_typo_is_refused(catalogue, key, value, said):
    with pytest.raises(BadNarrowing, match=said):
        parse_narrowing([(key, value)], catalogue)


def some_of(names):
    return st.lists(st.sampled_from(sorted(names)), min_size=1, max_size=4).map(",".join)


AREAS = {tool.area for tool in app.catalogue().values()}
parameters = st.one_of(
    st.tuples(st.just("profile"), st.sampled_from(list(PROFILES))),
    st.tuples(st.just("domains"), some_of(AREAS)),
    st.tuples(st.just("tools"), some_of(app.catalogue()).map("list_stores,{}".format)),
)


@given(st.lists(parameters, max_size=3), parameters)
def test_parameters_combine_by_intersection(query, another):
    catalogue = app.catalogue()
    both = admitted(query, catalogue) & admitted([another], catalogue)
    assert admitted([*query, another], catalogue) == both


async def test_a_client_learns_of_a_typo_on_its_first_request_but_only_with_a_token(server, connect):
    assistant = (await connect()).at("profile=catalogue")
    discovery = await assistant.request("server/discover")
    assert refusal_of(discovery) == (400, -32602)
    assert "'catalog'" in discovery.json()["error"]["message"]
    assert refusal_of(await assistant.post({}, rpc("initialize"))) == (200, -32602)
    assert (await server.http.post(assistant.url, json=rpc("initialize"))).status_code == 401
