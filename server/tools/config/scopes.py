"""The three levels at which a setting can have a value: the default, a website, a store view."""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from server.magento import names
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.args import Args, StoreName, Text


class Scope(NamedTuple):
    scope: str = "default"  # or "websites", "stores", or "module" for Magento's own default
    scope_id: int = 0

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(record["scope"], record["scope_id"])

    @property
    def query(self) -> dict[str, str]:
        return {"scope": self.scope, "scopeId": str(self.scope_id)}

    def in_words(self, model: StoreModel) -> str:
        if self.scope == "websites":
            return f"website {model.website_code(self.scope_id)}"
        if self.scope == "stores":
            return f"store view {model.view_code(self.scope_id)}"
        return "Magento's own default" if self.scope == "module" else "default scope"


class Scoped(Args):
    website: Annotated[Text | None, Field(description="Its code or name.")] = None
    store: StoreName = None

    @model_validator(mode="after")
    def _one_scope(self) -> Self:
        if self.website and self.store:
            raise ValueError("give `website` or `store`, or neither for the default that all inherit")
        return self

    async def scope(self, store: StoreReader) -> Scope:
        if self.website:
            return Scope("websites", (await names.website(store, self.website)).id)
        view = await names.view(store, self.store)
        return Scope("stores", view.id) if view else Scope()


def as_arguments(scope: Scope, model: StoreModel) -> dict[str, Any]:
    if scope.scope == "websites":
        return {"website": model.website_code(scope.scope_id)}
    return {"store": model.view_code(scope.scope_id)} if scope.scope == "stores" else {}
