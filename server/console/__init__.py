"""The admins' pages, on their own listener."""

from server.runtime import Runtime
from server.web import Site


def console_site(runtime: Runtime) -> Site:
    return {}
