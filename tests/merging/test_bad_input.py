"""Repositories in odd states and with odd files: each works, or is refused clearly and loses nothing."""

import asyncio
import os
import re
import sqlite3
import sys

import pytest

from golutra_py.protocol import merging
from golutra_py.protocol.errors import RefusedError
from tests.merging.project import Tree
from tests.rig.systems import posix_only

pytestmark = pytest.mark.slow

ODD_NAMES = ["-dash", "star*", ":(glob)x", "sp ace/é 名", 'quo"te', "line\nbreak", "back\\slash"]
if sys.platform == "linux":
    ODD_NAMES.append(os.fsdecode(b"latin\xe9"))


async def refused(project, match, *, operations=("merge", "update", "push")):
    before = project.state(), project.ada.state()
    requests = {"merge": merging.MergeMember, "update": merging.UpdateWorktree, "push": merging.PushBranch}
    for operation in operations:
        with pytest.raises(RefusedError, match=match):
            await project.call(requests[operation])
    assert (project.state(), project.ada.state()) == before


async def commit_is_refused(project, match):
    await project.add("bob", worktree=False)
    project.write("loose", "loose\n")
    with pytest.raises(RefusedError, match=match):
        await project.call(merging.CommitFiles, "bob", files=["loose"])


@posix_only
async def test_without_git_or_with_an_old_one(project, tmp_path):
    nowhere = project.env | {"PATH": str(tmp_path / "bin")}
    for request in (merging.MergeMember, merging.UpdateWorktree, merging.PlanMerge, merging.PushBranch):
        with pytest.raises(RefusedError, match="git was not found"):
            await project.call(request, env=nowhere)
    Tree(tmp_path, {}).hook("git", "echo git version 2.34.1", "bin")
    with pytest.raises(RefusedError, match=r"need git 2\.38"):
        await project.call(merging.MergeMember, env=nowhere)


async def test_without_a_repository_or_a_first_commit(empty_project):
    project = empty_project
    await project.add("bob", worktree=False)
    project.write("a", "a\n")
    assert await project.position("bob") == (None, None, None)
    with pytest.raises(RefusedError, match="not in a git repository"):
        await project.call(merging.PlanMerge, "bob")
    project.git("init", "--quiet")
    with pytest.raises(RefusedError, match="at least one commit"):
        await project.add("ada")
    assert (await project.call(merging.CommitFiles, "bob", files=["a"])).outcome == "done"
    assert project.subjects == ["Update a"]


async def test_work_reaches_its_target_while_the_user_is_on_a_branch_with_no_commit(project):
    project.ada.write("c", "c\n")
    project.git("switch", "--quiet", "--orphan", "fresh")
    assert await project.position() == ("golutra/ada", 0, 0)
    assert ((await project.merge()).branch, project.git("show", "main:c")) == ("main", "c")
    assert (project.git("branch", "--show-current"), (project.root / "c").exists()) == ("fresh", False)


async def test_with_a_detached_head(project):
    project.ada.write("c", "c\n")
    project.git("switch", "--quiet", "--detach")
    project.ada.git("switch", "--quiet", "--detach")
    assert ((await project.merge()).branch, project.subjects) == ("main", ["first"])
    await commit_is_refused(project, "No branch is checked out")

    (await project.add("cy")).write("d", "d\n")
    with pytest.raises(RefusedError, match="Choose the branch"):
        await project.merge("cy")
    assert (await project.merge("cy", into="main")).outcome == "done"
    assert project.git("ls-tree", "--name-only", "main").split() == [".gitignore", "a", "b", "c", "d"]


@pytest.mark.parametrize(("who", "operation"), [("user", "merge"), ("user", "cherry-pick"), ("ada", "rebase")])
async def test_while_git_is_in_the_middle_of_something(project, who, operation):
    project.git("branch", "other", project.ada.commit(b="ada\n"))
    project.commit(b="ann\n")
    tree, other = (project, "other") if who == "user" else (project.ada, "main")
    if who == "user":
        project.ada.git("reset", "--quiet", "--hard", "HEAD^")
        project.ada.write("c", "c\n")
    tree.git(operation, other, check=False)
    await refused(project, re.escape(f"A git {operation} is under way in {tree.root}"), operations=["merge"])
    if who == "user":
        await commit_is_refused(project, "under way")


