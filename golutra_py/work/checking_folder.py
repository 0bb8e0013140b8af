"""A workspace's checking folder: a checkout that holds exactly one tree, and what the set-up makes of it."""

import asyncio
import contextlib
import filecmp
import hashlib
import json
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePosixPath

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.locations import builds_dir, data_dir, real_path, resource_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.sandbox.system import Sandbox
from golutra_py.vcs import filling, siblings
from golutra_py.vcs.checkout import Checkout, parents_of
from golutra_py.vcs.commits import COMMITTING_PREFIX
from golutra_py.vcs.object_store import delete_folder
from golutra_py.vcs.traits import changed_at_ns
from golutra_py.work import confining, set_up, set_up_inputs
from golutra_py.work.workplace import MemberWorkplace, Workplace
from golutra_py.work.workplaces import Workplaces

_LINK_DEPTH = ("*", "*/*")  # as in node_modules/@scope/package
_PYTHON_PATH = re.compile(r"""\bPYTHONPATH=['"]?""" if sys.platform == "win32" else r"\bPYTHONPATH=")


class ChecksYourCopyError(RefusedError):
    """The set-up has linked the checking folder to the user's own code."""


@dataclass(frozen=True)
class Preparation:
    """What a checking folder gets besides a tree."""

    setup: str
    subfolder: str
    included: list[str]
    digest: str  # changes with any of them

    @classmethod
    async def of(cls, own: Checkout, folder: str, setup: str, strangers_tree: str | None = None) -> "Preparation":
        """A stranger's tree gets no included file, and shares with no other what the set-up has made."""
        subfolder = real_path(folder).relative_to(real_path(own.root)).as_posix().removesuffix(".")
        included = [] if strangers_tree else await filling.included_files(own, subfolder)
        facts = setup, subfolder, strangers_tree, await asyncio.to_thread(_stamps, own.root, included)
        return cls(setup, subfolder, included, hashlib.sha256(json.dumps(facts).encode()).hexdigest())


@dataclass(frozen=True)
class _SetUp:
    """What the last set-up was for, and what it left. It is on the disk only while the folder is as it says."""

    digest: str
    tree: str
    read: list[str] | None
    made: list[str]  # untracked files and folders
    edited: list[str]  # tracked files, of which there are copies
    included: list[list[object]]
    ended_at_ns: int
    last_tree: str  # that the folder has held


