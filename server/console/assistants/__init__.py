"""Clients, their connections, and how to set one up."""

from server.console.assistants import client, clients, connection, connections, safeguards, set_up, window

PAGES = (
    connections.PAGE,
    connection.PAGE,
    clients.PAGE,
    clients.NEW,
    client.PAGE,
    safeguards.PAGE,
    set_up.PAGE,
    window.PAGE,
)