async def test_a_merge_waits_for_the_rebase_of_its_target(project, monkeypatch):
    monkeypatch.setattr("golutra_py.work.merges.REBASE_POLL_S", 0.01)
    project.ada.write("c", "c\n")
    project.commit("second", b="ann\n")
    project.git("rebase", "--exec", "false", "HEAD^", check=False)
    merge = asyncio.create_task(project.merge(message="Add c"))
    await project.office.until(lambda: "waits for the rebase of main" in str(project.office.member("ada").detail))
    project.git("commit", "--quiet", "--amend", "-m", "reworded")
    project.git("rebase", "--continue")
    assert ((await merge).outcome, project.subjects, project.read("c")) == (
        "done",
        ["Add c", "reworded", "first"],
        "c\n",
    )


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/main.lock"])
async def test_a_stale_lock_is_named_and_left(project, monkeypatch, lock):
    monkeypatch.setattr("golutra_py.vcs.checkout.LOCK_LOOKS", 0)
    project.ada.write("b", "ada\n")
    project.ada.write("new/c", "c\n")
    project.write(f".git/{lock}", "")
    await refused(project, lock, operations=["merge"])
    (project.root / ".git" / lock).unlink()
    assert (await project.merge()).outcome == "done"


async def test_without_an_identity(project):
    project.ada.write("c", "c\n")
    project.git("config", "--global", "--unset", "user.email")
    await refused(project, "does not know who you are", operations=["merge"])


async def test_an_identity_that_depends_on_the_folder_is_used(project, tmp_path):
    (tmp_path / "work.config").write_text("[user]\nemail = work@example.com\n")
    project.git("config", "--global", f"includeIf.gitdir:{project.root}/.git.path", str(tmp_path / "work.config"))
    project.ada.write("c", "c\n")
    await project.merge()
    assert project.git("log", "-1", "--format=%ae %ce") == "work@example.com work@example.com"


@pytest.mark.parametrize("index", ["--no-sparse-index", "--sparse-index"])
async def test_in_a_sparse_checkout_nothing_outside_is_deleted(empty_project, index):
    project = empty_project
    project.init()
    project.commit(**{"in/x": "x\n", "out/y": "y\n"})
    project.git("sparse-checkout", "set", index, "in")
    ada = await project.add("ada")
    ada.write("in/x", "ada\n")
    ada.write("elsewhere/z", "z\n")
    project.commit("second", b="ann\n")
    assert (await project.call(merging.PlanMerge)).files == ["elsewhere/z", "in/x"]
    assert (await project.merge()).outcome == "done"
    assert project.git("show", "--name-status", "--format=").split() == ["A", "elsewhere/z", "M", "in/x"]
    assert ((project.root / "out").exists(), (ada.root / "out").exists()) == (False, False)
    assert (project.status, ada.status) == ([], [])


async def test_with_a_split_index(project):
    project.git("config", "core.splitIndex", "true")
    project.ada.commit(c="c\n")
    project.ada.write("d", "d\n")
    assert ((await project.merge()).outcome, project.ada.status) == ("done", [])


async def test_a_filter_like_lfs_stores_pointers_and_a_missing_one_stores_nothing(project, tmp_path):
    project.git("config", "filter.lfs.clean", f"cat > {tmp_path.as_posix()}/stored; echo pointer")
    project.git("config", "filter.lfs.smudge", f"cat > /dev/null; cat {tmp_path.as_posix()}/stored")
    project.git("config", "filter.lfs.required", "true")
    project.ada.write(".gitattributes", "*.bin filter=lfs\n")
    project.ada.write("big.bin", "content\n")
    await project.merge()
    assert (project.git("show", "HEAD:big.bin"), project.read("big.bin")) == ("pointer", "content\n")

    project.git("config", "filter.lfs.clean", "git-lfs-is-not-installed")
    project.ada.write("big.bin", "changed\n")
    await refused(project, "filter", operations=["merge"])


@pytest.mark.parametrize("autocrlf", ["true", "false"])
async def test_crlf_stays_and_its_markers_are_seen(project, autocrlf):
    project.git("config", "core.autocrlf", autocrlf)
    project.commit(dos="1\r\n2\r\n3\r\n4\r\n5\r\n")
    await project.update()
    project.ada.edit("dos", "1", "ada")
    project.commit(dos="1\r\n2\r\n3\r\n4\r\nann\r\n")
    await project.merge()
    assert project.read("dos") == "ada\r\n2\r\n3\r\n4\r\nann\r\n"
    project.ada.write("dos", "<<<<<<<\r\nada\r\n")
    assert (await project.merge()).files == ["dos"]


