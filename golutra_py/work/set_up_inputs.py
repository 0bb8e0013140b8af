"""Finds out which of a checkout's files its set-up depends on, so that it runs again only when one of them changes.

No list of names could tell that of any command, so the files' times of last access do.
"""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from golutra_py.vcs.checkout import parents_of
from golutra_py.vcs.diffs import Difference

# A set-up may look for one of these without reading it or listing its folder.
_MANIFEST = re.compile(
    r""".*\.lockb?|.*-lock\.(json|yaml)|package\.json|pnpm-workspace\.yaml|(requirements|constraints).*\.(txt|in)
    |pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|go\.(mod|sum|work)|Cargo\.toml|Gemfile|composer\.json
    |pom\.xml|.*\.gradle(\.kts)?|mix\.exs|\.(npmrc|nvmrc|yarnrc.*|tool-versions|\w+-version|gitmodules|gitattributes)""",
    re.VERBOSE,
)


def is_manifest(path: str) -> bool:
    return _MANIFEST.fullmatch(PurePosixPath(path).name) is not None


def with_folders(files: Iterable[str]) -> set[str]:
    return {".", *(path for file in files for path in (file, *parents_of(file)))}


def forget_reads(root: Path, paths: Iterable[str]) -> None:
    """Make these files and folders look as if they had never been read. This blocks."""
    for path in paths:
        with contextlib.suppress(OSError):
            if not (file := root / path).is_symlink():
                os.utime(file, ns=(0, file.stat().st_mtime_ns))


def read_since(root: Path, paths: Iterable[str]) -> list[str] | None:
    """Return those that were read or listed since `forget_reads`; None if the disk does not keep track. This blocks."""

    def was_read(path: str) -> bool:
        try:
            return (root / path).lstat().st_atime_ns != 0
        except OSError:
            return True

    forget_reads(root, [".git"])
    (root / ".git").read_bytes()
    return sorted(filter(was_read, paths)) if was_read(".git") else None


def depends_on(read: list[str] | None, differences: list[Difference], root: Path) -> bool:
    """Say whether a set-up that has read these paths could end otherwise after these changes to the tree."""
    if read is None:
        return bool(differences)
    known = set(read)

    def shows_in_a_listing(one: Difference) -> bool:
        folders = (folder for folder in (*parents_of(one.path), ".") if (root / folder).is_dir())
        return not (one.old and one.new) and next(folders) in known

    return any(one.path in known or is_manifest(one.path) or shows_in_a_listing(one) for one in differences)
