"""Merge and Update, on real git."""

import asyncio

import pytest

from golutra_py.protocol import changes, merging
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.tools import Arguments
from golutra_py.server.tool_team import list_team
from golutra_py.shells.agent import Agent


async def test_committed_and_uncommitted_work_is_squashed_and_the_member_goes_on_from_it(project):
    ada = project.ada
    ada.commit("Add c\n\nIt was missing.", c="c\n")
    ada.commit("Add d", d="d\n")
    ada.edit("a", "line 1\n", "ada\n")
    ada.write("new/e", "e\n")
    project.edit("a", "line 20\n", "ann\n")
    project.commit("second")
    assert await project.position() == ("golutra/ada", 2, 1)
    plan = await project.call(merging.PlanMerge)
    assert (plan.target, plan.files) == ("main", ["a", "c", "d", "new/e"])

    result = await project.merge()
    assert (result.outcome, result.commit, result.check) == ("done", project.head, None)
    assert project.subjects == ["Add c", "second", "first"]
    assert project.git("log", "-1", "--format=%an %ce %B") == "Ann ann@example.com Add c\n\nIt was missing.\n\n- Add d"
    assert project.read("a").split()[0::37] == ["ada", "ann"]
    assert (ada.head, ada.status, project.status) == (project.head, [], [])
    assert (project.office.member("ada").ahead, project.office.member("ada").behind) == (0, 0)
    assert (
        project.office.history("ada")[-1].text_or_notice == f"ada's work was merged into main as {result.commit[:7]}."
    )

    assert (await project.merge()).outcome == "nothing"
    ada.edit("a", "ada\n", "again\n")
    assert (await project.merge(message="# Once more")).outcome == "done"
    assert project.subjects[:2] == ["# Once more", "Add c"]


@pytest.mark.parametrize("user_moved", [False, True])
async def test_without_squash_the_members_commits_stay_under_a_merge_commit(project, user_moved):
    own = project.ada.commit("Add c", c="c\n")
    project.ada.write("d", "d\n")
    before = project.commit("second", e="e\n") if user_moved else project.head
    await project.merge(squash=False, message="Take it")
    assert project.git("rev-parse", "HEAD^1") == before
    assert own in project.git("rev-list", "HEAD^2")
    assert (project.read("d"), project.ada.head, project.ada.status) == ("d\n", project.head, [])


async def test_the_users_staged_and_unstaged_work_stays_whatever_their_settings(project):
    for setting in (("merge.autoStash", "true"), ("merge.ff", "false"), ("branch.main.mergeOptions", "--squash")):
        project.git("config", *setting)
    project.write("b", "staged\n")
    project.git("add", "b")
    project.write("b", "staged\nand not\n")
    project.write("notes", "mine\n")
    project.ada.edit("a", "line 1\n", "ada\n")
    assert (await project.merge()).outcome == "done"
    assert project.status == ["MM b", "?? notes"]
    assert (project.git("show", ":b"), project.read("b")) == ("staged", "staged\nand not\n")
    assert project.git("show", "--name-only", "--format=") == "a"


async def test_the_users_work_in_the_same_files_refuses_the_merge_by_name(project):
    ada = project.ada
    for path in ("a", "b", "new", "folder/inside", "kept.log", "free"):
        ada.write(path, "ada\n")
    ada.git("add", "--force", "kept.log")
    for path in ("a", "b", "new", "folder", "kept.log", "other"):
        project.write(path, "ann\n")
    project.git("add", "b")
    before = project.state(), ada.state()
    result = await project.merge()
    assert (result.outcome, result.files) == ("in_the_way", ["a", "b", "folder", "kept.log", "new"])
    assert (project.state(), ada.state()) == before


async def test_the_check_runs_on_the_merged_result_and_a_failure_goes_to_the_member(project):
    project.ada.write("c", "c\n")
    project.commit("second", forbids="c\n")
    await project.set_commands(check='if [ -e "$(cat forbids)" ]; then printf "\\033[31mno c\\033[m\\n"; exit 3; fi')
    before = project.state()
    result = await project.merge()
    assert (result.outcome, result.check.exit_code, result.check.output) == ("check_failed", 3, "no c")
    assert (project.state(), project.ada.status) == (before, ["?? c"])

    await project.call(merging.SendMergeProblem, problem=result)
    prompts = project.office.runner("ada").prompts
    await project.office.until(lambda: prompts)
    assert "exit code 3:\n\n```text\nno c\n```" in prompts[0]
    (project.ada.root / "c").rename(project.ada.root / "d")
    assert (await project.merge()).check.exit_code == 0


async def test_a_checks_output_is_bounded_and_what_it_leaves_behind_is_not_merged(project):
    project.ada.write("c", "c\n")
    await project.set_commands(check="seq 30000; touch leftover")
    result = await project.merge()
    assert (len(result.check.output) <= 16_000, result.check.output[-5:]) == (True, "30000")
    assert (project.git("show", "--name-only", "--format="), project.ada.status) == ("c", [])


