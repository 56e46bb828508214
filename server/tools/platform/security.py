"""What is publicly known against the installed release and its packages. No answer is never good news."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

from server.advisories import packages, releases
from server.advisories.asking import Services, Unknown, or_unknown, public_services
from server.advisories.constraints import Constraint, Unreadable, Version
from server.magento.routes.companion import platform
from server.privacy import ShopperText
from server.session import Session
from server.tools.kit.args import Args
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.platform.bulletins import Bulletin, assessed, still_to_apply
from server.tools.platform.installation import Installation, Package

tools = Toolset("platform")

Verdict = Literal["vulnerable", "unsupported", "unknown", "patched_per_records", "no_known_issues"]

_SEVERITIES = ("critical", "high", "medium", "low")
_MOST_ADVISORIES = 80
_OLD_TOKEN_DAYS = 180
# The gravest first.
_SUMMARIES: dict[Verdict, str] = {
    "vulnerable": "Known vulnerabilities are open against this store.",
    "unsupported": "This release gets no more security fixes, so nothing says what it is open to.",
    "unknown": "It is unknown whether this store is vulnerable.",
    "patched_per_records": "Each bulletin's patch is on record as applied; the code was not checked.",
    "no_known_issues": "No bulletin or advisory is known. Neither covers private packages or app/code.",
}


class OfRelease(Result):
    status: Verdict
    why_unknown: str | None = None
    support_ends: date | None = None
    recommended_version: str | None = None
    bulletins: list[Bulletin] | None = None
    apply_order: list[str] | None = None
    """The isolated patches still to apply."""


class Advisory(Result):
    package: str
    installed: str
    id: str
    cve: str | None
    severity: str | None
    title: ShopperText
    link: str | None


class OfPackages(Result):
    status: Verdict
    why_unknown: str | None = None
    installed: int
    advisory_count: int | None = None
    advisories: list[Advisory] | None = None
    """The gravest, up to 80."""
    not_comparable: list[str] | None = None
    """They have advisories, but are installed from a branch, or the affected range is unreadable."""


class Security(Result):
    status: Verdict
    summary: str
    distribution: str
    version: str
    release: OfRelease
    packages: OfPackages
    patches_on_record: list[str]
    local_warnings: list[str]


@tools.service(
    "Check for security patches and vulnerabilities",
    right=platform.RIGHT,
    routes=[platform.INSTALLATION],
    open_world=True,
)
async def security_status(session: Session, args: Args) -> Security:
    """Check whether the store is secure: Adobe's bulletins that are open against its release, whether their
    patches are on record, and advisories about its Composer packages. It asks public services if the
    operator allows that. `unknown` never means safe."""
    with session.reading():
        installation = await Installation.of(await session.store())
    async with public_services(session.runtime.settings, session.runtime.tls) as services:
        release = await _of_release(services, installation)
        of_packages = await _of_packages(services, installation)
    status = min(release.status, of_packages.status, key=list(_SUMMARIES).index)
    reasons = dict.fromkeys(filter(None, (release.why_unknown, of_packages.why_unknown)))
    return Security(
        status=status,
        summary=" ".join([_SUMMARIES[status], *reasons]),
        distribution=installation.distribution,
        version=installation.release,
        release=release,
        packages=of_packages,
        patches_on_record=[f"{each.name} ({each.source})" for each in installation.patches],
        local_warnings=list(_local_warnings(installation)),
    )


async def _of_release(services: Services, installation: Installation) -> OfRelease:
    release = await or_unknown(releases.release(services, installation.distribution, installation.release))
    if isinstance(release, Unknown):
        return OfRelease(status="unknown", why_unknown=str(release))
    security = release.security
    found = assessed(security.vulnerable_to if security else [], installation)
    status, reason = _release_verdict(release, {each.status for each in found})
    return OfRelease(
        status=status,
        why_unknown=reason,
        support_ends=release.eol_date,
        recommended_version=security.recommended_version if security else None,
        bulletins=found or None,
        apply_order=still_to_apply(found) or None,
    )


def _release_verdict(release: releases.Release, standings: set[str]) -> tuple[Verdict, str | None]:
    said = release.security.status if release.security else "unknown"
    if standings - {"applied", "declared"} or (said == "vulnerable" and not standings):
        return "vulnerable", None
    if release.is_eol or said == "eol":
        return "unsupported", None
    if said == "unknown":
        return "unknown", "The release service has no verdict on this release."
    if "declared" in standings:
        return "unknown", "Some patches are declared, but nothing records that they were applied."
    return "patched_per_records" if standings else "no_known_issues", None


async def _of_packages(services: Services, installation: Installation) -> OfPackages:
    count = len(installation.packages)
    if not count:
        return OfPackages(
            status="unknown", why_unknown="The store's packages could not be read.", installed=0
        )
    listed = await or_unknown(packages.advisories(services, installation.by_name))
    if isinstance(listed, Unknown):
        return OfPackages(status="unknown", why_unknown=str(listed), installed=count)
    found, undecided = [], set()
    for package in installation.packages:
        for advisory in listed.get(package.name, ()):
            try:
                if Constraint.parse(advisory.affected_versions).allows(Version.parse(package.version)):
                    found.append(_advisory(package, advisory))
            except Unreadable:
                undecided.add(package.name)
    found.sort(key=lambda each: _SEVERITIES.index(each.severity) if each.severity in _SEVERITIES else 2)
    return OfPackages(
        status="vulnerable" if found else "unknown" if undecided else "no_known_issues",
        why_unknown="Some packages could not be compared with their advisories." if undecided else None,
        installed=count,
        advisory_count=len(found),
        advisories=found[:_MOST_ADVISORIES] or None,
        not_comparable=sorted(undecided) or None,
    )


def _advisory(package: Package, advisory: packages.Advisory) -> Advisory:
    return Advisory(
        package=package.name,
        installed=package.version,
        id=advisory.advisory_id,
        cve=advisory.cve,
        severity=advisory.severity,
        title=advisory.title[:200],
        link=advisory.link,
    )


def _local_warnings(installation: Installation) -> Iterator[str]:
    if installation.mode == "developer":
        yield "Magento runs in developer mode, which shows its errors to visitors."
    if not installation.two_factor:
        yield "Magento_TwoFactorAuth is not enabled, so a password alone may open the admin panel."
    if installation.default_admin_path:
        yield "The admin panel is at /admin, the first place that attackers try."
    if (days := installation.oldest_token_days or 0) >= _OLD_TOKEN_DAYS:
        yield f"An integration's token is {days} days old, and never expires. Reauthorize it for a new one."
    if installation.unreadable:
        yield f"PHP could not read {', '.join(installation.unreadable)}, so records there were not seen."
