"""How the daemon and its store are doing."""

from server.console.health import report
from server.console.page import Page

PAGES: tuple[Page, ...] = (report.PAGE,)
