"""Keeps errors that no code expected from passing unseen."""

import asyncio
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from golutra_py.protocol.errors import RefusedError

log = logging.getLogger(__name__)


def log_if_unexpected(error: BaseException) -> None:
    if not isinstance(error, RefusedError):
        log.error("The window ran into a fault", exc_info=error)


@contextmanager
def uncaught_errors_to(report: Callable[[BaseException], None], loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """Report what escapes from a Qt slot, an event handler, or a callback or task of the loop."""

    def on_loop_error(_: object, context: dict[str, Any]) -> None:
        if error := context.get("exception"):
            report(error)
        else:
            loop.default_exception_handler(context)

    hook = sys.excepthook
    # Later, since Qt may be in the middle of painting.
    sys.excepthook = lambda kind, error, traceback: loop.call_soon(report, error)
    loop.set_exception_handler(on_loop_error)
    try:
        yield
    finally:
        sys.excepthook = hook
        loop.set_exception_handler(None)
