"""A tool's arguments: good ones, changed a little along its schema so that most get past validation."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

from tests.fuzz import odd

_MOST_REMEMBERED = 12
_TIME_WORDS = ("_from", "_to", "_at", "_day", "date", "period")
# For maps whose keys the schema leaves open: attributes and conditions.
_KEYS = [
    *("color", "price", "name", "weight", "news_from_date", "status", "url_key", "description"),
    *("sku", "category", "min_subtotal", "country", "PK-100"),
]


class Lore:
    """Values that calls have taken or returned, by their field's name: ids, codes and labels that exist."""

    def __init__(self):
        self._values = defaultdict(list)

    def learn(self, value, name=""):
        if isinstance(value, dict):
            for key, part in value.items():
                self.learn(part, key)
        elif isinstance(value, list):
            for part in value[:3]:
                self.learn(part, name)
        elif value is not None and value not in (known := self._values[name.removeprefix("next_")]):
            known[:] = [*known[-_MOST_REMEMBERED:], value]

    def recall(self, rng, name, kinds):
        known = [
            each for each in self._values[name] or self._values[name.removesuffix("s")] if type(each) in kinds
        ]
        return rng.choice(known) if known else None


def changed(rng, lore, schema, value, name=""):
    """A copy with one part added, dropped or replaced."""
    schema = _branch(rng, schema, value)
    if rng.random() < 0.04:
        return odd.spoilt(rng, value)
    if isinstance(value, dict) and (fields := schema.get("properties")):
        key = rng.choice(list(rng.choice([fields, value or fields])))
        if key not in value:
            return value | {key: made_up(rng, lore, fields[key], key)}
        if key not in schema.get("required", ()) and rng.random() < 0.2:
            return rng.choice([value | {key: None}, {each: value[each] for each in value if each != key}])
        return value | {key: changed(rng, lore, fields.get(key, {}), value[key], key)}
    if isinstance(value, list) and value and rng.random() < 0.8:
        place = rng.randrange(len(value))
        item = changed(rng, lore, schema.get("items", {}), value[place], name)
        return [*value[:place], item, *value[place + rng.choice([0, 1, 1, 1]) :]]
    if "type" not in schema or "enum" in schema or rng.random() < 0.4:
        return made_up(rng, lore, schema, name) if schema else odd.spoilt(rng, value)
    return odd.spoilt(rng, value)


def made_up(rng, lore, schema, name="", oddness=0.5):
    """Of the schema's type. Each part is odd by this chance, and otherwise likely to be accepted."""
    schema, is_odd = _branch(rng, schema, None), rng.random() < oddness
    if choices := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return rng.choice(choices)
    match schema.get("type"):
        case "object" if "properties" in schema:
            required, fields = schema.get("required", ()), schema["properties"]
            chosen = [key for key in fields if key in required or rng.random() < 1.5 / len(fields)]
            return {key: made_up(rng, lore, fields[key], key, oddness / 2) for key in chosen}
        case "object":
            key = odd.text(rng) if is_odd and rng.random() < 0.5 else rng.choice(_KEYS)
            values = schema.get("additionalProperties")
            return {key: made_up(rng, lore, values if isinstance(values, dict) else {}, key)}
        case "array":
            items = schema.get("prefixItems") or [schema.get("items", {})] * rng.choice([0, 1, 1, 1, 2, 3])
            return [made_up(rng, lore, each, name, oddness) for each in items]
        case "boolean":
            return rng.random() < 0.5
        case "integer" | "number":
            limits = [schema[key] for key in ("minimum", "maximum") if key in schema]
            return rng.choice(odd.NUMBERS if is_odd else [*limits, 1, 2, lore.recall(rng, name, [int]) or 3])
        case "string":
            return _text(rng, lore, schema, name, is_odd)
        case "null":
            return None
    return odd.anything(rng)


def _text(rng, lore, schema, name, is_odd):
    if "format" in schema or name.endswith(_TIME_WORDS):
        soon = datetime.now(UTC).date() + timedelta(days=rng.choice([-30, -2, 2, 30]))
        return rng.choice(odd.TIMES) if is_odd else str(soon)
    good = str(lore.recall(rng, name, [str, int]) or rng.choice(["1", "2", "10.50", "Sample"]))
    return odd.text(rng, good) if is_odd else good


def _branch(rng, schema, value):
    """Of a union, the branch that the value has taken, or else any."""
    if not isinstance(schema, dict):
        return {}
    if not (branches := schema.get("anyOf")):
        return schema
    taken = [each for each in branches if isinstance(value, dict) and _could_be(each, value)]
    return _branch(rng, rng.choice(taken or branches), value)


def _could_be(schema, value):
    fields = schema.get("properties", {})
    return all(key in fields and fields[key].get("const", part) == part for key, part in value.items())
