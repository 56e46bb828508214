"""The console shows an extension's tools, grant and rights only where the store has its module."""

import re

import pytest

from server.access import role_editing
from server.console import PAGES
from tests.server.console.harness import filled

ORIGINAL, FORK = "MageOS_RMA::rma_manage", "Magenx_Rma::rma_manage"
TRACE = re.compile(r"(\b|_)rmas?(\b|_)|[:=-]returns|[\">]returns[\"<]|, returns\b", re.IGNORECASE)
FORMS = [("/roles", {"role": "support"}), ("/roles", {"like": "support"})]


async def traces(owner, claude):
    """The paths of the pages that have one."""
    screens = [await owner.open(page.path) for page in PAGES if page.menu]
    screens += [await owner.open(path, **query) for path, query in FORMS]
    screens.append(await owner.enter(claude.code))
    assert {each.status for each in screens} == {200}
    # Not in attributes' random tokens.
    texts = ((each.path, re.sub(r'"[\w-]{32,}"', "", each.response.text)) for each in screens)
    return {path for path, text in texts if TRACE.search(text)}


async def save_support(owner, db, without=None):
    form = filled(await owner.open("/roles", role="support"))
    form["right"] = [each for each in form["right"] if each != without]
    assert (await owner.post("/roles", **form)).status == 200
    return {ORIGINAL, FORK} & (await role_editing.find_role(db, "support")).resources


async def test_without_the_module_it_shows_no_trace_and_a_role_keeps_its_rights(owner, claude, db):
    assert await traces(owner, claude) == set()
    assert await save_support(owner, db) == {ORIGINAL, FORK}


@pytest.mark.rma
async def test_with_it_a_role_has_one_box_for_the_module_and_its_fork(owner, claude, db):
    assert await traces(owner, claude) >= {"/roles", "/review", "/catalogue"}
    assert FORK not in (await owner.open("/roles", role="support")).response.text
    assert await save_support(owner, db) == {ORIGINAL, FORK}
    assert await save_support(owner, db, without=ORIGINAL) == set()
