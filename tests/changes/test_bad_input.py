"""Unusual folders and files each work or get a clear message, and lose nothing."""

import errno
import os
import shutil
import sqlite3

import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import data_dir
from golutra_py.vcs import rewrites
from golutra_py.vcs.object_store import delete_folder
from tests.changes.desk import files_in, summary
from tests.rig.systems import posix_only

pytestmark = pytest.mark.slow


async def round_trip(desk, work):
    """Take a turn, undo and redo it, check every byte, and return the reply."""
    before = desk.files()
    reply, after, repository = await desk.turn(work), desk.files(), files_in(desk.project / ".git")
    assert before != after
    await desk.changes(with_patch=True)
    assert (await desk.undo(reply)).conflicts == []
    assert desk.files() == before
    await desk.undo(reply, redo=True)
    assert (desk.files(), files_in(desk.project / ".git")) == (after, repository)
    return reply


async def unmerged(desk):
    return summary((await desk.changes()).files)


async def test_without_git_a_turn_is_answered_and_says_why_it_has_no_record(desk, tmp_path):
    await desk.add("ada", env={"PATH": str(tmp_path / "nothing")})
    reply = await desk.turn({"a.txt": "1\n"})
    assert (reply.text, reply.changes) == ("Done.", None)
    assert str(reply.changes_notice) == "This turn has no record of changes.\ngit was not found on PATH."
    with pytest.raises(RefusedError, match="git was not found"):
        await desk.changes()


async def test_a_folder_that_is_gone_is_named(repo):
    reply = await repo.turn(lambda: delete_folder(repo.project))
    assert reply.changes_notice.detail.name == "folder_gone"


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
async def test_no_first_commit(desk, object_format):
    desk.git("init", f"--object-format={object_format}")
    await desk.add("ada")
    await round_trip(desk, {"a.txt": "1\n"})
    assert await unmerged(desk) == [("a.txt", "added", 1, 0)]


async def test_a_repository_that_the_turn_makes(desk):
    desk.write({"users.txt": "1\n"})
    await desk.add("ada")
    assert [one.path for one in (await round_trip(desk, lambda: desk.commit({"a.txt": "1\n"}))).changes] == ["a.txt"]


async def test_a_folder_that_the_repository_above_ignores_counts_as_none(desk):
    desk.commit({".gitignore": "/*\n!/.gitignore\n"}, desk.project.parent)
    await desk.add("ada")
    await round_trip(desk, {"a.txt": "1\n"})


async def test_a_detached_head(repo):
    repo.git("checkout", "--detach")
    await round_trip(repo, {"src/b.txt": "2\n"})
    assert await unmerged(repo) == [("src/b.txt", "modified", 1, 1)]


async def test_a_rebase_that_stopped_at_a_conflict(repo):
    repo.git("branch", "other")
    repo.commit({"src/b.txt": "main\n"})
    repo.git("checkout", "other")
    repo.commit({"src/b.txt": "other\n"})
    repo.git("rebase", "main", check=False)
    assert "<<<<<<<" in repo.read("src/b.txt")
    await round_trip(repo, {"src/b.txt": "resolved\n"})
    assert await unmerged(repo) == [("src/b.txt", "modified", 1, 1)]


async def test_stale_locks_and_a_damaged_index_of_our_own(repo):
    await repo.turn({})
    (index,) = (data_dir() / "snapshots").glob("*/*/index-*")
    index.write_bytes(b"damaged")
    index.with_suffix(".lock").touch()
    (repo.project / ".git/index.lock").touch()
    await round_trip(repo, {"src/b.txt": "2\n"})
    assert await unmerged(repo) == [("src/b.txt", "modified", 1, 1)]


@pytest.mark.parametrize(
    "command", ["sparse-checkout set --sparse-index lib", "sparse-checkout set lib", "update-index --split-index"]
)
async def test_a_sparse_checkout_or_a_split_index(repo, command):
    repo.git(*command.split())
    expected = [("a.txt", "modified", 1, 1), ("lib/c.txt", "added", 1, 0)]
    reply = await round_trip(repo, {"a.txt": repo.numbered(30, l1="1"), "lib/c.txt": "c\n"})
    assert summary(reply.changes) == await unmerged(repo) == expected


@pytest.mark.parametrize("setting", ["autocrlf", "eol=crlf", "filter=shift", "ident"])
async def test_bytes_are_exact_when_git_converts_them(desk, setting):
    desk.commit({".gitattributes": "" if setting == "autocrlf" else f"*.txt {setting}\n"})
    desk.git("config", "core.autocrlf", str(setting == "autocrlf"))
    desk.git("config", "filter.shift.clean", "tr a-z b-za")
    desk.git("config", "filter.shift.smudge", "tr b-za a-z")
    desk.commit({"a.txt": desk.numbered(30, l15="$Id$")})
    desk.write({"a.txt": None})
    desk.git("checkout", "a.txt")
    checked_out = desk.read("a.txt")
    await desk.add("ada")
    work = {"a.txt": checked_out.replace("line 3", "three"), "mixed.txt": "1\r\n2\n"}
    assert (
        summary((await round_trip(desk, work)).changes)[0] == (await unmerged(desk))[0] == ("a.txt", "modified", 2, 2)
    )
    await desk.revert(await desk.file("a.txt"), hunk=0)
    assert desk.read("a.txt") == checked_out.replace("line 30", "three0")
    await desk.revert(await desk.file("a.txt"))
    assert desk.read("a.txt") == checked_out


