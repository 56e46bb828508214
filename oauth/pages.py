"""The two pages that a browser sees. They load nothing, and never name the console, which may be private."""

import base64
from datetime import timedelta
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from oauth.credentials import digest
from oauth.urls import is_loopback, redirect_host
from workers.messages import Response


def _hash_source(inline: str) -> str:
    return f"'sha256-{base64.b64encode(digest(inline)).decode()}'"


_STYLE = (files("oauth") / "templates/page.css").read_text("utf-8")
_SCRIPT = (files("oauth") / "templates/pairing.js").read_text("utf-8")

# No Cross-Origin-Opener-Policy, which would cut off ChatGPT's popup.
_HEADERS = (
    (
        "Content-Security-Policy",
        f"default-src 'none'; style-src {_hash_source(_STYLE)}; script-src {_hash_source(_SCRIPT)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
)

# Compiled at import, so that forked workers inherit the result.
_templates = Environment(
    loader=PackageLoader("oauth"), autoescape=True, undefined=StrictUndefined, auto_reload=False
)
_LAYOUT = _templates.get_template("layout.html")
_PAIRING = _templates.get_template("pairing.html")
_PROBLEM = _templates.get_template("problem.html")


def pairing(code: str, client: str, redirect_uri: str, time_left: timedelta, status_url: str) -> Response:
    page = _PAIRING.render(
        layout=_LAYOUT,
        style=_STYLE,
        script=_SCRIPT,
        code=code,
        client=client,
        destination="an app on this computer" if is_loopback(redirect_uri) else redirect_host(redirect_uri),
        seconds_left=int(time_left.total_seconds()),
        status_url=status_url,
    )
    return Response.html(page, 200, _HEADERS)


def problem(status: int, title: str, explanation: str) -> Response:
    page = _PROBLEM.render(layout=_LAYOUT, style=_STYLE, title=title, explanation=explanation)
    return Response.html(page, status, _HEADERS)
