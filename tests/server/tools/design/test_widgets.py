import pytest

pytestmark = pytest.mark.companion


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.mark.live
async def test_a_widget_is_found_by_its_page_or_its_block(assistant):
    [contact] = (await assistant.call("list_widget_instances", words="contact page", store="default"))[
        "items"
    ]
    assert contact["shown_on"] == ["the contact page, in content.top"]
    assert (contact["type"], contact["theme"], contact["store_views"]) == (
        "CMS Static Block",
        "Magento Luma",
        ["all"],
    )

    [row] = (await assistant.call("list_widget_instances", cms_block_id=3))["items"]
    widget = await assistant.call("get_widget_instance", widget_id=row["id"])
    assert widget["parameters"] == [{"name": "block_id", "label": "Block", "value": "3"}]
    [placement] = widget["placements"]
    assert placement["pages"].startswith("the category page of ")
    assert (placement["container"], len(placement["category_ids"])) == ("sidebar.main", 1)

    assert "list_widget_instances" in await assistant.refusal("get_widget_instance", widget_id=9999)


async def test_a_view_has_its_own_widgets_and_those_of_all(assistant):
    counts = [
        (await assistant.call("list_widget_instances", store=each))["total_count"]
        for each in ("default", "de")
    ]
    assert counts == [2, 3]
