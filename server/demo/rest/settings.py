"""How the store is set up at the moment that it serves a request."""

from dataclasses import dataclass
from typing import Literal

Dialect = Literal["2.4.6", "2.4.8"]


@dataclass(frozen=True, slots=True, kw_only=True)
class InputLimits:
    """Magento's "Web API input limits". The defaults are those of a store that has only switched them on."""

    max_page_size: int = 300
    default_page_size: int = 999_999
    max_list_items: int = 999_999


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    base_url: str
    dialect: Dialect
    input_limits: InputLimits | None
    clock: float
    sees_port: bool
    bearer_token: str
