"""`storehand client`'s rules and safeguards. What they do to requests is tested beside each endpoint."""

import re

from tests.server.console.harness import CLAUDE


def test_each_rule_is_set_kept_and_lifted(storehand):
    def rules():
        rows = (re.split(r"  +", line) for line in storehand("client", "show", CLAUDE).splitlines())
        return [value for _, value in rows][4:10]

    unruled = rules()
    storehand("client", "set", CLAUDE, "--address", "192.0.2.1,2001:db8::/32", "--origin", "none", "--no-key")
    storehand("client", "set", CLAUDE, "--area", "sales", "--second-approval", "replace")
    assert rules() == ["any", "sales", "replace", "192.0.2.1/32, 2001:db8::/32", "none", "not needed"]
    for mistake, words in [
        (("--address", ""), "neither an address"),
        (("--approver", "nobody"), "no admin"),
        ((), "Name a rule"),
    ]:
        assert words in storehand.refusal("client", "set", CLAUDE, *mistake)
    lifted = ("--address", "any", "--origin", "any", "--area", "all", "--approver", "any", "--key")
    storehand("client", "set", CLAUDE, *lifted, "--second-approval", "add")
    assert rules() == unruled


def test_the_safeguards(storehand):
    assert "needs no window" in storehand.refusal("client", "window", "open")
    steps = {"require": "is closed", "open": "open until", "close": "is closed", "waive": "No window"}
    for action, words in steps.items():
        assert words in storehand("client", "window", action)

    assert re.fullmatch(r"shk_\S+\n", storehand("client", "key", "new"))
    assert "was made" in storehand("client", "key")
    storehand("client", "key", "remove")
    assert "no connector key" in storehand("client", "key")

    storehand("client", "addresses", "192.0.2.0/24")
    assert storehand("client", "addresses") == "Allowed addresses: 192.0.2.0/24\n"
    assert storehand("client", "addresses", "any") == "Allowed addresses: any\n"
