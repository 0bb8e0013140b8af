"""Finds what a worktree holds besides its work that exists nowhere else, such as a night's results."""

import asyncio
import filecmp
from pathlib import Path

from golutra_py.vcs import worktrees
from golutra_py.work import toolchains
from golutra_py.work.build_output import is_build_output
from golutra_py.work.work import Work


async def only_copies(work: Work) -> list[str]:
    """Return the ignored and included files and folders, but for tools', the set-up's, and copies of the user's."""
    root, belongings = work.worktree.root, work.belongings

    def can_be_made_again(path: str) -> bool:
        return toolchains.is_cache(path) or (path not in belongings.included and is_build_output(root, path))

    def has_another(file: Path) -> bool:
        path = file.relative_to(root).as_posix()
        if file.is_symlink() or not file.is_file() or can_be_made_again(path):
            return True
        is_set_ups = path not in belongings.included and belongings.has_untracked(root, path)
        return is_set_ups or ((users := work.own.root / path).is_file() and filecmp.cmp(file, users, shallow=False))

    def is_only_here(path: str) -> bool:
        return not can_be_made_again(path) and not all(map(has_another, (root / path, *(root / path).rglob("*"))))

    left_out = [path for path in (await work.contents()).left_out if path not in belongings.brought]
    paths = dict.fromkeys([*await worktrees.ignored_files(work.worktree), *left_out])
    return await asyncio.to_thread(lambda: list(filter(is_only_here, paths)))
