"""How each assistant is pointed at this server, in its own format, and how it then signs in."""

import json
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from ipaddress import IPv4Network
from pathlib import Path
from typing import Any

import oauth
from server.settings import config_path

_NAME = "storehand"  # short, since clients put it before every tool's name


@dataclass(frozen=True)
class Target:
    url: str
    client_id: str | None = None  # of a client that an admin created
    sends_key: bool = False


@dataclass(frozen=True)
class Step:
    text: str
    to_copy: str = ""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    steps: Callable[[Target], list[Step]]
    callbacks: Sequence[str]
    document: str | None  # its own client id; without one it must register
    hosted: bool = False  # it calls from its maker's servers
    network: IPv4Network | None = None  # theirs, where it is one
    port: int | None = None  # the only one that it calls
    origin: str | None = None
    can_send_key: bool = True
    may_drop_key: bool = False  # by public reports
    later_callbacks: Sequence[str] = ()  # that its maker may move to


def _claude(target: Target) -> list[Step]:
    steps = [
        Step(
            "Open Customize, Connectors, and choose Add custom connector. On a Team or Enterprise plan, "
            "an owner does this under Organization settings."
        ),
        Step("Give it a name, and this URL:", target.url),
    ]
    if target.client_id:
        text = "Under Advanced settings, use your own OAuth client. Enter its secret and this ID:"
        steps.append(Step(text, target.client_id))
    if target.sends_key:
        text = "Under Advanced settings, add a request header whose value is the connector key, named:"
        steps.append(Step(text, oauth.KEY_HEADER))
    return [*steps, Step("Choose Add, and then Connect.")]


def _claude_code(target: Target) -> list[Step]:
    command = ["claude", "mcp", "add", "--transport", "http", "--scope", "user", _NAME, target.url]
    text = "Run this"
    if target.sends_key:
        # After the name and the URL, which it would take for more headers.
        command += ["--header", f"{oauth.KEY_HEADER}: CONNECTOR_KEY"]
        text += ", with the key in place of CONNECTOR_KEY"
    if target.client_id:
        command += ["--client-id", target.client_id, "--client-secret"]
        text += ", and enter the client's secret when it asks"
    return [
        Step(f"{text}:", shlex.join(command)),
        Step(f"In Claude Code, run /mcp, choose {_NAME} and authenticate."),
    ]


def _chatgpt(target: Target) -> list[Step]:
    steps = [
        Step(
            "On the web, open Settings, Apps, Advanced settings, and switch on Developer mode. In a "
            "workspace, an admin must allow that first. Not every plan lets it make changes."
        ),
        Step("Choose Create app. Give it a name, OAuth as its authentication, and this URL:", target.url),
    ]
    if target.client_id:
        text = "In the advanced OAuth settings, choose a user-defined client. Enter its secret and this ID:"
        steps.append(Step(text, target.client_id))
    return [*steps, Step("Choose Create.")]


def _cursor(target: Target) -> list[Step]:
    server: dict[str, Any] = {"url": target.url}
    secrets = []
    if target.client_id:
        server["auth"] = {"CLIENT_ID": target.client_id, "CLIENT_SECRET": "${env:CLIENT_SECRET}"}
        secrets.append("the client's secret in CLIENT_SECRET")
    if target.sends_key:
        server["headers"] = {oauth.KEY_HEADER: "${env:CONNECTOR_KEY}"}
        secrets.append("the connector key in CONNECTOR_KEY")
    where = "Add this to ~/.cursor/mcp.json, or to a project's .cursor/mcp.json:"
    steps = [Step(where, _json(mcpServers={_NAME: server}))]
    if secrets:
        steps.append(Step(f"In Cursor's environment, put {' and '.join(secrets)}."))
    return [*steps, Step(f"In Cursor's MCP settings, choose Connect beside {_NAME}.")]


def _vs_code(target: Target) -> list[Step]:
    server: dict[str, Any] = {"type": "http", "url": target.url}
    file: dict[str, Any] = {"servers": {_NAME: server}}
    if target.client_id:
        server["oauth"] = {"clientId": target.client_id}
    if target.sends_key:
        server["headers"] = {oauth.KEY_HEADER: "${input:connector-key}"}
        prompt = {"type": "promptString", "id": "connector-key", "description": "Storehand's connector key"}
        file["inputs"] = [prompt | {"password": True}]
    where = "Run the command MCP: Open User Configuration, or open .vscode/mcp.json, and add this:"
    steps = [Step(where, _json(**file))]
    if target.client_id:
        steps.append(Step("Choose Set Client Secret above clientId (VS Code 1.122 or later), and enter it."))
    return [*steps, Step(f"Choose Start above {_NAME}, and allow it to sign in.")]


def over_stdio(admin: str, state_dir: Path) -> list[Step]:
    """For Claude Desktop beside a server that only this machine can reach."""
    program = Path(sys.executable).with_name("storehand")
    command = [str(program)] if program.exists() else [sys.executable, "-m", "server"]
    if config_path().exists():
        command += ["--config", str(config_path().absolute())]
    server = {
        "command": command[0],
        "args": [*command[1:], "stdio", "--admin", admin, "--scope", "read"],
        "env": {"STOREHAND_STATE_DIR": str(state_dir.absolute())},
    }
    return [
        Step(
            "Open Settings, Developer, Edit Config, and add this to claude_desktop_config.json:",
            _json(mcpServers={_NAME: server}),
        ),
        Step("Under env, add any other STOREHAND_ variables that the daemon was started with."),
        Step("Restart Claude Desktop. It starts Storehand itself, with no pairing."),
    ]


def _json(**members: Any) -> str:
    return json.dumps(members, indent=2, ensure_ascii=False)


_CLAUDE = Recipe(
    name="claude.ai",
    steps=_claude,
    callbacks=oauth.DEFAULT_REDIRECT_URIS[:1],
    later_callbacks=oauth.DEFAULT_REDIRECT_URIS[1:],
    document="https://claude.ai/oauth/mcp-oauth-client-metadata",
    hosted=True,
    network=IPv4Network("160.79.104.0/21"),
    port=443,
    origin="https://claude.ai",
)

RECIPES = {
    "claude": _CLAUDE,
    "claude-code": Recipe(
        name="Claude Code",
        steps=_claude_code,
        callbacks=["http://localhost/callback"],
        document="https://claude.ai/oauth/claude-code-client-metadata",
    ),
    "claude-desktop": replace(_CLAUDE, name="Claude Desktop"),  # its connectors are claude.ai's
    "chatgpt": Recipe(
        name="ChatGPT",
        steps=_chatgpt,
        callbacks=["https://chatgpt.com/connector_platform_oauth_redirect"],
        document="https://chatgpt.com/oauth/client.json",
        hosted=True,
        can_send_key=False,
    ),
    "cursor": Recipe(
        name="Cursor",
        steps=_cursor,
        callbacks=[
            "cursor://anysphere.cursor-mcp/oauth/callback",
            "https://www.cursor.com/agents/mcp/oauth/callback",
            "http://localhost/callback",
        ],
        document=None,
        may_drop_key=True,
    ),
    "vs-code": Recipe(
        name="VS Code",
        steps=_vs_code,
        callbacks=["http://127.0.0.1/", "https://vscode.dev/redirect"],
        document="https://vscode.dev/oauth/client-metadata.json",
    ),
}
