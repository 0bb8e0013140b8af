"""Takes a shell member through a turn, an undo, a check and a merge, with an engine and a project of its own."""

import asyncio
import contextlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path

from golutra_py.client.connection import Client
from golutra_py.client.messages import wait_for_changes, wait_until_settled
from golutra_py.client.shutdown import stop_engine
from golutra_py.protocol import merging, requests, sandbox
from golutra_py.protocol.changes import UndoTurn
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.findings import Finding, finding
from golutra_py.protocol.locations import config_dir, log_dir
from golutra_py.protocol.models import Member, Message
from golutra_py.protocol.phrases import Phrase

STEP_LIMIT_S = 90
_FILE = "turn.txt"
_READ = f"git config --file {_FILE} self.test"  # every shell takes these words alike
_SHOWN_SUBJECTS = ("golutra-py", "PTY", "git", Phrase.SUBJECT_CHECK_SHELL, Phrase.SUBJECT_SANDBOX)
_PROJECT_SETTINGS = {"user.name": "Self-test", "user.email": "self-test@example.invalid", "commit.gpgsign": "false"}
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH", re.IGNORECASE)
_SHORTEST_SECRET = 6
_LOG_LINES = 20


async def self_test() -> AsyncIterator[Finding]:
    """Yield a finding for each step, up to the first that fails. The caller's engine and projects are left alone."""
    with _folder_of_its_own() as folder:
        async with Client() as client:
            try:
                async for one in _Trial(client, folder / "project").findings():
                    yield finding(str(one.subject), one.verdict, without_secrets(str(one.detail), folder))
            finally:
                await stop_engine(client)


def without_secrets(text: str, folder: Path) -> str:
    """Return a text without the values of secret variables, sign-ins in addresses, and the user's own paths."""
    secrets = [one for name, one in os.environ.items() if _SECRET_NAME.search(name) and len(one) >= _SHORTEST_SECRET]
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "<hidden>")
    for path, name in ((folder, "<test>"), (Path.home(), "~")):
        if path != path.parent:
            text = text.replace(str(path), name).replace(path.as_posix(), name)
    return re.sub(r"(?<=://)[^/\s]+@", "<hidden>@", text)


@contextlib.contextmanager
def _folder_of_its_own() -> Iterator[Path]:
    """Yield a temporary folder that holds this process's data meanwhile, and a copy of the user's settings."""
    settings, before = config_dir() / "settings.toml", os.environ.get("GOLUTRA_HOME")
    with tempfile.TemporaryDirectory(prefix="golutra-", ignore_cleanup_errors=True) as name:
        os.environ["GOLUTRA_HOME"] = str((folder := Path(name).resolve()) / "data")
        try:
            with contextlib.suppress(FileNotFoundError):
                shutil.copy(settings, config_dir())  # they may name the shell
            yield folder
        finally:
            del os.environ["GOLUTRA_HOME"]
            os.environ.update({"GOLUTRA_HOME": before} if before else {})


