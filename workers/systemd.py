"""What systemd hands over (sd_listen_fds(3)) and what it is told (sd_notify(3))."""

import os
import socket
from time import monotonic

import structlog

log = structlog.get_logger()

FIRST_DESCRIPTOR = 3


def inherited_sockets() -> dict[str, socket.socket]:
    """The sockets from systemd, on the first call: "console" if it has that name, and otherwise "public"."""
    if os.environ.pop("LISTEN_PID", None) != str(os.getpid()):
        return {}
    count = int(os.environ.pop("LISTEN_FDS", "0"))
    names = dict(enumerate(os.environ.pop("LISTEN_FDNAMES", "").split(":")))
    sockets: dict[str, socket.socket] = {}
    for index in range(count):
        name = "console" if names.get(index) == "console" else "public"
        if name in sockets:
            raise OSError(f"systemd passed more than one {name} socket. Give its unit one ListenStream.")
        sockets[name] = socket.socket(fileno=FIRST_DESCRIPTOR + index)
        sockets[name].set_inheritable(False)
    return sockets


class Notifier:
    """Does nothing unless systemd is listening."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        watched = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        watchdog_seconds = int(os.environ.get("WATCHDOG_USEC", "0")) / 1e6 if watched else 0
        self._interval = watchdog_seconds / 4
        self.next_ping = 0.0 if watchdog_seconds else float("inf")

    def ready(self) -> None:
        self._send("READY=1")

    def reloading(self) -> None:
        self._send(f"RELOADING=1\nMONOTONIC_USEC={int(monotonic() * 1e6)}")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def ping(self, now: float) -> None:
        if now >= self.next_ping:
            self.next_ping = now + self._interval
            self._send("WATCHDOG=1")

    def _send(self, message: str) -> None:
        if not self._address:
            return
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
                sock.settimeout(1)
                sock.sendto(message.encode(), self._address)
        except OSError as error:
            log.warning("Cannot notify systemd", cause=str(error))
