"""A CLI that looks idle after an interrupt, but would only queue a message, is not ready for one."""

import json
import sys

import pytest

from golutra_py.agents import timing
from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.facets import Signals
from golutra_py.agents.observations import Outcome
from golutra_py.protocol.phrases import Phrase
from tests.agents.test_faults import Member, until

pytestmark = pytest.mark.slow

WORKS_UNTIL_INTERRUPTED = """
import contextlib, time
while True:
    input("> ")
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            print("working")
            time.sleep(0.02)
    print()
"""


async def test_it_is_ready_only_after_the_pause_though_it_draws_nothing_then(tmp_path, monkeypatch):
    monkeypatch.setattr(timing, "SILENCE_S", 0.2)
    monkeypatch.setattr(timing, "WATCH_AFTER_OUTPUT_S", 0.5)
    member, pause = Member(tmp_path), Phrase.PAUSED_UNTIL.code(until=50)
    command = json.dumps([sys.executable, "-S", "-c", WORKS_UNTIL_INTERRUPTED])
    member.kind, runner = adapter_for("my.toml", f"command = {command}\nprompt = '>'"), member.runner
    looks = []
    monkeypatch.setattr(Signals, "pause_after_interrupt", lambda _: looks.append(1) or pause)
    await member.start()
    try:
        runner.send("work")
        await until(lambda: "working" in "".join(runner.terminal.screen.display))
        runner.interrupt()
        await until(member.endings)
        assert member.endings()[0].outcome is Outcome.INTERRUPTED
        looks.clear()
        await until(lambda: len(looks) > 2)
        assert (runner.state.ready, runner.state.busy, runner.state.waiting) == (False, False, pause)
        pause = None
        await until(lambda: runner.state.ready)
        assert runner.state.waiting is None
    finally:
        await runner.stop()
