"""What this server offers: the catalogue, and the switch that stops all writes."""

from server.console.page import Page
from server.console.policy import catalogue, tool, writes

PAGES: tuple[Page, ...] = (catalogue.PAGE, tool.PAGE, writes.PAGE)
