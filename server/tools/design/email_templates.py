"""Finding and reading e-mail templates: the store's own, and the built-in ones that they are made from."""

from contextlib import suppress
from typing import Annotated, Any

import orjson
from pydantic import Field, StrictBool

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import email_templates as routes
from server.tools.config.scopes import Scope
from server.tools.kit.args import Args, Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset

tools = Toolset("design")

RIGHT = "Magento_Email::template"
FINDING = [routes.TEMPLATES, routes.TEMPLATE, routes.BUILT_IN_TEMPLATES, routes.BUILT_IN_TEMPLATE]


class TemplateSearch(PageArgs):
    words: Text | None = None
    """From its name, code, subject or use, such as `new order`."""
    built_in: StrictBool | None = None


class OneTemplate(Args):
    template: Text
    """Its id or name, or a built-in template's code."""
    store: Annotated[Text | None, Field(description="For a built-in one: the view whose theme to take.")] = (
        None
    )


class TemplateRow(Result):
    id: int | None
    """Built-in templates have none."""
    name: str
    code: str | None
    based_on: str | None
    subject: str | None
    used_for: list[str]
    modified_at: str | None


class EmailTemplate(TemplateRow):
    format: str
    content: str
    styles: str | None
    variables: dict[str, str] | None


@tools.read("List e-mail templates", right=RIGHT, routes=[routes.TEMPLATES, routes.BUILT_IN_TEMPLATES])
async def list_email_templates(store: StoreReader, args: TemplateSearch) -> Page[TemplateRow]:
    """List the transactional e-mail templates, such as order confirmation or welcome, and what each is used
    for: first the store's own, then Magento's built-in ones."""
    own = [] if args.built_in else await own_templates(store)
    built_in = [] if args.built_in is False else (await store.get(routes.BUILT_IN_TEMPLATES()))["items"]
    rows = [TemplateRow(**_row(each, store.model)) for each in (*own, *built_in)]
    words = (args.words or "").casefold().split()
    return Page[TemplateRow].among(args, [row for row in rows if all(word in _text(row) for word in words)])


@tools.read("Read an e-mail template", right=RIGHT, routes=FINDING)
async def get_email_template(store: StoreReader, args: OneTemplate) -> EmailTemplate:
    """Show a transactional e-mail template: subject, content, the variables that it can use, and where it is
    in use. Its {{...}} directives are code that Magento runs for every mail."""
    template = await find_template(store, args)
    return EmailTemplate(
        **_row(template, store.model),
        format="html" if template["html"] else "text",
        content=template["content"],
        styles=template["styles"] or None,
        variables=_variables(template),
    )


async def own_templates(store: StoreReader) -> list[Record]:
    return await store.search_all(routes.TEMPLATES, Criteria().sorted_by("template_id"))


async def find_template(store: StoreReader, args: OneTemplate) -> Record:
    wanted, own = args.template.casefold(), await own_templates(store)
    by_id = [each for each in own if str(each["id"]) == wanted]
    if found := by_id or [each for each in own if each["name"].casefold() == wanted]:
        if args.store:
            raise ToolError("A template of the store's own is the same in every view, so leave `store` out.")
        return dict(await store.get(routes.TEMPLATE(found[0]["id"])))
    built_in = (await store.get(routes.BUILT_IN_TEMPLATES()))["items"]
    codes = [
        each["built_in_code"]
        for each in built_in
        if wanted in (each["built_in_code"], each["name"].casefold())
    ]
    if len(codes) > 1:
        raise ToolError(f"Several templates are called {args.template!r}. Name one of: {', '.join(codes)}.")
    if not codes:
        hint = names.suggest(args.template, (each["name"] for each in (*own, *built_in)))
        raise ToolError(f"No e-mail template {args.template!r}. {hint} list_email_templates shows them all.")
    view = await names.view(store, args.store)
    query = {"storeId": str(view.id)} if view else {}
    return dict(await store.get(routes.BUILT_IN_TEMPLATE(codes[0], query=query)))


def uses_of(template: Record, model: StoreModel) -> list[str]:
    return [
        f"{each['label']} ({each['path']}, {Scope.of(each).in_words(model)})" for each in template["used_for"]
    ]


def _row(template: Record, model: StoreModel) -> dict[str, Any]:
    code, is_own = template.get("built_in_code"), "id" in template
    return {
        "id": template.get("id"),
        "name": template["name"],
        "code": None if is_own else code,
        "based_on": code if is_own else None,
        "subject": template.get("subject"),
        "used_for": uses_of(template, model),
        "modified_at": local_time(template.get("modified_at"), model.zone()),
    }


def _text(row: TemplateRow) -> str:
    return " ".join(filter(None, [row.name, row.code, row.based_on, row.subject, *row.used_for])).casefold()


def _variables(template: Record) -> dict[str, str] | None:
    # Some of Magento's own files hold broken JSON here.
    with suppress(orjson.JSONDecodeError):
        if isinstance(listed := orjson.loads(template.get("variables") or ""), dict):
            return {f"{{{{{directive}}}}}": str(label) for directive, label in listed.items()}
    return None
