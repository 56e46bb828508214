"""Editing an e-mail template. A built-in one is a file, so its edit is saved as a new template."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from server.changes.plan import Content, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import email_templates as routes
from server.tools.design.email_templates import (
    FINDING,
    RIGHT,
    OneTemplate,
    find_template,
    own_templates,
    uses_of,
)
from server.tools.directives import has_account_link
from server.tools.kit.args import UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.replacing import Replacements, Verbatim, replaced
from server.tools.text_diff import in_brief, text_diff

tools = Toolset("design")

_TOOL = "update_email_template"
_TEXTS = ("subject", "content", "styles")
_FIELDS = ("name", *_TEXTS)


class TemplateEdit(OneTemplate):
    name: Annotated[str, Field(min_length=1, max_length=150)] | None = None
    subject: Annotated[Verbatim, Field(min_length=1, max_length=200)] | None = None
    content: Verbatim | None = None
    """All of it. For a small edit use `replace`."""
    replace: Replacements | None = None
    """Edits to the content."""
    styles: Verbatim | None = None
    """CSS."""
    remove: UndoOnly[bool] = False

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.content is not None and self.replace:
            raise ValueError("give `content` or `replace`, not both")
        if not (self.replace or self.remove or self.model_dump(include={*_FIELDS}, exclude_none=True)):
            raise ValueError("give what to change: `name`, `subject`, `content`, `replace` or `styles`")
        return self


async def _saved(store: StoreReader, sent: Sent) -> Observed:
    template_id = sent.facts.get("id") or next(iter(sent.answers), None)
    if template_id is None:  # no template had the name when the plan was made
        named = (each["id"] for each in await own_templates(store) if each["name"] == sent.facts["name"])
        template_id = next(named, None)
    template = await store.find(routes.TEMPLATE(template_id)) if template_id else None
    return Observed(values=_values(template), result={"template_id": template_id} if template else {})


@tools.write(
    "Edit an e-mail template",
    right=RIGHT,
    read_back=_saved,
    routes=[*FINDING, routes.CHECK_TEMPLATE, routes.SAVE_TEMPLATE, routes.DELETE_TEMPLATE],
    destructive=True,
)
async def update_email_template(store: StoreReader, args: TemplateEdit) -> Plan:
    """Change the subject or wording of a transactional e-mail, such as the order confirmation. There is no
    draft: the next mail uses it. A built-in template is copied, and a setting must then choose the copy."""
    before = await find_template(store, args)
    if args.remove:
        return _removal(store, before)
    after = {field: before.get(field) or "" for field in _FIELDS}
    if "id" not in before:
        after["name"] += " (custom)"
    after |= args.model_dump(include={*_FIELDS}, exclude_none=True)
    after["content"] = replaced("content", after["content"], args.replace or ())
    if after["styles"] != before["styles"] and not before["html"]:
        raise ToolError("This template is plain text, so it has no styles.")
    plan = _edit(store, before, after) if "id" in before else await _copy(store, before, after)
    if plan.is_empty:
        return plan
    await store.get(routes.CHECK_TEMPLATE(body=plan.steps[0].request.body))
    texts = [(field, before.get(field) or "", after[field]) for field in _TEXTS]
    # No new directive is needed to move such a link into the address of another site's image.
    links = [
        f"The {field} has a link that opens an account. Check that no other site gets it."
        for field, old, new in texts
        if old != new and has_account_link(new)
    ]
    return plan.model_copy(
        update={
            "effects": [*(line for each in texts for line in text_diff(*each)), *plan.effects],
            "contents": [
                Content(field=name, before=old, after=new, is_email=True) for name, old, new in texts
            ],
            "warnings": [*links, *plan.warnings],
            "concerns": ["script"] if links else [],
        }
    )


def _edit(store: StoreReader, before: Record, after: Record) -> Plan:
    entities = sorted({_entity(before), _entity(after)})
    if not (changes := differences(_values(before), _values(after))):
        return Plan(summary=f"The e-mail template {before['name']!r} is already as asked", entities=entities)
    uses = "; ".join(uses_of(before, store.model))
    restoring = {each.field: before.get(each.field) or "" for each in changes}
    return Plan(
        summary=f"Edit the e-mail template {before['name']!r}",
        entities=entities,
        changes=changes,
        effects=[
            f"From now on it is sent like this for: {uses}. An undo recalls no mail."
            if uses
            else f"No setting chooses this template. {_how_to_choose(before, after['name'])}"
        ],
        steps=[
            Step(does="save the template", request=routes.SAVE_TEMPLATE(body=after | {"id": before["id"]}))
        ],
        inverse=ToolCall(tool=_TOOL, arguments={"template": str(before["id"]), **restoring}),
        facts={"id": before["id"]},
    )


async def _copy(store: StoreReader, built_in: Record, copy: Record) -> Plan:
    code, own = built_in["built_in_code"], await own_templates(store)
    if any(_entity(each) == _entity(copy) for each in own):
        raise ToolError(
            f"The template {copy['name']!r} already exists. Edit that one, or give another `name`."
        )
    others = ", ".join(repr(each["name"]) for each in own if each.get("built_in_code") == code)
    return Plan(
        summary=f"Copy the built-in e-mail template {built_in['name']!r} to {copy['name']!r}",
        entities=[_entity(copy)],
        changes=differences(_values(None), _values(copy)),
        effects=[
            f"No mail changes until a setting chooses the copy. {_how_to_choose(built_in, copy['name'])}"
        ],
        warnings=[f"The store already has its own version, which may be the one to edit: {others}."]
        if others
        else [],
        steps=[
            Step(
                does="create the template", request=routes.SAVE_TEMPLATE(body=copy | {"built_in_code": code})
            )
        ],
        inverse=ToolCall(tool=_TOOL, arguments={"remove": True}, from_result={"template": "template_id"}),
        facts={"name": copy["name"]},
    )


def _removal(store: StoreReader, template: Record) -> Plan:
    if uses := uses_of(template, store.model):
        raise ToolError(
            f"{template['name']!r} is now in use for: {'; '.join(uses)}. Choose another there first."
        )
    restoring = {field: template[field] for field in _FIELDS}
    return Plan(
        summary=f"Delete the e-mail template {template['name']!r}",
        entities=[_entity(template)],
        changes=differences(_values(template), _values(None)),
        steps=[Step(does="delete the template", request=routes.DELETE_TEMPLATE(template["id"]))],
        inverse=ToolCall(tool=_TOOL, arguments={"template": template["built_in_code"], **restoring}),
        facts={"id": template["id"]},
    )


def _how_to_choose(template: Record, name: str) -> str:
    ways = [
        f"through update_design_config with email_{each['path'].rpartition('/')[2]}"
        if each["path"].startswith("design/")
        else f"under {each['label']} in the admin panel (or, if it is writable, through set_config with the "
        f"path {each['path']})"
        for each in template["meant_for"]
    ]
    return f"To send it, choose {name!r} {' or '.join(ways) or 'in the setting for that mail'}."


def _values(template: Record | None) -> dict[str, Any]:
    return {field: in_brief((template or {}).get(field) or "") or None for field in _FIELDS}


def _entity(template: Record) -> str:
    return f"e-mail template {template['name'].casefold()}"