async def test_lfs_pointers_without_lfs(repo):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5\n".format
    repo.commit({".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "model.bin": pointer("a" * 64)})
    await round_trip(repo, {"model.bin": pointer("b" * 64)})
    await round_trip(repo, {"model.bin": b"\0real"})


@pytest.mark.skipif(shutil.which("git-lfs") is None, reason="needs Git LFS")
async def test_files_in_lfs(desk):
    desk.git("init")
    await desk.add("ada", env={"PATH": os.environ["PATH"]})
    desk.git("lfs", "install", "--local")
    desk.commit({".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "model.bin": b"\0one"})
    await round_trip(desk, {"model.bin": b"\0two"})
    await desk.revert(await desk.file("model.bin"))
    assert desk.read("model.bin") == "\0one"


@posix_only
async def test_links_and_modes(repo):
    (repo.project / "link").symlink_to("a.txt")
    repo.write({"private": "1\n"})
    (repo.project / "private").chmod(0o600)

    def work():
        repo.write({"link": None, "private": "2\n"})
        (repo.project / "link").symlink_to("../nowhere/")
        (repo.project / "a.txt").chmod(0o755)
        shutil.move(repo.project / "src", repo.project / "lib")
        (repo.project / "src").symlink_to("lib")
        os.mkfifo(repo.project / "pipe")

    file = await repo.file("a.txt", await round_trip(repo, work))
    assert (file.old_mode, file.new_mode, (await repo.diff(file)).hunks) == ("100644", "100755", [])
    assert (repo.project / "private").stat().st_mode & 0o777 == 0o600


@posix_only
async def test_an_undo_never_writes_through_a_link(repo, tmp_path):
    reply = await repo.turn({"src/b.txt": None})
    (outside := tmp_path / "outside").mkdir()
    (repo.project / "src").rmdir()
    (repo.project / "src").symlink_to(outside)
    assert ((await repo.undo(reply)).conflicts, list(outside.iterdir())) == (["src/b.txt"], [])


async def test_nested_repositories_and_submodules(repo, tmp_path):
    repo.commit({"m.txt": "1\n"}, tmp_path / "module")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "module"), "module")
    repo.git("commit", "-m", "Add a module")
    repo.commit({"n.txt": "1\n", ".gitignore": "logs\n"}, repo.project / "nested")
    repo.git("init", "nested/deeper")
    work = {"module/m.txt": "2\n", "nested/n.txt": "2\n", "nested/deeper/d.txt": "1\n"}
    assert [one.path for one in (await round_trip(repo, work)).changes] == sorted(work)
    assert (await repo.turn({"nested/logs/x": ""})).changes == []
    with pytest.raises(RefusedError, match="cannot be taken back"):
        await repo.revert(await repo.file("nested"))


@posix_only
async def test_odd_file_names(repo):
    names = [
        "-rf",
        ":(glob)*",
        "a b ",
        "tab\t",
        "line\nbreak/[ann]: hi",
        'quo"te',
        "back\\slash",
        "文件",
        "caf\udce9",
        "*",
    ]
    reply = await round_trip(repo, {name: f"{number}\n" for number, name in enumerate(names)})
    shown = sorted(name.replace("\udce9", "\\xe9") for name in names)
    assert sorted(one.path for one in reply.changes) == sorted(path for path, *_ in await unmerged(repo)) == shown
    for file in (await repo.changes()).files:
        assert (await repo.diff(file)).hunks
        await repo.revert(file)
    assert sorted(repo.files()) == ["a.txt", "src/b.txt"]
    await repo.turn({})
    assert "\nbreak" not in repo.office.runner("ada").prompts[-1]


async def test_a_200_mb_file_is_listed_not_copied_and_never_deleted(repo):
    def grow(name):
        with (repo.project / name).open("ab") as file:
            file.truncate(200 * 2**20)

    reply = await repo.turn(lambda: (grow("big.bin"), grow("a.txt"), repo.write({"small.txt": "1\n"})))
    for scope in (reply, "unmerged"):
        found = await repo.changes(scope, with_patch=True)
        assert [(one.path, one.too_large) for one in found.files] == [
            ("a.txt", True),
            ("big.bin", True),
            ("small.txt", False),
        ]
        assert "big.bin" not in found.patch
        with pytest.raises(RefusedError, match="too large"):
            await repo.revert(found.files[1], scope)
    assert (await repo.turn({})).changes == []
    result = await repo.undo(reply)
    assert (result.files, result.too_large) == (["small.txt"], ["a.txt", "big.bin"])
    assert (repo.project / "big.bin").stat().st_size == 200 * 2**20
    assert sum(file.stat().st_size for file in (data_dir() / "snapshots").rglob("*") if file.is_file()) < 50_000
    with pytest.raises(RefusedError, match="too large"):
        await repo.undo(await repo.turn({"big.bin": None}))


@pytest.mark.parametrize("failing", ["_stage", "replace", "database"])
async def test_a_full_disk_during_an_undo_changes_nothing(repo, monkeypatch, failing):
    reply = await repo.turn({"a.txt": "1\n", "src/b.txt": "2\n", "new.txt": "3\n"})
    files, real, calls = repo.files(), getattr(rewrites, failing, None), []

    def fail_the_second_time(*arguments, **options):
        calls.append(arguments)
        if len(calls) == 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*arguments, **options)

    if real:
        monkeypatch.setattr(rewrites, failing, fail_the_second_time)
        with pytest.raises(RefusedError, match=r"nothing was changed.\n.*No space left"):
            await repo.undo(reply)
    else:
        with repo.office.full_disk(), pytest.raises(sqlite3.OperationalError):
            await repo.undo(reply)
    assert (repo.files(), repo.office.count("rewrites")) == (files, 0)
    assert len((await repo.undo(reply)).files) == 3
