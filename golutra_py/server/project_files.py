"""Finds and reads a file that a message names. All of this blocks, so it runs in a thread."""

import base64
import codecs
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from golutra_py.protocol import limits
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.listing import project_paths
from golutra_py.protocol.models import IMAGE_SUFFIXES, FileContent
from golutra_py.protocol.phrases import Phrase

_MOST_NAMESAKES = 20


def read_named_file(name: str, folders: list[Path], attachments: Path) -> FileContent:
    """Return the file of that name in the first of the folders that has it, or else further down in the first."""
    allowed = [*folders, attachments]
    allowed += [folder.resolve() for folder in allowed]
    try:
        first, *others = _find(name, folders, allowed)
        if not _is_inside(path := first.resolve(), allowed):
            raise RefusedError(Phrase.FILE_OUTSIDE.code(file=name))
        return _read(path).model_copy(update={"namesakes": [str(other) for other in others[:_MOST_NAMESAKES]]})
    except OSError as error:
        raise RefusedError(Phrase.FILE_UNREADABLE.code(file=name, reason=error.strerror)) from error


def read_temporary_image(name: str, folders: Mapping[Path, Path]) -> FileContent | None:
    """Return the image of that name in a temporary folder. `folders` says where each lies that the author knows."""
    named = Path(os.path.normpath(name))
    for known_as, folder in folders.items():
        if named.is_relative_to(known_as):
            with suppress(OSError):
                path = (folder / named.relative_to(known_as)).resolve()
                if path.suffix.lower() in IMAGE_SUFFIXES and path.is_relative_to(folder.resolve()) and path.is_file():
                    return _read(path).model_copy(update={"path": name})
    return None


def _find(name: str, folders: list[Path], allowed: list[Path]) -> list[Path]:
    # Decided before the disk is touched: on Windows, looking at `\\host\share` signs in to that host.
    places = [path for folder in folders if _is_inside(path := Path(os.path.normpath(folder / name)), allowed)]
    if not places:
        raise RefusedError(Phrase.FILE_OUTSIDE.code(file=name))
    if exact := next((path for path in places if path.is_file()), None):
        return [exact]
    ending = "/" + Path(name).as_posix()
    deeper = (folders[0] / path for path in project_paths(str(folders[0])) if path.endswith(ending))
    if found := [path for path in deeper if path.is_file()]:
        return found
    raise NotFoundError(Phrase.NO_SUCH_FILE.code(file=name, folder=folders[0]))


def _is_inside(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _read(path: Path) -> FileContent:
    is_image = path.suffix.lower() in IMAGE_SUFFIXES
    most = limits.IMAGE_BYTES if is_image else limits.FILE_BYTES
    with path.open("rb") as file:
        content = file.read(most + 1)
    if len(content) > most:
        raise RefusedError(Phrase.FILE_TOO_LARGE.code(file=path.name, most=most // 2**20))
    if is_image:
        return FileContent(path=str(path), image=base64.b64encode(content).decode())
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    if "\0" in text:
        raise RefusedError(Phrase.FILE_NOT_SHOWABLE.code(file=path.name))
    return FileContent(path=str(path), text=text.replace("\r\n", "\n").replace("\r", "\n"))
