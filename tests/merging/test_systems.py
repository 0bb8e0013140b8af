"""Merging with other gits, and with what macOS and Windows do differently."""

import shutil
from pathlib import Path

import pytest

from golutra_py.protocol import changes, locations, merging, requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.server import doctor
from tests.merging.project import LINES, Project, Tree
from tests.rig.office import Office
from tests.rig.systems import posix_only


@pytest.fixture
async def reftable(empty_project):
    project = empty_project
    project.env["GIT_DEFAULT_REF_FORMAT"] = "reftable"
    project.init()
    if not (project.root / ".git/reftable").is_dir():
        pytest.skip("git before 2.45 has no reftable")
    await project.add("ada")
    return project


@pytest.mark.parametrize("squash", [True, False])
async def test_a_repository_with_reftable_is_merged_through_its_hooks(reftable, squash):
    reftable.hook("pre-commit", "git symbolic-ref HEAD")
    await reftable.set_commands(check="git rev-parse --verify HEAD")
    reftable.ada.commit(one="1\n")
    reftable.commit(c="c\n")
    assert (await reftable.merge(squash=squash)).outcome == "done"
    assert (reftable.read("one"), reftable.status, reftable.git("branch", "--list", "golutra-merge/*")) == (
        "1\n",
        [],
        "",
    )


@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
async def test_an_operation_under_way_is_noticed_with_reftable(reftable, operation):
    earlier = reftable.commit(b="one\n")
    reftable.commit(b="two\n")
    reftable.git(operation, earlier, check=False)
    reftable.ada.write("new", "x\n")
    with pytest.raises(RefusedError, match=operation):
        await reftable.merge()


