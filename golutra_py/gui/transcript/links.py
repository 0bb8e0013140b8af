"""Says which links may be opened: web addresses in the browser, and files in the viewer."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from PySide6.QtCore import QUrl

# A file and a line among words. It is ASCII, because Chinese text touches it with no space between.
FILE_AMONG_WORDS = r"(?<![A-Za-z0-9_./:@~-])[A-Za-z0-9_./-]{1,255}\.[A-Za-z][A-Za-z0-9]{0,9}:[0-9]{1,7}(?![0-9])"
_LINE = r"(?:[:#]L?(?P<line>\d{1,7})(?:[-:–CL]{1,2}\d{1,7}){0,3})"
_TARGET = re.compile(rf"(?P<path>(?:[A-Za-z]:[\\/])?[^:#?\x00-\x1f]{{1,1000}})(?:{_LINE}|#[\w-]*)?")
_FILE_AS_CODE = re.compile(rf"(?=.*[/:#])(?:[A-Za-z]:)?[\w./\\@+\[\]-]{{1,255}}\.[A-Za-z]\w{{0,9}}{_LINE}?")
_HOST = re.compile(r"(?:[\w-]+\.)+(?:com|org|net|io|dev|cn|local|internal)(?:[:/]|\Z)")


class FileReference(NamedTuple):
    path: str
    line: int | None = None  # counted from 1


def is_web_link(target: str) -> bool:
    url = QUrl(target)
    return url.scheme() in ("http", "https") and bool(url.host())


def file_reference(target: str) -> FileReference | None:
    """Return the file that a link means, as in `src/utils.py#L472` or `utils.py:452`."""
    match = _TARGET.fullmatch(unquote(target))
    if match is None or _HOST.match(target) or target.startswith("//"):
        return None
    return FileReference(match["path"], int(match["line"]) if match["line"] else None)


def can_open(target: str) -> bool:
    return is_web_link(target) or file_reference(target) is not None


def names_a_file(code: str) -> bool:
    """Say whether inline code is a file's name. It needs a folder or a line, since `os.path` looks like one too."""
    return len(code) < 300 and bool(_FILE_AS_CODE.fullmatch(code)) and file_reference(code) is not None
