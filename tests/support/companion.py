"""The companion module's files, and what they declare."""

import re
from pathlib import Path

from defusedxml import ElementTree

from server.magento.request import route_key

MODULE_DIR = Path(__file__).parents[2] / "deploy/magento"


def xml(name):
    return ElementTree.parse(MODULE_DIR / "etc" / name).getroot()


def key_of(method, url):
    return route_key(method, re.sub(r":\w+", "{}", url))


def webapi_routes():
    """The resources that each route needs, comma-separated, by route key."""
    return {
        key_of(route.get("method"), route.get("url")): ",".join(
            resource.get("ref") for resource in route.iter("resource")
        )
        for route in xml("webapi.xml")
    }
