"""Puts together the workplace of a confined member's program, from what its CLI and its teammates need."""

import asyncio
import contextlib
import os
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from golutra_py.agents import catalog
from golutra_py.members.profiles import with_home
from golutra_py.protocol.files import open_plain
from golutra_py.protocol.locations import attachments_dir, skills_dir
from golutra_py.protocol.sandbox import Reach
from golutra_py.sandbox.policies import own_folders, secrets_of
from golutra_py.sandbox.policy import Access, access_among, holds_any
from golutra_py.sandbox.system import SYSTEM_RULES
from golutra_py.storage.store import Store
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.workplaces import Workplaces


class Anchors:
    """The files that a running sandbox holds on to: sign-ins, and what is read-only in its folder.

    Once one is replaced or made from outside, only a restart brings the sandbox up to date.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
        self._inodes = {path: _inode(path) for path in paths}
        for path in self._inodes:  # while it is open, no other file gets its number
            with contextlib.suppress(OSError):
                weakref.finalize(self, os.close, open_plain(str(path), os.O_RDONLY))

    def have_moved(self) -> bool:
        return any(_inode(path) != inode for path, inode in self._inodes.items())


async def confined_workplace(
    place: MemberWorkplace, store: Store, workplaces: Workplaces
) -> tuple[MemberWorkplace, list[Path]]:
    """Return the workplace, and the paths for its `Anchors`."""
    member, user = place.member, place.user
    adapter = catalog.adapter_for_stored(member.cli, member.spec.definition)
    env = with_home(store.profiles.find(member.spec.profile), user.env)
    cli = await asyncio.to_thread(adapter.files_to_confine, env, member.folder, member.spec.extra_args)
    cli = replace(cli, rules={**dict.fromkeys((attachments_dir(), skills_dir().parent), Access.READ), **cli.rules})
    settings, vacant = guarded_names(place, store)
    if not member.worktree:
        _write_for_it(adapter.own_project_files, Path(user.folder), vacant)
    place = await workplaces.for_program(place, cli, settings, vacant)
    assert place.sandbox is not None
    policy, folder = place.sandbox.policy, Path(place.folder).resolve()
    fixed = [path for path, access in policy.rules.items() if access is Access.READ and folder in path.parents]
    own_names = [Path(place.env["HOME"], name) for name in cli.sign_ins]
    return place, [*cli.sign_ins.values(), *own_names, *policy.vacant, *fixed]


def _write_for_it(files: Mapping[str, str], folder: Path, vacant: list[str]) -> None:
    """Write the files that a CLI would add to its settings in the user's folder, where it can only read."""
    for name, text in files.items():
        with contextlib.suppress(OSError):  # it is there already, or has no folder
            if (settings := (folder / name).parent).name in vacant:
                settings.mkdir(exist_ok=True)
            if not settings.is_symlink():
                with (folder / name).open("x") as file:
                    file.write(text)


def guarded_names(place: MemberWorkplace, store: Store) -> tuple[list[str], list[str]]:
    """Return the CLIs' settings that confined code only reads in the user's folder, and those that it cannot create."""
    settings = [name for one in catalog.BUILT_IN.values() for name in one.project_settings]
    # An unconfined teammate here would run what appears in its CLI's folder.
    unconfined = (one for one in store.members.of_workspace(place.member.workspace_id) if not one.spec.wants_sandbox)
    theirs = [catalog.BUILT_IN[one.cli] for one in unconfined if one.cli in catalog.BUILT_IN and not one.worktree]
    names = (name for one in theirs for name in one.project_settings[:1])
    return settings, [name for name in names if Path(place.user.folder, name).parent.is_dir()]


def reach_of(place: MemberWorkplace) -> Reach:
    """Describe a confined workplace by its outermost rules."""
    assert place.sandbox is not None
    policy = place.sandbox.policy
    rules = policy.layout.rules
    shown = {path: access for path, access in rules.items() if access != access_among(rules, path.parent)}
    own, seen = own_folders(), [path for path, access in rules.items() if access]
    system = {path.resolve() for path in SYSTEM_RULES}
    return Reach(
        writes=[str(path) for path, access in shown.items() if access is Access.WRITE],
        reads=[str(path) for path in sorted(shown, key=system.__contains__) if shown[path] is Access.READ],
        hidden=[
            str(path)
            for path in secrets_of(place.user.env)
            if path.exists() and (path in own or not holds_any(path, seen))
        ],
    )


def _inode(file: Path) -> int | None:
    with contextlib.suppress(OSError):
        return file.stat().st_ino
    return None
