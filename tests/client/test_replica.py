"""A copy comes out right in whichever order answers and events arrive."""

import pytest

from golutra_py.client.connection import Answer
from golutra_py.client.replica import Replica
from golutra_py.protocol.events import SkillsChanged
from golutra_py.protocol.requests import ListWorkspaces


class Copy:
    """Holds the numbers of the events that were applied since it was last read."""

    def __init__(self):
        self.applied = []
        self.replica = Replica(self._answer_to, lambda event: self.applied.append(event.number))

    async def _answer_to(self, _):
        return Answer([], next(self._last_events))

    def hear(self, *numbers):
        for number in numbers:
            self.replica.hear(SkillsChanged(number=number))

    async def read(self, *last_events, overtaken_by=(), whole=True):
        self._last_events = iter(last_events)
        with self.replica.reading(whole=whole) as read:
            self.hear(*overtaken_by)
            for _ in last_events:
                self.applied = await read(ListWorkspaces())


@pytest.fixture
def copy():
    return Copy()


async def test_events_that_overtake_an_answer_are_applied_after_it_unless_it_includes_them(copy):
    await copy.read(5, overtaken_by=[4, 7, 5, 6])
    assert copy.applied == [7, 6]


async def test_events_that_an_answer_has_overtaken_are_dropped(copy):
    await copy.read(5)
    copy.hear(4, 7, 5, 6)
    assert copy.applied == [7, 6]


async def test_several_answers_include_only_what_the_earliest_does(copy):
    await copy.read(8, 5, overtaken_by=[5, 6])
    copy.hear(7)
    assert copy.applied == [6, 7]


async def test_reading_a_part_drops_no_later_event(copy):
    await copy.read(5, overtaken_by=[3, 6], whole=False)
    copy.hear(4)
    assert copy.applied == [6, 4]


async def test_a_new_engine_counts_from_the_start(copy):
    await copy.read(5)
    copy.replica.start_over()
    copy.hear(1)
    assert copy.applied == [1]
