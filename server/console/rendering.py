"""Templates into pages. Style and script are inline, allowed by their hashes, so a page is one request."""

import base64
from datetime import UTC, datetime
from decimal import Decimal
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

import oauth
from server.console import before_after
from server.reports import charts
from workers.messages import Response


def _joined(suffix: str) -> str:
    """`console.*` first, then what single subjects add to it."""
    found = (file for file in (files("server.console") / "templates").iterdir() if file.name.endswith(suffix))
    ordered = sorted(found, key=lambda file: (file.name != f"console{suffix}", file.name))
    return "".join(file.read_text("utf-8") for file in ordered)


_STYLE = _joined(".css") + charts.asset("chart.css")
_SCRIPT = charts.asset("chart.js") + _joined(".js")

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))
_AREA_NAMES = {"config": "Configuration", "ops": "Operations"}
_ACRONYMS = {"cms", "gdpr", "rma", "sku", "totp", "url"}


def _hash_source(inline: str) -> str:
    return f"'sha256-{base64.b64encode(oauth.digest(inline)).decode()}'"


_HEADERS = (
    (
        "Content-Security-Policy",
        f"default-src 'none'; style-src {_hash_source(_STYLE)}; script-src {_hash_source(_SCRIPT)}; "
        "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("Cache-Control", "no-store"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),  # under no-referrer, our own forms would arrive with `Origin: null`
    ("X-Content-Type-Options", "nosniff"),
)
# A frame's `srcdoc` inherits the page's policy, and content is styled inline. Styles can still load nothing.
_WITH_FRAMES = tuple(
    (name, value.replace(_hash_source(_STYLE), "'unsafe-inline'")) for name, value in _HEADERS
)


def headers_for(response: Response) -> tuple[tuple[str, str], ...]:
    return _WITH_FRAMES if b"<iframe sandbox " in response.body else _HEADERS


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def from_now(moment: datetime) -> str:
    seconds = (moment - datetime.now(UTC)).total_seconds()
    for unit, length in _UNITS:
        if abs(seconds) >= length * 0.98:  # rather than 60 minutes or 24 hours
            span = plural(round(abs(seconds) / length), unit)
            return f"in {span}" if seconds > 0 else f"{span} ago"
    # A few seconds ahead is only the database's clock.
    return "in under a minute" if seconds > 5 else "just now"


def amount(money: str) -> str:
    return f"{Decimal(money):,}"


def in_words(name: str) -> str:
    words = name.replace("_", " ").strip().capitalize().split(" ")
    return " ".join(each.upper() if each.lower() in _ACRONYMS else each for each in words)


def area_name(area: str) -> str:
    return _AREA_NAMES.get(area) or in_words(area)


_templates = Environment(
    loader=PackageLoader("server.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    cache_size=-1,
)
_templates.globals.update(style=_STYLE, script=_SCRIPT, visit=None, html_pairs=before_after.pairs)
_templates.filters.update(
    plural=plural, from_now=from_now, in_words=in_words, area_name=area_name, amount=amount
)


def compile_templates() -> None:
    """In the master, so that workers inherit them, and never read the files of a newer release."""
    for name in _templates.list_templates(["html"]):
        _templates.get_template(name)


def render(template: str, status: int = 200, /, **values: Any) -> Response:
    return Response.html(_templates.get_template(template).render(values), status)
