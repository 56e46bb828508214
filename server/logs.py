"""Structured logs on standard error: JSON lines, or readable ones on a terminal."""

import json
import logging
import sys
from collections.abc import Iterable

import structlog
from structlog.typing import EventDict, WrappedLogger

_SHORTEST_SECRET = 8  # anything shorter would strike out ordinary words


def configure_logs(level: str = "info", secrets: Iterable[str] = ()) -> None:
    """Nothing should pass a secret to the log; those given here are struck out in case something does."""
    # Both renderers escape what they quote, so a secret may show in any of three spellings.
    spellings = {text for each in secrets for text in (each, json.dumps(each)[1:-1], repr(each)[1:-1])}
    hidden = sorted((text for text in spellings if len(text) >= _SHORTEST_SECRET), key=len, reverse=True)
    for_people = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    render = for_people if sys.stderr.isatty() else structlog.processors.JSONRenderer()

    def render_without_secrets(logger: WrappedLogger, name: str, event: EventDict) -> str:
        line = str(render(logger, name, event))
        for secret in hidden:
            line = line.replace(secret, "[secret]")
        return line

    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,  # plain tracebacks: the rich ones show local variables
            render_without_secrets,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[level.upper()]),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    logging.lastResort = _FromLibraries(logging.WARNING)


class _FromLibraries(logging.Handler):
    """asyncio and others report through `logging`, which would write past the format and the striking out."""

    def emit(self, record: logging.LogRecord) -> None:
        log = structlog.get_logger().bind(logger=record.name, exc_info=record.exc_info)
        (log.error if record.levelno >= logging.ERROR else log.warning)(record.getMessage())
