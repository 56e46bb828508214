"""Every ability of a stock Magento, from its recorded schemas, and requests for them."""

import json
from functools import cache
from pathlib import Path

from server import app
from server.magento.introspection import read_introspection
from server.magento.model import StoreModel
from server.magento.swagger import read_swagger
from server.settings import parse_settings
from tests.support.shared import SHARED, shared_file

WIDEST = {"expose_anonymous": True, "graphql_mutations": True, "allow_writes": True}


def requests():
    """What someone asks, and patterns for the abilities that would be right."""
    files = sorted((Path(__file__).parent / "requests").glob("*.txt"))
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    cut = (line.partition(" | ") for line in lines if line and not line.startswith("#"))
    return [(request, right.split()) for request, _, right in cut]


def has_recordings():
    return (SHARED / "magento").exists()


@cache
def recorded_model():
    swagger, introspection = (
        json.loads(shared_file(f"magento/{name}.json").read_text())
        for name in ("swagger", "graphql-introspection")
    )
    return StoreModel(
        modules=["MageOS_RMA"],  # so that its tools compete with the others
        rest_schema=read_swagger(swagger),
        graphql_schema=read_introspection(introspection.get("data", introspection)),
    )


@cache
def recorded_abilities():
    named, unlisted = app.abilities(parse_settings(WIDEST), recorded_model())
    return {**named, **unlisted}
