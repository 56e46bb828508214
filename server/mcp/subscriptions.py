"""`subscriptions/listen`. We offer no notifications, so the stream acknowledges none and ends at once."""

import orjson

from server.mcp.methods import SERVER_INFO
from server.mcp.wire import META, Call
from workers.messages import Response

LISTEN = "subscriptions/listen"


def empty_subscription(call: Call) -> Response:
    meta = {f"{META}subscriptionId": call.id}
    last_meta = meta | {f"{META}serverInfo": SERVER_INFO}
    messages = (
        {
            "method": "notifications/subscriptions/acknowledged",
            "params": {"notifications": {}, "_meta": meta},
        },
        {"id": call.id, "result": {"resultType": "complete", "_meta": last_meta}},
    )
    events = b"".join(b"data: %b\n\n" % orjson.dumps({"jsonrpc": "2.0", **each}) for each in messages)
    return Response(200, events, [("Content-Type", "text/event-stream"), ("X-Accel-Buffering", "no")])
