"""The short form of `make soak`."""

import sys

import pytest

from tests.soak import judges
from tests.soak.run import short_soak


@pytest.mark.skipif(sys.platform != "linux", reason="needs many loopback addresses")
@pytest.mark.timeout(900)
async def test_two_daemons_through_a_reload_a_crowd_and_every_fault_at_once(tmp_path):
    evidence = await short_soak(tmp_path, seed=1)

    verdicts = [judge(evidence) for judge in judges.OF_CORRECTNESS]
    assert {each.requirement: each.breaches for each in verdicts if each.breaches} == {}
