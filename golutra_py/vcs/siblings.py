"""Links beside a checkout of ours, through which a path such as `../ui-kit` leads where it does from the project."""

import contextlib
import os
import secrets
import sys
from itertools import islice
from pathlib import Path

from golutra_py.protocol.locations import builds_dir

_MOST = 2000


def new_root(name: str) -> Path:
    """Return a place for a worktree, in a folder that is only for it and its links."""
    mark = secrets.token_hex(3)
    return builds_dir() / "worktrees" / mark / f"{name}-{mark}"


def has_room(root: Path) -> bool:
    """Say whether a checkout of ours has its parent to itself. Worktrees from before version 0.3 share theirs."""
    return root.parent.name != "worktrees"


def link(root: Path, project: Path) -> None:
    """Bring the links up to date with what stands beside the project, less hidden names. This blocks."""
    if not has_room(root):
        return
    wanted = {project.name: root}
    with contextlib.suppress(OSError), os.scandir(project.parent) as entries:
        beside = (Path(one) for one in entries if not one.name.startswith("."))
        wanted = {one.name: one for one in islice(beside, _MOST) if not root.is_relative_to(one)} | wanted
    present = _links_beside(root)
    for name, target in present.items():
        if wanted.get(name) != target:
            (root.parent / name).unlink(missing_ok=True)
    for name, target in wanted.items():
        if present.get(name) != target:
            with contextlib.suppress(OSError):  # something of that name is there
                _make_link(root.parent / name, target)


def unlink(root: Path) -> None:
    """Remove the links, and their folder if nothing else is left in it."""
    if has_room(root):
        for name in _links_beside(root):
            (root.parent / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            root.parent.rmdir()


def _links_beside(root: Path) -> dict[str, Path]:
    links = {}
    for one in root.parent.glob("*"):
        with contextlib.suppress(OSError):
            links[one.name] = Path(str(one.readlink()).removeprefix("\\\\?\\"))
    return links


def _make_link(place: Path, target: Path) -> None:
    if sys.platform == "win32" and target.is_dir():  # a symbolic link would need a privilege
        import _winapi

        _winapi.CreateJunction(str(target), str(place))
    else:
        place.symlink_to(target)
