"""The database types. Callers own the connection; every deadline is measured by the database's clock."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeAlias

import asyncpg

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Connection = asyncpg.Connection

LazyConnection: TypeAlias = Callable[[], Awaitable[Connection]]
