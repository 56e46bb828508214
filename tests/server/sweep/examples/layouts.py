from tests.server.sweep.examples import Example, example
from tests.support import cms
from tests.support.layouts import node, tree_of, words, written


@example()
async def pagebuilder_write_layout(shop):
    page = await cms.add(shop, "page")
    return Example(
        {"source": "page", "record": page["identifier"], "layout": [node("row", words("New"))]},
        lambda: cms.stored(shop, "page", page["identifier"]),
    )


@example()
async def pagebuilder_edit_layout(shop):
    block = await cms.add(shop, "block", content=written([node("row", words("Old"))]))
    [row] = tree_of(block["content"])
    edit = {"action": "insert", "inside": row["id"], "nodes": [node("divider")]}
    return Example(
        {"source": "block", "record": block["identifier"], "edits": [edit]},
        lambda: cms.stored(shop, "block", block["identifier"]),
    )
