from server.magento.criteria import Criteria
from server.magento.routes.companion.email_templates import TEMPLATES
from tests.server.sweep.examples import Example, example
from tests.support.configuration import PHONE, VIEW, design, needs_writable, setting
from tests.support.shop import unique


@example()
async def set_config(store):
    await needs_writable(store, PHONE)
    return Example(
        {"path": PHONE, "value": unique(), "store": "default"}, lambda: setting(store, PHONE, **VIEW)
    )


@example()
async def update_design_config(store):
    return Example(
        {"values": {"header_welcome": unique("Hello ")}, "store": "default"}, lambda: design(store, **VIEW)
    )


@example()
async def update_email_template(store):
    name = unique("Order ")
    arguments = {"template": "sales_email_order_template", "name": name, "subject": "Thank you"}
    return Example(
        arguments, lambda: store.send(TEMPLATES(query=Criteria().where("template_code", name).query(1)))
    )
