"""Clients, their connections, and how to set one up."""

from server.console.assistants import connections

PAGES = (connections.PAGE,)
