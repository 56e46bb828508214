"""Odd values, and ways to work them into good ones. All chance comes from the `rng` that is given."""

TEXTS = [
    *("", " ", "\t\n", "\0", "a\0b", "\x01", "\x1f", "\x7f", "\x85", "\r\nA: b", "\ud800", "\ufeff"),
    *("\uffff", "ü", "ß", "İ", "ǅ", "ﬃ", "e\u0301", "😀", "\u202e", "\u2028", "\u200b", "\xa0", "日本語"),
    *("-", "#", "@", "%", "%00", "%ff", "%s", "_", "*", "\\", "\\1", "\\g<", "'", '"', "/", "//", ".", ".."),
    *("../a", "?", "&a=", ",", "a,b", ";", ":", "=", "=1+1", "|", "(", "[", "(a*)*b", "{", "{}", "{0}", "[]"),
    *("%1", "$1", "e30", "<", "<a>", "</p>", "<!--", "<![x]>", "<![", "<?", "&#0;", "&#xd800;"),
    *("&#99999999999;", "<a href='//['>", "{{", "{{a}}", "{{block id=", '{{widget type=""}}'),
    *("{{media url=}}", "{{if a}}", "<style>", "<script>", "null", "true", "None", "default", "all", "admin"),
    *("a@example.com", "a@", "[email:0123456789]"),
]
NUMERALS = [
    *("0", "-0", "1", "-1", "+1", "00", "000000001", "1.", ".5", "0.00001", "0.005", "1,5", "1_0", "0x10"),
    *("1 0", "²", "٣", "①", "½", "\uff11", "NaN", "sNaN", "inf", "-Infinity", "1e3", "1e30", "1e999"),
    *("1e-999", "0e999", "1e999999999", "1e-999999999", "0e-999999999", "100%", "-100%", "+1e30%"),
    *("999999999999.9999", "32768", "2147483648", "4294967295", "9223372036854775808", "9" * 30, "9" * 60),
    *("9" * 250, "9" * 5000),
]
TIMES = [
    *("0000-00-00", "0001-01-01", "0001-01-01T00:00+23:59", "0999-01-01", "1969-12-31", "1970-01-01"),
    *("2038-01-20", "1970-01-01T00:00+23:59", "2999-12-31", "2999-12-31T23:59-23:59", "9999-12-31"),
    *("9999-12-31T23:59:59-12:00", "2026-02-30", "2024-02-29", "2026-03-08T02:30", "2026-11-01T01:30"),
    *("2026-03-31T24:00", "2026-03-31T23:59:60", "2026-03-31 14", "2026-03-31T14:00:00.999999Z"),
    *("2026-03-31Z", "20260331", "2026-W01-1", "٢٠٢٦-٠٣-٣١", "2026", "2026-13", "2026-Q5", "0000", "9999"),
    *("9999-12", "0001-01", "today", "last_0_days", "last_999999999_days"),
]
# The fence lets none of these out, whatever the daemon makes of them.
URLS = [
    *("//[", "http://", "https://[", "https://[a]/b", "https://a.test:99999/b", "https://a.test:b/c"),
    *("a.test", "https://a:b@a.test/c", "https://a.test/b#c", "https://a.test/\ud800", "https://ü.test/ü"),
    *("https://a..test/b", "https://a\u2100.test/", "https://" + "a" * 70 + ".test/b", "javascript:a"),
    *("data:,", "https://a.test/b.png"),
]
IDS = ["00000000-0000-0000-0000-000000000000", "f" * 32, "999999999-00000000", "-1-ffffffff", "=?base64??="]
NUMBERS = [
    *(0, 1, -1, 2, 3, 99, 100, 101, 255, 1000, 32768, 65536, 10**6, 10**9, 2**31, 2**32 - 1, 2**53 + 1),
    *(2**63, 2**64 - 1, 2**64, -(2**31) - 1, -(2**63), 10**40, 0.5, -0.0, 0.1 + 0.2, 1e-5, 5e-324, 1e15),
    *(1e22, 1e308),
]
_LENGTHS = (33, 64, 65, 255, 256, 3000, 70_000, 500_000)
_BYTES = [b"\0", b"\xff", b"\r", b"\n", b"\r\n", b"\r\n\r\n", b" ", b"\t", b":", b"%", b'"', b"[" * 2000]


