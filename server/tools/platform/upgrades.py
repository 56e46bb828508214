"""Which releases a store could move to, and what would have to change first."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Annotated, Literal

from pydantic import Field, StrictBool

from server.advisories import packages, releases
from server.advisories.asking import NotListed, Services, Unknown, or_unknown, public_services
from server.advisories.constraints import Unreadable, readable
from server.advisories.packages import Published
from server.advisories.releases import RELEASE_NAME, Release
from server.errors import ToolError
from server.magento.reader import together
from server.magento.routes.companion import platform
from server.session import Session
from server.tools.kit.args import Args
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.platform import obstacles
from server.tools.platform.installation import COMMUNITY, MAGE_OS, Installation, Package
from server.tools.platform.obstacles import METAPACKAGE, Conflict, is_newer, newest_stable

tools = Toolset("platform")

_MOST_LOOKED_UP = 100
_MOST_CONFLICTS = 40
_SERVICES = ["php", "database", "cache", "page_cache", "sessions", "search", "queue"]
_NOT_COVERED = {
    "magento-commerce": "What Adobe Commerce adds to Magento Open Source is in no public repository.",
    "mage-os": "Mage-OS renames Magento's packages, so what extensions ask of those was not compared.",
}


class UpgradeQuestion(Args):
    target_version: Annotated[str, Field(pattern=RELEASE_NAME)] | None = None
    """Such as 2.4.8-p3. By default: the recommended release, this line's newest patch, and the newest."""
    include_outdated: StrictBool = False
    """Also look for newer versions of the packages that the store itself requires."""


class Candidate(Result):
    version: str
    chosen_as: list[str]
    status: Literal["blocked", "unknown", "no_known_blockers"]
    support_ends: date | None
    blockers: list[str] | None
    """Composer would refuse the upgrade."""
    conflicts: list[Conflict] | None
    warnings: list[str] | None
    not_checked: list[str] | None


class Dependency(Result):
    package: str
    installed: str
    newest: str | None = None
    why_unknown: str | None = None


class Upgrades(Result):
    status: Literal["checked", "up_to_date", "unknown"]
    summary: str
    distribution: str
    version: str
    running: dict[str, str]
    warnings: list[str] | None
    """About the installed release."""
    own_packages: list[str]
    """What the store has added through Composer. Modules in app/code are not checked."""
    candidates: list[Candidate]
    outdated: list[Dependency] | None


@tools.service(
    "Check an upgrade's compatibility",
    right=platform.RIGHT,
    routes=[platform.INSTALLATION, platform.BACKENDS],
    open_world=True,
)
async def upgrade_compatibility(session: Session, args: UpgradeQuestion) -> Upgrades:
    """Check whether the store can upgrade to a newer Magento release: what its PHP version and extensions
    block, and which of its servers that release was not tested with. It asks public services if the operator
    allows that."""
    with session.reading():
        store = await session.store()
        installation = await Installation.of(store)
        running = obstacles.running_versions(await store.get(platform.BACKENDS(body={"names": _SERVICES})))
    if args.target_version and is_newer(installation.release, args.target_version):
        raise ToolError(f"The store already runs {installation.release}, and Magento cannot be downgraded.")
    async with public_services(session.runtime.settings, session.runtime.tls) as services:
        current = await or_unknown(
            releases.release(services, installation.distribution, installation.release)
        )
        targets = await or_unknown(_targets(services, installation, current, args.target_version))
        found = [] if isinstance(targets, Unknown) else await _judge(services, targets, installation, running)
        outdated = await _outdated(services, installation) if args.include_outdated else None
    return Upgrades(
        status="unknown" if isinstance(targets, Unknown) else "checked" if found else "up_to_date",
        summary=f"It is unknown. {targets}" if isinstance(targets, Unknown) else _summary(found),
        distribution=installation.distribution,
        version=installation.release,
        running=running,
        warnings=None if isinstance(current, Unknown) else list(_warnings(current, running)) or None,
        own_packages=[f"{each.name} {each.version}" for each in obstacles.own_packages(installation)],
        candidates=found,
        outdated=outdated,
    )


