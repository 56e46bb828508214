"""The rights that a role can be given, in words for whoever chooses among them."""

from collections import Counter, defaultdict

from server.access import roles
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import Tool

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


def rights_of_tools(catalogue: Catalogue) -> dict[str, dict[str, list[Tool]]]:
    """By area, each right with the tools that need it. A shared right is in the area that uses it most."""
    needing: dict[str, list[Tool]] = defaultdict(list)
    for tool in sorted(catalogue.values(), key=lambda tool: not tool.everyday):
        for right in filter(None, {tool.right, *tool.more_rights} - OUR_RIGHTS.keys()):
            needing[right].append(tool)
    areas: dict[str, dict[str, list[Tool]]] = defaultdict(dict)
    for right, tools in sorted(needing.items()):
        [(area, _)] = Counter(tool.area for tool in tools).most_common(1)
        areas[area][right] = tools
    return dict(sorted(areas.items()))
