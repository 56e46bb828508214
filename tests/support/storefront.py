"""Calls of GraphQL abilities, and the schema recorded from a real store."""

import json
from functools import cache

import graphql

from server.demo import Fault
from server.magento.introspection import read_introspection
from server.magento.model import StoreModel
from tests.support.shared import shared_file
from workers.messages import Response


def query(field, /, **arguments):
    return {"name": f"graphql.query.{field}", "arguments": arguments}


def mutation(field, /, **arguments):
    return {"name": f"graphql.mutation.{field}", "arguments": arguments}


def recording():
    return json.loads(shared_file("magento/graphql-introspection.json").read_bytes())["data"]


@cache
def recorded_schema():
    return read_introspection(recording())


def schema_of(text):
    return read_introspection(graphql.introspection_from_schema(graphql.build_schema(text)))


def with_schema(model, schema):
    return StoreModel(
        **{name: getattr(model, name) for name in StoreModel.model_fields} | {"graphql_schema": schema}
    )


def is_graphql(request):
    return request.path.endswith("/graphql")


def answer_next(demo, answer, status=200):
    """For a field that the demo store lacks."""
    demo.inject(Fault(answer=Response.json(answer, status)), when=is_graphql)
