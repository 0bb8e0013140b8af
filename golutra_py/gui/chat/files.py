"""Files that the user names in a message. All of this blocks, so it runs in a thread."""

import os
import re
import secrets
import shlex
import shutil
import sys
from pathlib import Path

from PySide6.QtGui import QImage

from golutra_py.gui.language.wording import translate
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import attachments_dir

LARGEST_ATTACHMENT_MB = 100


def as_word(path: str) -> str:
    """Quoted only if a shell or a reader would take it apart."""
    if re.fullmatch(r"[\w%+=:,./-]+", path.replace(os.sep, "/")):
        return path
    return f'"{path}"' if sys.platform == "win32" else shlex.quote(path)


def make_readable(attachment: Path | QImage, workspace: Path) -> str:
    """A path that members can read: a file from outside the workspace, or an image, is copied."""
    try:
        if isinstance(attachment, QImage):
            return _save_image(attachment)
        if attachment.resolve().is_relative_to(workspace.resolve()) or attachment.is_dir():
            return str(attachment)
        if attachment.stat().st_size > LARGEST_ATTACHMENT_MB * 2**20 or not attachment.is_file():
            problem = translate("Files", "{name} was not attached: only ordinary files of up to {size} MB are copied.")
            raise RefusedError(problem.format(name=attachment.name, size=LARGEST_ATTACHMENT_MB))
        return str(shutil.copyfile(attachment, _new_folder() / attachment.name))
    except OSError as error:
        raise RefusedError(translate("Files", "It could not be attached: {reason}").format(reason=error)) from error


def _save_image(image: QImage) -> str:
    path = str(_new_folder() / "image.png")
    if not image.save(path):
        raise OSError(path)
    return path


def _new_folder() -> Path:
    folder = attachments_dir() / secrets.token_hex(4)
    folder.mkdir(mode=0o700)
    return folder
