import json

import pytest

from tests.server.tools.bulk.scene import held, many


@pytest.fixture
def demo_options():
    return {"orders": 0}


def test_stop_status_and_resume_need_no_store(storehand):
    assert "these settings leave them off" in storehand("writes", "status")
    storehand.set(allow_writes=True)
    assert "Writes are stopped, by operator" in storehand("writes", "stop", "--reason", "a\x1b[2J bad feed")
    assert "stopped already" in storehand("writes", "stop")

    status = storehand.run("writes", "status", "--json")
    said = json.loads(status.out)
    assert (status.status, said["stopped"], said["reason"], said["jobs"]) == (3, True, "a [2J bad feed", 0)

    storehand("admin", "add", "cy", "--role", "support", "--password-stdin", stdin="a long enough password\n")
    assert "lacks Storehand_Companion::stop" in storehand.refusal("writes", "resume", "--admin", "cy")
    assert storehand("writes", "resume") == storehand("writes", "status") == "Writes are on.\n"
    assert "not stopped" in storehand("writes", "resume")


def test_call_and_import_send_nothing_until_it_is_resumed(storehand, store, demo, tmp_path):
    storehand.set(**store.settings, allow_writes=True)
    one, other = many(demo, 2)
    (tmp_path / "list.csv").write_text(f"sku,price\n{one},11\n")
    storehand("writes", "stop")
    preview = json.loads(storehand("call", "update_product", f"sku={other}", 'attributes={"price": 12}'))
    commands = (("import", "list.csv", "--yes"), ("call", "apply_change", f"plan_id={preview['plan_id']}"))

    for command in commands:
        assert "An admin has stopped all changes" in storehand.refusal(*command)
    assert [float(held(demo, sku)) for sku in (one, other)] == [10, 10]
    storehand("writes", "resume")
    for command in commands:
        storehand(*command)
    assert [float(held(demo, sku)) for sku in (one, other)] == [11, 12]
