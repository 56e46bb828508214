"""The tools that read and write layouts. They are made anew when plug-ins bring sources."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, ClassVar

from pydantic import Field, WithJsonSchema

from server.changes.plan import Plan
from server.magento.reader import StoreReader
from server.tools.kit.args import Text
from server.tools.kit.tool import Toolset
from server.tools.layouts import reading, references, writing
from server.tools.layouts.arguments import LayoutEditing, LayoutReading, LayoutWriting, OneLayout
from server.tools.layouts.built_in import BUILT_IN
from server.tools.layouts.source import LayoutSource


def layout_tools(known: Mapping[str, LayoutSource]) -> Toolset:
    made = Toolset("cms")
    finding = [route for each in known.values() for route in (*each.read_routes, *each.may_use)]
    saving = [
        *finding,
        *references.ROUTES,
        *(route for each in known.values() for route in each.write_routes),
    ]
    records = "; ".join(f"{name}: {each.record}" for name, each in known.items())

    class Located(OneLayout):
        sources: ClassVar[Mapping[str, LayoutSource]] = known

        source: Annotated[Text, WithJsonSchema({"type": "string", "enum": list(known)})]
        record: Annotated[Text, Field(description=f"{records}.")]

    class Reading(Located, LayoutReading):
        pass

    class Writing(Located, LayoutWriting):
        pass

    class Editing(Located, LayoutEditing):
        pass

    write = partial(
        made.write,
        right=None,
        read_back=partial(writing.read_back, known),
        may_use=list(dict.fromkeys(saving)),
        destructive=True,
    )

    @made.read("Read a Page Builder layout", right=None, may_use=list(dict.fromkeys(finding)))
    async def pagebuilder_read_layout(store: StoreReader, args: Reading) -> reading.LayoutTree:
        """The Page Builder layout of a CMS page, a block, or a category's or product's description, as a tree
        of nodes with ids, and the store views in which it shows."""
        return await reading.read(store, args)

    @write("Write a Page Builder layout", idempotent=True)
    async def pagebuilder_write_layout(store: StoreReader, args: Writing) -> Plan:
        """Build a landing page or other layout that stays editable in Page Builder. Replaces all the content
        of a CMS page, a block, or a category's or product's description. See pagebuilder_list_types for the
        nodes; make a new page with create_cms_page first."""
        return await writing.write(store, args)

    @write("Edit a Page Builder layout")
    async def pagebuilder_edit_layout(store: StoreReader, args: Editing) -> Plan:
        """Change a banner, slide, button, heading or row on the home page, a landing page or another Page
        Builder layout: insert, update, move or remove elements by the ids from pagebuilder_read_layout. The
        rest stays exactly as it is. Read it again for the new ids."""
        return await writing.edit(store, args)

    return made


tools = layout_tools(BUILT_IN)