class CheckingFolder:
    """One workspace's. It stays between checks, so that the set-up runs only when it must. Use it under its `lock`."""

    def __init__(self, workspace_id: int, workplaces: Workplaces) -> None:
        self.lock = asyncio.Lock()
        self._workplaces = workplaces
        name = Path("checking", str(workspace_id))
        self._home = (data_dir() if (data_dir() / name).is_dir() else builds_dir()) / name  # one that exists stays
        self._note, self._copies = self._home / "set-up.json", self._home / "set-up-edits"

    async def prepare(
        self, place: MemberWorkplace, own: Checkout, preparation: Preparation, tree: str, parent: str
    ) -> tuple[Checkout, Workplace]:
        """Make the folder hold this tree, as a commit on `parent`. Raise `SetUpError` if the set-up fails on it."""
        self._workplaces.sandboxes.require_leave(place.member.workspace_id)
        commit, checkout = await own.passing_commit(tree, parent), await self._open(own, parent)
        await asyncio.to_thread(siblings.link, checkout.root, own.root)
        checkout = replace(filling.noticing_edits(checkout), sandbox=await self._sandbox(place, checkout))
        known = await self._known(checkout, preparation, tree)
        self._note.unlink(missing_ok=True)
        await checkout.without_hooks().git("update-ref", "--no-deref", "HEAD", commit)
        is_filtered = await filling.fill(checkout, commit)
        await _remove_untracked(checkout, keeping=known.made if known else ())
        if known and not await asyncio.to_thread(_is_intact, checkout.root, known, preparation):
            await _remove_untracked(checkout, keeping=())
            known = None
        (checkout.root / preparation.subfolder).mkdir(parents=True, exist_ok=True)
        there = await self._workplace(place, own, checkout, preparation)
        # An address that only the agent has named must not be fetched with the user's sign-ins.
        is_users_list = await own.resolve(f"{tree}:.gitmodules") == await own.resolve(f"{parent}:.gitmodules")
        commands = self._workplaces.commands(place.member.id)
        if await set_up.fetch_submodules(commands, place.user, checkout, new=is_users_list) or known is None:
            checkout = _with_variables_of(there, checkout)
            known = await self._set_up(place, there, own, checkout, preparation, tree, is_filtered)
            there = await self._workplace(place, own, checkout, preparation) if preparation.setup else there
        for number, path in enumerate(known.edited):
            if checkout.holds_plainly(path):
                shutil.copy2(self._copies / str(number), checkout.root / path)
        write_private(self._note, json.dumps(asdict(replace(known, last_tree=tree))))
        return _with_variables_of(there, checkout), there

    async def rewritten(self, checkout: Checkout, tree: str) -> list[str]:
        """Return the tracked files that have changed since the folder was prepared for this tree."""
        edited = _SetUp(**json.loads(self._note.read_bytes())).edited
        copies = {path: self._copies / str(number) for number, path in enumerate(edited)}

        def is_as_set_up(path: str) -> bool:
            return (
                path in copies and (file := checkout.root / path).is_file() and filecmp.cmp(file, copies[path], False)
            )

        return [path for path in await _changed_from(checkout, tree) if not is_as_set_up(path)]

    async def made(self, checkout: Checkout, paths: list[str], since_ns: int) -> list[str]:
        """Return what is new since the set-up and not ignored, and those of the paths written since that time."""
        known = set(_SetUp(**json.loads(self._note.read_bytes())).made)
        new = await checkout.paths("ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
        written = [path for path, _, at in _stamps(checkout.root, paths) if isinstance(at, int) and at > since_ns]
        return [path for one in new if (path := one.removesuffix("/")) not in known] + list(map(str, written))

    async def _open(self, own: Checkout, commit: str) -> Checkout:
        """Return the checkout, which is made anew if it is missing, damaged or another repository's."""
        root = self._home / "tree" / own.root.name
        with contextlib.suppress(RefusedError):
            checkout = await Checkout.at(str(root), own.env)
            if checkout.root == root.resolve() and checkout.git_dir.parent == own.common_dir / "worktrees":
                (checkout.git_dir / "index.lock").unlink(missing_ok=True)  # left by a kill: nobody else works here
                return checkout
        await asyncio.to_thread(siblings.unlink, root)
        await asyncio.to_thread(delete_folder, self._home)
        for private in (self._home.parent, self._home):
            private.mkdir(0o700, exist_ok=True)
        await own.git("worktree", "add", "--quiet", "--force", "--detach", "--no-checkout", str(root), commit)
        checkout = await Checkout.at(str(root), own.env)
        (checkout.git_dir / "info/sparse-checkout").unlink(missing_ok=True)  # git has copied the user's
        return checkout

    async def _sandbox(self, place: MemberWorkplace, checkout: Checkout) -> Sandbox | None:
        sandbox = await self._workplaces.sandboxes.for_checks(place.member.workspace_id, place.user)
        return sandbox and confining.in_worktree(sandbox, checkout, "", COMMITTING_PREFIX)

    async def _known(self, checkout: Checkout, preparation: Preparation, tree: str) -> _SetUp | None:
        """Return the last set-up, if it serves this tree too."""
        if not self._note.exists():
            return None
        known = _SetUp(**json.loads(self._note.read_bytes()))
        trees = [await checkout.resolve(f"{one}^{{tree}}") for one in {known.tree, known.last_tree}]
        if known.digest != preparation.digest or not all(trees):
            return None
        has_lost_files = bool(await checkout.changed_between(known.last_tree, tree, "--diff-filter=D"))
        if has_lost_files and await asyncio.to_thread(_holds_output_of_checks, checkout.root, known):
            return None  # what was built from a file would stand in for it
        differences = await checkout.differences(known.tree, tree)
        is_due = set_up_inputs.depends_on(known.read, differences, checkout.root)
        return None if is_due or any(one.path in known.edited for one in differences) else known

    async def _set_up(
        self,
        place: MemberWorkplace,
        there: Workplace,
        own: Checkout,
        checkout: Checkout,
        preparation: Preparation,
        tree: str,
        is_filtered: bool,
    ) -> _SetUp:
        root = checkout.root
        await filling.copy_included(own, checkout, preparation.included)
        paths = set_up_inputs.with_folders(await checkout.paths("ls-files")) if preparation.setup else set()
        await asyncio.to_thread(set_up_inputs.forget_reads, root, paths)
        await set_up.run_set_up(self._workplaces, place, there, preparation.setup)
        read = await asyncio.to_thread(set_up_inputs.read_since, root, paths) if paths else []
        await set_up.finish_checkout(checkout, own, is_filtered=is_filtered)
        # Python would take a compiled file for that of a later version of the same size and second.
        made = [path for path in await _untracked(checkout) if PurePosixPath(path).name != "__pycache__"]
        await _refuse_links_to_users_code(own, root, made)
        edited = [path for path in await _changed_from(checkout, tree) if checkout.holds_plainly(path)]
        self._copies.mkdir(exist_ok=True)
        for number, path in enumerate(edited):
            shutil.copy2(root / path, self._copies / str(number))
        included = _stamps(root, preparation.included)
        return _SetUp(preparation.digest, tree, read, made, edited, included, time.time_ns(), tree)

    async def _workplace(
        self, place: MemberWorkplace, own: Checkout, checkout: Checkout, preparation: Preparation
    ) -> Workplace:
        there = await self._workplaces.beside(
            place.user, place.client, checkout.root, preparation.subfolder, fresh=True, sandbox=checkout.sandbox
        )
        there = self._workplaces.ports.for_checking_folder(place.member.workspace_id, there)
        python_path = filter(None, (str(_guard()), there.env.get("PYTHONPATH")))
        roots = {"GOLUTRA_USERS_ROOT": str(own.root), "GOLUTRA_CHECKED_ROOT": str(checkout.root)}
        return replace(there, env=there.env | roots | {"CI": "true", "PYTHONPATH": os.pathsep.join(python_path)})


def _with_variables_of(there: Workplace, checkout: Checkout) -> Checkout:
    """Return the checkout whose filters and hooks get that workplace's variables, which are the agent's to shape."""
    return replace(checkout, inner_env=there.env) if checkout.sandbox else replace(checkout, env=there.env)


def for_folder(command: str, own: Checkout, checkout: Checkout) -> str:
    """Return a check's command such that it cannot reach the user's copy of the code from the checking folder."""
    guard = str(_guard()) if sys.platform == "win32" else shlex.quote(str(_guard()))  # there it joins the value
    guarded = _PYTHON_PATH.sub(lambda found: f"{found[0]}{guard}{os.pathsep}", command)
    inner = rf"(?:[/{re.escape(os.sep)}][^\s:;&|'\")]*)?"

    def moved(found: re.Match[str]) -> str:
        is_ours = Path(f"{checkout.root}{found[1]}").exists()  # and not a tool in the user's own environment
        return f"{checkout.root}{found[1]}" if is_ours else found[0]

    return re.sub(rf"(?<![\w/.-]){re.escape(str(own.root))}({inner})(?![\w.-])", moved, guarded)


def _guard() -> Path:
    """Return the folder whose `sitecustomize` redirects editable installs."""
    return resource_dir() / "python"


async def _untracked(checkout: Checkout) -> list[str]:
    """Return all that is not tracked, ignored or not. A folder with nothing tracked stands for its content."""
    return [path.removesuffix("/") for path in await checkout.paths("ls-files", "--others", "--directory")]


async def _remove_untracked(checkout: Checkout, *, keeping: Iterable[str]) -> None:
    kept, paths = set(keeping), await _untracked(checkout)

    def remove() -> None:
        for path in paths:
            if kept.isdisjoint((path, *parents_of(path))):
                file = checkout.root / path
                delete_folder(file) if file.is_dir() and not file.is_symlink() else file.unlink(missing_ok=True)

    await asyncio.to_thread(remove)


async def _changed_from(checkout: Checkout, tree: str) -> list[str]:
    await checkout.without_hooks().run("update-index", "-q", "--refresh")
    return await checkout.paths("diff-index", "--name-only", "--ignore-submodules=untracked", tree, "--")


def _is_intact(root: Path, known: _SetUp, preparation: Preparation) -> bool:
    has_all = all(os.path.lexists(root / path) for path in known.made)
    return has_all and _stamps(root, preparation.included) == known.included


def _holds_output_of_checks(root: Path, known: _SetUp) -> bool:
    """Say whether a folder that the set-up made has been written since. Python's caches need their sources."""
    return any(
        changed_at_ns(Path(folder, name)) > known.ended_at_ns
        for path in known.made
        if not (root / path).is_symlink()
        for folder, _, names in os.walk(root / path)
        if Path(folder).name != "__pycache__"
        for name in names
    )


def _links_in(folder: Path) -> list[Path]:
    return [one for pattern in _LINK_DEPTH for one in folder.glob(pattern) if one.is_symlink()]


def _stamps(root: Path, paths: list[str]) -> list[list[object]]:
    statuses = ((path, (root / path).lstat()) for path in paths if os.path.lexists(root / path))
    return [[path, status.st_size, status.st_mtime_ns] for path, status in statuses]


async def _refuse_links_to_users_code(own: Checkout, root: Path, made: list[str]) -> None:
    """Refuse a link that leads to tracked files of the user's: directly, or as a package in their `node_modules`."""

    def links_to_the_user() -> list[Path]:
        links = (
            one for path in made for one in ([root / path] if (root / path).is_symlink() else _links_in(root / path))
        )
        return [link for link in links if link.resolve().is_relative_to(own.root)]

    for link in await asyncio.to_thread(links_to_the_user):
        ends = {one.resolve() for one in (link, *_links_in(link))}
        outside = [end for end in ends if end == link.resolve() or not end.is_relative_to(link.resolve())]
        for end in (end for end in outside if end.is_relative_to(own.root)):
            if await own.paths("ls-files", "--", f":(literal){end.relative_to(own.root).as_posix()}"):
                raise ChecksYourCopyError(Phrase.CHECKS_YOUR_COPY.code(link=link.relative_to(root).as_posix()))
