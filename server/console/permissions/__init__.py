"""Admins, roles and static tokens."""

from server.console.page import Page

PAGES: tuple[Page, ...] = ()
