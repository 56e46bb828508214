"""What stands between an installation and another release. It does no I/O."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from server.advisories.constraints import Constraint, Unreadable, Version, readable
from server.magento.paging import Record
from server.tools.kit.results import Result
from server.tools.platform.installation import Installation, Package

# Products that do the same job, by the names that both the companion and the release service use.
_KINDS = (
    ("php",),
    ("mysql", "mariadb"),
    ("opensearch", "elasticsearch"),
    ("redis", "valkey"),
    ("rabbitmq",),
)
_LONGEST_CONSTRAINT_SHOWN = 100
METAPACKAGE = re.compile(r"(?:magento|mage-os)/product-\w+-edition")
# A new project has these beside its metapackage.
_COMPOSER_PLUGINS = ("magento/composer-", "mage-os/composer-")


class Conflict(Result):
    package: str
    installed: str
    requires: str
    release_requires: str


def running_versions(backends: Iterable[Record]) -> dict[str, str]:
    """By product."""
    products = {product for kind in _KINDS for product in kind}
    return {x["product"]: x["version"] for x in backends if x["product"] in products and x.get("version")}


def untested(running: Mapping[str, str], tested: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Adobe lists the versions that it tested. Others often work, so these are only warnings."""
    for product, version in running.items():
        kind = next(each for each in _KINDS if product in each)
        listed = [f"{name} {', '.join(tested[name])}" for name in kind if tested.get(name)]
        numbers = version.partition("-")[0].split(".")
        prefixes = (each.removesuffix(".x").split(".") for each in tested.get(product, ()))
        if listed and not any(numbers[: len(prefix)] == prefix for prefix in prefixes):
            yield f"The store has {product} {version}; this release was tested with {' or '.join(listed)}."


def php_refusal(running: str | None, pinned: Mapping[str, str]) -> str | None:
    """Raises `Unreadable`."""
    if Constraint.parse(pinned.get("php", "*")).allows(Version.parse(running or "")):
        return None
    return f"It needs PHP {pinned['php'][:_LONGEST_CONSTRAINT_SHOWN]}, and the store runs {running}."


def conflicts(installation: Installation, pinned: Mapping[str, str]) -> tuple[list[Conflict], list[str]]:
    """The store's own packages that exclude what the release requires, and those that cannot be judged."""
    found, undecided = [], []
    for package in own_packages(installation):
        for need in package.requires if package.name not in pinned else ():
            wanted = package.version if need.constraint == "self.version" else need.constraint
            try:
                if need.name in pinned and not _overlap(wanted, pinned[need.name]):
                    conflict = Conflict(
                        package=package.name,
                        installed=package.version,
                        requires=f"{need.name} {need.constraint[:_LONGEST_CONSTRAINT_SHOWN]}",
                        release_requires=pinned[need.name][:_LONGEST_CONSTRAINT_SHOWN],
                    )
                    found.append(conflict)
            except Unreadable:
                undecided.append(package.name)
    return found, sorted(set(undecided))


def own_packages(installation: Installation) -> list[Package]:
    """What the store has added, Adobe's own extensions too. What the release brings along moves with it."""
    names = installation.by_name
    release = [each for each in names if METAPACKAGE.fullmatch(each) or each.startswith(_COMPOSER_PLUGINS)]
    added = _brought_by([each.name for each in installation.packages if each.direct], installation)
    return [names[name] for name in sorted(added - _brought_by(release, installation))]


def is_newer(candidate: str, installed: str) -> bool:
    later, earlier = readable(candidate), readable(installed)
    return bool(later and earlier and later > earlier)


def newest_stable(names: Iterable[str]) -> str | None:
    stable = {version: name for name in names if (version := readable(name)) and version.is_stable}
    return stable[max(stable)] if stable else None


def _overlap(wanted: str, pinned: str) -> bool:
    return Constraint.parse(wanted).overlaps(Constraint.parse(pinned))


def _brought_by(roots: list[str], installation: Installation) -> set[str]:
    reached, waiting = set(), [*roots]
    while waiting:
        name = waiting.pop()
        if name not in reached and name in installation.by_name:
            reached.add(name)
            waiting += (each.name for each in installation.by_name[name].requires)
    return reached
