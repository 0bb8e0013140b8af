"""Presses the keys of an answer that takes several, and stops if the screen is not what they are meant for."""

import asyncio
from collections.abc import Callable

from golutra_py.agents import timing
from golutra_py.agents.observations import View
from golutra_py.terminal.terminal import Terminal


class ScreenChangedError(Exception):
    """The screen did not come to show what the next key is meant for, so the rest is left to a person."""


class Keys:
    def __init__(self, terminal: Terminal, view: Callable[[], View]) -> None:
        self._terminal = terminal
        self._view = view

    async def press(self, keys: bytes) -> None:
        self._terminal.write(keys)
        await self._terminal.drain()

    async def expect(self, is_right: Callable[[View], object]) -> None:
        """Wait until the screen is right for the next key, or raise `ScreenChangedError`."""
        try:
            async with asyncio.timeout(timing.KEY_SHOWN_S):
                while self._terminal.screen.synchronized or not is_right(self._view()):
                    await asyncio.sleep(timing.CHECK_INTERVAL_S)
        except TimeoutError:
            raise ScreenChangedError from None
