from datetime import timedelta

import pytest

from server import app
from server.access.caller import local_caller
from server.changes.plan import Plan
from server.errors import OperatorError, ToolError
from server.files import storage
from server.files.file import MOST_BYTES, StoredFile
from server.keeper.cleanup import clean_up
from server.magento.reader import StoreReader, together
from server.runtime import open_links
from server.tools.kit.args import FileId, WithFiles
from server.tools.kit.tool import Toolset
from server.tools.sales.holds import hold_order

HOLD = app.catalogue()["hold_order"]
tools = Toolset("sales")


class OrderInFile(WithFiles):
    file_id: FileId


@tools.write("Hold the order in a file", right=HOLD.right, read_back=HOLD.read_back)
async def hold_listed(store: StoreReader, args: OrderInFile) -> Plan:
    file, _ = await together(args.file(args.file_id), args.file(args.file_id))
    return await hold_order(store, HOLD.plan_args(order=file.content.decode()))


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def test_a_plan_reads_its_admins_file_which_stays_while_it_is_needed(server, db, shop):
    server.configure(catalogue={**app.catalogue(), "hold_listed": tools.tools[0]})
    mine, other, order = await server.assistant(), await server.assistant(), await shop.order()
    file_id = await storage.save(db, mine.admin_id, "order.txt", order["increment_id"].encode(), "upload")
    await storage.save(db, mine.admin_id, "unused.txt", b"x", "upload")
    assert "has no file" in await other.refusal("hold_listed", file_id=file_id)

    async def kept():
        async with open_links(server.runtime) as links:
            await clean_up(links)
        return sorted(each.name for each in await storage.entries(db, [mine.admin_id]))

    preview = await mine.preview("hold_listed", file_id=file_id)
    assert await kept() == ["order.txt", "unused.txt"]
    await db.execute("UPDATE files SET created_at = created_at - $1::interval", timedelta(days=8))
    assert await kept() == ["order.txt"]
    assert (await mine.confirm(preview))["status"] == "applied"
    assert (await shop.again(order))["state"] == "holded"
    assert await kept() == []


async def test_a_command_stores_a_local_file(server, db, tmp_path, monkeypatch):
    operator, path = await local_caller(db, None, ["read"]), tmp_path / "Prices.CSV"
    with pytest.raises(OperatorError, match="Cannot read"):
        await storage.save_local(db, operator, path)
    for content, words in ((b"", "is empty"), (bytes(MOST_BYTES + 1), "larger than 16 MB")):
        path.write_bytes(content)
        with pytest.raises(OperatorError, match=words):
            await storage.save_local(db, operator, path)

    monkeypatch.setattr(storage, "MOST_FILES", 1)
    path.write_bytes(b"sku,qty")
    file_id = await storage.save_local(db, operator, path)
    assert await storage.save_local(db, operator, path) == file_id
    assert await storage.open_for(db, operator, file_id) == StoredFile("Prices.CSV", "text/csv", b"sku,qty")
    with pytest.raises(ToolError, match="Delete some"):
        await storage.save(db, operator.admin_id, "Prices.CSV", b"sku,price", "import")
