"""Adobe's bulletins against a release, set beside the patches that the installation has on record.

An isolated patch changes files and no version number, so a record of it is all there is to go by.
"""

import re
from collections.abc import Sequence
from datetime import date
from typing import Literal, get_args

from server.advisories import releases
from server.advisories.constraints import readable
from server.tools.kit.results import Result
from server.tools.platform.installation import Installation, PatchRecord

Evidence = Literal["no_evidence", "file_only", "declared", "applied"]  # the weakest first

_EVIDENCE: dict[str, Evidence] = {
    "installed.json": "applied",
    "patches.lock.json": "applied",
    "composer.json": "declared",
    "m2-hotfixes": "declared",
    "patches": "file_only",
}


class Patch(Result):
    id: str
    url: str | None
    evidence: Evidence
    """no_evidence does not prove it absent: a patch applied by hand leaves no record."""
    recorded_in: list[str] | None


class Bulletin(Result):
    id: str
    severity: str | None
    published: date | None
    cves: list[str]
    status: Evidence | Literal["upgrade_required"]
    upgrade_to: str | None
    patches: list[Patch] | None


def assessed(listed: Sequence[releases.Bulletin], installation: Installation) -> list[Bulletin]:
    """The oldest first, which is the order in which patches go on."""
    ordered = sorted(listed, key=lambda each: (each.published_date or date.min, each.id))
    return [_assessed(each, installation) for each in ordered]


def still_to_apply(bulletins: Sequence[Bulletin]) -> list[str]:
    patches = (patch for each in bulletins for patch in each.patches or ())
    return list(dict.fromkeys(each.id for each in patches if each.evidence in ("no_evidence", "file_only")))


def _assessed(bulletin: releases.Bulletin, installation: Installation) -> Bulletin:
    offered = bulletin.isolated_patches or []
    fitting = [each for each in offered if not each.applies_to or installation.release in each.applies_to]
    # A record that names only the bulletin cannot say which of several patches it is.
    aliases = [bulletin.id] if len(fitting) == 1 else []
    patches = [_patch(each, aliases, installation.patches) for each in fitting]
    weakest = min((each.evidence for each in patches), key=get_args(Evidence).index, default=None)
    return Bulletin(
        id=bulletin.id,
        severity=bulletin.severity,
        published=bulletin.published_date,
        cves=bulletin.cves[:10],
        status=weakest or "upgrade_required",
        upgrade_to=bulletin.fixed_in
        or (None if patches else _nearest_patchable(offered, installation.release)),
        patches=patches or None,
    )


def _patch(patch: releases.IsolatedPatch, aliases: list[str], records: Sequence[PatchRecord]) -> Patch:
    names = "|".join(map(re.escape, [patch.id, *aliases]))
    named = re.compile(rf"(?<![a-z0-9])(?:{names})(?![a-z0-9])", re.IGNORECASE)
    sources = sorted({each.source for each in records if named.search(each.name)})
    evidence = max((_EVIDENCE[each] for each in sources), key=get_args(Evidence).index, default="no_evidence")
    return Patch(id=patch.id, url=patch.url, evidence=evidence, recorded_in=sources or None)


def _nearest_patchable(offered: Sequence[releases.IsolatedPatch], release: str) -> str | None:
    installed = readable(release)
    versions = {
        version: name for each in offered for name in each.applies_to or () if (version := readable(name))
    }
    later = [each for each in versions if installed and each > installed]
    return versions[min(later)] if later else None
