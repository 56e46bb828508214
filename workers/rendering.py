"""A response as bytes. It is always whole and of known length, so h11's writer would only add its cost."""

import re
import time
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus

from workers.messages import Response

_REASONS = {status.value: status.phrase for status in HTTPStatus}
_BODILESS_STATUSES = (204, 304)
_OWN_HEADERS = frozenset({"connection", "content-length", "date", "transfer-encoding"})
# RFC 9110 §5.1 and §5.5
_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_FORBIDDEN_IN_VALUE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


class InvalidResponse(Exception):
    """Its message never quotes a header's value."""


def render(response: Response, *, closing: bool, head_only: bool) -> bytes:
    status = response.status
    if not 200 <= status <= 599:
        raise InvalidResponse(f"{status} is not a final status")
    lines = [f"HTTP/1.1 {status:d} {_REASONS.get(status, '')}", _date_line(int(time.time()))]
    for name, value in response.headers:
        if not _NAME.fullmatch(name) or _FORBIDDEN_IN_VALUE.search(value):
            raise InvalidResponse(f"the header {name!r} has a forbidden character")
        if name.lower() not in _OWN_HEADERS:
            lines.append(f"{name}: {value}")
    bodiless = status in _BODILESS_STATUSES
    if not bodiless:
        lines.append(f"Content-Length: {len(response.body)}")
    if closing:
        lines.append("Connection: close")
    head = "\r\n".join(lines).encode() + b"\r\n\r\n"
    return head if head_only or bodiless else head + response.body


@lru_cache(maxsize=1)
def _date_line(second: int) -> str:
    return "Date: " + formatdate(second, usegmt=True)
