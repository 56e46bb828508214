"""The admins' pages, on their own listener. To add one, write its module and template and list it here."""

from server.console import approvals, companion, connections, files, overview, pairing, review, sign_in
from server.console.gate import site
from server.runtime import Runtime
from server.web import Site

# In the menu's order. The first that an admin may open is their home.
PAGES = (
    overview.PAGE,
    pairing.PAGE,
    review.PAGE,
    approvals.PAGE,
    connections.PAGE,
    files.PAGE,
    companion.PAGE,
    sign_in.SIGN_OUT,
)


def console_site(runtime: Runtime) -> Site:
    return site(PAGES)
