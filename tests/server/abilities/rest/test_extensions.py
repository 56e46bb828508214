"""What the companion's report of service methods and resources makes of an extension's routes."""

import pytest

from server import app
from server.abilities.rest.extensions import _true_name
from server.abilities.rest.facts import stock_facts
from server.access.caller import OPERATOR, Caller
from server.access.decision import Access
from server.access.roles import EVERYTHING, Role
from server.magento.companion import Service
from server.magento.model import StoreModel
from server.magento.swagger import read_swagger
from server.settings import parse_settings
from tests.server.abilities.rest.conftest import operation

NOTES = "acme_notes.note_repository"
REPOSITORY = r"Acme\Notes\Api\NoteRepositoryInterface"
VIEW, EDIT = "Acme_Notes::view", "Acme_Notes::edit"
ROUTES = [
    ("get", "notes/{id}", REPOSITORY, "getById", VIEW),
    ("post", "notes", REPOSITORY, "save", EDIT),
    ("put", "notes/{id}", REPOSITORY, "save", EDIT),
    ("get", "notes", REPOSITORY, "getList", VIEW),
    ("get", "public-notes", REPOSITORY, "getList", "anonymous"),
    ("post", "notes/{id}/settle", r"Acme\Notes\Api\Money\RefundInterface", "execute", EDIT),
    ("post", "notes/people", r"Magento\Customer\Api\CustomerRepositoryInterface", "save", EDIT),
]


def abilities(**settings):
    paths, services = {}, {}
    for method, path, interface, name, resource in ROUTES:
        paths.setdefault(f"/V1/{path}", {})[method] = operation(*["id"] * ("{" in path))
        key = f"{method.upper()} {path.replace('{id}', '{}')}"
        services[key] = Service(interface=interface, method=name, resources=[resource])
    model = StoreModel(modules=["Acme_Notes"], rest_schema=read_swagger({"paths": paths}), services=services)
    return app.abilities(parse_settings(settings), model)[1]


def test_routes_get_their_true_names_and_rights():
    found = abilities()
    assert {name: (each.right, len(each.routes)) for name, each in found.items()} == {
        f"{NOTES}.get_by_id": (VIEW, 1),
        f"{NOTES}.save": (EDIT, 2),
        "acme_notes.refund.execute": (EDIT, 1),
        # One method under two rights stays two abilities.
        f"{NOTES}.get_notes": (VIEW, 1),
        f"{NOTES}.get_public_notes": (None, 1),
        # A second way to a stock method stays the owner's.
        f"{NOTES}.post_notes_people": (EVERYTHING, 1),
    }
    assert "EXPOSE_ANONYMOUS" in found[f"{NOTES}.get_public_notes"].denied_because
    assert "moves money" in found["acme_notes.refund.execute"].description
    assert all(each.needs_personal_data for each in found.values())


def test_an_override_of_a_guessed_name_still_holds():
    found = abilities(denied_abilities=[f"{NOTES}.put_notes_by_id"], write_abilities=["acme_notes.*.get_*"])
    assert found[f"{NOTES}.put_notes_by_id"].denied_because
    assert f"{NOTES}.save" not in found
    assert found[f"{NOTES}.get_by_id"].writes


def test_a_role_that_withholds_a_guessed_name_still_withholds_it():
    def why_withheld(*withheld):
        role = Role("almost", frozenset({EVERYTHING}), frozenset(withheld))
        grants = frozenset({"read", "personal_data"})
        caller = Caller(
            admin_id="1", admin="ada", role=role, connection_id=OPERATOR, client="", grants=grants
        )
        return Access(caller, StoreModel(), allow_writes=False).why_withheld(
            abilities()[f"{NOTES}.get_by_id"]
        )

    assert why_withheld() is None
    assert why_withheld(f"{NOTES}.get_notes_by_id") == "the role almost withholds it"


@pytest.mark.live
@pytest.mark.companion
async def test_the_report_agrees_with_our_table_and_with_the_schema(store, products_only):
    model = await store.model()
    assert {each.key for each in model.rest_schema.operations} >= {*model.routes}
    stock = {key: each for key, each in model.services.items() if key in stock_facts()}
    assert len(stock) > 100
    assert "GET carts/mine" not in model.services
    for key, service in stock.items():
        facts = stock_facts()[key]
        assert {*service.resources} <= {*(facts.resources or ["anonymous"])}, key
        if not store.demo:
            assert _true_name(service) == facts.name
    limited = (await products_only.model()).services
    assert ("GET products" in limited, "GET orders" in limited) == (True, False)
