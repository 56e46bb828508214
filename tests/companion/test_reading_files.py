"""The module's own PHP, on files that no REST call could set up: links, huge logs and Composer's records."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("php"), reason="PHP is not installed")

STAMP = "[2027-03-01T12:00:00.000000+00:00] main.ERROR:"
REPORT = "5f1c" * 16
# Each `¤` is where a secret stands.
LEAKS = [
    "password=¤&next=1",
    "login%5Bpassword%5D=¤&next=1",
    "next%3D1%26api_key%3D¤%26more",
    '{"newPassword":"one ¤ \\" ¤","next":1}',
    '{"body":"{\\"client_secret\\":\\"one ¤\\"}"}',
    '{"access_token": "cut short ¤',
    '{"X-Api-Key":["¤"]}',
    "'pass' => 'one ¤',",
    "    [transactionKey] => one ¤",
    's:8:"password";s:9:"¤";',
    "<ns:Password>one ¤</ns:Password>",
    "<cardCode><![CDATA[¤]]></cardCode>",
    "WHERE `rp_token` = '¤'",
    'Authorization: OAuth oauth_consumer_key="¤", other="¤"',
    "Cookie: admin=¤; other=¤",
    "sent Bearer ¤",
    "amqp://guest:p@¤@broker:5672",
    "-----BEGIN RSA PRIVATE KEY-----\n¤\n¤\n-----END RSA PRIVATE KEY-----",
    "eyJhbGciOiJIUzI1NiJ9.¤.¤",
    "sk_live_¤¤",
    "0:3:¤¤+/==",
    "an opaque ¤¤¤",
    "#3 Auth.php(9): Auth->login('admin', '¤')",
    "It failed: #0 /app/Auth.php(9): Auth->login('admin', '¤')",
    "<pre>#1 Vendor\\Auth->login('admin', '¤') called at [Auth.php:9]",
    '{"trace":"#0 [internal function]: Auth->login(\'¤',
    f"{'word ' * 196}password={'¤' * 9}",
]
HARMLESS = [
    f'{STAMP} Order 000000042 failed {{"report_id":"{REPORT}"}}',
    "Magento\\Integration\\Model\\Oauth\\Token::load() in Elasticsearch7/SearchAdapter/Mapper.php:12",
    "Order #12 of 'Joust Duffle Bag' is late",
    "Basic authentication failed, and the password is wrong for order 4111111111111112",
]


def run(root, *calls):
    harness = Path(__file__).with_name("files_harness.php")
    command = ["php", "-d", "memory_limit=128M", harness, root]
    done = subprocess.run(command, input=json.dumps(calls), capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def tail(name, **arguments):
    return "logs", "getTail", {"name": name, **arguments}


def test_secrets_are_masked_and_the_rest_is_left(tmp_path):
    known = ["correct horse", "new-crypt-key", "4111 1111 1111 1111", "378282246310005"]
    texts = [*(each.replace("¤", "Zq7hunter") for each in LEAKS), *known, *HARMLESS]
    for number, text in enumerate(texts):
        write(tmp_path / f"var/log/{number}.log", f"{STAMP} it\n{text}\n".replace(f"\n{STAMP}", " "))

    answers = run(tmp_path, *(tail(f"{number}.log") for number in range(len(texts))))

    shown = [each["entries"][0] for each in answers]
    assert [each for each in shown if "Zq7" in each or "hunter" in each] == []
    assert shown[0].endswith("password=[secret]&next=1")
    assert shown[len(LEAKS) : -len(HARMLESS)] == [f"{STAMP} it\n[secret]"] * len(known)
    for text, entry in zip(HARMLESS, shown[-len(HARMLESS) :], strict=True):
        assert entry.endswith(text.removeprefix(STAMP))


def test_a_private_key_is_masked_in_a_file_without_dates(tmp_path):
    write(tmp_path / "var/log/key.log", f"-----BEGIN PRIVATE KEY-----\n{'Zq7hunter/Zq7ab+' * 4}\n")
    [answer] = run(tmp_path, tail("key.log", limit=1))
    assert answer["entries"] == ["[secret]"]


def test_only_plain_files_in_the_folder_are_listed_and_read(tmp_path):
    outside = write(tmp_path / "app/etc/1", "private")
    logs, reports = write(tmp_path / "shared/system.log", "one\ntwo\n").parent, tmp_path / "var/report"
    nested = {"0": "It broke", "1": "#1 a()\n#2 b()", "url": "/reset?token=abc"}
    write(reports / "5f/1c" / REPORT, nested)
    write(reports / "7", "not JSON")
    (tmp_path / "var/log").symlink_to(logs)
    for name in ("system.log.1", "system.log.gz", "notes.txt", "deeper/inner.log"):
        write(logs / name, "text")
    os.mkfifo(logs / "pipe.log")
    for link in (logs / "link.log", reports / "8"):
        link.symlink_to(outside)
    (reports / "api").symlink_to(outside.parent)
    closed = [tail(name) for name in ("link.log", "pipe.log", "notes.txt", "deeper/inner.log")]
    closed += [("logs", "getReport", [each]) for each in ("8", "api/1", "1")]

    listed, log, report, *refused = run(
        tmp_path, ("logs", "getList", []), tail("system.log"), ("logs", "getReport", [REPORT, 1]), *closed
    )

    assert {each["name"] for each in listed["logs"] + listed["reports"]} == {
        "system.log",
        "system.log.1",
        "7",
    }
    assert log == {"entries": ["two", "one"], "moreEntries": False, "wholeFile": True}
    assert (report["text"], report["url"]) == ("It broke\n#1 a()\n… 1 more frames", "/reset?token=[secret]")
    assert refused == [None] * len(closed)


def test_a_tail_is_bounded_however_large_the_file_or_its_lines(tmp_path):
    with write(tmp_path / "var/log/huge.log", "").open("r+b") as file:
        file.seek(8 * 1024**3)  # a hole, which takes no room
        file.write(f"\n{STAMP} {'long ' * 100_000}\n{STAMP} last ".encode() + b"\xff\xfe\n")
    write(tmp_path / "var/log/one-line.log", "secret" * 500_000)
    write(tmp_path / "var/log/short-lines.log", "a\n" * 1_000_000)
    write(tmp_path / "var/log/one-entry.log", f"{STAMP} it\n" + "more\n" * 1000)
    write(tmp_path / "var/log/wide.log", f"{STAMP} {'wide ' * 190}\n" * 600)

    huge, one_line, short, one_entry, wide = run(
        tmp_path,
        *(tail("huge.log"), tail("one-line.log"), tail("short-lines.log", contains="b")),
        *(tail("one-entry.log"), tail("wide.log", limit=500)),
    )

    assert huge["entries"][0] == f"{STAMP} last ��"
    assert (len(huge["entries"]), len(huge["entries"][1]) <= 1001, huge["wholeFile"]) == (2, True, False)
    assert one_line == short == {"entries": [], "moreEntries": False, "wholeFile": False}
    assert one_entry["entries"][0].endswith("more\n… 921 more lines")
    assert (len(wide["entries"]), wide["moreEntries"]) == (200, True)


def test_composers_records_are_read_without_their_addresses(tmp_path):
    private = "https://user:hunter2@repo.example.com/fixes"
    core = {"name": "magento/framework", "version": "103.0.6", "require": {"PHP": "~8.2.0"}}
    applied = {"extra": {"patches_applied": {"Fix one": f"{private}/ONE-1.patch?token=hunter2"}}}
    write(tmp_path / "vendor/composer/installed.json", {"packages": [core | applied, {"name": "broken"}]})
    extra = {"patches": {"a/b": {"Fix two": "patches/TWO-2.diff"}}, "patches-file": "more.json"}
    write(tmp_path / "composer.json", {"require": {"Magento/Framework": "*"}, "extra": extra})
    write(tmp_path / "more.json", "{ broken")
    locked = {"package": "a/b", "description": f"See {private}", "url": f"{private}/THREE-3.patch"}
    write(tmp_path / "patches.lock.json", {"patches": {"a/b": [locked]}})
    for name in ("m2-hotfixes/FOUR-4.patch", "patches/composer/FIVE-5.diff", "patches/README.md"):
        write(tmp_path / name, "")

    packages, patches, unreadable = run(
        tmp_path, *(("composer", method, []) for method in ("packages", "patches", "unreadable"))
    )

    requires = [{"name": "php", "constraint": "~8.2.0"}]
    assert packages == [{"name": core["name"], "version": "103.0.6", "direct": True, "requires": requires}]
    assert {each["source"]: each["name"] for each in patches} == {
        "installed.json": "Fix one: ONE-1.patch",
        "patches.lock.json": "See THREE-3.patch",
        "composer.json": "Fix two: TWO-2.diff",
        "m2-hotfixes": "FOUR-4.patch",
        "patches": "FIVE-5.diff",
    }
    assert unreadable == ["more.json"]