async def test_a_check_can_be_watched_answered_and_cancelled(project):
    project.ada.write("c", "c\n")
    await project.set_commands(check="read answer")
    merge = asyncio.create_task(project.merge())
    terminal = await project.checking()
    with pytest.raises(RefusedError, match="being checked"):
        await project.merge()
    with pytest.raises(RefusedError, match="being checked"):
        await project.office.control("ada", "remove")
    await project.office.call(merging.CancelMerge(member_id=project.office.member("ada").id))
    assert ((await merge).outcome, terminal.alive, project.subjects) == ("cancelled", False, ["first"])
    assert project.office.member("ada").merge_stage is None

    merge = asyncio.create_task(project.merge())
    (await project.checking()).type(b"yes\r")
    assert (await merge).outcome == "done"


async def test_a_commit_by_the_user_during_the_check_makes_it_run_again(project):
    outside = await project.outside()
    project.ada.write("c", "c\n")
    await project.set_commands(check=f"ls >> {outside.as_posix()}/seen; [ -e late ] || read answer")
    merge = asyncio.create_task(project.merge(message="Add c"))
    terminal = await project.checking()
    project.commit("second", late="late\n")
    terminal.type(b"\r")
    assert (await merge).outcome == "done"
    assert project.subjects == ["Add c", "second", "first"]
    assert (outside / "seen").read_text().split() == ["a", "b", "c", "a", "b", "c", "late"]


async def test_an_edit_by_the_user_during_the_check_is_kept(project):
    project.ada.write("b", "ada\n")
    await project.set_commands(check="read answer")
    merge = asyncio.create_task(project.merge())
    terminal = await project.checking()
    project.write("b", "ann\n")
    terminal.type(b"\r")
    assert ((await merge).files, project.read("b"), project.subjects) == (["b"], "ann\n", ["first"])


async def test_merges_happen_one_at_a_time(project):
    outside = await project.outside()
    names = ["ada", "bob", "cy"]
    for name in names:
        (project.ada if name == "ada" else await project.add(name)).write(name, name)
    await project.set_commands(check=f"ls | wc -l >> {outside.as_posix()}/seen")
    results = await asyncio.gather(*(project.merge(name) for name in names))
    assert [result.outcome for result in results] == ["done"] * 3
    assert (outside / "seen").read_text().split() == ["3", "4", "5"]


async def test_conflicts_go_to_the_members_worktree_and_markers_are_never_merged(project):
    ada = project.ada
    ada.edit("a", "line 5\n", "ada\n")
    project.edit("a", "line 5\n", "ann\n")
    project.commit("second")
    before = project.state(), ada.state()
    result = await project.merge()
    assert (result.outcome, result.files, project.state(), ada.state()) == ("conflicts", ["a"], *before)

    message = await project.call(merging.SendMergeProblem, problem=result)
    assert "```text\na\n```" in message.text
    assert ("<<<<<<< " in ada.read("a"), project.state()) == (True, before[0])
    assert (await project.merge()).files == ["a"]
    ada.commit("With markers")
    assert ((await project.merge()).files, project.state()) == (["a"], before[0])

    ada.write("a", project.read("a").replace("ann\n", "both\n"))
    assert (await project.merge()).outcome == "done"
    assert "line 4\nboth\nline 6" in project.read("a")


@pytest.mark.parametrize("squash", [True, False])
async def test_a_resolution_need_not_be_staged_but_a_conflict_without_markers_must_be_decided(project, squash):
    ada = project.ada
    ada.commit(a="ada\n", b="ada\n", picture=b"\0ada")
    (project.root / "b").unlink()
    project.commit("second", a="ann\n", picture=b"\0ann")
    assert (await project.update()).model_dump() == {"updated": False, "conflicts": ["a", "b", "picture"]}
    ada.write("a", "ada\n")
    assert (await project.merge()).files == ["b", "picture"]
    ada.git("add", "b")
    ada.write("picture", b"\0both")
    project.commit("third", c="c\n")
    assert (await project.merge(squash=squash)).outcome == "done"
    assert [project.read(name) for name in ("a", "b", "picture")] == ["ada\n", "ada\n", "\0both"]
    assert (ada.head, ada.status, ada.git("rev-parse", "-q", "--verify", "MERGE_HEAD", check=False)) == (
        project.head,
        [],
        "",
    )


async def test_markers_that_the_project_already_has_stop_nothing(project):
    project.commit("second", sample="<<<<<<< ours\n=======\n>>>>>>> theirs\n")
    await project.update()
    project.ada.edit("sample", "ours", "mine")
    project.ada.write("title.rst", "Heading\n=======\n")
    assert (await project.merge()).outcome == "done"


