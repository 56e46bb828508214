"""Replays a file of recorded exchanges, and says where the demo store's answers differ."""

import json
import re
from dataclasses import dataclass, field

from tests.support.shared import shared_file

# Values that differ between any two stores. Each pattern must fit on both sides.
VARYING = [
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d",
    r"Internal Error\. .* Report ID: webapi-[0-9a-f]{13}",
    r"(\d+\.){3}\d+",
]


def recording(name):
    return json.loads(shared_file(f"magento/exchanges/{name}.json").read_text())


def recorded_answer(name, note):
    return next(step["response"] for step in recording(name) if step["note"].startswith(note))


def steps(*spans):
    """Step numbers, from 0: steps(2, (5, 7)) is 2, 5, 6 and 7."""
    ranges = ((span, span) if isinstance(span, int) else span for span in spans)
    return tuple(number for first, last in ranges for number in range(first, last + 1))


@dataclass
class Script:
    """How to replay one file. Every step that is not compared in full has its reason here."""

    left_out: dict = field(default_factory=dict)  # reason: steps
    only_shape: dict = field(default_factory=dict)  # reason: steps
    ignored_fields: dict = field(default_factory=dict)  # reason: (steps, names)
    before: dict = field(default_factory=dict)  # step: what the recording did off the record
    sent_with: dict = field(default_factory=dict)  # step: options for Caller.send
    rewrite: object = None


def replay(api, name, script):
    problems = []
    for number, step in enumerate(recording(name)):
        if number in script.before:
            script.before[number]()
        if any(number in numbers for numbers in script.left_out.values()):
            continue
        if script.rewrite:
            step = script.rewrite(number, step)
        answer = api.send(
            step["method"], step["path"], step["query"], step["body"], **script.sent_with.get(number, {})
        )
        ignored = {
            name
            for numbers, names in script.ignored_fields.values()
            if number in numbers
            for name in names.split()
        }
        only_shape = any(number in numbers for numbers in script.only_shape.values())
        is_json = "json" in answer.headers["content-type"]
        ours = {"status": answer.status_code, "response": answer.json() if is_json else answer.text}
        if not is_json and isinstance(step["response"], str):
            ours["response"], step["response"] = _title(ours["response"]), _title(step["response"])
        found = [
            *_differences(step["status"], ours["status"], "status", ignored, only_shape=False),
            *_differences(step["response"], ours["response"], "", ignored, only_shape),
        ]
        problems += [f"{number} ({step['note'][:40]}): {difference}" for difference in found]
    assert not problems, "\n".join(problems)


def _title(page):
    return re.findall(r"<title>(.*?)</title>", page)


def _differences(real, ours, where, ignored, only_shape):
    if isinstance(real, dict) and isinstance(ours, dict):
        for name in sorted((real.keys() | ours.keys()) - ignored):
            if name not in ours or name not in real:
                yield f"{where}.{name} is {'missing' if name in real else 'extra'}"
            else:
                yield from _differences(real[name], ours[name], f"{where}.{name}", ignored, only_shape)
    elif isinstance(real, list) and isinstance(ours, list):
        if (bool(real) != bool(ours)) if only_shape else (len(real) != len(ours)):
            yield f"{where} has {len(ours)} members, not {len(real)}"
        if where.endswith("custom_attributes"):  # in no dependable order
            real, ours = (sorted(each, key=lambda member: member["attribute_code"]) for each in (real, ours))
        for index, pair in enumerate(zip(real[:1] if only_shape else real, ours, strict=False)):
            yield from _differences(*pair, f"{where}[{index}]", ignored, only_shape)
    elif _kind(real) != _kind(ours) or not (only_shape or real == ours or _varies(real, ours)):
        yield f"{where} is {ours!r:.150}, not {real!r:.150}"


def _kind(value):
    return float if type(value) is int else type(value)


def _varies(real, ours):
    if not isinstance(real, str):
        return False
    is_masked = re.fullmatch(r"<[a-z_-]+>", real)
    return is_masked or any(
        re.fullmatch(pattern, real) and re.fullmatch(pattern, ours) for pattern in VARYING
    )
