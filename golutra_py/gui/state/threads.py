"""Blocking work, away from the window's thread."""

import asyncio
import gc
import threading
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_lock = threading.Lock()
_running = 0


async def in_thread(work: Callable[..., Result], *arguments: object) -> Result:
    """Run `work` in another thread, with the cycle collector paused: deleting a Qt object there would crash."""

    def run() -> Result:
        _count(1)
        try:
            return work(*arguments)
        finally:
            _count(-1)

    return await asyncio.to_thread(run)


def _count(change: int) -> None:
    global _running
    with _lock:
        _running += change
        (gc.disable if _running else gc.enable)()
