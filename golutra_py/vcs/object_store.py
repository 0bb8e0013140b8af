"""A git directory in our data folder that keeps the content of one folder's snapshots.

It borrows what the project's repository already has, and stores the rest byte for byte. Hard links keep what it has
borrowed, so that this outlives `git gc` and the repository itself; on another disk it borrows nothing.

It is bounded by generations:
a new one takes nothing from the one before, so an old one is simply deleted.
"""

import asyncio
import contextlib
import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.sandbox.policy import Access
from golutra_py.sandbox.system import Sandbox
from golutra_py.vcs.git import CHECKOUT_LIMIT_S, GitResult, git, nearest_git_entry, run_git
from golutra_py.vcs.repository import Repository, find_repository

FILE_BYTES = 16 * 2**20
GENERATION_S = 14 * 24 * 3600
GENERATION_BYTES = 512 * 2**20  # beyond what its first snapshot took

FILE, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
_NOT_KEPT = "0b16f11e"
BORROWED = "borrowed"
_OBJECT_FILE = re.compile(r"[0-9a-f]{38,}|pack-\w+\.(pack|idx)")
FILE_TICK_S = 0.02  # of the clock that stamps files
_NO_USER_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",  # nor those in their variables
}
_SETTINGS = b"[core]\nbare = false\nlongpaths = true\nprotectNTFS = false\n[index]\nversion = 4\n"
_RAW_BYTES = b"* -text -filter -ident -working-tree-encoding\n"


class Entry(NamedTuple):
    """A file in a tree."""

    mode: str
    id: str

    @property
    def is_kept(self) -> bool:
        """Whether this is more than a placeholder for a file that is too large or cannot be read."""
        return not (self.mode == SUBMODULE and self.id.startswith(_NOT_KEPT))


