import json
from functools import cache

import pytest

from server.demo.faults import Fault
from server.magento.model import StoreModel
from server.magento.swagger import RestSchema, read_swagger
from tests.support.shared import shared_file
from workers.messages import Response

_NOTE = {"type": "object", "properties": {"id": {"type": "integer"}, "text": {"type": "string"}}}


@pytest.fixture
def demo_options():
    return {"orders": 3}


@cache
def _recorded_model():
    return StoreModel(rest_schema=read_swagger(json.loads(shared_file("magento/swagger.json").read_text())))


@pytest.fixture
def recorded_model():
    return _recorded_model()


def operation(*in_path, **body):
    parameters = [{"name": name, "in": "path", "type": "string", "required": True} for name in in_path]
    parameters += [{"name": "body", "in": "body", "schema": {"properties": body}}] if body else []
    return {"tags": ["acmeNotesNoteRepositoryV1"], "description": "Keeps notes.", "parameters": parameters}


class Extension:
    """Acme_Notes, of which Storehand knows nothing but what the store's schema says."""

    def __init__(self, server):
        self._demo, model = server.store.demo, server.runtime.model
        paths = {
            "/V1/notes/{noteId}": {"get": operation("noteId")},
            "/V1/notes/{noteId}/secrets": {"get": operation("noteId")},
            "/V1/notes/export": {"get": operation()},
            "/V1/notes": {"post": operation(note=_NOTE, apiKey={"type": "string"}, extra={"type": "object"})},
            "/V1/notes/find": {"post": operation(text={"type": "string"})},
            "/V1/notes/refund": {"post": operation()},
            "/V1/notes/storeCredit": {"post": operation()},
            "/V1/notes/{noteId}/order": {"put": operation("noteId")},
            "/V1/notes/odd": {"post": operation(confirm={"type": "boolean"})},
            "/V1/tfa/provider": {"get": operation()},
            "/async/bulk/V1/notes": {"post": operation()},
        }
        operations = [*model.rest_schema.operations, *read_swagger({"paths": paths}).operations]
        facts = {
            "rest_schema": RestSchema(operations=operations),
            "routes": [each.key for each in operations],
            "modules": [*model.modules, "Acme_Notes"],
        }
        server.configure(
            StoreModel(**{name: getattr(model, name) for name in StoreModel.model_fields} | facts)
        )

    def answers(self, method, answer):
        response = Response(200, json.dumps(answer).encode(), [("Content-Type", "application/json")])
        self._demo.inject(
            Fault(answer=response), lambda seen: seen.method == method and "/notes" in seen.path
        )


@pytest.fixture
def extension(server):
    return Extension(server)
