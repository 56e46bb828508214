import json

import pytest

from server.magento import errors
from tests.support.shared import shared_file


def explain(status, **answer):
    return errors.explain(status, json.dumps(answer).encode())


@pytest.mark.parametrize(
    ("message", "parameters", "sentence"),
    [
        ('No "%1" in %2.', ["hat", 7], 'No "hat" in 7.'),
        ("%2 before %1", ["a", "b"], "b before a"),
        ("%1 and %10", list("abcdefghij"), "a and j"),
        ("%field = %fieldValue", {"field": "id", "fieldValue": 4}, "id = 4"),
        ("Invalid %fieldName = %fieldValue.", ["SKU", "x"], "Invalid SKU = x."),
        ("%1 then %2", ["%2", "b"], "%2 then b"),
        ("%1 and %2", ["only one"], "only one and %2"),
        ("Over 100% of %1", None, "Over 100% of %1"),
    ],
)
def test_placeholders_are_filled(message, parameters, sentence):
    assert errors.fill(message, parameters) == sentence


@pytest.mark.parametrize(
    ("status", "message", "parameters", "kind", "words"),
    [
        (400, "%1 is too big", [9], errors.Refused, "Magento refused: 9 is too big"),
        (404, "No page %1.", [9], errors.NotFound, "No page 9."),
        (404, "Request does not match any route.", None, errors.NoSuchRoute, "module"),
        (401, "Kein Zugriff auf %resources.", {"resources": "A::b"}, errors.MissingPermission, "A::b"),
        (401, "The signature is invalid.", None, errors.BadSignature, "consumer secret"),
        (401, "An error occurred validating the nonce", None, errors.BadCredentials, "clocks"),
        (401, "Specified token does not exist", None, errors.BadCredentials, "token does not exist"),
        (500, "Internal Error. Report ID: webapi-1", None, errors.Crashed, "webapi-1"),
        (504, "Endpoint request timed out", None, errors.NoAnswer, "504"),
    ],
)
def test_magentos_own_refusals(status, message, parameters, kind, words):
    error = explain(status, message=message, parameters=parameters)
    assert type(error) is kind
    assert words in str(error)


@pytest.mark.parametrize(
    ("status", "body", "kind", "words"),
    [
        (503, b"<p>Down for Maintenance</p>", errors.Unreachable, "maintenance mode"),
        (503, b"<h1>Backend fetch failed</h1>", errors.NoAnswer, "proxy"),
        (502, b"<h1>Bad Gateway</h1>", errors.NoAnswer, "proxy"),
        (500, b"Fatal error in /var/www/secret.php", errors.Crashed, "PHP log"),
        (403, b"<h1>Blocked</h1>", errors.Unreachable, "proxy or firewall"),
        (401, b'["not", "Magento"]', errors.Unreachable, "proxy or firewall"),
        (414, b"<h1>Too Large</h1>", errors.Refused, "too large"),
        (429, b"", errors.Unreachable, "limits our requests"),
        (200, b"<html>Checking your browser</html>", errors.Crashed, "web page instead of JSON"),
    ],
)
def test_pages_are_named_and_never_quoted(status, body, kind, words):
    error = errors.explain(status, body)
    assert type(error) is kind
    assert words in str(error)
    assert "<" not in str(error)
    assert "secret" not in str(error)


@pytest.mark.parametrize(
    ("location", "named"),
    [
        ("https://www.shop.example/rest/all/V1/customers/search?email=a", "https://www.shop.example."),
        ("https://login.example/?next=a", "https://login.example/."),
        ("/rest/all/V1/modules/", "another address."),
        (None, "another address."),
    ],
)
def test_a_redirect_names_its_target_without_the_request(location, named):
    assert f"redirects to {named} Set the store URL" in str(errors.explain(301, b"", location))


def test_each_of_several_errors_is_told():
    listed = [{"message": '"%fieldName" is required.', "parameters": {"fieldName": name}} for name in "ab"]
    error = explain(400, message="Input exceptions.", errors=listed)
    assert str(error) == 'Magento refused: Input exceptions. "a" is required. "b" is required.'


def test_a_long_or_odd_answer_gives_one_short_line():
    error = explain(400, message="line\n" * 1000, errors=5, trace="#0 /var/www/index.php")
    assert str(error).startswith("Magento refused: line line")
    assert len(str(error)) < 700


def test_every_recorded_failure_becomes_a_whole_sentence():
    steps = [
        step
        for file in shared_file("magento/exchanges").glob("*.json")
        for step in json.loads(file.read_text())
        if step["status"] >= 400 and step["path"].startswith("/rest/")
    ]
    assert len(steps) > 100
    for step in steps:
        answer = step["response"]
        body = answer if isinstance(answer, str) else json.dumps(answer)
        error = errors.explain(step["status"], body.encode())
        assert not any(mark in str(error) for mark in ("%1", "%2", "%field", "%max", "<html")), step["note"]
        # Magento itself answered each of these, so none may be blamed on a proxy.
        assert "proxy" not in str(error), step["note"]
