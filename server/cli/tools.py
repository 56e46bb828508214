"""`storehand tools`."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from server import app
from server.cli import new_cli
from server.cli.output import console, print_json, print_table
from server.errors import OperatorError
from server.magento.names import suggest
from server.mcp.definitions import definition
from server.settings import load_settings
from server.tools.extensions import extension_of
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import Tool

cli = new_cli()


@cli.command()
def tools(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Only these tools or areas.")
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add descriptions, arguments and rights.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the definitions as MCP gives them.")] = False,
) -> None:
    """List every tool, plug-ins' included. What a connection is offered depends on its role and grants."""
    chosen = sorted(chosen_tools(names or []), key=lambda tool: tool.area)
    if as_json:
        print_json([definition(tool) for tool in chosen])
    elif details:
        for tool in chosen:
            _print_details(tool)
    else:
        print_table(("Tool", "Area", "Kind", "Title"), ((t.name, t.area, kind(t), t.title) for t in chosen))


def kind(tool: Tool) -> str:
    return "write" if tool.writes else "read"


def named_tool(name: str, catalogue: Catalogue | None = None) -> Tool:
    catalogue = catalogue or app.declared_tools(load_settings())
    if name not in catalogue:
        raise OperatorError(f"There is no tool {name!r}. {suggest(name, catalogue)}")
    return catalogue[name]


def chosen_tools(names: list[str], catalogue: Catalogue | None = None) -> list[Tool]:
    catalogue = catalogue or app.declared_tools(load_settings())
    every = list(catalogue.values())
    found = [
        tool
        for name in names
        for tool in [t for t in every if t.area == name] or [named_tool(name, catalogue)]
    ]
    return list(dict.fromkeys(found)) or every


def _print_details(tool: Tool) -> None:
    screen = console()
    screen.print(f"{tool.name} ({tool.area}, {kind(tool)})", style="bold")
    screen.print(tool.description)
    resources = sorted({route.resource for route in tool.routes if route.resource})
    if extension := extension_of(tool):
        print(f"The store needs: {' or '.join(extension.modules)}, whose name then begins its resources")
    print(f"The role needs: {tool.right or 'nothing'}")
    print(f"The integration needs: {', '.join(resources) or 'nothing'}")
    print_table(("", "", ""), _arguments(definition(tool)["inputSchema"]))
    print()


def _arguments(schema: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for name, field in schema.get("properties", {}).items():
        required = ", required" if name in schema.get("required", ()) else ""
        default = f" Default: {field['default']}." if field.get("default") else ""
        yield f"  {name}", _type(field) + required, (field.get("description", "") + default).strip()


def _type(field: dict[str, Any]) -> str:
    if "enum" in field:
        return " | ".join(map(str, field["enum"]))
    if "anyOf" in field:
        return " | ".join(map(_type, field["anyOf"]))
    return f"list of {_type(field['items'])}" if "items" in field else str(field.get("type", "any"))
