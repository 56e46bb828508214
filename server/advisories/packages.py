"""Packagist's advisories, and the metadata that any Composer 2 repository serves under /p2."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from server.advisories.asking import NotListed, Services, Unknown
from server.advisories.releases import Link, Word

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,99}/[a-z0-9][a-z0-9_.-]{0,99}")
_NAMES_IN_ONE_REQUEST = 400  # PHP drops the fields of a form past the thousandth, and says nothing

# PHP writes an empty map as an empty list.
_MAP = BeforeValidator(lambda value: {} if value == [] else value)


class Advisory(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)

    advisory_id: Word
    affected_versions: str
    title: str = ""
    cve: Annotated[Word | None, BeforeValidator(lambda value: value or None)] = None
    severity: Word | None = None
    link: Link = None


class Published(BaseModel):
    version: Word
    require: Annotated[dict[str, str], _MAP] = {}


class _Advisories(BaseModel):
    advisories: Annotated[dict[str, list[Advisory]], _MAP]


class _Metadata(BaseModel):
    packages: Annotated[dict[str, list[dict[str, Any]]], _MAP]
    minified: str | None = None


async def advisories(services: Services, names: Iterable[str]) -> dict[str, list[Advisory]]:
    """By package, for all of its versions. The request is the one that `composer audit` makes."""
    form = [("packages[]", name) for name in sorted(names)]
    url = f"{services.settings.advisory_service_url}/api/security-advisories/"
    found: dict[str, list[Advisory]] = {}
    for start in range(0, len(form), _NAMES_IN_ONE_REQUEST):
        found |= (
            await services.ask(url, _Advisories, form[start : start + _NAMES_IN_ONE_REQUEST])
        ).advisories
    return found


async def published(services: Services, name: str) -> list[Published]:
    """A package's tagged versions."""
    if not _NAME.fullmatch(name):
        raise NotListed("That is not the name of a public package.")
    settings = services.settings
    repository = settings.magento_repository_url if is_magentos(name) else settings.package_repository_url
    metadata = await services.ask(f"{repository}/p2/{name}.json", _Metadata)
    if name not in metadata.packages:
        raise NotListed(f"The repository does not list {name}.")
    versions = metadata.packages[name]
    try:
        return [Published(**each) for each in (_expanded(versions) if metadata.minified else versions)]
    except ValidationError:
        raise Unknown(f"The repository describes {name} in a form that is not understood.") from None


def is_magentos(name: str) -> bool:
    return name.startswith(("magento/", "mage-os/"))


def _expanded(versions: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Minified, each version holds only the keys in which it differs from the one before."""
    whole: dict[str, Any] = {}
    for differences in versions:
        whole = {key: value for key, value in (whole | differences).items() if value != "__unset"}
        yield whole
