"""Waiting for a condition without polling."""

import asyncio
import contextlib
from collections.abc import Callable

from golutra_py.terminal.signal import Signal


async def until(condition: Callable[[], object], signal: Signal[*tuple[()]], seconds: float | None) -> bool:
    """Whether the condition holds in the end. It is tested each time that the signal has fired."""
    fired = asyncio.Event()
    disconnect = signal.connect(fired.set)
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    fired.clear()
                    await fired.wait()
    finally:
        disconnect()
    return bool(condition())


def now() -> float:
    """Return the time on the event loop's clock, which in the engine stands still while the machine sleeps."""
    return asyncio.get_running_loop().time()
