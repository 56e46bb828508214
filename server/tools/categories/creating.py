from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.reader import StoreReader
from server.magento.routes import categories
from server.tools.categories import lookup, urls
from server.tools.categories.fields import CategoryFields, as_body, values_of
from server.tools.categories.lookup import LOOKUP_ROUTES, RIGHT
from server.tools.kit.args import Text
from server.tools.kit.tool import Toolset

tools = Toolset("categories")

_USUAL = {"active": True, "in_menu": True, "anchor": True}


class NewCategory(CategoryFields):
    name: Text
    parent: Text
    """A category's id, name or path. A root category puts it at the top of the menu."""


async def _created(store: StoreReader, sent: Sent) -> Observed:
    siblings = await lookup.children_of(store, sent.facts["parent_id"])
    if sent.answers:
        made = [each["id"] for each in siblings if each["id"] == sent.answers[0]["id"]]
    else:  # no sibling had the key when the plan was made
        made = [each["id"] for each in siblings if values_of(each)["url_key"] == sent.facts["url_key"]]
    if not made:
        return Observed(happened=False)
    values = values_of(await lookup.category_in(store, made[0], None)) | {"parent": sent.facts["parent"]}
    return Observed(values=values, result={"category_id": made[0]})


@tools.write("Create a category", right=RIGHT, read_back=_created, routes=[*LOOKUP_ROUTES, categories.CREATE])
async def create_category(store: StoreReader, args: NewCategory) -> Plan:
    """Create a category, last among its siblings. By default it is active, in the menu and an anchor, with a
    URL key made from its name. update_category translates it."""
    parent = await lookup.find_category(store, args.parent)
    key = args.url_key or urls.key_for_name(args.name)
    values = {field: value for field, value in (_USUAL | args.given()).items() if value is not None}
    values = {"name": args.name, "url_key": key} | values
    siblings, line = await lookup.children_of(store, parent["id"]), await lookup.lineage(store, parent)
    path = lookup.path_along([*line, {"name": args.name}])
    if twin := next((each for each in siblings if each["name"].casefold() == args.name.casefold()), None):
        raise ToolError(f"{path} already exists (id {twin['id']}). Change it with update_category.")
    urls.check_key_is_free(key, siblings, "Give another `url_key`.")
    address = f"{urls.url_path_below(line)}/{key}".lstrip("/")
    live = f"Shoppers can open it at once, at {address}, and it has no products yet."
    request = categories.CREATE(body=as_body(values, parent_id=parent["id"]))
    return Plan(
        summary=f"Create the category {path}",
        entities=[lookup.category_entity(parent["id"])],
        changes=[Change(field="parent", after=lookup.path_along(line)), *differences({}, values)],
        effects=[live] if values["active"] else [],
        warnings=lookup.hidden_above(line),
        steps=[Step(does="create the category", request=request)],
        inverse=ToolCall(
            tool="delete_category", arguments={"made_with": values}, from_result={"category": "category_id"}
        ),
        facts={"parent_id": parent["id"], "parent": lookup.path_along(line), "url_key": key},
    )
