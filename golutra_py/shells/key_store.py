"""Keeps secrets in the OS keyring, each under an account's name."""

from collections.abc import Callable
from typing import Any

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.shells.apart import in_own_thread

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

    def run() -> Any:
        import keyring  # slow to import, and most engines never need it
        from keyring.errors import KeyringError

        try:
            return action(keyring)
        except KeyringError as error:
            raise RefusedError(Phrase.NO_KEYRING.code(reason=type(error).__name__)) from None

    return await in_own_thread("keyring", run)
