import pytest

from server.magento.errors import Refused
from server.magento.routes.companion.email_templates import DELETE_TEMPLATE, SAVE_TEMPLATE
from tests.support.configuration import needs_writable
from tests.support.shop import unique

pytestmark = [pytest.mark.companion, pytest.mark.live]

ORDER, CHOSEN_AT = "sales_email_order_template", "sales_email/order/template"
REWORDING = [{"find": "Once your package ships", "replace_with": "When the parcel leaves"}]


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def test_a_built_in_template_is_copied_chosen_edited_and_taken_back(server, assistant, store):
    await needs_writable(store, CHOSEN_AT)
    server.configure(default_approvals=["script"])  # which new wording alone does not need
    name, built_in = unique("Order "), await assistant.call("get_email_template", template="new order")
    assert (built_in["code"], built_in["format"]) == (ORDER, "html")
    assert "{{var store.frontend_name}}" in built_in["variables"]

    copied = await assistant.apply("update_email_template", template=ORDER, name=name, replace=REWORDING)
    _, removed, added = copied["effects"][0].splitlines()
    assert (removed[0], added[0]) == ("-", "+")
    assert "When the parcel leaves" in added
    assert f"set_config with the path {CHOSEN_AT}" in copied["effects"][1]
    assert "Template in the admin panel" in copied["effects"][1]
    assert "already exists" in await assistant.refusal(
        "update_email_template", template=ORDER, name=name.upper()
    )

    chosen = await assistant.apply("set_config", path=CHOSEN_AT, value=name, store="default")
    [row] = (await assistant.call("list_email_templates", words=name))["items"]
    assert (row["id"], row["based_on"]) == (copied["result"]["template_id"], ORDER)
    assert row["used_for"][0].endswith(f"({CHOSEN_AT}, store view default)")
    assert "is now in use" in await assistant.refusal("undo_change", change_id=copied["change_id"])
    with pytest.raises(Refused, match="in use"):
        await store.send(DELETE_TEMPLATE(row["id"]))

    edited = await assistant.apply(
        "update_email_template", template=name, subject=f"✓ {built_in['subject']}", styles="p { margin: 0 }\n"
    )
    assert "From now on" in edited["effects"][-1]
    assert "later edit" in await assistant.refusal("undo_change", change_id=copied["change_id"])
    await assistant.undo(edited)
    now = await assistant.call("get_email_template", template=row["id"])
    assert now["content"] == built_in["content"].replace(*REWORDING[0].values())

    await assistant.undo(chosen)
    await assistant.undo(copied)
    assert (await assistant.call("list_email_templates", words=name))["items"] == []


async def test_new_code_needs_approval_and_broken_markup_is_refused(server, assistant, store):
    server.configure(default_approvals=["script"])
    for addition, called_out in (
        ('{{config path="web/unsecure/base_url"}}', "{{config"),
        ("<script>", "a script"),
    ):
        edit = [{"find": "{{layout", "replace_with": addition + "{{layout"}]
        preview = await assistant.preview(
            "update_email_template", template=ORDER, name=unique(), replace=edit
        )
        assert called_out in preview["warnings"][0]
        assert (await assistant.confirm(preview))["status"] == "awaiting_approval"

    assert "never closed" in await assistant.refusal(
        "update_email_template", template=ORDER, content="{{if a}}b"
    )
    assert "Did you mean 'New Order'" in await assistant.refusal("get_email_template", template="New Ordr")
    for content, why in (
        ("Hello {{var name", "no closing braces"),
        ("{{vra name}}", "no directive that Magento knows"),
        ('{{template config_path="design/header/welcome"}}', "no setting that chooses a template"),
        *(
            []
            if store.demo
            else [('{{block class="Missing"}}', "no block"), ("{{protocol http=1 https=2}}", "fails when")]
        ),
    ):
        body = {"name": unique(), "subject": "Hi", "content": content, "styles": "", "built_in_code": ORDER}
        with pytest.raises(Refused, match=f"would not render.*{why}"):
            await store.send(SAVE_TEMPLATE(body=body))


async def test_a_footer_in_use_cannot_include_itself(assistant):
    name = unique("Footer ")
    copied = await assistant.apply(
        "update_email_template", template="design_email_footer_template", name=name
    )
    assert "update_design_config with email_footer_template" in copied["effects"][0]
    chosen = await assistant.apply(
        "update_design_config", website="base", values={"email_footer_template": name}
    )

    looping = '{{template config_path="design/email/footer_template"}}'
    assert "include itself" in await assistant.refusal(
        "update_email_template", template=name, content=looping
    )

    await assistant.undo(chosen)
    await assistant.undo(copied)


async def test_any_edit_around_a_password_link_needs_approval(server, assistant):
    server.configure(default_approvals=["script"])
    edit = [{"find": "Set a New Password", "replace_with": "Choose your password"}]

    preview = await assistant.preview(
        "update_email_template", template="customer_password_forgot_email_template", replace=edit
    )

    assert "a link that opens an account" in preview["warnings"][0]
    assert (await assistant.confirm(preview))["status"] == "awaiting_approval"
