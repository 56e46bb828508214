"""`subscriptions/listen`. We offer no notifications, so the stream acknowledges none and ends at once."""

import orjson

from server.mcp.wire import META, Call
from workers.messages import Response

LISTEN = "subscriptions/listen"


def empty_subscription(call: Call) -> Response:
    meta = {"_meta": {f"{META}subscriptionId": call.id}}
    messages = (
        {"method": "notifications/subscriptions/acknowledged", "params": {"notifications": {}, **meta}},
        {"id": call.id, "result": {"resultType": "complete", **meta}},
    )
    events = b"".join(b"data: %b\n\n" % orjson.dumps({"jsonrpc": "2.0", **each}) for each in messages)
    return Response(200, events, [("Content-Type", "text/event-stream"), ("X-Accel-Buffering", "no")])
