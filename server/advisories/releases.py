"""Magento's releases, their requirements and Adobe's bulletins, from version 1 of magento.watch's API."""

import re
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator
from pydantic.alias_generators import to_camel

from server.advisories.asking import NotListed, Services, Unknown

Distribution = Literal["magento-community", "magento-commerce", "mage-os"]

RELEASE_NAME = r"^[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}(-(p|alpha|beta)[0-9]{1,3})?$"


def _link(value: Any) -> Any:
    return value if isinstance(value, str) and re.fullmatch(r"https://[!-~]{1,300}", value) else None


def _id_of(value: Any) -> Any:
    return value.get("id") if isinstance(value, dict) else value


# What is passed on to an assistant has no room for prose.
Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.+-]{1,60}$")]
Link = Annotated[str | None, BeforeValidator(_link)]


class _Answer(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class IsolatedPatch(_Answer):
    id: Word
    url: Link = None
    applies_to: list[Word] | None = None


class Bulletin(_Answer):
    id: Word
    severity: Word | None = None
    published_date: date | None = None
    cves: list[Annotated[Word, BeforeValidator(_id_of)]] = []
    fixed_in: Word | None = None
    isolated_patches: list[IsolatedPatch] | None = None


class Security(_Answer):
    status: Literal["secure", "vulnerable", "eol", "unknown"]
    vulnerable_to: list[Bulletin]
    recommended_version: Word | None = None


class Release(_Answer):
    version: Word
    release_date: date | None = None
    eol_date: date | None = None
    is_eol: bool = Field(False, alias="isEOLVersion")
    is_future_version: bool = False
    system_requirements: dict[str, list[Word]] = {}
    security: Security | None = None

    @field_validator("system_requirements", mode="wrap")
    @classmethod
    def _those_understood(cls, given: Any, check: Any) -> dict[str, list[str]]:
        """One odd entry, about a service that the store may not even use, must not hide the bulletins."""
        understood: dict[str, list[str]] = {}
        for name, versions in given.items() if isinstance(given, dict) else ():
            try:
                understood |= check({name: versions})
            except ValidationError:
                continue
        return understood


class _One(_Answer):
    data: Release


class _Many(_Answer):
    data: Annotated[dict[str, Release], Field(min_length=1)]


async def release(services: Services, distribution: Distribution, version: str) -> Release:
    if not re.fullmatch(RELEASE_NAME, version):
        raise Unknown("The store's version is not that of a published release.")
    try:
        found = (await services.ask(f"{_versions(services, distribution)}/{version}", _One)).data
    except NotListed:
        raise NotListed(f"The release service does not list {version}.") from None
    if found.version != version:
        raise Unknown("The release service answered about another release.")
    return found


async def supported_releases(services: Services, distribution: Distribution) -> list[Release]:
    listed = await services.ask(f"{_versions(services, distribution)}/supported", _Many)
    return [each for each in listed.data.values() if not each.is_future_version]


def _versions(services: Services, distribution: Distribution) -> str:
    return f"{services.settings.release_service_url}/{distribution}/versions"
