import asyncio
from decimal import Decimal

import pytest

from server import app
from server.access import admins, delegation, roles
from server.access.rights import OUR_RIGHTS, rights_of_tools
from server.access.roles import EVERYTHING, MANAGE_ADMINS, Role
from server.db import migrate
from server.db.connection import connected
from server.magento.model import StoreModel
from server.tools.extensions import for_store
from tests.support.server import add_admin

REFUND, CANCEL = "Magento_Sales::creditmemo", "Magento_Sales::cancel"


def role(*rights, withholds=(), limit=None, name="a role", **more):
    refunds = None if limit is None else Decimal(limit)
    return Role(name, frozenset(rights), frozenset(withholds), daily_refund_limit=refunds, **more)


@pytest.mark.parametrize(
    ("own", "other", "excess"),
    [
        (role(EVERYTHING), role(EVERYTHING), None),
        (role(REFUND, CANCEL), role(CANCEL), None),
        (role(CANCEL), role(CANCEL, REFUND), REFUND),
        (role(CANCEL), role(EVERYTHING), EVERYTHING),
        (role(CANCEL, read_only=True), role(CANCEL), "may write"),
        (role(EVERYTHING, withholds=["cancel_order"]), role(CANCEL), "cancel_order"),
        (role(EVERYTHING, withholds=["cancel_order"]), role(CANCEL, withholds=["cancel_order"]), None),
        (role(EVERYTHING, withholds=["cancel_order"]), role(REFUND), None),
        (role(EVERYTHING, withholds=["undo_change"]), role(), "undo_change"),
        (role(EVERYTHING, withholds=["not.known.yet"]), role(), "not.known.yet"),
        (role(REFUND, limit=50), role(REFUND), "refund more"),
        (role(REFUND, limit=50), role(REFUND, limit="50.01"), "refund more"),
        (role(REFUND, limit=50), role(REFUND, limit=50), None),
        (role(REFUND, limit=0), role(), None),
        (role(CANCEL, name="magento:Clerks #2"), role(CANCEL), "which Magento refuses you"),
        (role(EVERYTHING, name="magento:Administrators #1"), role(EVERYTHING), None),
    ],
)
def test_what_counts_as_more(own, other, excess):
    found = delegation.why_beyond(own, other, app.catalogue())
    assert excess in found if excess else found is None


def test_a_refund_limit_cannot_be_multiplied_by_making_roles():
    own = role(EVERYTHING, limit=100)
    delegation.check_saving(own, role(REFUND, limit=50), role(REFUND, CANCEL, limit=40), {})
    for before in (role(), role(REFUND, limit=10), role(REFUND, limit=50, read_only=True)):
        with pytest.raises(delegation.Overreach, match="refunds are limited"):
            delegation.check_saving(own, before, role(REFUND, limit=50), {})


async def test_of_two_admins_who_remove_each_other_at_once_one_stays(db, database_url):
    pair = [await admins.admin_by_id(db, await add_admin(db, name, [EVERYTHING])) for name in ("ann", "bo")]

    async def remove(actor, other):
        async with connected(database_url) as own, delegation.in_turn(own, actor, MANAGE_ADMINS):
            await own.execute("DELETE FROM admins WHERE id = $1", other.id)

    ends = await asyncio.gather(remove(*pair), remove(*reversed(pair)), return_exceptions=True)
    assert {type(each) for each in ends} == {type(None), delegation.Overreach}
    assert len(await admins.list_admins(db)) == 1


def test_every_right_of_a_page_or_a_tool_can_be_ticked_once():
    boxes = [*OUR_RIGHTS, *(right for area in rights_of_tools(app.catalogue()).values() for right in area)]
    ours = {each for each in vars(roles).values() if str(each).startswith("Storehand_Companion::")}
    assert len(boxes) == len(set(boxes))
    assert set(boxes) >= ours | {tool.right for tool in app.catalogue().values() if tool.right}


@pytest.mark.parametrize(
    "edit",
    [
        "resources = resources[2:]",
        "resources = resources || '{Magento_Sales::capture}'",
        "withheld_tools = '{cancel_order}'",
        "read_only = true",
        "daily_refund_limit = 5",
    ],
)
async def test_an_upgrade_gives_new_pages_only_to_presets_that_nobody_edited(db, edit):
    await db.execute("CREATE SCHEMA earlier; SET search_path = earlier")
    series = [each for each in migrate.migrations() if each.series == "server"]
    for migration in series[:3]:
        await db.execute(migration.sql)
    await db.execute(
        f"UPDATE roles SET {edit} WHERE name = 'support'; DELETE FROM roles WHERE name = 'content'"
    )
    await db.execute(next(each.sql for each in series if each.number == 10))

    holding = "SELECT array_agg(name ORDER BY name) FROM roles WHERE $1 = ANY(resources)"
    assert await db.fetchval(holding, roles.SEE_HISTORY) == ["analyst", "catalog", "ops"]
    assert await db.fetchval(holding, roles.READ_AUDIT_LOG) == ["ops"]


def test_a_right_of_a_module_that_the_store_lacks_stands_in_nobodys_way_and_cannot_be_added():
    original, fork = "MageOS_RMA::rma_manage", "Magenx_Rma::rma_manage"
    support = role(original, fork)
    lacking, having = (for_store(app.catalogue(), StoreModel(modules=each)) for each in ([], ["MageOS_RMA"]))
    assert delegation.why_beyond(role(), support, lacking) is None
    assert delegation.why_beyond(role(original), support, having) is None
    assert original in delegation.why_beyond(role(fork), support, having)
    delegation.check_saving(role(), support, support, lacking)
    with pytest.raises(delegation.Overreach, match=original):
        delegation.check_saving(role(), role(), role(original), lacking)
