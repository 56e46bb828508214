"""The official conformance suite and Inspector, against a real daemon."""

import json
import re
import socket
import sys
from fnmatch import fnmatch

import httpx2
import pytest

from server import app
from server.db.connection import connected
from tests.server.mcp.relay import adding_token
from tests.support.daemon import running_daemon
from tests.support.mcp_tools import run_tool, started_tool
from tests.support.pairing_page import pairing_code, status_url
from tests.support.server import add_admin

# By reason, as `scenario` or `scenario:check`. Any other failure or warning fails the test.
NOT_APPLICABLE = {
    "these ask for the suite's own resources and prompts by name": [
        "resources-read-*",
        "resources-templates-read",
        "prompts-get-*",
        "completion-complete",
        "input-required-result-non-tool-request",
    ],
    "a subscription to a resource would hold a worker": ["resources-subscribe", "resources-unsubscribe"],
    "we offer no tasks, an optional extension": ["tasks-*"],
    "we offer no logging, which is deprecated": [
        "logging-set-level",
        "tools-call-with-logging",
        "server-stateless:sep-2575-server-no-log-without-loglevel",
    ],
    "results are JSON text, never media": [
        "tools-call-image",
        "tools-call-audio",
        "tools-call-embedded-resource",
        "tools-call-mixed-content",
    ],
    "we keep no session, and a call's answer is one document, never a stream": [
        "tools-call-with-progress",
        "server-sse-multiple-streams:server-sse-multiple-streams-session",
        "server-sse-polling:server-sse-polling-session",
        "server-stateless:sep-2575-http-server-no-independent-requests-on-stream",
    ],
    "in the handshake era, asking the user takes a session": ["tools-call-elicitation", "elicitation-*"],
    "we never ask for sampling or roots, and no tool needs a capability": [
        "tools-call-sampling",
        "input-required-result-basic-sampling",
        "input-required-result-basic-list-roots",
        "input-required-result-multiple-input-requests",
        "input-required-result-capability-check",
        "server-stateless:sep-2575-server-rejects-undeclared-capability",
        "server-stateless:sep-2575-missing-capability-http-400",
    ],
    "these need tools that put the suite's own questions; ours is only ever consent to a change": [
        "input-required-result-basic-elicitation",
        "input-required-result-request-state",
        "input-required-result-multi-round",
        "input-required-result-missing-input-response",
        "input-required-result-result-type",
        "input-required-result-tampered-state",
        "input-required-result-ignore-extra-params",
    ],
    "our schemas avoid $defs and $ref, which some clients reject": ["json-schema-2020-12"],
    "no argument is mirrored in a header": ["http-custom-header-server-validation"],
}
IN_BOTH_ERAS = ["tools-list", "tools-call-simple-text", "tools-call-error", "dns-rebinding-protection"]
IN_BOTH_ERAS += ["resources-list", "prompts-list"]
MUST_PASS = {
    "2026-07-28": [
        *IN_BOTH_ERAS,
        "server-stateless",
        "http-header-validation",
        "caching",
        "sep-2164-resource-not-found",
    ],
    "2025-11-25": [*IN_BOTH_ERAS, "server-initialize", "ping"],
}
SCHEMA_CHECK = "wire-schema-valid"  # the suite adds it to each scenario


def checks_in(folder):
    """Each with its `scenario`."""
    return [
        check | {"scenario": re.fullmatch(r"(?:server-)?(.+)-\d{4}-.+Z", path.parent.name)[1]}
        for path in folder.glob("**/checks.json")
        for check in json.loads(path.read_text())
    ]


def excuses(check):
    names = (check["scenario"], f"{check['scenario']}:{check['id']}")
    patterns = (pattern for each in NOT_APPLICABLE.values() for pattern in each)
    return {p for p in patterns if check["id"] != SCHEMA_CHECK and any(fnmatch(name, p) for name in names)}


def test_the_server_scenarios_of_both_eras(mcp_daemon, tmp_path):
    program = (sys.executable, "-m", "tests.server.mcp.suite_tools")
    with (
        running_daemon(mcp_daemon.database_url, mcp_daemon.store, program, rate_limit=0) as daemon,
        adding_token(daemon.port, mcp_daemon.token) as port,
    ):
        for revision in MUST_PASS:
            options = ("--url", f"http://127.0.0.1:{port}/mcp", "--requirements", revision, "-o", revision)
            run_tool("conformance", "server", *options, home=tmp_path)

    for revision, scenarios in MUST_PASS.items():
        passed = [c for c in checks_in(tmp_path / revision) if c["status"] == "SUCCESS"]
        assert {check["scenario"] for check in passed if check["id"] != SCHEMA_CHECK} >= set(scenarios)
    faults = [check for check in checks_in(tmp_path) if check["status"] in ("FAILURE", "WARNING")]
    assert [fault for fault in faults if not excuses(fault)] == []
    needed = {pattern for fault in faults for pattern in excuses(fault)}
    assert needed == {pattern for each in NOT_APPLICABLE.values() for pattern in each}


async def test_the_authorization_server_scenarios(mcp_daemon, tmp_path):
    async with connected(mcp_daemon.database_url) as db:
        await add_admin(db, "ada")
    approval = ("--admin", "ada", "--scope", "read", "--yes")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with httpx2.Client(base_url=mcp_daemon.url, trust_env=False, verify=False, timeout=60) as http:
        client = http.post("/register", json={"redirect_uris": [f"http://127.0.0.1:{port}/callback"]}).json()
        options = ("--url", mcp_daemon.url, "--resource", mcp_daemon.mcp_url, "-p", port, "-o", "results")
        options += ("--client-id", client["client_id"])
        with started_tool("conformance", "authorization", *options, home=tmp_path) as suite:
            url = next(found[0] for line in suite.stdout if (found := re.search(r"\S+/authorize\?\S+", line)))
            page = http.get(url).text
            mcp_daemon.cli("pair", pairing_code(page), *approval)
            http.get(status_url(page), follow_redirects=True)
            output = suite.communicate(timeout=60)

    assert suite.returncode == 0, output
    passed = {check["id"] for check in checks_in(tmp_path) if check["status"] == "SUCCESS"}
    assert passed >= {"authorization-server-metadata", "authorization-code-grant"}
    assert not [check for check in checks_in(tmp_path) if check["status"] in ("FAILURE", "WARNING")]


@pytest.mark.parametrize("era", ["modern", "legacy"])
def test_inspector_finds_every_schema_portable_and_calls_a_tool(mcp_daemon, tmp_path, era):
    def inspect(*request):
        done = run_tool(
            *("mcp-inspector", "--cli", f"{mcp_daemon.mcp_url}?profile=all", "--protocol-era", era),
            *("--stored-auth-only", "--header", f"Authorization: Bearer {mcp_daemon.token}"),
            *("--format", "json", "--method", *request),
            home=tmp_path,
        )
        assert (done.returncode, done.stderr) == (0, "")
        answer = json.loads(done.stdout)
        assert answer.keys() == {"result"}  # a finding, even a warning, would be a second key
        return answer["result"]

    assert [tool["name"] for tool in inspect("tools/list", "--strict")["tools"]] == list(app.catalogue())
    assert inspect("tools/call", "--tool-name", "list_stores")["structuredContent"]["items"]
