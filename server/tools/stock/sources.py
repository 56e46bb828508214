from server.errors import ToolError
from server.magento.names import suggest
from server.magento.reader import StoreReader
from server.tools.products.levels import DEFAULT_SOURCE, has_sources


async def source_named(store: StoreReader, name: str) -> str:
    """The code of the source with this code or name."""
    if name.casefold() == DEFAULT_SOURCE:
        return DEFAULT_SOURCE
    if not has_sources(store.model):
        raise ToolError("This store has multi-source stock switched off. Leave `source` out.")
    if not _codes(store, name):
        await store.refresh("sources")
    if codes := _codes(store, name):
        return codes[0]
    raise ToolError(
        f"No source {name!r}. {store.model.refused.get('sources') or suggest(name, store.model.sources)}"
    )


def _codes(store: StoreReader, name: str) -> list[str]:
    sources = store.model.sources
    by_code = [code for code in sources if code.casefold() == name.casefold()]
    return by_code or [code for code, label in sources.items() if label.casefold() == name.casefold()]
