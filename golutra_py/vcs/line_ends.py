"""Shares committed content among the stores of one repository where git checks it out with CRLF.

Those bytes are in no object of the repository's, so each worktree's store would need a copy of every file.
"""

import asyncio
import contextlib
import os
from pathlib import Path

from golutra_py.vcs.diffs import split_names
from golutra_py.vcs.git import run_git
from golutra_py.vcs.object_store import BORROWED, ObjectStore
from golutra_py.vcs.rewrites import read_file


def borrow_from_others(store: ObjectStore) -> None:
    """Link what the repository's other stores offer into this one. This blocks."""
    for file in list(store.directory.parents[1].glob(f"*/*/{_offer(store).name}/*")):
        _link(file, store.directory / BORROWED / file.name[:2] / file.name[2:])


async def offer_to_others(store: ObjectStore, staged: bytes) -> None:
    """Offer the files that differ from the project's index only in their line ends. `staged` lists the store's."""
    theirs = (await run_git(store.env, store.folder, "ls-files", "--stage", "-z")).output
    differing = set(split_names(theirs)).difference(split_names(staged))

    def offer() -> None:
        for entry in differing:
            facts, _, path = entry.partition("\t")
            content = file.content if (file := read_file(store.folder, path)) else b""
            if b"\r\n" in content and store.id_of(content.replace(b"\r\n", b"\n")) == facts.split()[1]:
                name = store.id_of(content)
                for part in ("objects", BORROWED):
                    _link(store.directory / part / name[:2] / name[2:], _offer(store) / name)

    await asyncio.to_thread(offer)


def _offer(store: ObjectStore) -> Path:
    assert store.repository is not None
    return store.directory / f"crlf-{store.id_of(os.fsencode(store.repository.common_dir))[:12]}"


def _link(file: Path, name: Path) -> None:
    with contextlib.suppress(OSError):  # it is there already, or has gone
        name.parent.mkdir(parents=True, exist_ok=True)
        os.link(file, name)
