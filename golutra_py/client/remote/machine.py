"""Another machine: its one ssh connection, which is opened again after a loss, and the engine behind it."""

import asyncio
import json
import math
import shlex
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from golutra_py import __version__
from golutra_py.client.launcher import RunningEngine, probe
from golutra_py.client.questions import Ask
from golutra_py.client.remote.far_end import REPORT_MARK, Report
from golutra_py.client.remote.far_shell import FarShell, ScriptResult
from golutra_py.protocol.errors import (
    ConnectionLostError,
    EngineNotRunningError,
    EngineUnavailableError,
    NotInstalledError,
    ProtocolMismatchError,
    SignInError,
    UnreachableError,
)
from golutra_py.protocol.handshake import PROTOCOL, EngineAddress
from golutra_py.protocol.http_client import HttpClient
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.places import Destination

PROGRAM = ".local/share/golutra-py/program/golutra-py"
"""Where the program is looked for first, from the far home folder."""
_PROBE_TIMEOUT_S = 30  # a probe may wait behind an upload; it is ssh's keep-alives that find a dead link
_PATIENCE_S = 30
_USES_PORT = sys.platform == "win32"  # its ssh forwards from no Unix socket; the token guards the port
_NOT_INSTALLED = 127
_FIND_PROGRAM = f'program="$HOME/{PROGRAM}"; [ -x "$program" ] || program=$(command -v golutra-py)'
_START_RELAY = """[ -S "$folder/engine" ] && kill -0 "$relay" 2>/dev/null ||
    relay=$("$program" far-end relay "$folder" 2>/dev/null)"""


