"""Charts of reports: one script and one style sheet, for the console and for an MCP App."""

from functools import cache
from importlib.resources import files

from server import __version__

APP_URI = "ui://storehand/chart"
APP_TYPE = "text/html;profile=mcp-app"


@cache
def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


@cache
def app_page() -> str:
    """Self-contained, since a host lets an App load nothing."""
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Storehand chart</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{asset('app.css')}{asset('chart.css')}</style>"
        f'<body data-version="{__version__}"><main></main>'
        f"<script>{asset('chart.js')}{asset('app.js')}</script></html>"
    )
