"""Lists a folder for a client's picker. It blocks, so it runs in a thread."""

import os
from itertools import islice
from pathlib import Path

from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.machine_files import MOST_ENTRIES, FolderListing
from golutra_py.protocol.phrases import Phrase


def from_home(path: str) -> Path:
    """Return the path from the root, where both `~` and a relative path start in the home folder."""
    return Path(os.path.normpath(Path.home() / ("." + path[1:] if path.partition("/")[0] == "~" else path)))


def read_folder(path: Path) -> FolderListing:
    try:
        with os.scandir(path) as listing:
            entries = list(islice(listing, MOST_ENTRIES + 1))
    except (FileNotFoundError, NotADirectoryError) as error:
        raise NotFoundError(Phrase.NO_SUCH_FOLDER.code(folder=path)) from error
    except OSError as error:
        raise RefusedError(Phrase.FILE_UNREADABLE.code(file=path, reason=error.strerror)) from error
    shown = sorted((each for each in entries[:MOST_ENTRIES] if each.name.isprintable()), key=lambda e: e.name.lower())
    return FolderListing(
        path=str(path),
        folders=[each.name for each in shown if os.path.isdir(each)],  # noqa: PTH112 - the others raise on a bad link
        files=[each.name for each in shown if os.path.isfile(each)],  # noqa: PTH113
        is_whole=len(entries) <= MOST_ENTRIES,
    )
