"""What `storehand stdio` checks and prepares before it reads a line, so that a fault is one sentence."""

from collections.abc import Sequence
from contextlib import suppress

import anyio
import structlog

import oauth
from server import app
from server.access.narrowing import BadNarrowing, parse_narrowing
from server.cli.acting import acting_admin
from server.cli.database import Installation, on_database
from server.db.snapshots import load_model
from server.errors import OperatorError
from server.logs import configure_logs
from server.magento.errors import StoreError
from server.magento.model import StoreModel
from server.settings import load_settings
from server.startup import refresh_model
from server.stdio.answering import Answerer
from server.stdio.pipes import Pipes
from server.stdio.serving import serve, standalone_runtime

log = structlog.get_logger()

_CLIENT = "stdio"
_FIRST_FETCH_SECONDS = 15


def start(pipes: Pipes, admin: str | None, scopes: Sequence[str], flags: Sequence[tuple[str, str]]) -> None:
    settings = load_settings()
    configure_logs(settings.log_level, settings.secrets())
    app.store_address(settings)  # refused before any database is made

    async def run(at: Installation) -> None:
        caller = await acting_admin(at, admin, scopes)
        runtime = standalone_runtime(settings, at.database_url, await _model(at))
        try:
            narrowing = parse_narrowing(flags, runtime.abilities)
        except BadNarrowing as error:
            raise OperatorError(str(error).replace("The URL", "The command")) from None
        connection_id = await oauth.local_connection(
            at.db, at.config, subject=caller.admin_id, name=_CLIENT, scopes=caller.grants
        )
        await at.db.close()
        log.info("ready", admin=caller.admin, grants=sorted(caller.grants), store=runtime.store.url)
        await serve(pipes, Answerer(runtime, connection_id, narrowing))

    on_database(run, settings)


async def _model(at: Installation) -> StoreModel:
    """The snapshot, however old: a client waits only so long for its first answer, and a fetch follows."""
    model = await load_model(at.db, at.settings.store()[0])
    if model is None:
        with suppress(StoreError), anyio.move_on_after(_FIRST_FETCH_SECONDS):
            model = await refresh_model(at.settings, at.db)
    return model or StoreModel()
