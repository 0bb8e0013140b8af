"""A member's terminal has one keyboard, which the engine and a person share."""

import asyncio
import contextlib
import logging
import sys
from collections.abc import Callable, Iterator

from golutra_py.agents import timing
from golutra_py.agents.adapter import Adapter
from golutra_py.terminal.keys import sanitize_for_bracketed_paste
from golutra_py.terminal.terminal import Terminal

trace = logging.getLogger("golutra_py.trace")

_FOCUS_LOST = b"\x1b[O"
_SUSPEND = b"\x1a"  # Ctrl+Z


class SharedTerminal(Terminal):
    """A terminal that the engine and a person both type into.

    While the engine types, a person's keys wait, so that the two texts never mix.
    """

    _held: list[bytes] | None = None

    def write(self, data: bytes) -> None:
        if data == _FOCUS_LOST:
            return  # some CLIs would then hide the cursor, by which their input box is known
        trace.debug("pid %s: write %r", self.pid, data)
        super().write(data)

    def type(self, data: bytes) -> None:
        if sys.platform != "win32":
            data = data.replace(_SUSPEND, b"")  # there is no shell behind the CLI to bring it back with `fg`
        if self._held is None:
            super().type(data)
        else:
            self._held.append(data)

    @contextlib.contextmanager
    def reserved(self) -> Iterator[None]:
        """Hold a person's keys back until the block ends."""
        held: list[bytes] = []
        self._held = held
        try:
            yield
        finally:
            self._held = None
            for data in held:
                self.type(data)

    def writes_for(self, text: str, adapter: Adapter) -> list[bytes]:
        """Return the text as pastes or, for a program that takes none, as one line."""
        if self.screen.bracketed_paste and not adapter.takes_lines:
            return adapter.typing.pastes(text)
        # Typed bare, a newline would submit and a tab would complete.
        return [" ".join(sanitize_for_bracketed_paste(text).replace("\t", " ").split("\n")).encode()]

    async def submit(
        self,
        pastes: list[bytes],
        *,
        enter: bytes,
        gap: bool,
        is_safe: Callable[[], bool],
        shows_text: Callable[[], bool],
    ) -> bool:
        """Paste and press Enter. Return False, without Enter, if the screen stops being safe on the way."""
        with self.reserved():
            for paste in pastes if gap else pastes[:-1]:
                await self._write_and_await_echo(paste)
                if not await _comes_true(lambda: is_safe() and shows_text()):
                    return False
            if gap:
                await asyncio.sleep(timing.ENTER_GAP_S)
                if not await _comes_true(is_safe):
                    return False
            # In one write with the paste where the CLI allows it, so that no dialog can open in between.
            self.write(enter if gap else pastes[-1] + enter)
            return True

    async def _write_and_await_echo(self, data: bytes) -> None:
        echoed = asyncio.Event()
        self.write(data)
        await self.drain()
        disconnect = self.output.connect(lambda _: echoed.set())
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(timing.ENTER_AGAIN_S):
                    await echoed.wait()
        finally:
            disconnect()


async def _comes_true(condition: Callable[[], bool]) -> bool:
    for _ in range(int(timing.PASTE_SHOWN_S / timing.LOOK_INTERVAL_S)):
        if condition():
            return True
        await asyncio.sleep(timing.LOOK_INTERVAL_S)
    return False
