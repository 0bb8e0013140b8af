"""Snapshots and undo with what macOS and Windows do differently."""

import contextlib
import hashlib
import os
import shutil
from pathlib import Path

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.locations import data_dir, real_path
from tests.changes.desk import summary
from tests.rig.systems import IS_WINDOWS


@contextlib.contextmanager
def held(file, monkeypatch):
    """Keep others from reading a file whose permissions allow it, as Excel or a running database does on Windows."""
    if IS_WINDOWS:
        import _winapi

        handle = _winapi.CreateFile(str(file), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
        yield
        _winapi.CloseHandle(handle)
        return
    file.chmod(0)
    with monkeypatch.context() as patch:
        if os.geteuid() == 0:  # who can read any file, unless it gives that up
            git, read = file.parents[1] / "git", Path.read_bytes
            git.write_text(f'#!/bin/sh\nexec setpriv --bounding-set -all {shutil.which("git")} "$@"')
            git.chmod(0o755)

            def read_as_a_user(path):
                if path == file:
                    raise PermissionError
                return read(path)

            patch.setattr("golutra_py.vcs.git.which", lambda *_: str(git))
            patch.setattr(Path, "read_bytes", read_as_a_user)
        patch.setattr(os, "access", lambda *_, **__: True)
        yield


async def test_a_file_that_another_program_holds_costs_only_its_own_content(repo, monkeypatch):
    await repo.begin()
    repo.write({"src/b.txt": "changed\n", "sheet.xlsx": "cells"})
    with held(repo.project / "sheet.xlsx", monkeypatch):
        reply = await repo.end()
        for which in (reply, "unmerged"):
            files = (await repo.changes(which)).files
            assert [(one.path, one.too_large) for one in files] == [("sheet.xlsx", True), ("src/b.txt", False)]
        await repo.undo(reply)
        assert repo.read("src/b.txt") == "bee\n"


async def test_worktrees_share_what_is_checked_out_with_crlf_but_nothing_uncommitted(desk):
    desk.commit({"a.txt": "one\ntwo\n", "b.txt": "bee\n"})
    desk.git("config", "core.autocrlf", "true")
    desk.write({"b.txt": "secret\r\n"})
    for name, worktree in (("cy", False), ("ada", True), ("bob", True)):
        await desk.add(name, worktree=worktree)
        reply = await desk.turn({"a.txt": f"{name}\r\n"}, name)
    await desk.undo(reply)
    assert (desk.folder("bob") / "a.txt").read_bytes() == b"one\r\ntwo\r\n"

    def inodes(content):
        name = hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
        return [file.stat().st_ino for file in data_dir().glob(f"snapshots/*/*/*/{name[:2]}/{name[2:]}")]

    assert (len(inodes(b"bee\r\n")), len(set(inodes(b"bee\r\n"))), len(inodes(b"secret\r\n"))) == (2, 1, 1)


@pytest.fixture
def any_case(tmp_path):
    if not Path(str(tmp_path).swapcase()).exists():
        pytest.skip("needs a disk that ignores letter case")


@pytest.mark.usefixtures("any_case")
@pytest.mark.parametrize(("old", "new", "file"), [("a.txt", "A.txt", "A.txt"), ("src", "Src", "Src/b.txt")])
async def test_a_rename_of_letter_case_alone_is_seen_and_undone(repo, old, new, file):
    before = repo.files()
    reply = await repo.turn(lambda: (repo.project / old).rename(repo.project / "aside").rename(repo.project / new))
    assert summary(reply.changes) == [(file, "renamed", 0, 0)]
    await repo.undo(reply)
    assert repo.files() == before


async def test_names_that_differ_only_in_case_are_two_files_where_the_disk_tells_them_apart(repo):
    if (repo.project / "A.TXT").exists():
        pytest.skip("needs a disk that tells letter case apart")
    reply = await repo.turn({"A.TXT": "other\n"})
    assert summary(reply.changes) == [("A.TXT", "added", 1, 0)]


@pytest.mark.usefixtures("any_case")
async def test_a_folder_is_one_workspace_in_any_letter_case(office):
    opened = await office.call(requests.OpenWorkspace(path=str(office.project.with_name("PROJECT"))))
    assert opened.workspace.id == office.workspace_id
    office.project.rename(renamed := office.project.with_name("Project"))
    assert (await office.call(requests.FindWorkspace(path=str(renamed)))).workspace.id == office.workspace_id


def test_a_path_is_spelt_as_on_the_disk(tmp_path, monkeypatch):
    (tmp_path / "Code/Caf\u00e9").mkdir(parents=True)
    typed = tmp_path / "code/cafe\u0301"
    with monkeypatch.context() as macos:
        macos.setattr(Path, "exists", lambda _: True)
        assert str(real_path(typed)) == str(tmp_path / "Code/Caf\u00e9")


async def test_the_database_flushes_the_drive(office):
    assert office.store.database.one("PRAGMA fullfsync")[0] == 1


@pytest.mark.parametrize("name", ["a.txt", "new.txt"])
async def test_a_read_only_file_is_undone_and_redone(repo, name):
    def work():
        repo.write({name: "locked\n"})
        (repo.project / name).chmod(0o444)

    before = repo.files()
    reply = await repo.turn(work)
    after = repo.files()
    await repo.undo(reply)
    assert repo.files() == before
    await repo.undo(reply, redo=True)
    assert (repo.files(), (repo.project / name).stat().st_mode & 0o222) == (after, 0)
