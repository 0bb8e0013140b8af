"""The home folder of a sandbox. Caches and all else that tools leave in a home stay there, apart from the user's."""

import contextlib
import json
import os
import secrets
import shutil
import stat
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import tomli_w

from golutra_py.protocol.files import write_private

if sys.platform == "win32":
    _FOLDER = _PLAIN = 0
else:
    _FOLDER, _PLAIN = os.O_DIRECTORY | os.O_NOFOLLOW, os.O_NOFOLLOW | os.O_NONBLOCK


class Home:
    """Puts the user's files into a sandbox's home. A confined process writes there too, so no link is followed."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "home"
        self._originals = folder / "originals"  # the user's files, as they were when last brought in
        for private in (self.path, self._originals):
            private.mkdir(0o700, parents=True, exist_ok=True)

    def link(self, name: str, target: Path, *, gives_way: bool = False) -> None:
        """Make the name lead to the target. With `gives_way`, what a process has put there stays."""
        with self._folder_of(name) as (folder, leaf):
            with contextlib.suppress(OSError):
                if os.readlink(leaf, dir_fd=folder) == str(target):
                    return
            if not (gives_way and _mode(folder, leaf)):
                _remove(folder, leaf)
                os.symlink(target, leaf, dir_fd=folder)

    def write(self, name: str, content: bytes, mode: int = 0o600) -> None:
        with self._folder_of(name) as (folder, leaf):
            if _read(folder, leaf) != content:
                fresh = f".{secrets.token_hex(8)}"
                with os.fdopen(os.open(fresh, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder), "wb") as file:
                    file.write(content)
                if stat.S_ISDIR(_mode(folder, leaf)):
                    _remove(folder, leaf)
                os.rename(fresh, leaf, src_dir_fd=folder, dst_dir_fd=folder)

    def read(self, name: str) -> bytes | None:
        """Return a file's content; None for a link."""
        with self._folder_of(name) as (folder, leaf):
            return _read(folder, leaf)

    def follow(self, name: str, file: Path) -> None:
        """Keep a copy of the user's settings in step with them, and keep what a CLI has added to the copy."""
        noted, users, ours = self._originals / quote(name, safe=""), file.read_bytes(), self.read(name)
        original = noted.read_bytes() if noted.exists() else None
        if ours is None or users != original:
            merged = _merged_text(name, original, ours, users) if original and ours not in (None, original) else None
            self.write(name, merged or users, file.stat().st_mode & 0o700 | 0o600)
            write_private(noted, users)

    def share(self, name: str, file: Path) -> bool:
        """Make the name a second one of the user's file, so that a CLI can put its lock beside it.

        A file that the CLI has put in its place, as after signing in, goes to the user. Return False if there is no
        file to share, or it is on another disk.
        """
        noted = self._originals / quote(name, safe="")
        with self._folder_of(name) as (folder, leaf):
            ours = os.lstat(leaf, dir_fd=folder) if stat.S_ISREG(_mode(folder, leaf)) else None
            is_new = ours and not (noted.exists() and noted.stat().st_ino == ours.st_ino)
            if ours and is_new and (not file.exists() or file.stat().st_mtime < ours.st_mtime):
                file.parent.mkdir(0o700, parents=True, exist_ok=True)
                write_private(file.resolve(), _read(folder, leaf) or b"")
            _remove(folder, leaf)
            noted.unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                os.link(file.resolve(), noted)
                os.link(noted, leaf, dst_dir_fd=folder)
                return True
        return False

    @contextlib.contextmanager
    def _folder_of(self, name: str) -> Iterator[tuple[int, str]]:
        *parents, leaf = PurePosixPath(name).parts
        folder = os.open(self.path, _FOLDER)
        try:
            for parent in parents:
                if not stat.S_ISDIR(_mode(folder, parent)):
                    _remove(folder, parent)
                    with contextlib.suppress(FileExistsError):
                        os.mkdir(parent, 0o700, dir_fd=folder)
                folder, outer = os.open(parent, _FOLDER, dir_fd=folder), folder
                os.close(outer)
            yield folder, leaf
        finally:
            os.close(folder)


def _mode(folder: int, name: str) -> int:
    try:
        return os.lstat(name, dir_fd=folder).st_mode
    except FileNotFoundError:
        return 0


def _read(folder: int, name: str) -> bytes | None:
    if not stat.S_ISREG(_mode(folder, name)):
        return None
    with os.fdopen(os.open(name, _PLAIN, dir_fd=folder), "rb") as file:
        return file.read()


def _remove(folder: int, name: str) -> None:
    if stat.S_ISDIR(mode := _mode(folder, name)):
        shutil.rmtree(name, dir_fd=folder)
    elif mode:
        os.unlink(name, dir_fd=folder)


def _merged_text(name: str, *versions: bytes | None) -> bytes | None:
    """Merge a JSON or TOML file's original, our copy and the user's present one; None if one cannot be read."""
    read, write = (tomllib.loads, tomli_w.dumps) if name.endswith(".toml") else (json.loads, json.dumps)
    with contextlib.suppress(ValueError, RecursionError):
        return write(_merged(*(read((one or b"").decode("utf-8-sig")) for one in versions))).encode()
    return None


def _merged(original: Any, ours: Any, users: Any) -> Any:
    if not (isinstance(ours, dict) and isinstance(users, dict)):
        return ours if users == original else users
    original = original if isinstance(original, dict) else {}
    merged = {key: _merged(original.get(key), ours.get(key), users.get(key)) for key in ours | users}
    return {key: value for key, value in merged.items() if value is not None}
