import json
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server.demo.rest import auth as verifier
from server.magento.signing import (
    BearerToken,
    Dialect,
    IntegrationKeys,
    Signable,
    authorization,
    encode_query,
    signed_parameters,
)
from tests.support.shared import shared_file

OLD, NEW = Dialect.UP_TO_2_4_7, Dialect.FROM_2_4_8
KEYS = IntegrationKeys("consumer", "consumer-secret", "token", "token-secret")


def get(path, query=None):
    return Signable("GET", "https://shop.example", path, query or {})


@pytest.mark.parametrize("dialect", Dialect)
def test_recorded_vectors(dialect):
    signing = json.loads(shared_file("magento/signing.json").read_text())
    keys = IntegrationKeys(*signing["made_up_keys"].values())
    assert signing["vectors"]
    for vector in signing["vectors"]:
        newer = vector["by_the_source_of_2.4.8"]
        expected = newer if dialect is NEW and newer != "same" else vector
        query = {name: str(value) for name, value in vector["query"].items()}
        request = Signable(vector["method"], vector["origin"], vector["path"], query)
        oauth = signed_parameters(keys, request, dialect, signing["nonce"], signing["timestamp"])
        assert oauth.pop("oauth_signature") == expected["signature"], vector["note"]
        assert request.base_string(dialect, oauth) == expected["base_string"]
        assert request.depends_on_dialect == (newer != "same")


@pytest.mark.parametrize(
    ("sent", "signed_up_to_2_4_7"),
    [
        ("/A%2FB%201", "/A/B%201"),
        ("/A%2BB", "/A+B"),
        ("/%C3%84%2520%C3%A9", "/%C3%84%20%C3%A9"),
        ("/50%25", "/50%25"),
        ("/%74ypes", "/types"),
        ("/a%3fb", "/a%3Fb"),
    ],
)
def test_only_the_older_dialect_decodes_the_path(sent, signed_up_to_2_4_7):
    for dialect, path in ((OLD, signed_up_to_2_4_7), (NEW, sent)):
        assert get(sent).base_string(dialect, {}) == f"GET&{quote(f'https://shop.example{path}', safe='')}&"


def test_the_dialects_sort_index_ten_differently():
    request = get("/", {"f[10]": "", "f[2]": ""})
    assert request.base_string(OLD, {}).endswith("&f%255B2%255D%3D%26f%255B10%255D%3D")
    assert request.base_string(NEW, {}).endswith("&f%255B10%255D%3D%26f%255B2%255D%3D")
    assert not get("/", {"f[9]": "", "f[2]": ""}).depends_on_dialect


@given(
    sku=st.text("aZ09 %+/&é#2F", min_size=1),
    query=st.dictionaries(st.integers(0, 30).map("f[{}][value]".format), st.text()),
)
def test_agrees_with_the_demo_stores_own_verifier(sku, query):
    request = get(f"/rest/all/V1/products/{quote(sku, safe='')}", query)
    for dialect, version in ((OLD, "2.4.6"), (NEW, "2.4.8")):
        oauth = signed_parameters(KEYS, request, dialect, "nonce", 1_800_000_000)
        signature = oauth.pop("oauth_signature")
        text = verifier.base_string("GET", request.origin, request.path, query | oauth, version)
        assert signature == verifier.signature(text, KEYS)


def test_a_space_is_never_sent_as_a_plus():
    assert encode_query({"a b": "c d+é"}) == "a%20b=c%20d%2B%C3%A9"


def test_each_header_has_its_own_nonce_and_no_secret():
    headers = [authorization(KEYS, get("/"), OLD) for _ in range(2)]
    first, second = (dict(re.findall(r'(\w+)="([^"]*)"', header)) for header in headers)
    assert first["oauth_nonce"] != second["oauth_nonce"]
    assert (first["oauth_consumer_key"], first["oauth_token"]) == ("consumer", "token")
    assert first["oauth_signature_method"] == "HMAC-SHA256"
    assert "secret" not in headers[0]


def test_a_bearer_token_is_sent_as_it_is():
    assert authorization(BearerToken("abc.def"), get("/"), OLD) == "Bearer abc.def"


def test_credentials_do_not_print():
    assert (repr(KEYS), repr(BearerToken("abc"))) == ("IntegrationKeys()", "BearerToken()")
