"""Time limits that do not count the time during which this process was asleep."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_TICK_S = 0.1


@asynccontextmanager
async def awake_timeout(seconds: float | None) -> AsyncIterator[None]:
    """Raise `TimeoutError` after this much waking time. It counts ticks, so a sleep of any length costs one."""

    async def count_down(left: float) -> None:
        while left > 0:
            await asyncio.sleep(min(left, _TICK_S))
            left -= _TICK_S
        timeout.reschedule(0)

    async with asyncio.timeout(None) as timeout:
        counting = asyncio.create_task(count_down(math.inf if seconds is None else seconds))
        try:
            yield
        finally:
            counting.cancel()
