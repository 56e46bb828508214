"""A conversation, with a keeper's chores beside it for as long as it lasts."""

import signal
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace
from functools import partial

import anyio

from server import app
from server.errors import OperatorError
from server.interrupts import interrupt_on_sigterm
from server.keeper import Chore, do_chores
from server.keeper.model_watch import ModelWatch
from server.keeper.stand_in import stand_in_chores
from server.magento.model import StoreModel
from server.runtime import Links, Runtime
from server.settings import Settings
from server.stdio.answering import Answerer
from server.stdio.conversation import Conversation
from server.stdio.pipes import Pipes


def standalone_runtime(settings: Settings, database_url: str, model: StoreModel) -> Runtime:
    return replace(app.build_runtime(settings, database_url, model), standalone=True)


async def serve(pipes: Pipes, answerer: Answerer) -> None:
    conversation = Conversation(pipes, answerer)
    async with aclosing(answerer), anyio.create_task_group() as beside:
        beside.start_soon(_on_signal, conversation.stop)
        beside.start_soon(do_chores, answerer.runtime, _chores(answerer))
        await conversation.run()
        beside.cancel_scope.cancel()
    if conversation.lost_access:
        raise OperatorError(str(conversation.lost_access))


def _chores(answerer: Answerer) -> dict[str, Chore]:
    settings, database_url = answerer.runtime.settings, answerer.runtime.database_url

    def adopt(model: StoreModel) -> None:
        answerer.use(standalone_runtime(settings, database_url, model))

    async def with_newest_model(chore: Chore, links: Links) -> float:
        return await chore(replace(links, runtime=answerer.runtime))

    chores: dict[str, Chore] = {"store model": ModelWatch(adopt), **stand_in_chores(settings)}
    return {name: partial(with_newest_model, chore) for name, chore in chores.items()}


async def _on_signal(stop: Callable[[], None]) -> None:
    """An interrupt would otherwise cancel every task, a write's included."""
    try:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
            async for _ in signals:
                stop()
    finally:
        interrupt_on_sigterm()
