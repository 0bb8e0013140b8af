"""Keeps secrets in the OS keyring, each under an account's name."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase

_SERVICE = "golutra-py"


async def save(account: str, secret: str) -> None:
    await _in_keyring(lambda keyring: keyring.set_password(_SERVICE, account, secret))


async def read(account: str) -> str | None:
    secret: str | None = await _in_keyring(lambda keyring: keyring.get_password(_SERVICE, account))
    return secret


async def delete(account: str) -> None:
    await _in_keyring(
        lambda keyring: keyring.get_password(_SERVICE, account) and keyring.delete_password(_SERVICE, account)
    )


async def _in_keyring(action: Callable[[Any], Any]) -> Any:
    """Call `action` with the keyring. A locked one waits for its password, so no exit may wait for this thread."""
    result: Future[Any] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        import keyring  # slow to import, and most engines never need it
        from keyring.errors import KeyringError

        try:
            result.set_result(action(keyring))
        except KeyringError as error:
            result.set_exception(RefusedError(Phrase.NO_KEYRING.code(reason=type(error).__name__)))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="keyring", daemon=True).start()
    return await asyncio.wrap_future(result)
