"""The master: a thin, synchronous shell that feeds events to the `Pool` and carries out its plans."""

import os
import select
import signal
import socket
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from time import monotonic

import structlog

from workers import heap
from workers.board import BOARD, CRASHED, FAILED_TO_BOOT, RELOAD_FAILED, RELOADED, STARTED, TIMED_OUT, Pipes
from workers.children import fork, one_line, run_keeper
from workers.exits import OVERDUE, cause_of, is_news, reap
from workers.options import Generation
from workers.pool import Child, Phase, Pool
from workers.rehearsal import rehearse
from workers.signals import Signals, caught_signals
from workers.systemd import Notifier
from workers.worker import Worker

log = structlog.get_logger()

TICK_SECONDS = 1.0
BACKLOG_SECONDS = 2.0  # how long a stop waits for connections that are queued but not yet accepted


class BootFailure(Exception):
    """No worker could boot at start."""


def supervise(
    listeners: Mapping[str, socket.socket],
    load: Callable[[], Generation],
    on_ready: Callable[[], None] = lambda: None,
) -> None:
    """Serves until SIGTERM or SIGINT, closes the listeners, and returns once every child is gone."""
    for listener in listeners.values():
        listener.setblocking(False)
    rehearse()
    with caught_signals() as signals, closing(Pipes()) as pipes:
        _Master(listeners, load, on_ready, signals, pipes).run()


class _Master:
    def __init__(
        self,
        listeners: Mapping[str, socket.socket],
        load: Callable[[], Generation],
        on_ready: Callable[[], None],
        signals: Signals,
        pipes: Pipes,
    ) -> None:
        self._listeners = listeners
        self._load = load
        self._on_ready = on_ready
        self._signals = signals
        self._pipes = pipes
        self._pool = Pool()
        self._board = BOARD
        self._notifier = Notifier()
        self._seats: dict[int, int] = {}
        self._causes: dict[int, str] = {}
        self._started = False

    def run(self) -> None:
        try:
            self._propose()
            while not self._time_to_stop():
                if self._signals.reload and self._signals.stop_asked_at is None:
                    self._reload()
                self._turn()
        finally:
            self._drain()

    def _time_to_stop(self) -> bool:
        asked_at = self._signals.stop_asked_at
        if asked_at is None:
            return False
        queued = self._started and _readable(self._listeners.values(), 0)
        return not queued or monotonic() > asked_at + BACKLOG_SECONDS

    def _drain(self) -> None:
        self._notifier.stopping()
        for listener in self._listeners.values():
            listener.close()
        self._pool.stop()
        if self._started:
            log.info("Stopping once open connections have ended", connections=self._board.connections())
        while self._pool.children:
            if self._signals.impatient:
                for pid in self._pool.children:
                    os.kill(pid, signal.SIGKILL)
            self._turn()

    def _propose(self) -> None:
        self._pool.propose(self._load())
        heap.settle()

    def _reload(self) -> None:
        self._signals.reload = False
        if self._started:
            self._notifier.reloading()
        try:
            self._propose()
        except Exception as error:
            self._reload_failed(one_line(error))
        self._gather()  # much may have happened while loading

    def _reload_failed(self, cause: str) -> None:
        log.error("The reload failed, and the old workers go on", cause=cause)
        self._board.tally.add(RELOAD_FAILED)
        if self._started:
            self._notifier.ready()

    def _promoted(self) -> None:
        self._notifier.ready()
        if self._started:
            self._board.tally.add(RELOADED)
            log.info("Reloaded")
        else:
            self._started = True
            self._on_ready()

    def _turn(self) -> None:
        now = monotonic()
        self._notifier.ping(now)
        plan = self._pool.plan(now)
        for pid in plan.kill:
            self._causes.setdefault(pid, OVERDUE)
            os.kill(pid, signal.SIGKILL)
        for pid in plan.retire:
            self._pool.children[pid].retired_at = now
            os.kill(pid, signal.SIGTERM)
        for child in plan.fork:
            self._start(child)
        wake_at = min(plan.wake_at, self._notifier.next_ping, now + TICK_SECONDS)
        _readable([self._signals.bell, self._pipes.inbox], max(wake_at - monotonic(), 0))
        self._signals.silence_bell()
        self._gather()

    def _start(self, child: Child) -> None:
        start = self._fork_keeper if child.phase is Phase.KEEPING else self._fork_worker
        try:
            self._pool.children[start(child.lineage.generation)] = child
        except OSError as error:
            self._lose(child, f"cannot fork: {error.strerror}")

    def _fork_worker(self, generation: Generation) -> int:
        async def main() -> None:
            self._board.sit(seat)
            await Worker(generation, self._board, seat, self._pipes).run(self._listeners)

        seat = self._board.claim(monotonic() + generation.options.boot_timeout)
        try:
            pid = fork(self._pipes, main)
        except OSError:
            self._board.release(seat)
            raise
        self._seats[pid] = seat
        self._board.tally.add(STARTED)
        return pid

    def _fork_keeper(self, generation: Generation) -> int:
        async def main() -> None:
            self._board.sit(None)
            for listener in self._listeners.values():
                listener.close()
            assert generation.keeper
            await run_keeper(generation.keeper, self._pipes, generation.options.timeout)

        return fork(self._pipes, main)

    def _gather(self) -> None:
        # In this order, all that a child said and posted is known by the time that its exit is judged.
        exits = dict(reap(self._pool.children))
        reload, causes = self._pipes.receive()
        if reload:
            self._signals.reload = True
        self._causes |= causes
        promotions = [self._pool.observe(pid, *self._board.read(seat)) for pid, seat in self._seats.items()]
        # Forgotten before anything below can raise: a reaped pid must never be signalled.
        ended = [(self._forget(pid), self._causes.pop(pid, cause_of(code))) for pid, code in exits.items()]
        for child, cause in ended:
            self._lose(child, cause)
        if any(promotions):
            self._promoted()

    def _forget(self, pid: int) -> Child:
        if pid in self._seats:
            self._board.release(self._seats.pop(pid))
        return self._pool.children.pop(pid)

    def _lose(self, child: Child, cause: str) -> None:
        on_trial = child.lineage is self._pool.candidate
        if self._pool.lose(child, monotonic()):
            if not self._started:
                raise BootFailure(f"No worker could start: {cause}")
            self._reload_failed(cause)
        elif not on_trial and is_news(child, cause):
            lost = TIMED_OUT if cause == OVERDUE else CRASHED
            self._board.tally.add(FAILED_TO_BOOT if child.phase is Phase.BOOTING else lost)
            log.error("A child process ended", phase=child.phase.name.lower(), cause=cause)


def _readable(sources: Iterable[socket.socket | int], seconds: float) -> bool:
    poll = select.poll()
    for source in sources:
        poll.register(source, select.POLLIN)
    return bool(poll.poll(seconds * 1000))
