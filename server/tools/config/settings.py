"""A setting as the companion describes it, for the configuration and the design tools alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, StrictBool

from server.errors import ToolError
from server.magento.model import StoreModel
from server.magento.names import suggest
from server.magento.paging import Record
from server.tools.config.scopes import Scope
from server.tools.kit.args import Text
from server.tools.kit.results import Result
from server.tools.replacing import Verbatim
from server.tools.text_diff import in_brief

Value = StrictBool | Verbatim | Annotated[list[Text], Field(max_length=500)]

_MOST_OPTIONS = 60
_MOST_NAMED = 10


class ShownSetting(Result):
    value: str | None = None
    value_label: str | None = None
    set_at: str | None = None
    inherited: bool | None = None
    overridden_in: dict[str, str] | None = None
    """The narrower scopes that have a value of their own."""
    options: dict[str, str] | None = None
    """Labels by value."""
    more_options: int | None = None
    withheld_because: str | None = None
    read_only_because: str | None = None


@dataclass(frozen=True)
class Setting:
    name: str  # what a caller knows it by
    record: Record
    scope: Scope
    model: StoreModel

    @cached_property
    def options(self) -> dict[str, str]:
        return {each["value"]: each["label"] for each in self.record.get("options") or ()}

    @property
    def value(self) -> str:
        return str(self.record["current"]["value"])

    @property
    def own_value(self) -> str | None:
        """None while it inherits."""
        return self.value if Scope.of(self.record["current"]) == self.scope else None

    def shown(self, *, with_options: bool) -> dict[str, Any]:
        """The fields of a `ShownSetting`."""
        if why := self.record.get("why_withheld"):
            return {"withheld_because": why}
        options = list(self.options.items()) if with_options else []
        overrides = {self._where(each): self.in_words(each["value"]) for each in self.record["overrides"]}
        return {
            "value": self.value,
            "value_label": label if (label := self._label(self.value)) != self.value else None,
            "set_at": self._where(self.record["current"]),
            "inherited": self.own_value is None or None,
            "overridden_in": overrides or None,
            "options": dict(options[:_MOST_OPTIONS]) or None,
            "more_options": len(options[_MOST_OPTIONS:]) or None,
            "read_only_because": self.record.get("why_read_only"),
        }

    def in_words(self, value: str) -> str:
        return in_brief(self._label(value))

    def check_writable(self) -> None:
        if why := self.record.get("why_read_only"):
            raise ToolError(f"{self.name} cannot be changed: {why}.")

    def stored(self, given: Value) -> str:
        """What Magento keeps for a value, an option's label, or a list of those."""
        if isinstance(given, bool):
            given = str(int(given))
        if not self.options:
            return ",".join(given) if isinstance(given, list) else given
        if self.record["type"] == "multiselect":
            if isinstance(given, str):
                given = [given] if given in self.options.values() else given.split(",")
            return ",".join(dict.fromkeys(self._option(each) for each in given if each.strip()))
        if isinstance(given, list):
            raise ToolError(f"{self.name} takes one value, not a list.")
        return self._option(given)

    def values_now(self) -> dict[str, Any]:
        """For a plan's changes. Where it is set counts too: an override may repeat the inherited value."""
        return self._values(self.record["current"]) if "current" in self.record else {}

    def values_with(self, own_value: str | None) -> dict[str, Any]:
        own = {"value": own_value, **self.scope._asdict()}
        return self._values(self.record["inherited"] if own_value is None else own)

    def value_with(self, own_value: str | None) -> str:
        return self.record["inherited"]["value"] if own_value is None else own_value

    def reach(self) -> list[str]:
        """An effect that names the scopes which a change here passes by."""
        kept = [
            f"{self._where(each)} ({self.in_words(each['value'])!r})" for each in self.record["overrides"]
        ]
        more = f" and {len(kept) - _MOST_NAMED} more" if len(kept) > _MOST_NAMED else ""
        return [f"These keep their own {self.name}: {', '.join(kept[:_MOST_NAMED])}{more}."] if kept else []

    def _values(self, scoped: Record) -> dict[str, Any]:
        return {self.name: self.in_words(scoped["value"]), f"{self.name} is set at": self._where(scoped)}

    def _where(self, scoped: Record) -> str:
        return Scope.of(scoped).in_words(self.model)

    def _label(self, value: str) -> str:
        labels = list(self.options.values())
        parts = value.split(",") if value and self.record["type"] == "multiselect" else [value]
        named = ((each, self.options.get(each) or each) for each in parts)
        return ", ".join(f"{label} ({each})" if labels.count(label) > 1 else label for each, label in named)

    def _option(self, given: str) -> str:
        if given in self.options:
            return given
        wanted = given.strip().casefold()
        found = [
            value for value, label in self.options.items() if wanted in (value.casefold(), label.casefold())
        ]
        if len(found) > 1:
            raise ToolError(
                f"Several options of {self.name} are called {given!r}. Give one of: {', '.join(found)}."
            )
        if not found:
            raise ToolError(
                f"{self.name} has no option {given[:100]!r}. {suggest(given, self.options.values())}"
            )
        return found[0]


def stale_caches(names: list[str]) -> list[str]:
    """An effect, if the store has any of them enabled."""
    if not names:
        return []
    return [f"These caches go stale: {', '.join(names)}. Pages may show the old value until flush_cache."]
