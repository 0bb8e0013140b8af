"""One run of ssh: a `sh` on the far machine that takes scripts in turn, and a forward to a socket there."""

import asyncio
import contextlib
import os
import re
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from golutra_py.client.questions import Ask
from golutra_py.client.remote.askpass import SignInQuestions
from golutra_py.client.remote.ssh_command import NO_WINDOW, ssh_command
from golutra_py.client.timeouts import awake_timeout
from golutra_py.protocol.errors import EngineUnavailableError, SignInError, UnreachableError
from golutra_py.protocol.phrases import Phrase

_SIGN_IN_TIMEOUT_S = 300
_EXIT_TIMEOUT_S = 2
_LOOK_EVERY_S = 0.2
_WAITING_AFTER_S = 3
_MARK = "golutra-py-mark-"
_CHUNK = 2**16
_LONGEST_LINE = 2**24
_LAST_LINES = 16  # enough for the whole warning about a changed host key
_NOT_SIGNED_IN = re.compile(
    r"Permission denied [(]|Host key verification failed|Too many authentication failures|Authentication failed"
    r"|HOST IDENTIFICATION HAS CHANGED|password has expired"
)
# The login shell only reports its variables. It may be fish, print things, read its input, hang or become tmux.
_SET_UP = """
mkdir -m 700 "$folder" || exit
relay=
trap '[ -z "$relay" ] || kill "$relay"; rm -rf "$folder"' EXIT
trap exit HUP TERM PIPE
for interactive in -i ""; do
    TERM=dumb "$SHELL" -l $interactive -c "/bin/sh -c 'export -p >$folder/env'" & login=$!
    { sleep 15 && kill -9 $login; } & watchdog=$!
    wait $login
    kill $watchdog
    [ -s "$folder/env" ] && break
done </dev/null >/dev/null 2>&1
set -- "$folder"
[ ! -s "$folder/env" ] || command . "$folder/env" 2>/dev/null
folder=$1 relay=
rm -f "$folder/env"
unset TERM
cd
printf '\\n%s' "$HOME"
"""


class ScriptResult(NamedTuple):
    code: int
    output: str  # standard output and standard error


