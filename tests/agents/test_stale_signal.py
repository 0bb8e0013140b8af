"""A CLI can fail to say that its turn has ended, as Gemini CLI does when it is resized just then."""

import json
import sys

import pytest

from golutra_py.agents import timing
from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.observations import Ended, Outcome
from golutra_py.agents.turn.observation import Observation
from tests.agents.test_faults import Member, until

pytestmark = pytest.mark.slow

NEVER_SAYS_IDLE_AGAIN = r"""
print("\x1b]7501;state=idle\a", end="")
while True:
    print("\x1b]7501;state=working\aheard", input("> "))
"""


async def test_the_next_message_still_gets_its_enter(tmp_path, monkeypatch):
    monkeypatch.setattr(timing, "STALE_SIGNAL_S", 0.3)
    monkeypatch.setattr(Observation.__init__, "__defaults__", (*Observation.__init__.__defaults__[:-1], 0.3))
    member = Member(tmp_path)
    command = json.dumps([sys.executable, "-S", "-c", NEVER_SAYS_IDLE_AGAIN])
    member.kind, runner = adapter_for("my.toml", f"command = {command}\nprompt = '>'"), member.runner
    await member.start()
    try:
        for count, word in enumerate(("one", "two", "three"), 1):
            runner.send(word)
            await until(lambda count=count: len(member.endings()) == count and runner.state.ready)
        assert member.endings() == [Ended(Outcome.DONE)] * 3
        assert "heard three" in "".join(runner.terminal.screen.display)
    finally:
        await runner.stop()
