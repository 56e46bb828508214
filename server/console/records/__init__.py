"""What was changed, what is running, and the audit log."""

from server.console.page import Page

PAGES: tuple[Page, ...] = ()
