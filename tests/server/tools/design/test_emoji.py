"""Up to 2.4.7 Magento's database would turn an emoji into question marks. A later one may keep it."""

import pytest

from server.magento.errors import Refused
from server.magento.routes.companion import catalog_rules, config, email_templates
from tests.support.shop import unique

pytestmark = [pytest.mark.companion, pytest.mark.live]

TEXT = "Thank you 🎉"


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def as_subject(store):
    body = {"name": unique(), "subject": TEXT, "content": "Hi", "styles": ""}
    body["built_in_code"] = "sales_email_order_template"
    template_id = await store.send(email_templates.SAVE_TEMPLATE(body=body))
    template = await store.send(email_templates.TEMPLATE(template_id))
    await store.send(email_templates.DELETE_TEMPLATE(template_id))
    return template["subject"]


async def as_welcome(store):
    def saving(**value):
        fields = [{"name": "header_welcome", **value}]
        return config.SAVE_DESIGN(body={"scope": "stores", "scope_id": 1, "fields": fields})

    await store.send(saving(value=TEXT))
    design = await store.send(config.DESIGN(query={"scope": "stores", "scopeId": "1"}))
    await store.send(saving())
    return next(each["current"]["value"] for each in design["items"] if each["label"] == "header_welcome")


async def as_rule_name(store):
    rule = {"name": TEXT, "website_ids": [1], "customer_group_ids": [0], "simple_action": "by_percent"}
    rule_id = await store.send(catalog_rules.CREATE_RULE(body={"rule": rule}))
    rule = await store.send(catalog_rules.RULE(rule_id))
    await store.send(catalog_rules.DELETE_RULE(rule_id))
    return rule["name"]


async def test_an_emoji_is_kept_or_refused(store):
    for saved in (as_subject, as_welcome, as_rule_name):
        try:
            outcome = await saved(store)
        except Refused as refusal:
            outcome = str(refusal)
        assert outcome == TEXT or "write it as &#127881;" in outcome
