"""Which process is at the other end of a connection."""

from contextlib import suppress

import psutil


def process_serving(client_address, parent_pid):
    """The child that holds the open connection from this address."""
    for child in psutil.Process(parent_pid).children():
        with suppress(psutil.Error):  # children come and go
            if any(each.raddr == client_address for each in child.net_connections("tcp")):
                return child
    raise LookupError(f"No child of {parent_pid} serves {client_address}.")
