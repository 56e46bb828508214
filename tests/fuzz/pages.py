"""The requests that a page invites: its links, and each of its forms by each of its buttons."""

from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from urllib.parse import urljoin

from tests.fuzz import odd
from tests.fuzz.messages import link
from tests.fuzz.wire import FORM, Message
from tests.server.console.harness import PASSWORD

BOUNDARY = "boundary"
TYPED = {
    "password": PASSWORD,
    "new_password": f"another {PASSWORD}",
    "new_password_again": f"another {PASSWORD}",
    "name": "sample",
    "addresses": "192.0.2.0/24",
    "origins": "https://a.test",
    "refund_limit": "10.50",
    "sku": "PK-100",
}


@dataclass
class _Form:
    attributes: dict
    fields: list = field(default_factory=list)
    buttons: list = field(default_factory=list)


class Page(HTMLParser):
    def __init__(self, path, html, typed):
        super().__init__()
        self._path, self._typed = path, TYPED | typed
        self._links, self._forms, self._open = [], [], None
        self.names = []  # of all its fields, ticked or not
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        name, value = attributes.get("name"), attributes.get("value") or ""
        if tag == "a" and attributes.get("href", "").startswith(("/", "?")):
            self._links.append(urljoin(self._path, attributes["href"]))
        elif tag == "form":
            self._forms.append(_Form(attributes))
        elif tag == "button" and self._forms and attributes.get("type") != "button":
            self._forms[-1].buttons.append([(name, value)] if name else [])
        elif tag == "option" and self._open and value:
            self._forms[-1].fields[-1] = (self._open, value)
        elif tag in ("input", "select", "textarea") and name and self._forms:
            self._add_field(tag, attributes, name, value)

    def _add_field(self, tag, attributes, name, value):
        fields, kind = self._forms[-1].fields, attributes.get("type")
        self.names.append(name)
        if kind in ("checkbox", "radio") and "checked" not in attributes and name in dict(fields):
            return
        if kind == "radio":
            fields[:] = [each for each in fields if each[0] != name]
        usual = "2026-03-31" if kind == "date" else self._typed.get(name, "")
        fields.append((name, value if kind == "hidden" else value or usual))
        self._open = name if tag != "input" else None

    def handle_data(self, data):
        if self._open and self.lasttag == "textarea" and data.strip():
            self._forms[-1].fields[-1] = (self._open, data)

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None

    def requests(self, *headers):
        yield from (link(url, *headers) for url in self._links)
        for form in self._forms:
            path = urljoin(self._path, form.attributes.get("action", ""))
            for button in form.buttons or [[]]:
                message, fields = link(path, *headers), form.fields + button
                if form.attributes.get("method") != "post":
                    yield replace(message, query=fields)
                elif "enctype" in form.attributes:
                    yield Upload("POST", message.path, headers=[*headers, Upload.TYPE], fields=fields)
                else:
                    yield replace(message, method="POST", headers=[*headers, FORM], fields=fields)


class Upload(Message):
    """A form whose field `file` holds the file's name."""

    TYPE = ("Content-Type", f"multipart/form-data; boundary={BOUNDARY}")

    @property
    def body(self):
        if self.content is not None:
            return self.content
        parts = [
            f'name="file"; filename="{value or "a.csv"}"\r\nContent-Type: text/csv\r\n\r\nsku,price\nPK-100,9'
            if name == "file"
            else f'name="{name}"\r\n\r\n{value}'
            for name, value in self.fields
        ]
        opening = f"--{BOUNDARY}\r\nContent-Disposition: form-data; "
        return odd.encoded("".join(f"{opening}{part}\r\n" for part in parts) + f"--{BOUNDARY}--\r\n")

    def spoilt(self, rng, other_names=()):
        if rng.random() < 0.5:
            return replace(self, content=odd.spoilt_bytes(rng, self.body))
        return super().spoilt(rng, other_names)
