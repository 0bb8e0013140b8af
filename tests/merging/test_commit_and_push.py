"""Commit for a member without a worktree, and pushing to a bare repository on this disk."""

import pytest

from golutra_py.protocol import merging
from golutra_py.protocol.acts import Act
from golutra_py.protocol.errors import RefusedError
from tests.merging.project import Tree
from tests.rig.systems import posix_only

pytestmark = pytest.mark.slow


@pytest.fixture
def remote(project, tmp_path):
    remote = Tree(tmp_path / "remote.git", project.env)
    project.git("clone", "--quiet", "--bare", ".", str(remote.root))
    project.git("remote", "add", "origin", str(remote.root))
    return remote


async def test_commit_takes_only_the_chosen_files_and_a_refusal_changes_nothing(project):
    await project.add("bob", worktree=False)
    (project.root / "a").unlink()
    project.write("new", "new\n")
    project.write("b", "staged\n")
    project.git("add", "b")
    assert (await project.call(merging.PlanMerge, "bob")).files == ["a", "b", "new"]
    project.hook("pre-commit", "echo Not today; exit 1")
    before = project.state()
    result = await project.call(merging.CommitFiles, "bob", files=["a", "new"])
    assert (result.outcome, result.reason.detail, project.state()) == ("commit_refused", "Not today", before)

    project.hook("pre-commit", "true")
    result = await project.call(merging.CommitFiles, "bob", files=["a", "new", "../outside"], message="Bob's")
    assert (result.commit, project.subjects[0], project.status) == (project.head, "Bob's", ["M  b"])
    project.write("new", "<<<<<<< ours\n")
    with pytest.raises(RefusedError, match="conflict markers:\nnew"):
        await project.call(merging.CommitFiles, "bob", files=["new"])


async def test_push_commits_what_is_uncommitted_and_leaves_the_workspace_alone(project, remote):
    remote.hook("post-receive", "echo Open one at https://forge.example/new/ada", "hooks")
    project.ada.write("c", "c\n")
    before = project.state()
    result = await project.call(merging.PushBranch, message="Add c")
    assert (result.address, project.state()) == ("https://forge.example/new/ada", before)
    assert remote.git("log", "--format=%H %s", "main..golutra/ada") == f"{project.ada.head} Add c"

    project.ada.git("commit", "--quiet", "--amend", "-m", "Rewritten")
    with pytest.raises(RefusedError, match=r"(?s)could not be pushed.*rejected"):
        await project.call(merging.PushBranch)
    assert remote.git("rev-parse", "golutra/ada") == result.commit


@posix_only
async def test_gh_opens_the_pull_request(project, remote, tmp_path):
    """A script stands in for `gh`, which needs an account."""
    programs, env = Tree(tmp_path, {}), project.env | {"PATH": f"{tmp_path}/bin:{project.env['PATH']}"}
    programs.hook("gh", f'printf "%s|" "$@" > {tmp_path}/arguments; echo https://forge.example/r/pull/7', "bin")
    project.ada.write("c", "c\n")
    result = await project.call(merging.PushBranch, message="-Add c\n\n$(why)", env=env)
    assert result.address == "https://forge.example/r/pull/7"
    assert programs.read("arguments") == "pr|create|--head=golutra/ada|--base=main|--title=-Add c|--body=$(why)|"

    programs.hook("gh", "echo Please log in; exit 4", "bin")
    with pytest.raises(RefusedError, match=r"was pushed, but gh.*\nPlease log in"):
        await project.call(merging.PushBranch, env=env)


async def test_push_needs_a_remote_and_takes_no_markers(project, tmp_path):
    project.ada.write("c", ">>>>>>> main\n")
    with pytest.raises(RefusedError, match="no remote"):
        await project.call(merging.PushBranch)
    project.git("remote", "add", "origin", str(tmp_path / "nowhere"))
    assert (await project.call(merging.PushBranch)).files == ["c"]


async def test_commit_suggests_the_files_that_the_members_turns_changed(project, monkeypatch):
    office = project.office
    await project.add("bob", worktree=False)
    office.runner("bob").answers = lambda prompt: project.write("by-bob", "bob\n")
    project.write("mine", "mine\n")
    await office.send("bob", "write", env=project.env)
    office.runner("bob").finish("done", acts=(Act(writes=("by-bob",)),))
    await office.until(lambda: office.history("bob")[-1].changes)
    plan = await project.call(merging.PlanMerge, "bob")
    assert (plan.files, plan.own_files, plan.message) == (["by-bob", "mine"], ["by-bob"], "Update by-bob")