async def _targets(
    services: Services, installation: Installation, current: Release | Unknown, named: str | None
) -> list[tuple[Release, list[str]]]:
    """Each with why it was chosen."""
    distribution, installed = installation.distribution, readable(installation.release)
    if named:
        try:
            return [(await releases.release(services, distribution, named), ["asked for"])]
        except NotListed as reason:
            raise ToolError(f"{reason} Leave target_version out to see the releases on offer.") from None
    supported = {each.version: each for each in await releases.supported_releases(services, distribution)}
    if installed is None or newest_stable(supported) is None:
        raise Unknown("The store's version cannot be compared with the published releases.")
    in_line = [name for name in supported if (version := readable(name)) and version.line == installed.line]
    security = None if isinstance(current, Unknown) else current.security
    choices = {
        "recommended": security.recommended_version if security else None,
        "newest patch of this line": newest_stable(in_line),
        "newest release": newest_stable(supported),
    }
    newer = dict.fromkeys(name for name in choices.values() if name and is_newer(name, installation.release))
    return [
        (
            supported.get(name) or await releases.release(services, distribution, name),
            [why for why, chosen in choices.items() if chosen == name],
        )
        for name in newer
    ]


async def _judge(
    services: Services,
    targets: Sequence[tuple[Release, list[str]]],
    installation: Installation,
    running: Mapping[str, str],
) -> list[Candidate]:
    if not targets:
        return []
    metapackage = MAGE_OS if installation.distribution == "mage-os" else COMMUNITY
    published = await or_unknown(packages.published(services, metapackage))
    return [_candidate(release, why, published, installation, running) for release, why in targets]


def _candidate(
    release: Release,
    why: list[str],
    published: list[Published] | Unknown,
    installation: Installation,
    running: Mapping[str, str],
) -> Candidate:
    versions = [] if isinstance(published, Unknown) else published
    pinned = next((each.require for each in versions if each.version == release.version), {})
    conflicts, undecided = obstacles.conflicts(installation, pinned)
    blockers = [f"{name} must be updated or removed." for name in dict.fromkeys(x.package for x in conflicts)]
    gaps = [f"The requirements of {name} could not be read." for name in undecided]
    try:
        blockers[:0] = filter(None, [obstacles.php_refusal(running.get("php"), pinned)])
    except Unreadable:
        gaps.append("The PHP version could not be compared.")
    if not pinned:
        reason = published if isinstance(published, Unknown) else "The repository does not have it."
        gaps.append(f"Without the release's requirements, PHP and extensions were not checked. {reason}")
    if not any(each.direct for each in installation.packages):
        gaps.append("The store's composer.json or its packages could not be read.")
    if installation.distribution in _NOT_COVERED and obstacles.own_packages(installation):
        gaps.append(_NOT_COVERED[installation.distribution])
    return Candidate(
        version=release.version,
        chosen_as=why,
        status="blocked" if blockers else "unknown" if gaps else "no_known_blockers",
        support_ends=release.eol_date,
        blockers=blockers or None,
        conflicts=conflicts[:_MOST_CONFLICTS] or None,
        warnings=list(_warnings(release, running)) or None,
        not_checked=gaps or None,
    )


def _warnings(release: Release, running: Mapping[str, str]) -> Iterator[str]:
    if release.is_eol:
        yield f"{release.version} gets no more security fixes."
    yield from obstacles.untested(running, release.system_requirements)


def _summary(candidates: Sequence[Candidate]) -> str:
    verdicts = [f"{each.version}: {each.status.replace('_', ' ')}." for each in candidates]
    return " ".join(verdicts) or "No supported release is newer than the installed one."


async def _outdated(services: Services, installation: Installation) -> list[Dependency]:
    direct = [each for each in installation.packages if each.direct and not METAPACKAGE.fullmatch(each.name)]
    looked_up = await together(*(_dependency(services, each) for each in direct[:_MOST_LOOKED_UP]))
    too_many = f"Only {_MOST_LOOKED_UP} packages are looked up."
    return [
        *filter(None, looked_up),
        *(
            Dependency(package=x.name, installed=x.version, why_unknown=too_many)
            for x in direct[_MOST_LOOKED_UP:]
        ),
    ]


async def _dependency(services: Services, package: Package) -> Dependency | None:
    """None if it is known to be up to date."""
    published = await or_unknown(packages.published(services, package.name))
    if isinstance(published, Unknown):
        return Dependency(package=package.name, installed=package.version, why_unknown=str(published))
    newest = newest_stable(each.version for each in published)
    if newest is None or readable(package.version) is None:
        reason = "Its versions cannot be compared."
        return Dependency(package=package.name, installed=package.version, newest=newest, why_unknown=reason)
    if is_newer(newest, package.version):
        return Dependency(package=package.name, installed=package.version, newest=newest)
    return None
