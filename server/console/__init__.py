"""The admins' pages, on their own listener. To add one, write its module and template and list it here."""

from server.console import (
    approvals,
    assistants,
    companion,
    files,
    health,
    overview,
    pairing,
    permissions,
    policy,
    records,
    review,
    sign_in,
)
from server.console.gate import site
from server.runtime import Runtime
from server.web import Site

# In the menu's order. The first that an admin may open is their home.
PAGES = (
    overview.PAGE,
    pairing.PAGE,
    review.PAGE,
    approvals.PAGE,
    *assistants.PAGES,
    *records.PAGES,
    files.PAGE,
    *policy.PAGES,
    *permissions.PAGES,
    *health.PAGES,
    companion.PAGE,
    sign_in.SIGN_OUT,
)


def console_site(runtime: Runtime) -> Site:
    return site(PAGES)
