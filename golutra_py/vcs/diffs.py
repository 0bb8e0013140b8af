"""Says how two versions of a folder or of a file differ."""

import asyncio
import base64
import os
import posixpath
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Literal

from unidiff.patch import PatchSet

from golutra_py.protocol.changes import ChangedFile, Content, DiffLine, FileDiff, Hunk
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.object_store import FILE_BYTES, SUBMODULE, Entry, ObjectStore

DIFF_LINES = 50_000
CONTENT_BYTES = 8 * 2**20
PATCH_OPTIONS = ("--text", "--no-color", "--no-ext-diff", "--unified=3")
LINE_KINDS: dict[str, Literal["context", "added", "removed"]] = {" ": "context", "+": "added", "-": "removed"}

GitDiff = Callable[..., Awaitable[bytes]]
"""Runs one comparison of git's with the options that it is given."""


@dataclass(frozen=True)
class Difference:
    """One file on two sides, under its real names."""

    old_path: str
    path: str
    old: Entry | None
    new: Entry | None
    added: int = 0
    removed: int = 0
    binary: bool = False

    @property
    def is_kept(self) -> bool:
        return all(side.is_kept for side in (self.old, self.new) if side)

    def described(self) -> ChangedFile:
        old, new, is_renamed = self.old, self.new, self.old_path != self.path
        return ChangedFile(
            path=printable(self.path),
            old_path=printable(self.old_path) if is_renamed else None,
            status="added" if not old else "deleted" if not new else "renamed" if is_renamed else "modified",
            added=self.added if self.is_kept else 0,
            removed=self.removed if self.is_kept else 0,
            old_id=old.id if old else None,
            new_id=new.id if new else None,
            old_mode=old.mode if old and old.is_kept else None,
            new_mode=new.mode if new and new.is_kept else None,
            binary=self.binary,
            too_large=not self.is_kept,
        )


@dataclass(frozen=True)
class Comparison:
    differences: list[Difference]
    patch: str | None = None
    as_committed: bool = False  # its contents are as a commit would have them: after filters and with git's line ends

    def seen_from(self, subfolder: str) -> "Comparison":
        """Return a comparison of a whole repository with its paths from one of its folders."""
        differences = [
            replace(one, old_path=path_from(subfolder, one.old_path), path=path_from(subfolder, one.path))
            for one in self.differences
        ]
        return replace(self, differences=differences)


def path_from(subfolder: str, path: str) -> str:
    """Return a path from a repository's root as one from a folder in it. It starts with `../` if it lies outside."""
    return posixpath.relpath(f"/{path}", f"/{subfolder}") if subfolder else path


def printable(path: str) -> str:
    """Return a path as clients get it, with each byte that is not UTF-8 written as an escape."""
    return os.fsencode(path).decode(errors="backslashreplace")


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def parse_differences(output: bytes) -> list[Difference]:
    """Read the output of a diff with `--raw -z`, and perhaps `--numstat`."""
    fields, found, counted = iter(split_names(output)), [], 0
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old_id, new_id, status = field[1:].split()
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            old, new = (Entry(*side) if int(side[0]) else None for side in ((old_mode, old_id), (new_mode, new_id)))
            found.append(Difference(old_path, path, old, new))
            continue
        added, removed, name = field.split("\t", 2)
        if not name:
            next(fields), next(fields)  # a renamed file's two names
        if added == "-":
            found[counted] = replace(found[counted], binary=True)
        else:
            found[counted] = replace(found[counted], added=int(added), removed=int(removed))
        counted += 1
    return found


async def compare(diff: GitDiff, *, with_patch: bool) -> Comparison:
    differences = await asyncio.to_thread(parse_differences, await diff("-M", "--raw", "--numstat", "-z"))
    if not with_patch:
        return Comparison(differences)
    left_out = [one.path for one in differences if not one.is_kept]
    patch = await diff("-M", "--patch", leave_out=left_out)
    return Comparison(differences, patch.decode(errors="replace"))


