"""`subscriptions/listen`. We offer no notifications, so the stream acknowledges none and ends at once."""

from server.mcp.methods import SERVER_INFO
from server.mcp.wire import META, Call, Json

LISTEN = "subscriptions/listen"


def empty_subscription(call: Call) -> tuple[Json, Json]:
    meta = {f"{META}subscriptionId": call.id}
    last_meta = meta | {f"{META}serverInfo": SERVER_INFO}
    acknowledgement = {
        "jsonrpc": "2.0",
        "method": "notifications/subscriptions/acknowledged",
        "params": {"notifications": {}, "_meta": meta},
    }
    end = {"jsonrpc": "2.0", "id": call.id, "result": {"resultType": "complete", "_meta": last_meta}}
    return acknowledgement, end
