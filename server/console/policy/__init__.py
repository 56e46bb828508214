"""What this server offers: the catalogue, and the switch that stops all writes."""

from server.console.page import Page

PAGES: tuple[Page, ...] = ()
