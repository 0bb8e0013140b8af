"""Carries ssh's questions to the client and the answers back: ssh starts this program as its SSH_ASKPASS."""

import asyncio
import contextlib
import json
import os
import secrets
import signal
import socket
import sys
import sysconfig
from collections.abc import AsyncIterator
from pathlib import Path

from golutra_py.client.questions import ASKPASS_VARIABLE, Ask, SshQuestion
from golutra_py.frozen import IS_FROZEN


def ask_the_client(prompt: str) -> None:
    """Print the answer for ssh. Without one, end ssh, which would otherwise try an empty password."""
    port, secret = os.environ[ASKPASS_VARIABLE].split()
    ssh, reply = os.getppid(), b""
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", int(port))) as client:
        client.sendall(json.dumps([secret, os.environ.get("SSH_ASKPASS_PROMPT"), prompt]).encode() + b"\n")
        reply = client.makefile("rb").readline()
    if reply:
        sys.stdout.buffer.write(reply)
        return
    if os.getppid() == ssh != 1:
        os.kill(ssh, signal.SIGTERM)
    sys.exit(1)


class SignInQuestions:
    """Answers for one attempt to sign in."""

    def __init__(self, host: str, ask: Ask) -> None:
        self.were_asked = False
        self.given_up = asyncio.Event()
        self._host, self._ask = host, ask
        self._secret = secrets.token_hex(16)
        self._open: set[asyncio.Task[None]] = set()

    @contextlib.asynccontextmanager
    async def answering(self) -> AsyncIterator[dict[str, str]]:
        """Yield the variables that make ssh ask us. On leaving, any open question is cancelled."""
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        try:
            yield {
                ASKPASS_VARIABLE: f"{server.sockets[0].getsockname()[1]} {self._secret}",
                "SSH_ASKPASS": sys.executable if IS_FROZEN else str(_installed_command()),
                "SSH_ASKPASS_REQUIRE": "force",
                "DISPLAY": os.environ.get("DISPLAY") or "none",  # before OpenSSH 8.4, this is what turns it on
            }
        finally:
            server.close()
            for task in self._open:
                task.cancel()

    async def tell(self, text: str) -> None:
        """Show a notice, unless ssh has questions of its own."""
        if not self.were_asked:
            self.were_asked = True
            if await self._ask(SshQuestion(self._host, "notice", text)) is None:
                self.given_up.set()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._answer(reader, writer))
        task.add_done_callback(lambda _: writer.close())
        self._open.add(task)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            secret, hint, text = json.loads(await reader.readline())
            if not secrets.compare_digest(secret, self._secret):
                return
        except (ValueError, TypeError, OSError):
            return
        confirms = hint == "confirm" or "(yes/no" in text
        question = SshQuestion(self._host, "notice" if hint == "none" else "confirm" if confirms else "secret", text)
        self.were_asked = True
        asking, ssh_has_left = asyncio.ensure_future(self._ask(question)), asyncio.create_task(reader.read())
        try:
            await asyncio.wait([asking, ssh_has_left], return_when=asyncio.FIRST_COMPLETED)
            if not asking.done():
                return
            if asking.cancelled() or asking.exception() or (answer := asking.result()) is None:
                self.given_up.set()
                asking.result()  # a fault in `ask` is not to go unseen
            else:
                writer.write(f"{answer}\n".encode())
            await ssh_has_left
        finally:
            asking.cancel()
            ssh_has_left.cancel()


def _installed_command() -> Path:
    return Path(sysconfig.get_path("scripts"), "golutra-py.exe" if sys.platform == "win32" else "golutra-py")
