"""Commands go by the modules that the store was last seen with."""

import pytest

from server.db.connection import connected
from server.db.snapshots import save_model
from server.magento.model import StoreModel
from tests.support.postgres import run

URL = "https://shop.example.com"


@pytest.fixture
def seen_with(storehand, database_url):
    async def save(*modules):
        async with connected(database_url) as db:
            await save_model(db, URL, StoreModel(modules=modules))

    storehand.set(store_url=URL, allow_writes=True)
    return lambda *modules: run(save(*modules))


def add_admin(storehand, role):
    storehand("admin", "add", "ada", "--role", role, "--password-stdin", stdin="a long enough password")


@pytest.mark.parametrize("module", ["MageOS_RMA", "Magenx_Rma"])
def test_an_area_gives_a_role_the_rights_of_whichever_module_the_store_turns_out_to_have(
    storehand, seen_with, module
):
    storehand("role", "add", "desk", "--allow", "returns")
    add_admin(storehand, "desk")
    seen_with(module)
    assert storehand.row("check", "update_rma", having="update_rma").split()[-1] == "allowed"
    assert storehand.row("role", "show", "desk", having="rma_manage").split()[-1] == f"{module}::rma_manage"
    assert "rma" not in storehand("role", "set", "desk", "--deny", "returns")


def test_a_store_without_the_module_has_neither_its_rights_nor_its_grant(storehand, seen_with):
    seen_with("Magento_Sales")
    add_admin(storehand, "owner")
    assert "rma_manage" not in storehand("role", "show", "support")
    assert "no ACL resource, tool or area" in storehand.refusal("role", "add", "desk", "--allow", "returns")
    assert "no grant" in storehand.refusal("token", "create", "--scope", "write:returns")
    storehand("token", "create", "--scope", "all")
    assert " all " in storehand.row("token", "list", having="script")

    seen_with("MageOS_RMA")
    grants = storehand.row("token", "list", having="script")
    assert ("write:sales" in grants, "write:returns" in grants) == (True, False)
