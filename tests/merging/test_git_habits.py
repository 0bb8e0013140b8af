"""A project's hooks, filters, signing and settings work as they do for the user's own commits."""

import subprocess

import pytest

from golutra_py.protocol import changes, merging
from tests.merging.project import Tree

pytestmark = pytest.mark.slow


async def test_hooks_see_a_branch(project):
    project.hook("pre-commit", "git symbolic-ref --quiet HEAD")
    project.ada.write("new", "x\n")
    assert (await project.merge()).outcome == "done"


async def test_a_hook_publishes_no_commit_that_has_not_landed(project, tmp_path):
    project.git("clone", "--quiet", "--bare", ".", str(remote := tmp_path / "remote.git"))
    project.git("remote", "add", "origin", str(remote))
    project.hook("post-commit", "git push --quiet origin HEAD")
    project.ada.write("new", "x\n")
    assert (await project.merge()).outcome == "done"
    assert "new" not in project.git("--git-dir", str(remote), "log", "--all", "--name-only", "--format=")


@pytest.mark.parametrize("has_hook", [False, True])
@pytest.mark.parametrize("squash", [True, False])
async def test_every_commit_that_lasts_is_signed(project, tmp_path, squash, has_hook):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key := tmp_path / "key"], check=True)
    first = project.head
    for name, value in {"gpg.format": "ssh", "user.signingKey": key, "commit.gpgsign": "true"}.items():
        project.git("config", name, str(value))
    if has_hook:
        project.hook("pre-commit", "true")
    project.ada.commit(one="1\n")
    project.commit(c="c\n")
    await project.update()
    project.ada.write("two", "2\n")
    assert (await project.merge(squash=squash)).outcome == "done"
    commits = project.git("rev-list", "--branches", f"^{first}").split()
    assert commits
    assert [one for one in commits if "gpgsig " not in project.git("cat-file", "commit", one)] == []


async def test_no_setting_changes_what_is_parsed(project):
    settings = {
        "color.ui": "always",
        "column.ui": "always",
        "diff.noprefix": "true",
        "diff.relative": "true",
        "diff.external": "false",
        "diff.renames": "copies",
        "status.showUntrackedFiles": "no",
        "status.branch": "true",
        "log.showSignature": "true",
        "log.decorate": "full",
        "format.pretty": "oneline",
        "i18n.logOutputEncoding": "UTF-16",
        "merge.conflictStyle": "zdiff3",
    }
    project.ada.commit("Add é", é="x\n")
    project.ada.write("new", "x\n")
    for name, value in settings.items():
        project.git("config", name, value)
    plan = await project.call(merging.PlanMerge)
    assert (plan.files, plan.message, plan.branches) == (["new", "é"], "Add é", ["main"])
    assert (await project.merge()).outcome == "done"
    assert project.git("cat-file", "commit", "HEAD").endswith("\n\nAdd é")


async def test_a_hook_and_a_filter_that_need_a_prepared_folder_do_not_prevent_a_worktree(project):
    project.commit(**{".gitattributes": "secret filter=crypt\n", "secret": "locked\n", ".gitignore": "tool\nhooked\n"})
    project.git("config", "filter.crypt.smudge", "sh tool && sed s/locked/open/")
    project.git("config", "filter.crypt.clean", "sed s/open/locked/")
    project.git("config", "filter.crypt.required", "true")
    project.hook("post-checkout", "sh tool && touch hooked")
    await project.set_commands(setup="echo true > tool", check="grep -q open secret")
    bob = await project.add("bob")
    assert (bob.read("secret"), bob.read("hooked"), bob.status) == ("open\n", "", [])
    bob.write("new", "x\n")
    assert (await project.merge("bob")).outcome == "done"


async def test_review_shows_all_that_a_merge_takes_from_outside_the_workspace(empty_project):
    project = empty_project
    root = Tree(project.root.parent, project.env)
    root.git("init", "--quiet")
    root.commit(**{".gitignore": "data\nhome\n", "project/a": "a\n", "ci/deploy.sh": "true\n"})
    ada = await project.add("ada")
    ada.write("a", "new\n")
    ada.write("../ci/deploy.sh", "rm -rf /srv\n")
    scope = changes.Scope(kind="unmerged", member_id=project.office.member("ada").id)
    shown = await project.office.call(changes.ListChanges(scope=scope, with_patch=True))
    assert (sorted(one.path for one in shown.files), "+rm -rf /srv" in shown.patch) == (["../ci/deploy.sh", "a"], True)


async def test_work_can_go_into_another_branch_without_its_targets_commits(project):
    project.git("branch", "release")
    project.commit("unreleased", c="c\n")
    await project.update()
    project.ada.write("fix", "x\n")
    result = await project.merge(into="release", message="Fix it")
    assert (result.branch, project.git("diff", "--name-only", "main~", "release")) == ("release", "fix")
    assert project.subjects == ["unreleased", "first"]


async def test_work_that_is_no_longer_what_was_shown_is_not_merged(project):
    project.ada.write("seen", "x\n")
    plan = await project.call(merging.PlanMerge)
    project.ada.write("unseen", "x\n")
    assert ((await project.merge(tree=plan.tree)).outcome, project.subjects) == ("changed", ["first"])