@pytest.mark.parametrize("has_commits", [False, True])
async def test_update_brings_the_branch_in_and_forces_no_commit(project, has_commits):
    ada = project.ada
    if has_commits:
        ada.commit("own", c="c\n")
    ada.edit("a", "line 1\n", "ada\n")
    ada.write("new", "new\n")
    ada.write("forced.log", "log\n")
    ada.git("add", "--force", "forced.log")
    project.edit("a", "line 20\n", "ann\n")
    project.commit("second")
    assert (await project.update()).updated
    assert ada.status == [" M a", "A  forced.log", "?? new"]
    assert ada.read("a").split()[0::37] == ["ada", "ann"]
    assert await project.position() == ("golutra/ada", 2 * has_commits, 0)
    before = ada.state()
    assert ((await project.update()).updated, ada.state()) == (True, before)


async def test_update_overwrites_no_ignored_file(project):
    project.ada.write("x.log", "ada\n")
    project.write("x.log", "ann\n")
    project.git("add", "--force", "x.log")
    project.commit()
    with pytest.raises(RefusedError, match=r"ignored files.*\nx\.log"):
        await project.update()
    assert project.ada.read("x.log") == "ada\n"


async def test_the_users_hooks_run_and_not_those_that_the_member_wrote(project):
    project.git("config", "core.hooksPath", "hooks")
    project.hook("pre-commit", "if git diff --cached | grep -q '^+TODO'; then echo No TODO; exit 1; fi", "hooks")
    project.hook("commit-msg", 'echo "Seen-by: hook" >> "$1"', "hooks")
    project.write(".git/info/exclude", "hooks\n")
    for hook in ("pre-commit", "post-merge", "post-index-change"):
        project.ada.hook(hook, "touch ran", "hooks")
    project.ada.write("c", "TODO\n")
    before = project.state(), project.ada.state()
    result = await project.merge()
    assert (result.outcome, result.reason.detail) == ("commit_refused", "No TODO")
    assert (project.state(), project.ada.state()) == before
    assert "No TODO" in (await project.call(merging.SendMergeProblem, problem=result)).text

    project.ada.write("c", "done\n")
    project.commit("second", b="ann\n")
    await project.merge(message="Add c")
    assert project.git("log", "-1", "--format=%B") == "Add c\nSeen-by: hook"
    assert not (project.ada.root / "ran").exists()


async def test_what_a_formatting_hook_stages_is_merged(project):
    script = "git stash create && for f in $(git diff --cached --name-only); do echo tidy > $f; git add $f; done"
    project.hook("pre-commit", script)
    project.ada.write("c", "untidy\n")
    await project.merge()
    assert (project.read("c"), project.ada.read("c"), project.ada.status, project.status) == (
        "tidy\n",
        "tidy\n",
        [],
        [],
    )


async def test_a_branch_that_is_not_ours_keeps_its_commits(project):
    project.ada.git("switch", "--quiet", "--create", "feature")
    own = project.ada.commit(c="c\n")
    await project.merge()
    assert (own in project.git("rev-list", "feature"), project.ada.status) == (True, [])
    assert (await project.merge()).outcome == "nothing"


async def test_a_member_without_a_worktree_has_nothing_to_merge(project):
    await project.add("bob", worktree=False)
    with pytest.raises(RefusedError, match="bob has no worktree"):
        await project.merge("bob")


async def test_a_merge_waits_for_the_turn_and_the_next_message_waits_for_the_merge(project):
    office, runner = project.office, project.office.runner("ada")
    runner.answers = lambda prompt: None
    await office.send("ada", "first")
    await office.until(lambda: runner.prompts)
    await project.set_commands(check="read answer")
    merge = asyncio.create_task(project.merge())
    await office.until(lambda: office.member("ada").merge_stage == "waiting")
    await office.send("ada", "second")
    project.ada.write("c", "written late\n")
    runner.finish("done")
    terminal = await project.checking()
    assert len(runner.prompts) == 1
    terminal.type(b"\r")
    assert ((await merge).outcome, project.read("c")) == ("done", "written late\n")
    await office.until(lambda: len(runner.prompts) == 2)


async def test_teammates_learn_each_others_folder_and_branch(project):
    await project.add("bob", worktree=False)
    roster = await list_team(project.office.engine, Arguments(), Agent("bob", project.office.member("bob").id))
    assert [(one.folder, one.branch) for one in roster.members] == [
        (str(project.ada.root), "golutra/ada"),
        (str(project.root), None),
    ]


async def test_a_merge_resolves_the_sent_comments_and_keeps_the_drafts(project, office):
    project.ada.write("b", "new\n")
    await office.call(changes.AddComment(member_id=1, path="b", line=1, text="Sent"))
    await project.call(changes.SendComments)
    await office.call(changes.AddComment(member_id=1, path="b", line=1, text="Draft"))
    assert (await project.merge()).outcome == "done"
    assert [one.text for one in await office.call(changes.ListComments(member_id=1))] == ["Draft"]
