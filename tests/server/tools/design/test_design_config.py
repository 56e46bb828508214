import pytest

from server.magento.errors import Refused
from server.magento.routes.companion.config import SAVE_DESIGN
from tests.support.configuration import VIEW, design

pytestmark = [pytest.mark.companion, pytest.mark.live]


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def test_only_what_is_asked_changes_and_undo_restores_inheritance(assistant, store):
    before = await design(store), await design(store, **VIEW)
    theme = (await assistant.call("get_design_config", store="default", words="theme id"))["fields"]
    assert theme["theme_theme_id"]["value_label"] == "Magento Luma"
    assert (theme["theme_theme_id"]["set_at"], theme["theme_theme_id"]["inherited"]) == (
        "default scope",
        True,
    )

    values = {
        "head_title_suffix": " | Sale",
        "default_robots": "noindex,follow",
        "theme_theme_id": "Magento Blank",
    }
    view = await assistant.apply("update_design_config", store="default", values=values)
    assert len(view["warnings"]) == 2
    assert "layout" in view["effects"][-1]
    now = await design(store, **VIEW)
    assert {name for name in now if now[name] != before[1][name]} == values.keys()
    assert now["head_title_suffix"]["current"]["value"] == " | Sale"

    default = await assistant.apply("update_design_config", values={"head_title_suffix": "!"})
    assert "store view default (' | Sale')" in default["effects"][0]
    # Magento drops a value that repeats the scope above, and the preview knows it.
    repeating = await assistant.apply(
        "update_design_config", store="default", values={"head_title_suffix": "!"}
    )
    assert repeating["changes"][1]["after"] == "default scope"

    for outcome in (repeating, default, view):
        await assistant.undo(outcome)
    assert (await design(store), await design(store, **VIEW)) == before


async def test_raw_html_needs_approval_and_bad_fields_are_refused(server, assistant, store):
    server.configure(default_approvals=["script"])
    edit = {"head_includes": [{"find": "styles.css", "replace_with": "other.css"}]}
    preview = await assistant.preview("update_design_config", replace=edit)
    assert "every page, checkout included" in preview["warnings"][-1]
    assert "other.css" in preview["changes"][0]["after"]
    assert (await assistant.confirm(preview))["status"] == "awaiting_approval"

    for arguments, why in (
        ({"values": {"header_welcom": "Hi"}}, "Did you mean 'header_welcome'"),
        ({"inherit": ["header_logo_src"]}, "its own form in the admin panel"),
        ({"values": {"header_welcome": "Hi"}, "inherit": ["header_welcome"]}, "each once"),
    ):
        assert why in await assistant.refusal("update_design_config", **arguments)
    for name, why in (
        ("header_logo_src", "own form"),
        ("theme_theme_id", "its options"),
        ("other", "no design"),
    ):
        body = {"scope": "default", "scope_id": 0, "fields": [{"name": name, "value": "99"}]}
        with pytest.raises(Refused, match=why):
            await store.send(SAVE_DESIGN(body=body))
