"""What a test without a browser reads off the page that /authorize shows."""

import html
import re


def pairing_code(page):
    return re.search(r'id="pairing-code"[^>]*>(\w{8})<', page)[1]


def status_url(page):
    return html.unescape(re.search(r'data-status-url="([^"]+)"', page)[1])
