import json
import re

import pytest

from tests.server.tools.bulk.scene import held, many


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def shell_at_store(storehand, store):
    storehand.set(**store.settings, allow_writes=True)
    return storehand


def test_a_list_is_previewed_and_applied_only_when_agreed_to(shell_at_store, demo, tmp_path):
    shell, [sku] = shell_at_store, many(demo, 1)
    (tmp_path / "list.csv").write_text(f"Art.;Netto\n{sku};1.234\nnone\x1b[2J;2\n")
    command = ("import", "list.csv", "--column", "Art.=sku", "--column", "Netto=price")
    assert "--decimal-mark" in shell.refusal(*command)
    assert "Cannot read" in shell.refusal("import", "other.csv")
    command += ("--decimal-mark", ",")

    preview = shell(*command, "--dry-run")
    assert f'{sku}: price: "10.00" -> "1234.00"' in preview
    assert r"none\x1b[2J: Row 3: No product has this SKU." in preview
    assert "add --yes" in shell.refusal(*command)
    assert float(held(demo, sku)) == 10

    assert "is applied" in shell(*command, "--yes")
    assert float(held(demo, sku)) == 1234


def test_a_large_list_needs_approval_and_shows_its_progress(shell_at_store, demo, tmp_path):
    shell, skus = shell_at_store, many(demo, 510)
    (tmp_path / "list.csv").write_text("sku,price\n" + "".join(f"{sku},11\n" for sku in skus))

    waiting = shell.run("import", "list.csv", "--yes")
    change_id = re.search(r"approve (ch_\w+)", waiting.err)[1]
    assert (waiting.status, float(held(demo, skus[0]))) == (1, 10)
    assert "510 to change" in shell.run("approve", change_id, "--admin", owner(shell)).out

    done = shell.run("import", "list.csv", "--yes", "--approve")
    assert (done.status, {float(held(demo, sku)) for sku in skus}) == (0, {11})
    assert re.search("Applying .* 510/510", done.err)
    assert (
        json.loads(shell("call", "search_changes", f"about={skus[0]}", "status=applied"))["total_count"] == 1
    )
    assert "already as the file says" in shell("import", "list.csv", "--yes")


def owner(shell):
    shell("admin", "add", "ada", "--role", "owner", "--password-stdin", stdin="a long enough password\n")
    return "ada"
