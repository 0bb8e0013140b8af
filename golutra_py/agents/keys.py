"""Presses the keys of an answer that takes several, and stops if the screen is not what they are meant for."""

import asyncio
from collections.abc import Callable

from golutra_py.agents import timing
from golutra_py.agents.adapters.kit.keystrokes import DOWN, UP
from golutra_py.agents.observations import View
from golutra_py.terminal.terminal import Terminal


class ScreenChangedError(Exception):
    """The screen did not come to show what the next key is meant for, so the rest is left to a person."""


class Keys:
    """The keyboard and the screen of a terminal, for as long as an answer is being given."""

    def __init__(self, terminal: Terminal, view: Callable[[], View]) -> None:
        self._terminal = terminal
        self._view = view

    async def press(self, keys: bytes) -> None:
        self._terminal.write(keys)
        await self._terminal.drain()

    async def press_number(self, choice: int) -> None:
        """Press the digit of a choice, which is counted from 0."""
        await self.press(str(choice + 1).encode())

    async def move(
        self, start: int, end: int, is_at: Callable[[View, int], object], *, up: bytes = UP, down: bytes = DOWN
    ) -> None:
        """Move a list's mark with the arrow keys, and see it arrive at each row."""
        step = 1 if end > start else -1
        for row in range(start + step, end + step, step):
            await self.press(down if step > 0 else up)
            await self.expect(lambda view: is_at(view, row))  # noqa: B023

    async def expect(self, is_right: Callable[[View], object]) -> None:
        """Wait until the screen is right for the next key, or raise `ScreenChangedError`."""
        try:
            async with asyncio.timeout(timing.KEY_SHOWN_S):
                while self._terminal.screen.synchronized or not is_right(self._view()):
                    await asyncio.sleep(timing.LOOK_INTERVAL_S)
        except TimeoutError:
            raise ScreenChangedError from None
