"""The shop's CMS pages and blocks."""

from server.demo.shop import Shop
from server.demo.subjects.cms import add

_HOME = r"""<div class="hero">
  <img src="{{media url=&quot;wysiwyg/home/hero-ridge.jpg&quot;}}" alt="Two walkers on a ridge at dawn">
  <h2>Gear for the long way round</h2>
  <p>Packs, shelters &amp; layers, tested on our own hills.</p>
  <p><a href="{{store url="gear/packs.html"}}">Shop packs</a></p>
</div>
{{widget type="Magento\CatalogWidget\Block\Product\ProductsList" show_pager="0" products_count="3" \
template="Magento_CatalogWidget::product/widget/content/grid.phtml" conditions_encoded="^[`1`:^[`type`:\
`Magento||CatalogWidget||Model||Rule||Condition||Combine`,`aggregator`:`all`,`value`:`1`,`new_child`:``^],\
`1--1`:^[`type`:`Magento||CatalogWidget||Model||Rule||Condition||Product`,`attribute`:`sku`,`operator`:`()`,\
`value`:`PK-100, PK-110, SH-200`^]^]"}}
{{widget type="Magento\Cms\Block\Widget\Block" template="widget/static_block/default.phtml" block_id="2"}}
""".replace("\\\n", "")
_ABOUT = """<p>Fernhollow Outfitters began as a repair bench at the back of a climbing wall.</p>
<p><img src="{{media url=&quot;wysiwyg/workshop.jpg&quot;}}" alt="The workshop"></p>
<h2>What we stand for</h2>
<ul>
  <li>We sell only what we have carried ourselves.</li>
  <li>We mend whatever we sell, for as long as it can be mended.</li>
  <li>Delivery is free on orders over $75.</li>
</ul>
<p>Questions? <a href="{{store url="contact"}}">Write to us</a>.</p>
"""
_RETURNS = """<h2>Changed your mind?</h2>
<p>Send anything unused back within 30&nbsp;days, and we refund it in full.</p>
<h2>Something broke?</h2>
<p>Our <a href="{{store url="about-us"}}">workshop</a> repairs it free of charge for two years.</p>
"""
_FOOTER = """<ul class="footer links">
  <li><a href="{{store url="about-us"}}">About us</a></li>
  <li><a href="{{store url="returns"}}">Returns</a></li>
</ul>
"""
# identifier, views, title, content
_PAGES = (
    ("no-route", [0], "Page not found", "<p>This trail ends here. Try the search, or the menu above.</p>"),
    ("home", [0], "Fernhollow Outfitters", _HOME),
    ("about-us", [0], "About us", _ABOUT),
    ("returns", [1, 3], "Returns and repairs", _RETURNS),
    ("impressum", [2], "Impressum", "<p>Fernhollow Outfitters ist ein erfundenes Gesch&auml;ft.</p>"),
)
_BLOCKS = (
    ("footer-links", [0], "Footer links", _FOOTER),
    ("delivery-note", [1], "Delivery note", "<p>Delivery is free on orders over $75.</p>"),
    ("delivery-note", [2, 3], "Delivery note, abroad", "<p>We deliver abroad in 5 to 8 working days.</p>"),
)


def add_to(shop: Shop) -> None:
    for identifier, views, title, content in _PAGES:
        fields = {"identifier": identifier, "title": title, "content_heading": title, "content": content}
        add(shop, "page", list(views), page_layout="1column", **fields)
    for identifier, views, title, content in _BLOCKS:
        add(shop, "block", list(views), identifier=identifier, title=title, content=content)
