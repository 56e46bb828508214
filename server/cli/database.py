"""Runs a command's work on the database, which is migrated first so that any command can be the first."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

import oauth
from server import app
from server.db.connection import Connection
from server.errors import OperatorError
from server.settings import Settings, load_settings
from server.startup import make_ready, operator_connection, running_database

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Installation:
    settings: Settings
    config: oauth.Config
    database_url: str
    db: Connection
    migrated: list[str]  # just now


def on_database(work: Callable[[Installation], Awaitable[T]], settings: Settings | None = None) -> T:
    settings = settings or load_settings()
    config = app.oauth_config(settings)

    async def run(url: str) -> T:
        async with operator_connection(url) as db:
            migrated = await make_ready(db)
            return await work(
                Installation(settings=settings, config=config, database_url=url, db=db, migrated=migrated)
            )

    with running_database(settings) as url:
        try:
            return asyncio.run(run(url))
        except oauth.AdminError as error:
            raise OperatorError(str(error)) from None