class _Trial:
    """The steps. Each returns what it has seen, or raises `RefusedError`."""

    _member: Member
    _reply: Message

    def __init__(self, client: Client, project: Path) -> None:
        self._client = client
        self._project = project
        self._set_up: list[Finding] = []

    async def findings(self) -> AsyncIterator[Finding]:
        yield finding("System", "ok", platform.platform())
        for step in (self.engine, self.member, self.turn, self.undo, self.check, self.merge):
            yield (found := await _outcome_of(step))
            while self._set_up:
                yield self._set_up.pop(0)
            if found.verdict == "problem":
                with contextlib.suppress(FileNotFoundError):
                    for line in (log_dir() / "engine.log").read_text("utf-8", "replace").splitlines()[-_LOG_LINES:]:
                        yield finding("Log", "warning", line)
                return

    async def engine(self) -> str:
        self._set_up = [
            one for one in await self._client.call(requests.Diagnose()) if str(one.subject) in _SHOWN_SUBJECTS
        ]
        return "It started and answered."

    async def member(self) -> str:
        await asyncio.to_thread(self._make_project)
        call = self._client.call
        workspace_id = (await call(requests.OpenWorkspace(path=str(self._project)))).workspace.id
        if (await call(sandbox.GetSandbox(workspace_id=workspace_id))).unavailable:
            await call(sandbox.ConfineChecks(workspace_id=workspace_id, on=False))  # the only code is ours
        await call(
            merging.SetWorkspaceCommands(workspace_id=workspace_id, commands=merging.WorkspaceCommands(check=_READ))
        )
        self._member = await call(requests.AddMember(workspace_id=workspace_id, name="sh", cli="shell", worktree=True))
        _require(Path(self._member.folder, "README").exists(), "The worktree lacks the project's file.")
        return "A shell member got a worktree."

    async def turn(self) -> str:
        self._reply = await self._run(f"{_READ} passed")
        changed = [one.path for one in self._reply.changes or []]
        _require(
            changed == [_FILE], f"It changed {changed}. {self._reply.changes_notice or self._reply.text_or_notice}"
        )
        return "Its command ran, and the new file is in the turn's changes."

    async def undo(self) -> str:
        await self._client.call(UndoTurn(message_id=self._reply.id))
        _require(not Path(self._member.folder, _FILE).exists(), "The turn's file is still there.")
        return "The file is gone again."

    async def check(self) -> str:
        Path(self._member.folder, "README").write_bytes(b"Changed\n")
        result = await self._merge()
        _require(result.outcome == "check_failed", f"Work that must fail ended as {_told(result)}")
        return "Work that fails the check was not merged."

    async def merge(self) -> str:
        await self._client.call(UndoTurn(message_id=self._reply.id, redo=True))
        result = await self._merge()
        _require(result.outcome == "done" and result.check is not None, f"Work that must pass ended as {_told(result)}")
        _require((self._project / _FILE).exists(), "The project lacks the merged file.")
        return "After a redo, the work passed the check and reached the project."

    def _make_project(self) -> None:
        self._project.mkdir()
        (self._project / "README").write_bytes(b"A test\n")
        settings = _PROJECT_SETTINGS | {"core.hooksPath": ".git/no-hooks"}
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}  # as GIT_DIR
        for arguments in (
            ["init"],
            *(["config", *one] for one in settings.items()),
            ["add", "."],
            ["commit", "-mFirst"],
        ):
            done = subprocess.run(
                ["git", *arguments], cwd=self._project, env=env, input=b"", capture_output=True, check=False
            )
            _require(not done.returncode, f"git said: {done.stderr.decode(errors='replace')}")

    async def _run(self, command: str) -> Message:
        """Give the member a command, and return its reply with the turn's changes."""
        team = await self._client.call(requests.OpenWorkspace(path=str(self._project)))
        chat = team.conversation_named(self._member.name)
        sent = await self._client.call(requests.SendMessage(conversation_id=chat.id, text=command))
        await wait_until_settled(self._client, sent.id)
        await wait_for_changes(self._client, sent.id)
        sent, *replies = await self._client.call(requests.GetThread(message_id=sent.id))
        _require(bool(replies), " ".join(f"No reply: {one.state}. {one.reason or ''}" for one in sent.deliveries))
        return replies[-1]

    async def _merge(self) -> merging.MergeResult:
        return await self._client.call(merging.MergeMember(member_id=self._member.id, message="Test", squash=False))


async def _outcome_of(step: Callable[[], Awaitable[str]]) -> Finding:
    name, started_at = step.__name__.capitalize(), time.monotonic()
    try:
        async with asyncio.timeout(STEP_LIMIT_S):
            seen = await step()
    except TimeoutError:
        return finding(name, "problem", f"It did not end within {STEP_LIMIT_S} s.")
    except (RefusedError, OSError) as error:
        return finding(name, "problem", str(error))
    return finding(name, "ok", f"{seen} ({time.monotonic() - started_at:.1f} s)")


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise RefusedError(otherwise)


def _told(result: merging.MergeResult) -> str:
    return f"{result.outcome}. {result.reason or ''} {result.check.output if result.check else ''}".strip()
