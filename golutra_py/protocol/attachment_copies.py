"""Copies of attachments for a CLI that reads only its own folders. They are private, and go with the original."""

import os
import shutil
from pathlib import Path

from golutra_py.protocol.files import create_private


def note_copy(original: Path, attachments: Path, into: Path) -> Path:
    """Note that a file of `attachments` gets a copy at the same place under `into`, and return that place."""
    name = original.relative_to(attachments).parts[0]
    copy, notes = into / original.relative_to(attachments), _notes(attachments, name)
    notes.parent.mkdir(0o700, exist_ok=True)
    with create_private(notes).open("ab") as file:
        file.write(os.fsencode(into) + b"\0")
    return copy


def copy_attachment(original: Path, attachments: Path, into: Path) -> Path:
    """Copy a file of `attachments` to the same place under `into`, and return the copy."""
    copy = note_copy(original, attachments, into)
    for private in (into, copy.parent):
        private.mkdir(parents=True, exist_ok=True)
        private.chmod(0o700)
    create_private(copy).chmod(0o600)
    return shutil.copyfile(original, copy)


def delete_attachment(folder: Path) -> None:
    """Delete an attachment's folder, and first its copies."""
    notes = _notes(folder.parent, folder.name)
    if notes.exists():
        for into in filter(None, os.fsdecode(notes.read_bytes()).split("\0")):
            shutil.rmtree(Path(into, folder.name), ignore_errors=True)
        notes.unlink()
    shutil.rmtree(folder, ignore_errors=True)


def _notes(attachments: Path, name: str) -> Path:
    """Return the file that lists where an attachment was copied to."""
    return attachments.with_name("attachment-copies") / name
