"""Runs a call that may block for long, such as one that waits for a password or a far server."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


async def in_own_thread(name: str, call: Callable[[], Result]) -> Result:
    """Return the call's result. Unlike with `asyncio.to_thread`, it takes no place in the pool and no exit waits."""
    result: Future[Result] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return await asyncio.wrap_future(result)