class FarShell:
    """Await `open` once, and `close` in the end. Commands find a private `$folder`, which goes with the shell.

    ssh's input is a pipe from this process. However this process ends, the far shell reads the end and ssh follows.
    """

    def __init__(self, host: str, log: Path) -> None:
        self.home = ""
        self._host, self._log = host, log
        self._folder = f"/tmp/golutra-py-{secrets.token_hex(12)}"
        self._ssh: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._last_line = ""
        self._is_closed = False

    @property
    def is_open(self) -> bool:
        return self._ssh is not None and self._ssh.returncode is None

    @property
    def last_words(self) -> str:
        """What ssh wrote last on its standard error."""
        with contextlib.suppress(FileNotFoundError):  # the client is closing
            lines = self._log.read_text("utf-8", "replace").splitlines()
            return "\n".join([line for line in lines if line.strip("@ ")][-_LAST_LINES:])
        return ""

    async def open(self, near_end: str, ask: Ask | None) -> None:
        """Sign in, and forward `near_end` to `$folder/engine`. Without `ask`, ssh asks on the terminal."""
        command, env = await ssh_command(
            self._host, f"{near_end}:{self._folder}/engine", can_ask=ask is not None or _can_ask_by_itself()
        )
        try:
            if ask is None:
                await self._sign_in(command, env, None)
            else:
                await self._sign_in_asking(command, env, SignInQuestions(self._host, ask))
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        ssh, self._ssh, self._is_closed = self._ssh, None, True
        if ssh:
            with contextlib.suppress(ProcessLookupError):
                ssh.terminate()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_EXIT_TIMEOUT_S):
                    await ssh.wait()

    async def run(
        self,
        commands: str,
        stdin: bytes = b"",
        on_sent: Callable[[int], None] | None = None,
        on_line: Callable[[str], None] | None = None,
    ) -> ScriptResult:
        """Run commands in the shell itself. If this is cancelled they go on, unless they still wait for input."""
        mark = _MARK + secrets.token_hex(16)
        source = "" if stdin else "</dev/null"
        text = f"{{ echo {mark}; {{ {commands}\n}} {source} 2>&1; printf '\\n{mark} %s\\n' $?; }}\n"
        if "\0" in text:
            raise ValueError("A command for a shell cannot hold a NUL.")
        async with self._turn:
            sending = None
            try:
                await self._write(text.encode())
                while not (await self._read_line()).endswith(mark):
                    pass  # an rc file's greeting, or the output of cancelled commands
                # Only now: a shell reads ahead, and would take the input for commands.
                sending = asyncio.create_task(self._send(stdin, on_sent))
                lines = []
                while not (line := await self._read_line()).startswith(mark):
                    lines.append(line)
                    if on_line and line:
                        on_line(line)
                return ScriptResult(int(line.removeprefix(mark)), "\n".join(lines))
            finally:
                if (sending is None or sending.cancel()) and stdin:
                    await self.close()

    async def _sign_in_asking(self, command: list[str], env: dict[str, str], questions: SignInQuestions) -> None:
        async with questions.answering() as variables:
            signing_in = asyncio.create_task(self._sign_in(command, env | variables, questions))
            giving_up = asyncio.create_task(questions.given_up.wait())
            try:
                await asyncio.wait([signing_in, giving_up], return_when=asyncio.FIRST_COMPLETED)
                if not signing_in.done():
                    raise SignInError(Phrase.SIGN_IN_CANCELLED.code(host=self._host))
                signing_in.result()
            except UnreachableError as error:
                if questions.were_asked:  # the server may have counted an attempt, or tired of waiting for one
                    raise SignInError(Phrase.SIGN_IN_FAILED.code(self.last_words, host=self._host)) from error
                raise
            finally:
                signing_in.cancel()
                giving_up.cancel()

    async def _sign_in(self, command: list[str], env: dict[str, str], questions: SignInQuestions | None) -> None:
        detached = questions is not None  # from the terminal, where ssh would otherwise ask
        if self._is_closed:
            raise self._failure()
        with self._log.open("wb") as log:
            self._ssh = await asyncio.create_subprocess_exec(
                *command,
                env=env,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                limit=_LONGEST_LINE,
                start_new_session=detached,
                creationflags=NO_WINDOW if detached else 0,
            )
        if self._is_closed:  # while ssh was starting
            await self.close()
        telling = asyncio.create_task(self._tell_of_web_page(questions))
        try:
            async with awake_timeout(_SIGN_IN_TIMEOUT_S):
                self.home = (await self.run(f"folder={self._folder}{_SET_UP}")).output.rpartition("\n")[2]
        except TimeoutError:
            raise self._failure() from None
        finally:
            telling.cancel()

    async def _tell_of_web_page(self, questions: SignInQuestions | None) -> None:
        """Pass on ssh's words if it names a web page and then waits: a proxy or server may want a sign-in there."""
        while "https://" not in self.last_words:
            await asyncio.sleep(_LOOK_EVERY_S)
        await asyncio.sleep(_WAITING_AFTER_S)
        if self._last_line:  # the far shell has spoken, so it was only a banner
            return
        if questions:
            await questions.tell(self.last_words)
        else:
            for line in self.last_words.splitlines():
                print("".join(filter(str.isprintable, line)), file=sys.stderr)

    async def _send(self, content: bytes, on_sent: Callable[[int], None] | None) -> None:
        for start in range(0, len(content), _CHUNK):
            await self._write(content[start : start + _CHUNK])
            if on_sent:
                on_sent(min(start + _CHUNK, len(content)))

    async def _write(self, content: bytes) -> None:
        if self._ssh and self._ssh.stdin and not self._ssh.stdin.is_closing():
            with contextlib.suppress(ConnectionError):  # the reader sees the same end
                self._ssh.stdin.write(content)
                await self._ssh.stdin.drain()

    async def _read_line(self) -> str:
        ssh = self._ssh
        line = await ssh.stdout.readline() if ssh and ssh.stdout else b""
        if line.endswith(b"\n"):
            self._last_line = line[:-1].decode(errors="replace")
            return self._last_line
        if ssh:
            with contextlib.suppress(TimeoutError):  # it may still have to say why
                async with asyncio.timeout(_EXIT_TIMEOUT_S):
                    await ssh.wait()
        await self.close()
        raise self._failure()

    def _failure(self) -> EngineUnavailableError:
        words = self.last_words
        if not self.home:
            if _NOT_SIGNED_IN.search(words):
                return SignInError(Phrase.SIGN_IN_FAILED.code(words, host=self._host))
            if _MARK not in self._last_line:  # such as an account without a shell, or a full /tmp
                words = f"{words}\n{self._last_line}".strip()
        return UnreachableError(Phrase.UNREACHABLE.code(words, host=self._host))


def _can_ask_by_itself() -> bool:
    """Return whether ssh has a terminal to ask on, or a program of the user's to ask through."""
    with contextlib.suppress(OSError), Path("CONIN$" if sys.platform == "win32" else "/dev/tty").open("rb"):
        return True
    return "SSH_ASKPASS" in os.environ
