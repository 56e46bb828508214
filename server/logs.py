"""Structured logs on standard error: JSON lines, or readable ones on a terminal."""

import logging
import sys
from collections.abc import Iterable

import structlog
from structlog.typing import EventDict, WrappedLogger


def configure_logs(level: str = "info", secrets: Iterable[str] = ()) -> None:
    """Nothing should pass a secret to the log; those given here are struck out in case something does."""
    hidden = sorted({secret for secret in secrets if len(secret) >= 8}, key=len, reverse=True)
    render = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()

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
