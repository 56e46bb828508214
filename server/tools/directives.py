"""Magento's `{{...}}` directives, which it runs whenever it renders the text that holds them."""

import re

_DIRECTIVE = re.compile(r"\{\{((?:(?!\{\{).)*?)\}\}", re.DOTALL)
_WORDING = re.compile(r"""^trans\s*(["'])(?:\\.|(?!\1)[^\\])*\1""", re.DOTALL)
_INERT = re.compile(r"/\w+|else|trans")
_ACCOUNT_KEY = re.compile(r"\.\s*(get)?(rp_?token|confirmation)\b", re.IGNORECASE)


def new_directives(before: str, after: str) -> list[str]:
    """Those that only `after` has. Other words in a `{{trans}}` do not make it new; other parameters do."""
    known = _directives(before)
    return [whole for key, whole in _directives(after).items() if key not in known]


def has_account_link(text: str) -> bool:
    """Whether it renders the key with which a password is set or an account confirmed."""
    return any(map(_ACCOUNT_KEY.search, _directives(text)))


def _directives(text: str) -> dict[str, str]:
    found = {" ".join(_WORDING.sub("trans", each[1]).split()): each[0] for each in _DIRECTIVE.finditer(text)}
    return {key: whole for key, whole in found.items() if not _INERT.fullmatch(key)}
