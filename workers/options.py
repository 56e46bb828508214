"""What the caller decides: limits on a connection, the size of the pool, and what its processes run."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network

from workers.messages import Handler

MOST_WORKERS = 1024

Networks = Sequence[IPv4Network | IPv6Network]


@dataclass(frozen=True)
class Limits:
    """Each deadline covers its whole step, so a trickle of bytes does not extend it."""

    head_bytes: int = 16 * 1024
    head_seconds: float = 10.0
    body_seconds: float = 30.0
    send_seconds: float = 30.0
    # Above nginx's 5 s: nginx does not retry a POST, so it must be the one to close an idle connection.
    idle_seconds: float = 7.0
    # After this long in the kernel's queue, a client that has stopped sending is taken to have given up.
    queue_seconds: float = 5.0


@dataclass(frozen=True, kw_only=True)
class Options:
    max_workers: int = 32
    spare_workers: int = 4
    timeout: float = 120.0
    boot_timeout: float = 30.0
    # Above nginx's own 1,000, and low enough to bound a slow leak.
    requests_per_connection: int = 10_000
    trusted_proxies: Networks = ()
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        if not 1 <= self.max_workers <= MOST_WORKERS:
            raise ValueError(f"max_workers must be between 1 and {MOST_WORKERS}.")
        for name in ("spare_workers", "timeout", "boot_timeout", "requests_per_connection"):
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} must be above 0.")


@dataclass(frozen=True, kw_only=True)
class Generation:
    """What one load gives the processes that are forked from it."""

    options: Options
    # Entered in each worker before it accepts. Raising means that the worker cannot boot.
    open_worker: Callable[[], AbstractAsyncContextManager[Handler]]
    # Runs in one more child. It is cancelled on stop or reload, and restarted if it ends.
    keeper: Callable[[], Awaitable[None]] | None = None
