"""Trees of any shape, with any of their fields set, from a seeded generator."""

from contextlib import suppress

from server.layouts.rules import AT_THE_TOP
from server.layouts.types import KINDS
from tests.support.layouts import node

CANDIDATES = [
    *(True, False, 0, 1, 3, 12, 250, "40vh", "30%", "#0a1b2c", "rgba(1,2,3,0.25)", "a b"),
    *([1, None, -3, 4], [0, 5, None, 2]),
    *("wysiwyg/a.png", "b/c.jpg", "/a?b=1&c='2'", {"page_id": 7}, {"category_id": 8}, ["A-1", "b 2"]),
    *("https://player.vimeo.com/video/42", "https://shop.example/a.webm", "<p>A <em>b</em></p>"),
    [{"attribute": "name", "operator": "!{}", "value": "it's"}],
    [{"name": "{{var a}}", "comment": "<b>", "latitude": -1.5, "longitude": 2}],
]


def accepted(form):
    found = []
    for each in [*CANDIDATES, *form.description.split(" | ")]:
        with suppress(ValueError):
            if form.clean(each) == each:
                found.append(each)
    return found


OPTIONS = {
    (kind.name, name): [each for each in accepted(field.form) if each != field.default]
    for kind in KINDS.values()
    for name, field in kind.fields.items()
}


def any_values(rng, kind):
    while True:
        names = [name for name, field in kind.fields.items() if field.required or rng.random() < 0.35]
        values = {name: rng.choice(OPTIONS[kind.name, name]) for name in names if name != "grid_size"}
        values = {name: value for name, value in values.items() if kind.applies(name, values)}
        if not kind.check(kind.complete(values)):
            values |= kind.implied(kind.complete(values))
            return values | ({"width": 50} if kind.name == "column" else {})


def any_node(rng, name, level=0):
    kind = KINDS[name]
    holds = [each for each in kind.holds if each != "column_line"]
    count = (
        2 if name == "columns" else rng.randint(kind.needs_children, 2 if level < 4 else 1) if holds else 0
    )
    return node(
        name, *(any_node(rng, rng.choice(holds), level + 1) for _ in range(count)), **any_values(rng, kind)
    )


def any_tree(rng):
    return [any_node(rng, rng.choice([*AT_THE_TOP, "row", "row", "row"])) for _ in range(rng.randint(1, 3))]
