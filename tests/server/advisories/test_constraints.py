"""Each expected answer is also that of composer/semver."""

import pytest

from server.advisories.constraints import Constraint, Unreadable, Version

# A constraint, versions that it allows, and versions that it does not.
ALLOWED = [
    (">=2.4.6-p2,<2.4.6-p10", "2.4.6-p2 2.4.6-p9", "2.4.6 2.4.6-p1 2.4.6-p10 2.4.7"),
    ("<2.4.7", "2.4.6-p11", "2.4.7-beta1 2.4.7 2.4.7-p1"),
    ("<=2.4.7", "2.4.7-beta1 2.4.7", "2.4.7-p1"),
    (">2.4.7", "2.4.7-p1", "2.4.7"),
    ("=2.4.7|>=2.4.8-beta1,<2.4.8-beta2", "v2.4.7 2.4.7.0 2.4.8-beta1", "2.4.7-p1 2.4.8-alpha1 2.4.8"),
    ("103.0.*", "103.0.0-RC1 103.0.8-p5 103.0.x-dev", "103.1.0-beta1 102.0.7"),
    ("~8.1.0||~8.2.0", "8.1.0 8.2.28", "8.0.30 8.3.0"),
    ("~1.2", "1.2.0 1.9", "1.1.9 2.0.0-alpha"),
    ("~1", "1.9", "2.0"),
    ("^0.3 | ^0.0.4 | ^7.5", "0.3.9 0.0.4 7.9.2+build", "0.4.0 0.0.5 8.0.0 7.4"),
    ("^2.0, !=2.2.16", "2.2.15 2.2.17", "2.2.16"),
    (">= 1.0 <1.1 || 2.0 - 2.1", "1.0.5 2.1.9", "1.1 2.2"),
    ("1.0.0 - 2.1.0", "2.1.0", "2.1.1"),
    ("dev-main || ^1.0@beta", "1.0.0-beta2", "2.0"),
    ("*", "0.0.1 99", ""),
]
OVERLAPS = [
    ("^6.5 || ^7.0", "^7.5", True),
    ("^6.5", "^7.5", False),
    ("<=103.0.8", "103.0.8-p1", False),
    ("~103.0.4", "103.0.8-p1", True),
    ("<=2.0", ">=2.0", True),
    ("<2.0", ">=2.0", False),
]


@pytest.mark.parametrize(("text", "inside", "outside"), ALLOWED)
def test_what_a_constraint_allows(text, inside, outside):
    versions = f"{inside} {outside}".split()
    assert [each for each in versions if Constraint.parse(text).allows(Version.parse(each))] == inside.split()


@pytest.mark.parametrize(("one", "other", "expected"), OVERLAPS)
def test_whether_two_constraints_can_both_be_met(one, other, expected):
    assert Constraint.parse(one).overlaps(Constraint.parse(other)) == expected


@pytest.mark.parametrize("text", ["", "1.0 ||", "~>1.0", "latest", ">=", "1.0@soon", "1" * 5000, "١.٢"])
def test_nonsense_is_neither_yes_nor_no(text):
    with pytest.raises(Unreadable):
        Constraint.parse(text)