def leaving_out(paths: list[str] | None) -> list[str]:
    """Return the last arguments of a diff that skips these files."""
    return ["--", *(f":(exclude,literal){path}" for path in paths or [])]


async def compare_trees(store: ObjectStore, old: str, new: str, *, with_patch: bool = False) -> Comparison:
    async def diff(*options: str, leave_out: list[str] | None = None) -> bytes:
        return await _diff_trees(store, *options, old, new, *leaving_out(leave_out))

    return await compare(diff, with_patch=with_patch)


async def differing_files(store: ObjectStore, old: str, new: str, *, renames: bool = False) -> list[Difference]:
    """Compare two trees without counting lines."""
    return parse_differences(await _diff_trees(store, "--raw", "-z", *["-M"] * renames, old, new))


async def _diff_trees(store: ObjectStore, *arguments: str) -> bytes:
    result = await store.run("-c", "core.quotePath=false", "diff-tree", "-r", "--ignore-submodules=none", *arguments)
    if result.exit_code:
        raise RefusedError(Phrase.SNAPSHOT_GONE.code(result.errors))
    return result.output


def has_lines(file: ChangedFile) -> bool:
    return not (file.binary or file.too_large or SUBMODULE in (file.old_mode, file.new_mode))


def content_ids(store: ObjectStore, file: ChangedFile) -> list[str]:
    """Return the ids of the old and the new content. A side that does not exist is empty."""
    return [one or store.id_of(b"") for one in (file.old_id, file.new_id)]


async def diff_file(store: ObjectStore, file: ChangedFile) -> FileDiff:
    if not has_lines(file):
        return FileDiff(hunks=[])
    ids = content_ids(store, file)
    contents, patch = await asyncio.gather(store.read(ids), store.run("diff", *PATCH_OPTIONS, *ids))
    old_lines, new_lines = (len(lines_of(contents[one])) for one in ids)
    hunks, cut_short = await asyncio.to_thread(_parse_hunks, patch.require())
    return FileDiff(hunks=hunks, old_lines=old_lines, new_lines=new_lines, cut_short=cut_short)


def lines_of(content: bytes) -> list[bytes]:
    """Split as git does, at line feeds alone, and keep them."""
    *whole, rest = content.split(b"\n")
    return [line + b"\n" for line in whole] + [rest] * bool(rest)


def _parse_hunks(patch: bytes) -> tuple[list[Hunk], bool]:
    hunks: list[Hunk] = []
    room = DIFF_LINES
    for parsed in (
        hunk for file in PatchSet(line.decode(errors="replace") for line in lines_of(patch)) for hunk in file
    ):
        lines: list[DiffLine] = []
        for line in parsed[: room + 1]:
            if kind := LINE_KINDS.get(line.line_type):
                text = line.value.removesuffix("\n")
                lines.append(DiffLine(kind=kind, text=text, old_line=line.source_line_no, new_line=line.target_line_no))
            else:
                lines[-1].no_newline = True
        hunks.append(
            Hunk(
                old_start=parsed.source_start,
                old_count=parsed.source_length,
                new_start=parsed.target_start,
                new_count=parsed.target_length,
                heading=parsed.section_header.strip(),
                lines=lines[:room],
            )
        )
        if (room := room - len(lines)) < 0:
            return hunks, True
    return hunks, False


async def read_bounded(store: ObjectStore, content_id: str, most: int = FILE_BYTES) -> tuple[int, bytes | None]:
    """Return a content's size, and the content if it is within the limit."""
    size = await store.size_of(content_id)
    if size is None:
        raise RefusedError(Phrase.SNAPSHOT_GONE.code())
    return size, (await store.read([content_id]))[content_id] if size <= most else None


async def read_content(store: ObjectStore, content_id: str) -> Content:
    size, content = await read_bounded(store, content_id, CONTENT_BYTES)
    if content is None:
        return Content(size=size)
    if is_binary(content):
        return Content(size=size, base64=base64.b64encode(content).decode())
    return Content(size=size, text=content.decode(errors="replace"))


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:8000]  # git's own rule
