import re

import pytest

from server.demo import InputLimits
from server.demo.subjects import cms as demo_cms
from server.tools.cms.patterns import phrase
from tests.support.cms import add
from tests.support.shop import unique


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("Q&A", "q&amp;a"),
        ("Q&A", "Q&amp;amp;A"),
        ("Geschäft", "GESCH&Auml;FT"),
        ("Geschäft", "Gesch&#xE4;ft"),
        ("Geschäft", "Gesch%C3%A4ft"),
        ("30 days", "30&nbsp;days"),
        ("free delivery", "free</b>\r\n  <em>delivery"),
        ("free delivery", 'free &lt;a href="/a"&gt;delivery'),
        ("unbeatable", "un<strong>beat</strong>able"),
        ("don't", "don&rsquo;t"),
        ("A/B é", "A|/B |u00e9"),
        ("a/b.jpg", "a\\/b.jpg"),
        ("(1+1)*", "(1+1)*"),
    ],
)
def test_a_phrase_is_found_as_it_is_stored(text, stored):
    assert re.search(phrase(text), f"<p>{stored}</p>", re.IGNORECASE)[0] == stored


async def found(assistant, text, **more):
    items = (await assistant.call("find_in_content", text=text, **more))["items"]
    return {each["identifier"]: [match["found"] for match in each["matches"]] for each in items}


@pytest.mark.live
@pytest.mark.companion
async def test_links_and_skus_are_found_in_directives_and_widgets(assistant, shop, store):
    target, block = await add(shop, "page"), await add(shop, "block")
    product, word = await shop.get("products/{}", shop.sku), unique()
    [rewrite, *_] = await shop.search(
        "storehand/url-rewrites", entity_type="product", entity_id=product["id"]
    )
    content = (
        f"<a href=\"{{{{widget page_id='{target['id']}'}}}}\">{word}&nbsp;&amp; co</a>"
        f'<a href="{{{{store url="{target["identifier"]}"}}}}">b</a>'
        f"<a href=\"{{{{widget id_path='product/{product['id']}'}}}}\">c</a>"
        f'{{{{widget block_id="{block["id"]}"}}}} {{{{widget block_id="{block["id"]}0"}}}}'
    )
    name = (await add(shop, "page", content=content, active=False))["identifier"]

    assert await found(assistant, f"{word} & CO") == {name: [f"{word}&nbsp;&amp; co"]}
    assert await found(assistant, f"{store.url.rstrip('/')}/{target['identifier']}") == {
        name: [f"page_id='{target['id']}", f'url="{target["identifier"]}']
    }
    assert await found(assistant, block["identifier"]) == {name: [f'block_id="{block["id"]}']}
    for text in (shop.sku, f"/{rewrite['request_path']}"):
        assert (await found(assistant, text, page_size=100))[name] == [f"id_path='product/{product['id']}"]
    assert name in (await assistant.preview("delete_cms_block", block=block["id"]))["warnings"][0]
    await shop.send("DELETE", "cmsPage/{}", (await assistant.call("get_cms_page", page=name))["id"])


async def test_it_reads_every_page_and_block_that_the_caller_may(server, assistant, demo):
    for number in range(130):
        demo_cms.add(
            demo.shop, "page", [2], identifier=f"p{number}", title="T", content=f"Nr. {number} over $75"
        )
    demo.input_limits = InputLimits(max_page_size=40)

    first = await assistant.call("find_in_content", text="over $75", page_size=100)
    rest = await assistant.call(
        "find_in_content", text="over $75", page_size=100, cursor=first["next_cursor"]
    )
    assert (first["total_count"], len(rest["items"]), rest["items"][-1]["kind"]) == (132, 32, "block")
    assert [*await found(assistant, "over $75", store="default")] == ["about-us", "delivery-note"]
    assert await found(assistant, "pk-110") == {"home": ["PK-110"]}

    reader = await server.assistant(resources=["Magento_Cms::page"])
    limited = await reader.call("find_in_content", text="over $75", store="default")
    assert (limited["total_count"], limited["note"][:24]) == (1, "Blocks were not searched")
