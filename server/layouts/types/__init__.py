"""Page Builder's content types, after its `content_type/*.xml` and `master.html` templates."""

from server.layouts.types import banners, media, structure, widgets, words

KINDS = {kind.name: kind for module in (structure, words, media, banners, widgets) for kind in module.KINDS}
STORED_AS = {kind.stored_as: kind for kind in KINDS.values()}
UNKNOWN = "unknown"  # an extension's content type, or HTML that stands between Page Builder's elements
