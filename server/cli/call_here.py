"""A tool call in this process, by the same path as one that comes over MCP."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from server import app
from server.calls import call_tool
from server.cli.acting import admin_or_operator
from server.cli.database import Installation, on_database
from server.cli.tools import named_tool
from server.db.snapshots import load_model
from server.errors import OperatorError, ToolError
from server.logs import configure_logs
from server.magento.model import StoreModel
from server.plugins.tools import is_dotted
from server.runtime import open_links
from server.session import Session, UnknownTool
from server.settings import load_settings
from server.startup import refresh_model
from server.tools.kit.schemas import Schema
from server.tools.kit.tool import Tool


def schema_of(name: str) -> Schema:
    return _tool(name).input_schema()


def _tool(name: str) -> Tool:
    """An ability that is made from the store's model is known only once that has been read."""
    settings = load_settings()
    if not is_dotted(name) or name in app.declared_tools(settings):
        return named_tool(name)
    configure_logs(settings.log_level, settings.secrets())
    app.store_address(settings)

    async def find(at: Installation) -> Tool:
        model = await load_model(at.db, settings.store()[0]) or await refresh_model(settings, at.db)
        named, unlisted = app.abilities(settings, model)
        return named_tool(name, {**named, **unlisted})

    return on_database(find, settings)


def call_here(
    name: str, arguments: Mapping[str, Any], admin: str | None, scopes: Sequence[str]
) -> tuple[Any, bool]:
    """The result, and whether it describes a change that went wrong."""
    tool, settings = _tool(name), load_settings()
    configure_logs(settings.log_level, settings.secrets())
    app.store_address(settings)  # refused before any database is made

    async def call(at: Installation) -> tuple[Any, bool]:
        caller = await admin_or_operator(at, admin, scopes)
        runtime = app.build_runtime(settings, at.database_url, await model_for(at, tool))
        async with open_links(runtime) as links:
            session = Session(links, caller)
            try:
                answer = await call_tool(session, name, arguments)
            except UnknownTool:
                # Unlike a client, the operator may know why.
                raise OperatorError(f"{name} is withheld: {session.why_withheld(name)}.") from None
        if answer.data is None:
            raise ToolError(answer.error)
        return answer.data, answer.failed

    return on_database(call, settings)


async def model_for(at: Installation, tool: Tool) -> StoreModel:
    """The snapshot, unless no keeper has kept it fresh, or it may predate a permission just granted."""
    url = at.settings.store()[0]
    fresh = await at.db.fetchval(
        "SELECT fetched_at > now() - $2::interval FROM store_snapshots WHERE store_url = $1",
        *(url, 2 * timedelta(seconds=at.settings.model_refresh_seconds)),
    )
    model = await load_model(at.db, url) if fresh else None
    return model if model and all(map(model.offers, tool.routes)) else await refresh_model(at.settings, at.db)
