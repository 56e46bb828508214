"""A prefork HTTP/1.1 server: a master, warm workers that serve one connection each, and a keeper."""

from workers.board import BOARD
from workers.children import request_reload
from workers.connection import Hangup, serve_many
from workers.master import BootFailure, supervise
from workers.options import Generation, Limits, Options
from workers.slots import NoSlot, Slots
from workers.sockets import listen
from workers.systemd import inherited_sockets

__all__ = [
    "BOARD",
    "BootFailure",
    "Generation",
    "Hangup",
    "Limits",
    "NoSlot",
    "Options",
    "Slots",
    "inherited_sockets",
    "listen",
    "request_reload",
    "serve_many",
    "supervise",
]