@posix_only
async def test_links_modes_odd_names_and_a_file_that_becomes_a_folder(project):
    ada = project.ada
    for name in ODD_NAMES:
        ada.write(name, "odd\n")
    (ada.root / "link").symlink_to("/nowhere")
    (ada.root / "a").chmod(0o755)
    (ada.root / "b").unlink()
    ada.write("b/inside", "inside\n")
    project.write("starry", "mine\n")
    assert (await project.merge()).outcome == "done"
    assert {project.read(name) for name in ODD_NAMES} == {"odd\n"}
    assert (str((project.root / "link").readlink()), os.access(project.root / "a", os.X_OK)) == ("/nowhere", True)
    assert (project.read("b/inside"), project.status, ada.status) == ("inside\n", ["?? starry"], [])

    shown = sorted(name.replace("\udce9", "\\xe9") for name in ODD_NAMES)
    for name in ODD_NAMES:
        ada.write(name, "ada\n")
        project.write(name, "ann\n")
    assert (await project.merge()).files == shown
    await project.add("bob", worktree=False)
    await project.call(merging.CommitFiles, "bob", files=shown)
    assert project.status == ["?? starry"]
    assert (await project.update()).conflicts == shown
    assert (await project.merge()).files == shown


async def test_ignored_files_in_a_folder_that_becomes_a_file_stay(project):
    project.commit(**{"folder/x": "x\n"})
    await project.update()
    project.ada.git("rm", "--quiet", "-r", "folder")
    project.ada.write("folder", "file\n")
    project.write("folder/mine.log", "mine\n")
    await refused(project, "folder", operations=["merge"])


@pytest.mark.parametrize("state", ["empty", "committed", "staged"])
async def test_a_nested_repository_is_not_merged_as_an_empty_folder(project, state):
    nested = Tree(project.ada.root / "vendor", project.env)
    nested.write("x", "x\n")
    nested.git("init", "--quiet")
    if state != "empty":
        nested.commit()
    if state == "staged":
        project.ada.git("add", "vendor")
    await refused(project, "repositories of their own.*\nvendor", operations=["merge"])


@pytest.mark.full
async def test_a_file_of_200_mb(project):
    with (project.ada.root / "huge").open("wb") as file:
        file.truncate(200 * 2**20)
    assert (await project.merge()).outcome == "done"
    assert (project.root / "huge").stat().st_size == 200 * 2**20


@posix_only
@pytest.mark.parametrize("step", ["update-index", "merge"])
async def test_on_a_full_disk_the_checkout_is_put_back(project, tmp_path, step):
    """One git command can write no file beyond a few KB, as when the disk runs out of room under it."""
    script = f"case \" $* \" in *' {step} '*) trap '' XFSZ; ulimit -f 16;; esac; exec /usr/bin/git \"$@\""
    Tree(tmp_path, {}).hook("git", script, "bin")
    for name, content in (("a", "small\n"), ("b", os.urandom(100_000)), ("new/large", os.urandom(100_000))):
        project.ada.write(name, content)
    project.write("mine", "mine\n")
    before = project.state(), project.ada.state()
    with pytest.raises(RefusedError, match="git said"):
        await project.call(merging.MergeMember, env=project.env | {"PATH": f"{tmp_path}/bin:/usr/bin:/bin"})
    assert (project.state(), project.ada.state()) == before
    assert (await project.merge()).outcome == "done"


async def test_nothing_is_merged_while_the_database_cannot_be_written(project):
    project.ada.write("c", "c\n")
    before = project.state(), project.ada.state()
    with project.office.full_disk(), pytest.raises(sqlite3.OperationalError):
        await project.merge()
    assert (project.state(), project.ada.state()) == before
    assert (await project.merge()).outcome == "done"


async def test_a_workspace_in_a_subfolder_names_files_from_there(empty_project):
    project = empty_project
    root = Tree(project.root.parent, project.env)
    root.git("init", "--quiet")
    root.commit(**{".gitignore": "data\nhome\n", "project/a": "a\n", "top": "top\n"})
    ada = await project.add("ada")
    for tree in (ada, project):
        tree.write("a", str(tree.root))
        tree.write("../top", str(tree.root))
    assert sorted((await project.merge()).files) == ["../top", "a"]
    root.git("restore", ".")
    await project.set_commands(check="ls")
    assert ((await project.merge()).check.output, await project.position()) == ("a", ("golutra/ada", 0, 0))
