"""The rights that a role can be given, in words for whoever chooses among them."""

from collections import defaultdict

from server.access import roles
from server.tools.kit.catalogue import Catalogue

OUR_RIGHTS = {
    roles.PAIR_CLIENTS: "Pair assistants",
    roles.APPROVE_CHANGES: "Approve changes",
    roles.MANAGE_CONNECTIONS: "Manage everyone's connections",
    roles.MANAGE_CLIENTS: "Manage clients",
    roles.MANAGE_TOKENS: "Create static tokens",
    roles.SEE_HISTORY: "See the history",
    roles.SEE_JOBS: "See jobs",
    roles.READ_AUDIT_LOG: "Browse and export the audit log",
    roles.MANAGE_CATALOGUE: "Deny tools in the catalogue",
    roles.STOP_WRITES: "Stop all writes",
    roles.SEE_HEALTH: "See the server's health",
    roles.MANAGE_ADMINS: "Manage local admins",
    roles.MANAGE_ROLES: "Manage local roles",
}


def rights_of_tools(catalogue: Catalogue) -> dict[str, dict[str, list[str]]]:
    """By area, each right with the titles of its tools. One that two areas share is listed once."""
    areas: dict[str, dict[str, list[str]]] = defaultdict(dict)
    titles: dict[str, list[str]] = {}
    for tool in sorted(catalogue.values(), key=lambda tool: tool.writes):
        for right in {tool.right, *tool.more_rights} - OUR_RIGHTS.keys():
            if right and right not in titles:
                titles[right] = areas[tool.area][right] = []
            if right:
                titles[right].append(tool.title)
    return dict(sorted(areas.items()))
