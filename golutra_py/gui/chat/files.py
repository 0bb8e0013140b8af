"""Names a file in a message."""

import os
import re
import shlex
import sys


def as_word(path: str, host: str | None = None) -> str:
    """Return the path, quoted if a shell on its machine or a reader would take it apart."""
    on_windows = sys.platform == "win32" and host is None
    if re.fullmatch(r"[\w%+=:,./-]+", path.replace(os.sep, "/") if on_windows else path):
        return path
    return f'"{path}"' if on_windows else shlex.quote(path)
