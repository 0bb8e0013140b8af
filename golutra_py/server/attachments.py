"""Stores the files that clients upload, each in a private folder of its own. All of this blocks."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.files import create_private
from golutra_py.protocol.machine_files import ATTACHMENT_MB, Attachment
from golutra_py.protocol.phrases import Phrase

_NAME_BYTES = 200


def create_attachment(attachments: Path, name: str, size: int) -> Attachment:
    _require_size(name, size)
    folder = attachments / secrets.token_hex(4)
    with _refusing_disk_errors(attachments):
        folder.mkdir(mode=0o700)
        return Attachment(id=folder.name, path=str(create_private(folder / _file_name(name))))


def write_piece(folder: Path, offset: int, piece: bytes) -> None:
    if (path := next(folder.glob("*"), None)) is None:
        raise NotFoundError(Phrase.NO_SUCH_FOLDER.code(folder=folder))
    _require_size(path.name, offset + len(piece))
    with _refusing_disk_errors(folder), path.open("r+b") as file:
        file.seek(offset)
        file.write(piece)


def _file_name(wanted: str) -> str:
    """Return a name that stays in its folder on every system. A long one keeps its end, which has the suffix."""
    name = re.sub(r'[/\\:*?"<>|]', "_", "".join(letter if letter.isprintable() else "_" for letter in wanted))
    return name.encode()[-_NAME_BYTES:].decode(errors="ignore").rstrip(". ") or "_"


def _require_size(name: str, size: int) -> None:
    if size > ATTACHMENT_MB * 2**20:
        raise RefusedError(Phrase.FILE_TOO_LARGE.code(file=name, most=ATTACHMENT_MB))


@contextmanager
def _refusing_disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RefusedError(Phrase.FOLDER_UNWRITABLE.code(error.strerror or str(error), folder=folder)) from error