class FarMachine:
    """Any use connects if need be. After a `SignInError` every use raises it again, until `allow_sign_in`."""

    def __init__(self, host: str, ask: Ask | None) -> None:
        Destination.parse(host)
        self.host = host
        self._ask = ask
        # A socket's path has about 100 bytes at most, which TMPDIR may use up.
        self._folder = Path(tempfile.mkdtemp(prefix="golutra-py-", dir=None if sys.platform == "win32" else "/tmp"))
        self._shell: FarShell | None = None
        self._connecting = asyncio.Lock()
        self._failure: EngineUnavailableError | None = None
        self._failed_at = self._not_running_at = -math.inf
        self._is_closed = False
        self.has_reached_engine = False
        self.http = HttpClient()
        self._engine: RunningEngine | None = None  # reached over the present connection
        self._finding = asyncio.Lock()

    @property
    def is_connected(self) -> bool:
        return self._shell is not None and self._shell.is_open

    def allow_sign_in(self) -> None:
        """Let the next use try to sign in again. Call it only because a person asked."""
        self._failure = None

    async def disconnect(self) -> None:
        """End the connection. The next use opens another."""
        if self._shell:
            await self._shell.close()

    async def close(self) -> None:
        self._is_closed = True
        self.http.close()
        await self.disconnect()
        shutil.rmtree(self._folder, ignore_errors=True)

    async def run(
        self,
        script: str,
        arguments: Sequence[str] = (),
        *,
        stdin: bytes = b"",
        on_sent: Callable[[int], None] | None = None,
        on_line: Callable[[str], None] | None = None,
    ) -> ScriptResult:
        """Run a POSIX `sh` script in the far home folder, with the login shell's variables. Scripts run one at a time.

        `on_sent` gets the number of bytes sent so far. If the link breaks, the script's input ends early.
        """
        command = shlex.join(["/bin/sh", "-c", script, "sh", *arguments])
        if stdin:  # what the script leaves unread must not be taken for commands
            command = f"head -c {len(stdin)} | ( {command}; code=$?; cat >/dev/null; exit $code )"
        return await (await self._connected()).run(command, stdin, on_sent, on_line)

    async def full_path(self, path: str) -> str:
        """Return the path from the root. One that starts with `~`, or is relative, lies in the far home folder."""
        if path.startswith("/"):
            return path
        home = (await self._connected()).home
        return home + path[1:] if path.partition("/")[0] == "~" else f"{home}/{path}"

    async def round_trip_s(self) -> float:
        shell = await self._connected()
        began = time.monotonic()
        await shell.run(":")
        return time.monotonic() - began

    async def engine(self, *, start: bool, patient: bool) -> RunningEngine:
        """Find the engine, or start one. A `patient` caller makes no attempt soon after a failed one."""
        asked_at = time.monotonic()
        async with self._finding:
            self._raise_failure_since(asked_at - _PATIENCE_S if patient else asked_at)
            if self._engine and self.is_connected:
                return self._engine
            if patient and asked_at < self._not_running_at + _PATIENCE_S:  # each look starts a Python there
                raise ConnectionLostError
            try:
                self._engine = await self._reach_engine(start)
            except EngineNotRunningError:
                self._not_running_at = time.monotonic()
                raise
            self.has_reached_engine, self._not_running_at = True, -math.inf
            return self._engine

    def forget_engine(self) -> None:
        self._engine = None

    async def _reach_engine(self, start: bool) -> RunningEngine:
        report = await self._report(start)
        if report.problem:
            raise EngineUnavailableError(report.problem)
        if report.engine is None and report.protocol == PROTOCOL:
            raise EngineNotRunningError(crashed=report.crashed)
        if report.engine is None or report.engine.protocol != PROTOCOL:
            raise self._mismatch(report)
        if engine := await self.probe(report.engine.address):
            return engine
        if self._shell and self._shell.is_open and "open failed" in (words := self._shell.last_words):
            raise EngineUnavailableError(Phrase.NO_FORWARDING.code(words.splitlines()[-1], host=self.host))
        raise ConnectionLostError

    async def probe(self, address: EngineAddress) -> RunningEngine | None:
        return await probe(self.http, address, _PROBE_TIMEOUT_S)

    async def stop_engine(self) -> bool:
        """Stop the engine, of whichever release, by the far program's own command. Return False if none ran."""
        self.forget_engine()
        result = await self._run_program('"$program" stop --json')
        if result.code:
            raise EngineUnavailableError(result.output.strip().removeprefix("Error: "))
        return bool(json.loads(result.output[result.output.rindex("{") :])["stopped"])

    async def _report(self, start: bool) -> Report:
        action = f'start "$folder" {PROTOCOL}' if start else 'find "$folder"'
        result = await self._run_program(f'"$program" far-end {action} && {{ {_START_RELAY}; }}')
        if REPORT_MARK in result.output:
            return Report.model_validate_json(result.output.partition(REPORT_MARK)[2].splitlines()[0])
        raise EngineUnavailableError(Phrase.ENGINE_CANNOT_START.code(result.output.strip()[-1000:]))

    async def _run_program(self, commands: str) -> ScriptResult:
        """Run commands that may be repeated, with `$program` set."""
        commands = f'{_FIND_PROGRAM}; if [ -n "$program" ]; then {commands}; else (exit {_NOT_INSTALLED}); fi'
        was_connected, shell = self.is_connected, await self._connected()
        try:
            result = await shell.run(commands)
        except UnreachableError:
            if not was_connected:
                raise
            result = await (await self._connected()).run(commands)  # the link had broken unnoticed
        if result.code == _NOT_INSTALLED:  # also if the program is there but its Python has gone
            raise NotInstalledError(Phrase.NOT_INSTALLED_THERE.code(result.output.strip(), host=self.host))
        return result

    def _mismatch(self, report: Report) -> ProtocolMismatchError:
        far = report.engine or report
        words = {"host": self.host, "theirs": far.version, "ours": __version__}
        if far.protocol > PROTOCOL:
            return ProtocolMismatchError(Phrase.UPGRADE_HERE.code(**words), "here", far.version)
        if report.protocol == PROTOCOL:
            return ProtocolMismatchError(Phrase.RESTART_THERE.code(**words), "engine", far.version)
        return ProtocolMismatchError(Phrase.UPGRADE_THERE.code(**words), "there", far.version)

    async def _connected(self) -> FarShell:
        asked_at = time.monotonic()
        async with self._connecting:
            if self._is_closed:
                raise ConnectionLostError
            if self._shell and self._shell.is_open:
                return self._shell
            self._raise_failure_since(asked_at)
            if self._shell:
                await self._shell.close()
            self._engine, self._failure = None, None
            self._shell = FarShell(self.host, self._folder / "ssh.log")
            try:
                await self._shell.open(self._choose_near_end(), self._ask)
            except EngineUnavailableError as error:
                self._failure, self._failed_at = error, time.monotonic()
                raise
            return self._shell

    def _raise_failure_since(self, moment: float) -> None:
        """Let those who waited for an attempt share its failure. A failure to sign in does not age."""
        if self._failure and (isinstance(self._failure, SignInError) or self._failed_at > moment):
            raise self._failure.with_traceback(None)

    def _choose_near_end(self) -> str:
        """Return where ssh is to listen on this machine, and send requests there."""
        if not _USES_PORT:
            self.http.forward = self._folder / "engine"
            return str(self.http.forward)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.http.forward = free.getsockname()[1]
        return f"127.0.0.1:{self.http.forward}"