class ObjectStore:
    def __init__(self, home: Path, folder: str) -> None:
        self.folder = folder
        self.env: Mapping[str, str] = {}
        self.sandbox: Sandbox | None = None  # for the project's filters, if a confined member writes the folder
        self.repository: Repository | None = None
        self._home = home
        self._generations: list[Path] = []  # the newest first
        self._git_entry: Path | None = None
        self._opening = asyncio.Lock()
        self._can_link = False
        self._linked_at: dict[Path, float] = {}  # of each of our folders of borrowed objects

    @property
    def directory(self) -> Path:
        return self._generations[0]

    @property
    def object_format(self) -> str:
        return self.repository.object_format if self.repository else "sha1"

    async def open(self) -> None:
        """Get ready for use. This is quick unless the store is new, or the folder's repository has come or gone."""
        async with self._opening:
            if not Path(self.folder).is_dir():
                raise RefusedError(Phrase.FOLDER_GONE.code(folder=self.folder))
            git_entry = nearest_git_entry(self.folder)
            is_whole = self._generations and self.directory.is_dir()
            if is_whole and git_entry == self._git_entry and (not self.repository or self.repository.git_dir.is_dir()):
                return
            self.repository = await find_repository(self.env, self.folder)
            self._git_entry = git_entry
            self._generations = sorted(self._home.glob(f"*.{self.object_format}"), reverse=True)
            if not self._generations:
                await self._add_generation()
            self._can_link = self._try_linking()

    async def is_old_or_large(self) -> bool:
        size = await asyncio.to_thread(_size_of, self.directory)
        first_size = self.directory / "first-size"
        if not first_size.exists():
            first_size.write_text(str(size))
        is_old = time.time() - int(self.directory.stem) / 1e9 > GENERATION_S
        return is_old or size - int(first_size.read_text() or 0) > GENERATION_BYTES

    async def renew(self) -> None:
        """Begin a new generation, and delete all but the last two."""
        await self._add_generation()
        while len(self._generations) > 2:
            await asyncio.to_thread(delete_folder, self._generations.pop())

    async def _add_generation(self) -> None:
        for private in (self._home.parent, self._home):
            private.mkdir(0o700, exist_ok=True)
        fresh = self._home / f"{time.time_ns()}.new"
        arguments = ("init", "--bare", "--template=", f"--object-format={self.object_format}", fresh.name)
        try:
            await git(self.env, str(self._home), *arguments, variables=_NO_USER_SETTINGS)
            (fresh / "config").write_bytes((fresh / "config").read_bytes() + _SETTINGS)
            (fresh / "info").mkdir(exist_ok=True)
            (fresh / "info" / "attributes").write_bytes(_RAW_BYTES)
            await git(self.env, str(fresh), "hash-object", "-w", "--stdin", stdin=b"", variables={"GIT_DIR": "."})
            self._generations.insert(0, fresh.rename(fresh.with_suffix(f".{self.object_format}")))
        finally:
            delete_folder(fresh)

    def borrowed_objects(self, *, for_snapshot: bool = False) -> dict[str, str]:
        """Return the variable that lets git read all objects or, `for_snapshot`, those that last as this generation."""
        folders = [self.directory / BORROWED]
        if self.repository and (self._can_link or not for_snapshot):
            folders.append(self.repository.common_dir / "objects")
        folders += [one / part for one in self._generations[1:] if not for_snapshot for part in ("objects", BORROWED)]
        return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(_quoted(one) for one in folders if one.is_dir())}

    @property
    def sandbox_for_filters(self) -> Sandbox | None:
        if not (self.sandbox and self.repository):
            return None
        (lfs := self.directory / "lfs").mkdir(exist_ok=True)
        reading = self.sandbox.granting(Access.READ, self._home, self.repository.common_dir)
        return reading.granting(Access.WRITE, self.directory / "objects", lfs)

    def hold_borrowed(self) -> None:
        """Link the project's packs and loose objects into the store, as far as they are new. This blocks."""
        if not (self.repository and self._can_link):
            return
        with contextlib.suppress(FileNotFoundError), os.scandir(self.repository.common_dir / "objects") as folders:
            for folder in (one for one in folders if one.name != "info" and one.is_dir()):
                ours, changed_at = self.directory / BORROWED / folder.name, folder.stat().st_mtime
                if changed_at >= self._linked_at.get(ours, 0) - FILE_TICK_S:
                    self._linked_at[ours] = time.time()
                    ours.mkdir(parents=True, exist_ok=True)
                    for name in set(os.listdir(folder)).difference(os.listdir(ours)):  # noqa: PTH208 - only names
                        if _OBJECT_FILE.fullmatch(name):
                            with contextlib.suppress(FileNotFoundError):
                                os.link(Path(folder, name), ours / name)

    def _try_linking(self) -> bool:
        if self.repository is None:
            return False
        with self.scratch() as folder, contextlib.suppress(OSError):
            os.link(self.repository.common_dir / "HEAD", Path(folder, "link"))
            return True
        return False

    async def forget_contents(self, trees: Sequence[str], wanted: set[str]) -> None:
        """Delete the content of every file that is not `wanted` and in none of these trees. Trees themselves stay."""
        for tree in trees:
            listed = await self.run("ls-tree", "-r", "--full-tree", "-z", tree)
            wanted = wanted | {entry.split(maxsplit=3)[2].decode() for entry in listed.output.split(b"\0")[:-1]}

        def loose_objects() -> list[tuple[str, Path]]:
            files = (file for one in self._generations for file in one.glob("*/[0-9a-f][0-9a-f]/*"))
            return [(file.parent.name + file.name, file) for file in files if file.stat().st_nlink == 1]

        unwanted = [(name, file) for name, file in await asyncio.to_thread(loose_objects) if name not in wanted]
        asked = "".join(f"{name}\n" for name, _ in unwanted).encode()
        kinds = (await self.git("cat-file", "--batch-check=%(objecttype)", stdin=asked)).splitlines()
        for (name, file), kind in zip(unwanted, kinds, strict=True):
            if kind == b"blob" and name != self.id_of(b""):
                file.chmod(0o600)
                file.unlink()

    async def run(self, *arguments: str, stdin: bytes | None = None, **variables: str) -> GitResult:
        """Run git on the store, with the folder as its work tree and none of the user's settings."""
        places = {"GIT_DIR": str(self.directory), "GIT_WORK_TREE": self.folder, **self.borrowed_objects()}
        variables = _NO_USER_SETTINGS | places | variables
        return await run_git(
            self.env, self.folder, *arguments, stdin=stdin, variables=variables, limit_s=CHECKOUT_LIMIT_S
        )

    async def git(self, *arguments: str, stdin: bytes | None = None, **variables: str) -> bytes:
        return (await self.run(*arguments, stdin=stdin, **variables)).require()

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self.directory, ignore_cleanup_errors=True)

    def id_of(self, content: bytes, kind: bytes = b"blob") -> str:
        return hashlib.new(self.object_format, b"%s %d\0%s" % (kind, len(content), content)).hexdigest()

    def placeholder(self, status: os.stat_result) -> Entry:
        """Return the entry of a file whose content is not kept. It changes when the file does."""
        digest = self.id_of(f"{status.st_size} {status.st_mtime_ns}".encode())
        return Entry(SUBMODULE, _NOT_KEPT + digest[len(_NOT_KEPT) :])

    def folder_placeholder(self) -> Entry:
        """Return the entry of a folder with too much in it."""
        return Entry(SUBMODULE, _NOT_KEPT.ljust(len(self.id_of(b"")), "0"))

    async def size_of(self, object_id: str) -> int | None:
        """Return an object's size; None if it is gone."""
        found = await self.run("cat-file", "-s", object_id)
        return None if found.exit_code else int(found.output)

    async def first_kept(self, ids: Sequence[str]) -> str | None:
        """Return the first of these objects that is still there."""
        output = await self.git("cat-file", "--batch-check", stdin="".join(f"{one}\n" for one in ids).encode())
        return next((line.split()[0] for line in output.decode().splitlines() if not line.endswith("missing")), None)

    async def read(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Return the content of each object. Refuse if one is gone, as a borrowed one may be after a `git gc`."""
        wanted, contents, start = list(dict.fromkeys(ids)), {}, 0
        output = await self.git("cat-file", "--batch", stdin="".join(f"{one}\n" for one in wanted).encode())
        for object_id in wanted:
            end = output.index(b"\n", start)
            size = output[start:end].split()[-1]
            if not size.isdigit():
                raise RefusedError(Phrase.SNAPSHOT_GONE.code())
            contents[object_id] = output[end + 1 : end + 1 + int(size)]
            start = end + int(size) + 2
        return contents

    async def keep(self, contents: Sequence[bytes]) -> None:
        """Store these contents on the disk, in the store itself: none is borrowed."""

        def write(folder: str) -> None:
            for number, content in enumerate(contents):
                Path(folder, str(number)).write_bytes(content)

        with self.scratch() as folder:
            await asyncio.to_thread(write, folder)
            names = os.fsencode("".join(f"{_quoted(Path(folder, str(number)))}\n" for number in range(len(contents))))
            arguments = ("-c", "core.fsync=loose-object", "hash-object", "-w", "--no-filters", "--stdin-paths")
            await self.git(*arguments, stdin=names, GIT_ALTERNATE_OBJECT_DIRECTORIES="")

    async def make_tree(self, entries: Mapping[str, Entry | None], base: str | None = None) -> str:
        """Return the tree that `base` becomes with these entries, where None takes a file away."""
        with self.scratch() as folder:
            variables = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            if base:
                await self.git("read-tree", base, stdin=None, **variables)
            else:
                variables["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = ""
            await self.git("update-index", "-z", "--index-info", stdin=self.index_info(entries), **variables)
            return (await self.git("write-tree", "--missing-ok", stdin=None, **variables)).decode().strip()

    def index_info(self, entries: Mapping[str, Entry | None]) -> bytes:
        return index_info(entries, len(self.id_of(b"")))


def index_info(entries: Mapping[str, Entry | None], id_length: int) -> bytes:
    """Return the input of `git update-index -z --index-info` for these entries."""
    nothing = Entry("0", "0" * id_length)
    ordered = sorted(entries.items(), key=lambda item: item[1] is not None)
    return os.fsencode("".join(f"{' '.join(entry or nothing)}\t{path}\0" for path, entry in ordered))


def delete_unused(home: Path) -> None:
    """Delete every folder's generations that nothing was written to for as long as a generation lasts."""
    for generation in list(home.glob("*/*")):
        if time.time() - generation.stat().st_mtime > GENERATION_S:
            delete_folder(generation)


def delete_folder(folder: Path) -> None:
    """Delete as much of it as can be. No link is followed, nor a junction, which `rglob` would enter."""

    def try_again(failed: object, path: str, _: object) -> None:
        if os.name == "nt" and failed in (os.unlink, os.rmdir):  # it deletes nothing read-only, such as git's objects
            with contextlib.suppress(OSError):
                Path(path).chmod(0o700)
                Path(path).unlink() if failed is os.unlink else Path(path).rmdir()

    shutil.rmtree(folder, onerror=try_again)


def _size_of(generation: Path) -> int:
    """Return the bytes that only the store has."""
    size = 0
    for file in (file for part in ("objects", "lfs", BORROWED) for file in (generation / part).rglob("*")):
        with contextlib.suppress(FileNotFoundError):
            size += status.st_size if (status := file.stat()).st_nlink == 1 else 0
    return size


def _quoted(path: Path) -> str:
    return '"{}"'.format(str(path).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n"))
