"""A task's work is the member's own, and goes to the branch that the task was for."""

import pytest

from golutra_py.protocol import merging, schedules, tasks

pytestmark = pytest.mark.slow


def merged_files(project, branch="HEAD"):
    return project.git("show", "--name-only", "--format=", branch).splitlines()


async def test_work_goes_to_its_target_after_the_user_has_changed_branch(project):
    project.git("branch", "release-1")
    project.commit("unreleased", c="c\n")
    project.does("ada", None)
    task_id = await project.add_task("Add a feature", "ada", merge=True)
    await project.has_prompts(1)
    project.git("checkout", "--quiet", "release-1")
    before = project.state()
    project.ada.write("feature", "x\n")
    project.office.runner("ada").finish("Done.")
    assert (await project.reaches(task_id, "done")).target == "main"
    assert project.state() == before
    assert project.git("log", "--format=%s", "main").splitlines() == ["Add a feature", "unreleased", "first"]


async def test_a_file_that_was_amended_away_does_not_come_back(project):
    project.commit("keys", **{"key.pem": "secret\n", "c": "c\n"})
    project.does("ada", {"one": "1\n"}, {"two": "2\n"})
    first = await project.add_task("One", "ada")
    await project.reaches(first, "review")
    project.git("rm", "--quiet", "key.pem")
    project.git("commit", "--quiet", "--amend", "--no-edit")
    await project.act(tasks.AcceptTask, first)
    await project.reaches(await project.add_task("Two", "ada", merge=True), "done")
    assert project.subjects == ["Two", "One", "keys", "first"]
    assert "key.pem" not in project.git("log", "--name-only", "--format=")


async def test_an_experiment_from_the_chat_is_set_aside_and_can_be_taken_in(project):
    project.ada.write("experiment", "x\n")
    project.does("ada", {"feature": "x\n"})
    task_id = await project.add_task("Add a feature", "ada")
    (attempt,) = (await project.reaches(task_id, "review")).attempts
    assert (attempt.files, project.git("show", f"{attempt.earlier_branch}:experiment")) == (1, "x")

    await project.act(tasks.TakeInEarlierWork, task_id)
    assert (await project.reaches(task_id, "review")).attempts[0].files == 2
    await project.act(tasks.AcceptTask, task_id)
    assert merged_files(project) == ["experiment", "feature"]


async def test_a_schedules_edit_during_review_is_not_the_tasks(project):
    office = project.office
    project.does("ada", {"feature": "x\n"}, {"report": "nightly\n"})
    task_id = await project.add_task("Add a feature", "ada")
    await project.reaches(task_id, "review")
    spec = schedules.ScheduleSpec(name="nightly", to="ada", text="Write the report", every="1h")
    await office.call(schedules.AddSchedule(workspace_id=office.workspace_id, spec=spec, env=project.env))
    await office.call(schedules.ControlSchedule(workspace_id=office.workspace_id, name="nightly", action="run"))
    await project.has_prompts(2)
    assert (await project.act(tasks.AcceptTask, task_id)).state == "done"
    assert merged_files(project) == ["feature"]
    (branch,) = project.git("branch", "--list", "golutra-aside/*", "--format=%(refname:short)").split()
    assert project.git("show", f"{branch}:report") == "nightly"


async def test_what_the_set_up_and_the_check_bring_is_not_work(project, tmp_path):
    project.commit("lock", **{"package-lock.json": "old\n"})
    (tmp_path / "modules").mkdir()
    await project.set_commands(
        setup=f"echo new > package-lock.json; ln -s {tmp_path}/modules node_modules", check="echo 1 > coverage.xml"
    )
    bob = await project.add("bob")
    project.does("bob", {"feature": "x\n"}, {"package-lock.json": "with a new dependency\n"})
    await project.reaches(await project.add_task("Add a feature", "bob", merge=True), "done")
    assert (merged_files(project), (bob.root / "node_modules").is_symlink()) == (["feature"], True)

    await project.set_commands(check="true")
    await project.reaches(await project.add_task("Add a dependency", "bob", merge=True), "done")
    assert merged_files(project) == ["package-lock.json"]


@pytest.mark.parametrize("is_committed", [False, True])
async def test_an_included_file_is_never_pushed(project, tmp_path, is_committed):
    project.git("clone", "--quiet", "--bare", ".", str(remote := tmp_path / "remote.git"))
    project.git("remote", "add", "origin", str(remote))
    project.commit("include", **{".worktreeinclude": ".env\n", ".env": "TOKEN=1\n"})
    bob = await project.add("bob")
    bob.write(".gitignore", "dist\n")
    if is_committed:
        bob.commit("all of it")
    assert (await project.call(merging.PushBranch, "bob")).outcome == "done"
    pushed = project.git("--git-dir", str(remote), "log", "--all", "--name-only", "--format=").split()
    assert (".env" in pushed, pushed.count(".gitignore"), bob.read(".env")) == (False, 2, "TOKEN=1\n")


async def test_a_task_waits_until_its_predecessors_work_in_the_users_folder_is_committed(project, monkeypatch):
    monkeypatch.setattr("golutra_py.board.watch.COMMIT_POLL_S", 0.02)
    await project.add("bob", worktree=False)
    project.does("bob", {"library": "x\n"})
    project.does("ada", {"app": "x\n"})
    first = await project.add_task("Library", "bob", merge=True)
    second = await project.add_task("App", "ada", after=[first], merge=True, check="test -e library")
    await project.office.until(lambda: project.task(second).held)
    assert ("library" in str(project.task(second).reason), project.prompts()) == (True, [])
    project.commit("the library")
    await project.reaches(second, "done")
    assert project.subjects == ["App", "the library", "first"]


async def test_the_agent_writes_the_commit_message_and_the_user_can_change_it(project):
    project.commit("feat: add c", c="c\n")
    project.does("ada", None, None)
    for number, (edited, subject) in enumerate([("", "feat: add it"), ("feat: mine", "feat: mine")], 1):
        task_id = await project.add_task("Add it", "ada")
        assert "feat: add c" in await project.has_prompts(number)
        project.ada.write(f"new-{number}", "x\n")
        project.office.runner("ada").finish("Done.\n\n```commit\nfeat: add it\n```")
        assert (await project.reaches(task_id, "review")).attempts[0].commit_message == "feat: add it"
        await project.office.call(tasks.AcceptTask(task_id=task_id, message=edited))
        assert project.subjects[0] == subject


async def test_a_hook_that_refuses_the_message_costs_one_turn_and_no_try(project):
    project.hook("commit-msg", "grep -q '^PROJ-1 ' \"$1\" || { echo 'name the ticket PROJ-1'; exit 1; }")

    def answers(prompt):
        project.ada.write("new", "x\n")
        return "```commit\nPROJ-1 Add it\n```" if "name the ticket" in prompt else "Done."

    project.office.runner("ada").answers = answers
    task = await project.reaches(await project.add_task("Add it", "ada", merge=True), "done")
    assert (project.subjects[0], len(project.prompts()), task.attempts[0].sent_back) == ("PROJ-1 Add it", 2, 0)
