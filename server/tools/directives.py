"""Magento's `{{...}}` directives, which it runs whenever it renders the text that holds them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from server.tools.html_tags import decoded

# Stands for what a widget renders, which may be anything or nothing.
RENDERED = "\ufffc"
# Stands before an `=` of a route, since Magento drops the parts of one that it has no use for.
MAY_VANISH = "\N{WORD JOINER}"

_STORE = "https://…/"
_NAME = re.compile(r"\{\{(media|store|widget)(?= )")
_PARAMETER = re.compile(r"""\s+(\w+)=(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_PATH = re.compile(r"""(?!.*\.\./)[^<>"\\$:{}\x00-\x1f]*""")
_ENDS_A_VALUE = re.compile(r"['\s]|&(?!amp;)(?:#|\w+;)")
_LINK_TEMPLATE = "Magento_PageBuilder::widget/link_href.phtml"
_PRODUCT_PARAMETERS = """anchor_text id_path show_pager products_count products_per_page page_var_name title
    condition_option condition_option_value conditions_encoded sort_order"""
# By type: its templates, and its other parameters. Any more would set data on the widget's PHP block.
_WIDGETS = {
    r"Magento\Cms\Block\Widget\Block": ({"widget/static_block/default.phtml"}, {"block_id"}),
    r"Magento\CatalogWidget\Block\Product\ProductsList": (
        {
            "product/widget/content/grid.phtml",
            "Magento_CatalogWidget::product/widget/content/grid.phtml",
            "Magento_PageBuilder::catalog/product/widget/content/carousel.phtml",
        },
        {*_PRODUCT_PARAMETERS.split()},
    ),
    r"Magento\Cms\Block\Widget\Page\Link": ({_LINK_TEMPLATE}, {"page_id"}),
    r"Magento\Catalog\Block\Category\Widget\Link": ({_LINK_TEMPLATE}, {"id_path"}),
    r"Magento\Catalog\Block\Product\Widget\Link": ({_LINK_TEMPLATE}, {"id_path"}),
}
# A product list's "less than", which begins no tag.
_COMPARISON = re.compile(r"`operator`:`&lt;=?`")
_WORDING = re.compile(r"""^trans\s*(["'])(?:\\.|(?!\1)[^\\])*\1""", re.DOTALL)
_INERT = re.compile(r"else|trans")
_ACCOUNT_KEY = re.compile(r"\.\s*(get)?(rp_?token|confirmation)\b", re.IGNORECASE)


def new_directives(before: str, after: str) -> list[str]:
    """Those that only `after` has. Other words in a `{{trans}}` do not make it new; other parameters do."""
    known = _directives(before)
    return [whole for key, whole in _directives(after).items() if key not in known]


def has_account_link(text: str) -> bool:
    """Whether it renders the key with which a password is set or an account confirmed."""
    return any(map(_ACCOUNT_KEY.search, _directives(text)))


def foreign_directives(text: str) -> list[str]:
    """All but media, store URLs and the widgets that Page Builder's own content types are made of."""
    return [text[start:end] for start, end in spans(text) if _rendering(text[start:end]) is None]


def as_rendered(text: str) -> str:
    """With those that are not foreign replaced by the like of what Magento puts there."""
    pieces, position = [], 0
    for start, end in spans(text):
        rendering = _rendering(text[start:end])
        is_whole_value = text.endswith('="', 0, start) and text.startswith('"', end)
        if rendering == RENDERED and is_whole_value and _LINK_TEMPLATE in text[start:end]:
            is_link = parameters(text[start:end]).get("template") == _LINK_TEMPLATE
            rendering = _STORE if is_link else rendering
        pieces += [text[position:start], text[start:end] if rendering is None else rendering]
        position = end
    return "".join([*pieces, text[position:]])


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Magento reads a directive from any `{{` up to the first `}}`, whatever opens in between."""
    end = 0
    while (start := text.find("{{", end)) >= 0 and (closing := text.find("}}", start + 2)) >= 0:
        end = closing + 2
        yield start, end


def parameters(directive: str) -> dict[str, str]:
    """Of a media, store or widget directive. There are none unless it can be read in only one way."""
    if not (name := _NAME.match(directive)):
        return {}
    # Magento percent-decodes them all before it splits them, and for media it decodes entities too.
    listed = directive[name.end() : -2]
    listed = unquote(decoded(listed) if name[1] == "media" else listed).rstrip()
    found: dict[str, str] = {}
    position = 0
    while each := _PARAMETER.match(listed, position):
        value = each[2] or each[3] or each[4] or ""
        if each[1] in found or value.endswith("\\") or value.startswith("$"):
            return {}
        found[each[1]], position = value, each.end()
    return found if position == len(listed) else {}


def _rendering(directive: str) -> str | None:
    name, given = _NAME.match(directive), parameters(directive)
    if not (name and given) or "{{" in directive[2:]:
        return None
    if name[1] != "widget":
        return _address(name[1], given)
    templates, others = _WIDGETS.get(given.get("type", ""), ((), ()))
    is_known = given.get("template") in templates and {*given} <= {"type", "template", "type_name", *others}
    given["conditions_encoded"] = _COMPARISON.sub("``", given.get("conditions_encoded", ""))
    return RENDERED if is_known and not any("<" in decoded(each) for each in given.values()) else None


def _address(directive: str, given: dict[str, str]) -> str | None:
    (parameter, path), *others = given.items()
    # The WYSIWYG editor leaves a store directive's quotes as entities.
    bare = path.removeprefix("&quot;").removesuffix("&quot;")
    if others or not _PATH.fullmatch(bare):
        return None
    if (directive, parameter) in (("media", "url"), ("store", "direct_url")):
        return f"{_STORE}{path}"
    is_route = parameter == "url" and not _ENDS_A_VALUE.search(bare)
    return f"{_STORE}{path.replace('=', f'{MAY_VANISH}=')}/" if is_route else None


def _directives(text: str) -> dict[str, str]:
    whole = (text[start:end] for start, end in spans(text))
    found = {" ".join(_WORDING.sub("trans", each[2:-2]).split()): each for each in whole}
    return {key: each for key, each in found.items() if not _INERT.fullmatch(key)}
