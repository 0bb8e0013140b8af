"""A command as it is offered to a shell with hooks: in a private file, which the shell evaluates at most once."""

import secrets
from contextlib import suppress
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.tools import MAX_COMMAND_BYTES
from golutra_py.shells.transcript import Command

_FILE, _DISCARD_FILE = "command", "discard"
_TRIES = 3
_SHOWN_LINES, _SHOWN_CHARS = 20, 2000


class Offer:
    """The markers of the command's start and end each carry a proof, which no earlier output holds.

    The shell remembers the last `start_proof`, so the trigger can be typed again without running anything twice.
    """

    def __init__(self, command: Command, folder: Path, prompt_width: int, rows_up: int) -> None:
        self.command = command
        self.start_proof, self.end_proof = new_nonce(), new_nonce()
        self.tries = 0
        self._path = folder / _FILE
        self._discard_path = folder / _DISCARD_FILE
        shown = _as_if_typed(command, prompt_width, rows_up)
        write_private(self._path, f"{self.start_proof}\n{self.end_proof}\n{shown}\n{command.text}\n")

    @property
    def is_open(self) -> bool:
        """Whether the shell has yet to take it."""
        return not self.command.began and not self.command.done

    @property
    def has_tries_left(self) -> bool:
        return self.tries < _TRIES

    def withdraw(self) -> None:
        self._path.unlink(missing_ok=True)

    def discard_unread(self) -> None:
        """Have PowerShell throw away the input that the command leaves unread: in vi mode it would act on that."""
        with suppress(OSError):
            write_private(self._discard_path, "")

    def keep_unread(self) -> None:
        self._discard_path.unlink(missing_ok=True)


def new_nonce() -> str:
    return secrets.token_hex(8).upper()  # capitals outlast `stty olcuc`


def valid_command(text: str) -> str:
    if len(text) > MAX_COMMAND_BYTES or len(text.encode()) > MAX_COMMAND_BYTES:
        raise RefusedError(f"A command has at most {MAX_COMMAND_BYTES >> 20} MB. Write it to a file in parts.")
    if "\0" in text:
        raise RefusedError("A command cannot hold a NUL character. Use an escape, as in printf '\\0'.")
    return text.replace("\r\n", "\n")


def _as_if_typed(command: Command, prompt_width: int, rows_up: int) -> str:
    """Return what the shell prints to replace the trigger with the command, for those who watch."""
    lines = command.text.strip()[:_SHOWN_CHARS].expandtabs(4).split("\n")[:_SHOWN_LINES]
    shown = "\x1bE".join("".join(filter(str.isprintable, line)) for line in lines)
    cut = " …" if len(command.text) > _SHOWN_CHARS or command.text.strip().count("\n") >= _SHOWN_LINES else ""
    tag = f"  # {command.agent}" if command.agent else ""
    return f"\x1b[{rows_up}A\x1b[{prompt_width + 1}G\x1b[J{shown}\x1b[2m{cut}{tag}\x1b[0m\r"
