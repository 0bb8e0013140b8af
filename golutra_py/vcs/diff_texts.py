"""Gives the text of many files' diffs at once, with a few git processes for all of them."""

import asyncio
import re
from collections.abc import Iterator, Sequence

from golutra_py.protocol.changes import LONGEST_SHOWN, ChangedFile
from golutra_py.vcs import diffs
from golutra_py.vcs.object_store import FILE, FILE_BYTES, ObjectStore

_FILE_HEADER = re.compile(rb"\ndiff --git a/(\d+) b/\d+\n")
_Pairs = dict[int, list[str]]
"""The ids of two contents, by their file's place in the request."""


async def diff_texts(store: ObjectStore, files: Sequence[ChangedFile]) -> list[str]:
    """Return for each file the lines that `diff_file` gives, as one text. It is empty if a content is gone."""
    pairs = {place: diffs.content_ids(store, file) for place, file in enumerate(files) if diffs.has_lines(file)}
    sizes = await _sizes(store, {one for pair in pairs.values() for one in pair})
    texts: dict[int, str] = {}
    for group in _groups(pairs, sizes):
        texts |= await asyncio.to_thread(_texts_in, await _patch(store, group))
    return [texts.get(place, "") for place in range(len(files))]


async def _sizes(store: ObjectStore, ids: set[str]) -> dict[str, int]:
    """Return the size of each content that is still there."""
    listed = await store.git("cat-file", "--batch-check", stdin="".join(f"{one}\n" for one in ids).encode())
    found = map(str.split, listed.decode().splitlines())
    return {fields[0]: int(fields[2]) for fields in found if fields[1] == "blob"}


def _groups(pairs: _Pairs, sizes: dict[str, int]) -> Iterator[_Pairs]:
    """Split the pairs, so that no patch is much larger than one file's can be."""
    group: _Pairs = {}
    size = 0
    for place, (old, new) in pairs.items():
        if old in sizes and new in sizes:
            group[place] = [old, new]
            size += sizes[old] + sizes[new]
        if size > FILE_BYTES:
            yield group
            group, size = {}, 0
    if group:
        yield group


async def _patch(store: ObjectStore, pairs: _Pairs) -> bytes:
    """Compare all pairs as two trees, in which a file's name is its place."""
    listings = ("".join(f"{FILE} blob {pair[side]}\t{place}\n" for place, pair in pairs.items()) for side in (0, 1))
    trees = await store.git("mktree", "--batch", "--missing", stdin="\n".join(listings).encode())
    return await store.git("diff-tree", *diffs.PATCH_OPTIONS, *trees.decode().split())


def _texts_in(patch: bytes) -> dict[int, str]:
    _, *parts = _FILE_HEADER.split(b"\n" + patch)
    return {int(place): _text_of(part) for place, part in zip(parts[::2], parts[1::2], strict=True)}


def _text_of(patch: bytes) -> str:
    _, *lines = patch.partition(b"\n@@")[2].decode(errors="replace").split("\n")
    shown = [line[1 : LONGEST_SHOWN + 1] for line in lines if line[:1] in diffs.LINE_KINDS]
    return "\n".join(shown[: diffs.DIFF_LINES])