def text(rng, good=""):
    """Text that is odd throughout, or the good text with something odd about it."""
    odd = rng.choice(rng.choice([TEXTS, TEXTS, TEXTS, NUMERALS, NUMERALS, TIMES, URLS, IDS]))
    place = rng.randint(0, len(good))
    match rng.randrange(12 if good else 7):
        case 0:
            length = rng.choice(_LENGTHS)
            return (rng.choice([odd, good, "a", "a "]) * length)[:length]
        case 7:
            return good[:place] + odd + good[place:]
        case 8:
            return good[:place] + odd + good[place + 1 :]
        case 9:
            return rng.choice([good + odd, odd + good])
        case 10:
            return rng.choice([good[:place], good[place:], good.swapcase(), f" {good} ", good * 2])
        case 11 | 1 if good[:1].isdigit():
            return rng.choice(TIMES if good[4:5] == "-" else NUMERALS)
    return odd


def anything(rng, depth=2):
    match rng.randrange(8 if depth else 6):
        case 0:
            return rng.choice([None, True, False])
        case 1 | 2:
            return rng.choice(NUMBERS)
        case 6:
            return [anything(rng, depth - 1) for _ in range(rng.randrange(3))]
        case 7:
            return {text(rng): anything(rng, depth - 1) for _ in range(rng.randrange(3))}
    return text(rng)


def spoilt(rng, value):
    """A copy of some JSON with one part, at any depth, dropped, repeated or replaced."""
    if rng.random() < 0.1:
        return anything(rng)
    if isinstance(value, dict) and value:
        key = rng.choice(list(value))
        rest = {name: part for name, part in value.items() if name != key}
        return rng.choices(
            [rest, rest | {text(rng, key): value[key]}, value | {key: spoilt(rng, value[key])}], [2, 1, 12]
        )[0]
    if isinstance(value, list) and value:
        place = rng.randrange(len(value))
        changed = [*value[:place], spoilt(rng, value[place]), *value[place + 1 :]]
        many = value[:1] * (rng.choice([101, 5000]) if len(str(value[0])) < 1000 else 3)
        return rng.choices([[], value * 2, many, changed], [1, 1, 1, 9])[0]
    if isinstance(value, str):
        return text(rng, value)
    return rng.choice(NUMBERS) if type(value) in (int, float) else anything(rng)


def spoilt_pairs(rng, pairs, other_names=()):
    """The same for a form, a query or headers. A field may also be added, under one of the other names."""
    pairs = list(pairs)
    if not pairs or (other_names and rng.random() < 0.25):
        return [*pairs, (rng.choice(other_names or ["a"]), text(rng))]
    # By name first, or a form's many checkboxes would get all the attention.
    name = rng.choice(list(dict(pairs)))
    place = rng.choice([index for index, pair in enumerate(pairs) if pair[0] == name])
    changed = (name, text(rng, pairs[place][1]))
    pairs[place : place + 1] = rng.choices([[], [pairs[place], changed], [changed]], [1, 1, 10])[0]
    return pairs


def spoilt_bytes(rng, data):
    start = rng.randint(0, len(data))
    end = start + rng.choice([0, 0, 1, 1, 2, 10, len(data)])
    filling = [
        b"",
        rng.randbytes(rng.randint(1, 3)),
        rng.choice(_BYTES),
        encoded(text(rng)),
        data[start:end] * 2,
    ]
    return data[:start] + rng.choice(filling) + data[end:]


def encoded(value):
    return value.encode(errors="surrogatepass")
