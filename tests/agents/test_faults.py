"""A fault of our own, wherever it strikes, ends the turn or start visibly and leaves the member restartable."""

import asyncio
import json
import os
import sys

import pytest

from golutra_py.agents import timing
from golutra_py.agents.adapter import Launch
from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.cli_runner import CliRunner
from golutra_py.agents.facets import Record, Signals, Typing
from golutra_py.agents.observations import Ended, Outcome
from golutra_py.agents.reports import Exited, Finished, RunnerState
from golutra_py.agents.shell_runner import ShellRunner
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.phrases import Phrase
from golutra_py.shells.shell import Shell
from golutra_py.terminal.terminal import Terminal

pytestmark = pytest.mark.slow

PARROT = "while True: print('heard', input('> '))"
UNEXPECTED = Phrase.UNEXPECTED.code()


def broken(*_, **__):
    raise ZeroDivisionError


class Channel(SideChannel):
    is_open = True

    async def deliver(self, text):
        broken()


class DyingChannel(Channel):
    async def run(self):
        broken()


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


class Member:
    def __init__(self, folder, extra="", program=""):
        command = json.dumps([sys.executable, "-S", "-c", PARROT])
        self.kind = adapter_for("my.toml", f"command = {command}\nprompt = '>'\n{extra}")
        self.launch = Launch(
            cwd=str(folder), env={"PATH": os.defpath, "HOME": str(folder)}, scratch=folder, program=program
        )
        self.reports = []
        if program:
            self.runner = ShellRunner(self.reports.append, scrollback=100, spawn=Terminal.spawn)
        else:
            self.runner = CliRunner(lambda: self.kind, self.reports.append, scrollback=100, spawn=Terminal.spawn)

    def endings(self):
        return [report.ending for report in self.reports if isinstance(report, Finished)]

    async def start(self):
        self.runner.start(self.launch)
        await until(lambda: self.runner.state.ready)

    async def fails(self, caplog, *, in_turn):
        await until(lambda: Exited(UNEXPECTED) in self.reports)
        assert [report for report in self.reports if isinstance(report, Exited)] == [Exited(UNEXPECTED)]
        assert self.endings() == [Ended(Outcome.ERROR, UNEXPECTED)] * in_turn
        assert (self.runner.state, self.runner.terminal.alive) == (RunnerState(), False)
        assert caplog.text.count("ZeroDivisionError\n") >= 1

    async def works_again(self):
        self.reports.clear()
        await self.start()
        self.runner.send("echo again")
        await until(self.endings)
        assert self.endings() == [Ended(Outcome.DONE)]
        await self.runner.stop()


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(timing, "SILENCE_S", 0.2)


@pytest.mark.parametrize(
    ("facet", "name", "fault"),
    [
        (None, "prepare", broken),
        (Record, "read_new", broken),
        (Signals, "activity", broken),
        (None, "channel", DyingChannel()),
    ],
)
async def test_a_fault_ends_a_start(tmp_path, caplog, facet, name, fault):
    member = Member(tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(facet or member.kind, name, fault)
        member.runner.start(member.launch)
        await member.fails(caplog, in_turn=False)
    await member.works_again()


@pytest.mark.parametrize(
    ("facet", "name", "fault"),
    [
        (Typing, "prepare", broken),
        (Signals, "activity", broken),
        (Record, "read_new", broken),
        (None, "channel", Channel()),
    ],
)
async def test_a_fault_ends_a_turn(tmp_path, caplog, facet, name, fault):
    member = Member(tmp_path)
    await member.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(facet or member.kind, name, fault)
        member.runner.send("hello")
        await member.fails(caplog, in_turn=True)
    await member.works_again()


async def test_a_fault_ends_a_restart(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(timing, "PATTERN_TIMEOUT_S", 0.1)
    member = Member(tmp_path, "resume = '{session_id}'\nstep = [{session_id = 'never shown'}]")
    member.runner.start(member.launch)
    monkeypatch.setattr(member.kind, "prepare", broken)
    await member.fails(caplog, in_turn=False)
    member.kind = Member(tmp_path).kind
    await member.works_again()


@pytest.mark.skipif(sys.platform == "win32", reason="It runs bash.")
@pytest.mark.parametrize("name", ["prepare", "run", "output_of"])
async def test_a_fault_ends_a_shells_turn(tmp_path, caplog, name):
    member = Member(tmp_path, program="bash")
    await member.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Shell, name, broken)
        member.runner.send("echo hello")
        await member.fails(caplog, in_turn=True)
    await member.works_again()