def program(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return folder / name


async def findings(project):
    return {str(one.subject): one for one in await project.office.call(requests.Diagnose(env=project.env))}


@posix_only
@pytest.mark.slow
async def test_a_git_that_is_too_old_is_told_when_a_member_is_added_and_by_the_doctor(empty_project, tmp_path):
    project = empty_project
    project.init()
    assert (await findings(project))["git"].verdict == "ok"
    script = f'case "$*" in *" version") echo git version 2.34.1;; *) exec {shutil.which("git")} "$@";; esac'
    project.env["PATH"] = f"{program(tmp_path / 'old', 'git', script).parent}:{project.env['PATH']}"
    with pytest.raises(RefusedError, match=r"need git 2\.38 or later\.\sgit version 2\.34\.1") as refusal:
        await project.add("ada")
    found = (await findings(project))["git"]
    assert (found.verdict, str(found.detail), project.git("branch")) == ("problem", str(refusal.value), "* main")


@posix_only
@pytest.mark.slow
async def test_the_doctor_finds_a_shell_that_hides_failures_and_a_keychain_that_ssh_left_locked(
    empty_project, tmp_path, monkeypatch
):
    found = await findings(empty_project)
    assert (found["Shell for checks"].verdict, "Keychain" in found) == ("ok", False)
    empty_project.office.configure(default_shell=str(program(tmp_path / "bin", "lenient", "exit 0")))
    security = program(tmp_path / "bin", "security", "echo User interaction is not allowed.; exit 36")
    monkeypatch.setattr(doctor, "KEYCHAIN_PROGRAM", str(security))
    monkeypatch.setenv("SSH_CONNECTION", "127.0.0.1 50000 127.0.0.1 22")
    found = await findings(empty_project)
    assert (found["Shell for checks"].verdict, found["Keychain"].verdict) == ("problem", "warning")


async def test_no_variable_of_gits_changes_what_is_shown_or_merged(project, tmp_path):
    plain = dict(project.env)
    project.env |= {
        "GIT_EXTERNAL_DIFF": "false",
        "GIT_DIFF_OPTS": "-u0",
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_ICASE_PATHSPECS": "1",
        "GIT_NAMESPACE": "other",
        "GIT_CONFIG": str(tmp_path / "none"),
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "diff.suppressBlankEmpty",
        "GIT_CONFIG_VALUE_0": "true",
    }
    bob = Tree((await project.add("bob")).root, plain)
    bob.edit("a", "line 9", "nine")
    member_id = project.office.member("bob").id
    [file] = (
        await project.office.call(changes.ListChanges(scope=changes.Scope(kind="unmerged", member_id=member_id)))
    ).files
    [hunk] = (await project.office.call(changes.ReadDiff(member_id=member_id, file=file))).hunks
    assert len(hunk.lines) == 8
    assert (await project.merge("bob")).outcome == "done"
    await project.add("cy", worktree=False)
    project.write("new", "x\n")
    assert (await project.call(merging.CommitFiles, "cy", files=["new"], message="Add")).outcome == "done"


async def test_commit_refuses_conflict_markers_also_with_submodule_recurse(project):
    project.git("config", "submodule.recurse", "true")
    await project.add("cy", worktree=False)
    project.write("b", "<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n")
    with pytest.raises(RefusedError, match="conflict markers"):
        await project.call(merging.CommitFiles, "cy", files=["b"], message="Add")
    assert project.subjects == ["first"]


@pytest.mark.parametrize("squash", [True, False])
async def test_merging_works_where_text_is_written_with_crlf(empty_project, monkeypatch, squash):
    project = empty_project
    with (Path(project.env["HOME"]) / ".gitconfig").open("a") as settings:
        settings.write("[core]\nautocrlf = true\n")
    monkeypatch.setattr(
        Path, "write_text", lambda path, text, *_, **__: path.write_bytes(text.replace("\n", "\r\n").encode())
    )
    project.init()
    ada = await project.add("ada")
    assert ada.read("a") == LINES.replace("\n", "\r\n")
    ada.edit("a", "line 2\r", "two\r")
    ada.commit()
    project.commit(c="c\n")
    assert (await project.merge(squash=squash)).outcome == "done"
    assert (project.git("cat-file", "blob", "HEAD:a") + "\n", project.status) == (
        LINES.replace("line 2\n", "two\n"),
        [],
    )


@pytest.fixture
def mac_home(tmp_path, monkeypatch):
    """A home whose data folder has a space in its path."""
    home = tmp_path / "ann"
    monkeypatch.delenv("GOLUTRA_HOME")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in ("data", "config", "log"):
        monkeypatch.setattr(
            f"platformdirs.user_{name}_path", lambda *_, **__: home / "Library/Application Support/golutra-py"
        )
    return home


def checkouts(project):
    lines = project.git("worktree", "list", "--porcelain").splitlines()
    return [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")][1:]


@posix_only
@pytest.mark.slow
async def test_new_checkouts_and_sandboxes_have_no_space_in_their_paths_and_stay_apart(mac_home, tmp_path):
    async with Office(tmp_path / "project") as office:
        project = Project(office, tmp_path / "home")
        project.init()
        ada, bob = await project.add("ada"), await project.add("bob")
        hidden = "true" if office.engine.sandboxes.unavailable else f"! test -e {bob.root}/a"
        await project.set_commands(check=f'case "$PWD$HOME" in *" "*) exit 1;; esac; touch built && {hidden}')
        ada.write("new", "x\n")
        assert (await project.merge()).outcome == "done"
        assert [one.is_relative_to(mac_home / ".golutra-py") for one in checkouts(project)] == [True] * 3
        assert (mac_home / ".golutra-py").stat().st_mode & 0o077 == 0


@pytest.mark.slow
async def test_checkouts_in_the_data_folder_stay_there_and_go_on_working(mac_home, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setenv("GOLUTRA_HOME", str(locations.data_dir()))
        async with Office(tmp_path / "project") as office:
            project = Project(office, tmp_path / "home")
            project.init()
            await project.set_commands(check="git status")
            (await project.add("ada")).write("one", "1\n")
            assert (await project.merge()).outcome == "done"
    before = checkouts(project)
    async with Office(tmp_path / "project") as project.office:
        project.ada.write("two", "2\n")
        assert (await project.merge()).outcome == "done"
    assert (checkouts(project), ["Application Support" in str(one) for one in before]) == (before, [True, True])
