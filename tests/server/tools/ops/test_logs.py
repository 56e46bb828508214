import re

import pytest

from server.magento.criteria import Criteria
from server.magento.errors import Crashed, NotFound, Refused
from server.magento.routes import customers
from server.magento.routes.companion import ops
from server.tools.ops.mentions import mentions
from tests.support.shop import unique

pytestmark = pytest.mark.companion


async def logged_failure(store, text):
    """Magento logs the query of a search by a column that does not exist. Returns the report's id."""
    with pytest.raises(Crashed) as failure:
        await store.send(customers.TAX_CLASSES(query=Criteria().where("nothing", text).query(1)))
    report_id = re.search(r"webapi-\w+", str(failure.value))[0]
    if store.demo:
        message = f"Report ID: {report_id}; {text.replace('hunter22', '[secret]')}"
        entry = f"[2027-03-01T12:00:00.000000+00:00] main.CRITICAL: {message}\n#0 a()\n#1 b()\n#2 c()"
        store.demo.shop.companion["logs"]["exception.log"]["entries"].append(entry)
    return report_id


@pytest.mark.live
async def test_a_logged_failure_is_found_without_its_secrets_or_people(assistant, masked, store):
    marker = unique("failure ")
    text = f"{marker} lastname=Quillfeather&password=hunter22 wrote to shopper%40example.com"
    report_id = await logged_failure(store, text)

    async def found(reader, contains):
        return (await reader.call("read_log", file="exception.log", contains=contains, trace_frames=1))[
            "entries"
        ]

    assert "exception.log" in (each["name"] for each in (await masked.call("list_logs"))["items"])
    [entry] = await found(assistant, marker.upper())
    assert entry["level"] == "CRITICAL"
    assert "Quillfeather&password=[secret] wrote to shopper@example.com" in entry["text"]["untrusted_text"]
    assert re.search(r"#0 .*\n… \d+ more frames", entry["text"]["untrusted_text"])
    assert await found(assistant, "hunter2") == []

    [hidden] = await found(masked, marker)
    assert re.search(r"lastname=\[name:\w+\]&.* wrote to \[email:", hidden["text"]["untrusted_text"])
    assert await found(assistant, "Quillf")
    assert await found(masked, "Quillf") == await found(masked, "shopper%40") == []
    report = await masked.call("read_error_report", report_id=report_id, trace_frames=1)
    assert (report["text"], report["at"]) == (hidden["text"], hidden["at"])


@pytest.mark.live
async def test_nothing_but_a_listed_file_can_be_named(assistant, store):
    await logged_failure(store, "so that there is a log")
    for name in (
        "../../app/etc/env.php",
        "../log/exception.log",
        "./exception.log",
        "exception.log\n",
        "a\0.log",
    ):
        with pytest.raises(NotFound):
            await store.send(ops.LOG_TAIL(body={"name": name}))
    for report_id in ("../log/exception.log", "api/../../log/exception.log", "api", "1"):
        with pytest.raises(NotFound):
            await store.send(ops.ERROR_REPORT(body={"id": report_id}))
    with pytest.raises(Refused, match="must be from 1 to 500"):
        await store.send(ops.LOG_TAIL(body={"name": "exception.log", "limit": 501}))

    assert "Did you mean 'exception.log'" in await assistant.refusal("read_log", file="exceptions.log")
    assert "64 hex digits" in await assistant.refusal("read_error_report", report_id="../env.php")
    assert "list_logs has the latest" in await assistant.refusal("read_error_report", report_id=1)
    assert "not in the end of" in await assistant.refusal("read_error_report", report_id=f"webapi-{'0' * 13}")


async def test_a_listed_report_is_read_and_a_long_tail_keeps_its_newest(masked, demo):
    [listed] = (await masked.call("list_logs"))["latest_error_reports"]
    report = await masked.call("read_error_report", report_id=listed["report_id"], trace_frames=0)
    assert re.fullmatch(r"Exception: .* of \[email:\w+\]\n… 8 more frames", report["text"]["untrusted_text"])

    demo.shop.companion["logs"]["system.log"]["entries"] = [f"n{number} {'x' * 900}" for number in range(100)]
    tail = await masked.call("read_log", file="system.log", entries=100)
    assert (tail["more_entries"], "cut" in tail) == (True, False)
    assert tail["entries"][0]["text"]["untrusted_text"].startswith("n99 ")


@pytest.mark.parametrize(
    "payload",
    [
        '{"lastname":"O\'Hara Lind","x":1}',
        '"{\\"customer_lastname\\":\\"O\'Hara Lind\\"}"',
        "    [lastName] => O'Hara Lind",
        "<LastName>O'Hara Lind</LastName>",
        "?billing[lastname]=O%27Hara+Lind&x=1",
    ],
)
def test_a_name_is_known_by_its_field(payload):
    assert "O'Hara Lind" in mentions([payload]).names
