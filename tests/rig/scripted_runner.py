"""A runner with no program, whose turns a test dictates. It is for the logic above the runner."""

import asyncio

from golutra_py.agents.observations import Ended, Outcome
from golutra_py.agents.reports import Accepted, Began, Exited, Finished, Reply, RunnerState
from golutra_py.agents.runner import Runner
from golutra_py.members.launcher import Launcher
from golutra_py.shells.environment import Environments
from golutra_py.shells.login import Login
from golutra_py.terminal.terminal import Terminal
from tests.rig.systems import PLAIN_ENV

READY, BUSY = RunnerState(running=True, ready=True), RunnerState(running=True, busy=True)


def in_order(*replies):
    """Return `answers` that give these replies one after the other."""
    remaining = iter(replies)
    return lambda prompt: next(remaining)


class ScriptedRunner(Runner):
    """Takes each prompt and gives `answers(prompt)` as its reply. On None the turn stays open, for the test to end."""

    def __init__(self, report):
        super().__init__(report)
        self.terminal = Terminal()
        self.report, self.set_state = report, self._set_state
        self.answers = lambda prompt: "ok"
        self.accepts = True
        self.record = None  # what `recover` finds
        self.launches, self.prompts, self.pasted, self.given = [], [], [], []
        self.steered = None  # a list, for a CLI that can take a message during a turn
        self._in_turn = False

    def start(self, launch):
        self.launches.append(launch)
        self.set_state(READY)

    def send(self, prompt):
        assert self.state.ready, "typed into a program that was not ready"
        self.prompts.append(prompt)
        self._in_turn = True
        self.set_state(BUSY)
        if self.accepts:
            self.report(Accepted())
            if (text := self.answers(prompt)) is not None:
                asyncio.get_running_loop().call_soon(self.finish, text)

    def finish(self, text="", outcome=Outcome.DONE, detail="", steps=(), resets_at=None, acts=None):
        if self._in_turn:
            self.end_with(Finished(Reply(text, tuple(steps), acts=acts), Ended(outcome, detail, resets_at)))

    def end_with(self, report):
        self._in_turn = False
        self.report(report)
        self.set_state(READY)

    def report_on(self, job_id, text):
        """Take a whole turn because that background work has ended."""
        self.report(Began("", job_id))
        self.end_with(Finished(Reply(text), Ended(Outcome.DONE)))

    def die(self, detail="Exit code 1"):
        self.finish(outcome=Outcome.EXITED, detail=detail)
        self.report(Exited(detail))
        self.set_state(RunnerState())

    @property
    def can_steer(self):
        return self.steered is not None

    def steer(self, prompt):
        self.steered.append(prompt)
        self.set_state(BUSY)

    def answer(self, question_id, answer):
        self.given.append(answer)

    def paste(self, prompt):
        self.pasted.append(prompt)

    def interrupt(self):
        self.finish(outcome=Outcome.INTERRUPTED)

    def recover(self, scratch, text, sent_at):
        return self.record

    async def stop(self):
        await asyncio.sleep(0)  # a real one takes a while, and other requests come in between
        if self.state.running:
            self.die()


class ScriptedLauncher(Launcher):
    """Needs no CLI. It keeps the runners that it made, by member id."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.runners = {}

    def runner(self, member_id, report, spawn):
        self.runners[member_id] = ScriptedRunner(report)
        return self.runners[member_id]

    def validated(self, spec, env):
        return spec


class PlainEnvironments(Environments):
    """Asks no login shell."""

    async def with_secrets(self, client):
        return PLAIN_ENV | (client or {})

    async def _login(self, client, folder=None, *, fresh=False, sandbox=None):
        return Login({}, {})
