"""What the companion reports of the installed release, its packages and its patches."""

from functools import cached_property
from typing import Literal, Self

from pydantic import BaseModel

from server.advisories.releases import Distribution
from server.magento.reader import StoreReader
from server.magento.routes.companion import platform

COMMUNITY = "magento/product-community-edition"
MAGE_OS = "mage-os/product-community-edition"
# Adobe Commerce includes the community's metapackage, so the order matters.
_DISTRIBUTIONS: dict[str, Distribution] = {
    "magento/product-enterprise-edition": "magento-commerce",
    MAGE_OS: "mage-os",
    COMMUNITY: "magento-community",
}


class Requirement(BaseModel):
    name: str
    constraint: str


class Package(BaseModel):
    name: str
    version: str
    direct: bool  # the store's own composer.json requires it
    requires: list[Requirement]


class PatchRecord(BaseModel):
    source: Literal["installed.json", "patches.lock.json", "composer.json", "m2-hotfixes", "patches"]
    name: str


class Installation(BaseModel):
    edition: str
    version: str
    mode: str
    packages: list[Package]
    patches: list[PatchRecord]
    unreadable: list[str]
    two_factor: bool
    default_admin_path: bool
    oldest_token_days: int | None = None

    @classmethod
    async def of(cls, store: StoreReader) -> Self:
        return cls.model_validate(await store.get(platform.INSTALLATION()))

    @cached_property
    def by_name(self) -> dict[str, Package]:
        return {each.name: each for each in self.packages}

    @property
    def distribution(self) -> Distribution:
        if self._metapackage:
            return _DISTRIBUTIONS[self._metapackage.name]
        return "magento-community" if self.edition == "Community" else "magento-commerce"

    @property
    def release(self) -> str:
        """Mage-OS reports the Magento version that it is based on, so its metapackage is believed first."""
        return self._metapackage.version if self._metapackage else self.version

    @property
    def _metapackage(self) -> Package | None:
        return next((self.by_name[name] for name in _DISTRIBUTIONS if name in self.by_name), None)
