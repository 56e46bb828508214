import asyncio
import hmac
import json

import pytest

import workers
from server.changes.webhook import announce_due
from server.runtime import open_links
from tests.server.changes.scene import goodwill
from workers.messages import Response


class Receiver:
    def __init__(self):
        self.status, self.messages = 200, []

    async def handle(self, request):
        self.messages.append((request.headers, await request.body(10_000)))
        return Response(self.status)


@pytest.fixture
async def receiver(server):
    receiver = Receiver()
    with workers.listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/hook"
        server.configure(
            default_approvals=["refund"], approval_webhook_url=url, approval_webhook_secret="shared"
        )
        serving = asyncio.create_task(workers.serve_many(listener, receiver.handle, name="hook"))
        yield receiver
        serving.cancel()
        await asyncio.wait([serving])


@pytest.fixture
async def change_id(receiver, assistant, paid_order):
    preview = await assistant.preview("create_credit_memo", **goodwill(paid_order), comment="For Demo Buyer")
    return (await assistant.confirm(preview))["change_id"]


async def announce(server):
    async with open_links(server.runtime) as links:
        await announce_due(links)


async def test_a_waiting_change_is_announced_once_signed_and_with_no_personal_data(
    server, receiver, change_id
):
    await asyncio.gather(announce(server), announce(server))
    await announce(server)

    [(headers, body)] = receiver.messages
    message = json.loads(body)
    assert headers["storehand-signature"] == f"sha256={hmac.new(b'shared', body, 'sha256').hexdigest()}"
    assert (message["event"], message["amount"], message["reasons"]) == (
        "change_awaiting_approval",
        "5.00",
        ["a refund"],
    )
    assert message["url"] == f"{server.console_url}/approvals?id={change_id}"
    assert b"Buyer" not in body


async def test_a_failed_announcement_is_tried_again_while_the_change_waits(
    server, assistant, receiver, change_id, db
):
    async def a_minute_later():
        await db.execute("UPDATE changes SET announce_at = announce_at - interval '1 minute'")
        await announce(server)
        return len(receiver.messages)

    receiver.status = 500
    await announce(server)
    await announce(server)

    assert await a_minute_later() == 2
    await assistant.call("cancel_change", change_id=change_id)
    assert await a_minute_later() == 2
