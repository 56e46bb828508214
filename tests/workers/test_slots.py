import pytest

from workers import NoSlot, Slots


def test_slots_held_by_one_process_count_and_are_freed_on_error():
    slots = Slots()
    with slots.take(2):
        with pytest.raises(NoSlot), slots.take(2), slots.take(2):
            pass
        with slots.take(2):
            pass


def test_a_limit_of_zero_has_no_slot():
    with pytest.raises(NoSlot), Slots().take(0):
        pass
