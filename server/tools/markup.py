"""Whether HTML would run code in a shopper's browser. Magento stores and serves it as it is sent."""

import re
from html.parser import HTMLParser

_ACTIVE_TAGS = {"script", "iframe", "frame", "object", "embed", "base", "meta", "link", "form", "svg", "math"}
_ACTIVE_ATTRIBUTE = re.compile(r"on|x-|@|:|srcdoc|data-mage-init|data-bind")
_ACTIVE_URL = re.compile(r"javascript:|vbscript:|data:text/html", re.IGNORECASE)


class _Finder(HTMLParser):
    found = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found |= tag in _ACTIVE_TAGS or any(
            _ACTIVE_ATTRIBUTE.match(name) or _ACTIVE_URL.search(re.sub(r"[\x00-\x20]", "", value or ""))
            for name, value in attrs
        )

    def set_cdata_mode(self, *args: object, **kwargs: object) -> None:
        """Browsers differ on where an element's raw text ends, so none is skipped."""


def has_script(html: str) -> bool:
    """It errs on the side of yes: a tag counts inside a comment too, and if it is never closed."""
    # Page Builder keeps an HTML block escaped, and Magento unescapes it for the storefront.
    if 'data-content-type="html"' in html:
        html = html.replace("&lt;", "<").replace("&gt;", ">")
    finder = _Finder()
    finder.feed(re.sub(r"<[!?]", " ", html) + "\"'>")
    return finder.found
