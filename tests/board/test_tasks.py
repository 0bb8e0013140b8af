import pytest

from golutra_py.agents.observations import JobStarted, Outcome
from golutra_py.protocol import merging, requests, tasks
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import BackgroundJob


async def test_a_task_is_delivered_checked_reviewed_and_merged(project):
    project.commit("newer", c="c\n")
    project.does("ada", {"new": "one\ntwo\n"})
    task_id = await project.add_task("Add a file", "ada", body="With **two** lines.")
    task = await project.reaches(task_id, "review")
    assert "[golutra-py]: **Task 1: Add a file**\n\nWith **two** lines." in project.prompts()[0]
    assert project.ada.read("c") == "c\n"
    assert [(one.member, one.passed, one.files, one.added, one.removed) for one in task.attempts] == [
        ("ada", True, 1, 2, 0)
    ]
    assert task.needs_you
    assert project.subjects == ["newer", "first"]

    task = await project.act(tasks.AcceptTask, task_id)
    assert (task.state, task.attempts[0].new_commit) == ("done", project.head)
    assert (project.subjects[0], project.read("new")) == ("Add a file", "one\ntwo\n")


@pytest.mark.parametrize(("own_check", "state"), [(None, "done"), ("true", "review")])
async def test_a_merge_from_the_members_header_ends_its_task_if_that_ran_the_tasks_check(project, own_check, state):
    project.does("ada", {"new": "x"})
    task_id = await project.add_task("Add a file", "ada", check=own_check)
    await project.reaches(task_id, "review")
    assert (await project.call(merging.PlanMerge, "ada")).message == "Add a file"
    assert (await project.merge()).outcome == "done"
    assert project.task(task_id).state == state


async def test_a_failing_check_goes_back_with_its_output_until_it_passes(project):
    project.does("ada", {"broken": "", "new": "x"}, {"broken": None})
    task = await project.reaches(await project.add_task("Fix it", "ada", merge=True), "done")
    assert "exit code 3" in project.prompts()[1]
    assert "```text\nit is broken\n```" in project.prompts()[1]
    assert (task.attempts[0].sent_back, project.git("show", "--name-only", "--format=")) == (1, "new")


async def test_after_three_times_it_has_failed_and_the_next_task_does_not_inherit_its_work(project):
    project.does("ada", {"broken": ""}, {}, {}, {}, {"other": "x"})
    first, second = [await project.add_task(title, "ada", merge=True) for title in ("Hard", "Easy")]
    await project.reaches(second, "done")
    failed = project.task(first)
    assert (failed.state, failed.attempts[0].passed, failed.attempts[0].output) == ("failed", False, "it is broken")
    assert sum("Task 1 is not finished" in prompt for prompt in project.prompts()) == 3
    assert project.git("show", "--name-only", "--format=") == "other"
    assert "broken" in project.git("ls-tree", "--name-only", failed.attempts[0].aside_branch)

    await project.act(tasks.RetryTask, first)
    assert failed.attempts[0].aside_branch in await project.has_prompts(6)


async def test_dependants_and_a_members_next_task_start_only_after_the_merge(project):
    bob = await project.add("bob")
    project.does("ada", {"base": "x"})
    first = await project.add_task("Base", "ada")
    dependant, later = await project.add_task("On top", "bob", after=[first]), await project.add_task("Later", "ada")
    await project.reaches(first, "review")
    assert [project.task(one).state for one in (dependant, later)] == ["waiting", "todo"]
    await project.act(tasks.AcceptTask, first)
    await project.reaches(dependant, "review")
    await project.reaches(later, "review")
    assert bob.read("base") == "x"


async def test_a_cycle_is_refused_and_a_cancelled_task_is_named_by_those_that_wait(project):
    first = await project.add_task("One")
    second = await project.add_task("Two", after=[first])
    third = await project.add_task("Three", after=[second])
    for after in (first, third):
        with pytest.raises(RefusedError, match="cycle"):
            await project.office.call(tasks.EditTask(task_id=first, spec=tasks.TaskSpec(title="One", after=[after])))
    await project.act(tasks.CancelTask, first)
    assert str(project.task(second).reason) == "It waits for task 1, which was cancelled."
    await project.act(tasks.RetryTask, first)
    assert (project.task(second).state, project.task(second).reason) == ("waiting", None)


@pytest.mark.parametrize(
    ("title", "names", "spec", "message"),
    [
        (" \n\x1b", [], {}, "needs a title"),
        ("x", [], {"after": [9]}, "no task 9"),
        ("x", [], {"after": [2**70]}, "no task"),
        ("x", ["sh"], {}, "is a shell"),
        ("x", ["ada", "cy"], {}, "cy has none"),
    ],
)
async def test_a_task_that_could_not_be_done_is_refused(project, title, names, spec, message):
    await project.add("sh", cli="shell", worktree=False)
    await project.add("cy", worktree=False)
    with pytest.raises(RefusedError, match=message):
        await project.add_task(title, *names, **spec)
    assert project.office.count("tasks") == 0


async def test_the_check_waits_for_hand_offs_and_background_work(project):
    office = project.office
    await project.add("bob", answers=None)
    project.does("ada", None, None)
    task_id = await project.add_task("Fix it", "ada")
    await project.has_prompts(1)
    office.runner("ada").finish("@bob look")
    await project.has_prompts(1, "bob")
    assert project.task(task_id).attempts[0].state == "working"
    office.runner("bob").finish("Fine.")
    await project.has_prompts(2)
    office.runner("ada").report(JobStarted(BackgroundJob(id="w", kind="agent", description="Tests")))
    office.runner("ada").finish("Started.")
    await office.rest()
    assert project.task(task_id).attempts[0].state == "working"
    office.runner("ada").report_on("w", "All done.")
    await project.reaches(task_id, "review")


@pytest.mark.parametrize(
    ("how", "reason"),
    [("dies", "The program exited"), ("errs", "overloaded"), ("removed", "was removed"), ("blocked", "No key")],
)
async def test_a_member_that_cannot_go_on_gives_the_task_back(project, how, reason):
    office = project.office
    project.does("ada", None)
    task_id = await project.add_task("Fix it", "ada")
    await project.has_prompts(1)
    match how:
        case "dies":
            office.runner("ada").die()
        case "errs":
            office.runner("ada").finish(outcome=Outcome.ERROR, detail="overloaded")
        case "removed":
            await office.control("ada", "remove")
        case "blocked":
            await project.tool("ada", "update_task", id=task_id, blocked=True, note="No key")
    task = await project.reaches(task_id, "todo")
    assert (task.members, task.needs_you) == ([], True)
    assert reason in str(task.reason)
    await project.add("bob")
    await project.tool("bob", "claim_task", id=task_id)
    assert (await project.reaches(task_id, "review")).members == ["bob"]


async def test_stop_all_holds_the_board_until_it_is_resumed(project):
    office = project.office
    project.does("ada", None, {}, {"two": "x"})
    first, second = [await project.add_task(title, "ada", merge=True) for title in ("One", "Two")]
    await project.has_prompts(1)
    project.ada.write("half", "x")
    await office.call(requests.StopAll(workspace_id=office.workspace_id))
    await office.until(lambda: not office.engine.board.is_active)
    assert [(project.task(one).state, project.task(one).held) for one in (first, second)] == [("todo", True)] * 2
    assert len(project.prompts()) == 1

    await office.call(tasks.ResumeBoard(workspace_id=office.workspace_id))
    await project.reaches(second, "done")
    assert "still in your folder" in project.prompts()[1]
    assert project.read("half") == "x"


@pytest.mark.parametrize("stage", ["working", "checking"])
async def test_cancelling_ends_the_turn_or_the_check(project, stage):
    project.does("ada", None if stage == "working" else {"new": "x"})
    task_id = await project.add_task("Fix it", "ada", check="cat")
    terminal = await project.checking() if stage == "checking" else await project.has_prompts(1)
    assert (await project.act(tasks.CancelTask, task_id)).state == "cancelled"
    await project.office.until(
        lambda: not project.office.engine.board.is_active and not project.office.member("ada").busy
    )
    assert stage == "working" or not terminal.alive
    assert project.task(task_id).state == "cancelled"


async def test_a_conflict_at_the_merge_goes_back_to_the_member(project):
    project.does("ada", {"b": "ada\n"}, {"b": "both\n"})
    task_id = await project.add_task("Change b", "ada")
    await project.reaches(task_id, "review")
    project.commit("mine", b="ann\n")
    assert (await project.act(tasks.AcceptTask, task_id)).state == "doing"
    await project.reaches(task_id, "review")
    assert "conflicts in these files" in project.prompts()[1]
    assert (await project.act(tasks.AcceptTask, task_id)).state == "done"
    assert project.read("b") == "both\n"


async def test_the_users_uncommitted_work_turns_a_merge_into_a_review(project):
    project.write("b", "mine\n")
    project.does("ada", {"b": "ada\n"})
    task = await project.reaches(await project.add_task("Change b", "ada", merge=True), "review")
    assert (task.reason.name, task.reason.detail, project.read("b")) == ("in_the_way", "b", "mine\n")


async def test_a_repository_that_is_not_at_rest_holds_the_task_and_says_why(project):
    project.git("switch", "--quiet", "--detach")
    task_id = await project.add_task("Fix it", "ada")
    await project.office.until(lambda: project.task(task_id).held)
    assert "No branch is checked out" in str(project.task(task_id).reason)
    assert project.prompts() == []


async def test_a_member_without_a_worktree_is_checked_in_the_workspace(project):
    await project.add("cy", worktree=False)
    project.does("cy", {"broken": ""}, {"broken": None, "new": "x"})
    task = await project.reaches(await project.add_task("Fix it", "cy", merge=True), "done")
    assert (task.attempts[0].sent_back, task.attempts[0].added, project.status) == (1, None, ["?? new"])


async def test_do_not_disturb_keeps_a_task_back(project):
    await project.office.call(requests.SetDnd(member_id=project.office.member("ada").id, on=True))
    task_id = await project.add_task("Fix it", "ada")
    await project.office.rest()
    assert project.prompts() == []
    await project.office.call(requests.SetDnd(member_id=project.office.member("ada").id, on=False))
    await project.reaches(task_id, "review")


async def test_best_of_three_starts_from_one_commit_and_keeps_the_losers(project):
    await project.add("bob")
    await project.add("cy")
    project.bob.write("earlier", "from a chat")
    project.commit("newer", c="c\n")
    project.does("ada", {"new": "a\n" * 5})
    project.does("bob", {"new": "b\n"})
    project.does("cy", {"broken": ""})
    task_id = await project.add_task("Try it", "ada", "bob", "cy")
    task = await project.reaches(task_id, "review")
    assert {one.old_commit for one in task.attempts} == {project.head}
    ranked = [(one.member, one.passed, one.added) for one in tasks.best_first(task.attempts)]
    assert ranked == [("ada", True, 5), ("bob", True, 1), ("cy", False, 0)]
    assert [tasks.rank_of(one, task.attempts) for one in task.attempts] == [1, 1, 3]
    with pytest.raises(RefusedError, match="Name one of: ada, bob"):
        await project.act(tasks.AcceptTask, task_id)
    with pytest.raises(RefusedError, match="no such attempt"):
        await project.act(tasks.AcceptTask, task_id, "cy")

    assert (await project.act(tasks.AcceptTask, task_id, "bob")).state == "done"
    await project.office.until(lambda: not project.office.engine.board.is_active)
    assert (project.read("new"), project.ada.read("new"), project.cy.status) == ("b\n", "b\n", [])
    assert project.git("show", f"{project.task(task_id).attempts[0].aside_branch}:new") == "a\na\na\na\na"
    earlier = project.git("branch", "--list", "--format=%(refname:short)", "golutra-aside/bob-*")
    assert project.git("show", f"{earlier}:earlier") == "from a chat"


async def test_with_merge_the_best_attempt_is_merged(project):
    await project.add("bob")
    project.does("ada", {})
    project.does("bob", {"new": "b\n"})
    await project.reaches(await project.add_task("Try it", "ada", "bob", merge=True), "done")
    assert project.read("new") == "b\n"


@pytest.mark.parametrize("stage", ["preparing", "working", "checking", "merging"])
async def test_after_a_kill_a_task_goes_on_and_is_not_delivered_again(project, stage):
    project.does("ada", None if stage == "working" else {"new": "x"})
    task_id = await project.add_task("Fix it", "ada", merge=True)
    await project.office.until(lambda: [one.state for one in project.task(task_id).attempts] == [stage])
    if stage == "working":
        await project.has_prompts(1)
    await project.restart_engine()
    project.does("ada", {"new": "x"})
    await project.reaches(task_id, "done")
    said = [message.text for message in project.office.history("ada") if message.deliveries]
    assert [text.startswith("**Task") for text in said] == ([True, False] if stage == "working" else [True])
    assert project.subjects == ["Fix it", "first"]


async def test_a_request_sent_twice_adds_one_task_and_tasks_can_be_reordered(project):
    office = project.office
    request = tasks.AddTask(workspace_id=office.workspace_id, spec=tasks.TaskSpec(title="One"))
    assert (await office.call(request)).id == (await office.call(request)).id
    await office.call(tasks.MoveTask(task_id=await project.add_task("Two"), before_id=1))
    assert [one.title for one in await office.call(tasks.ListTasks(workspace_id=office.workspace_id))] == ["Two", "One"]


@pytest.mark.parametrize("way_on", ["sign in", "cancel"])
async def test_a_task_waits_for_a_sign_in_that_has_expired(project, office, way_on):
    project.does("ada", None, {"new": "new\n"})
    task = await project.add_task("Fix it", "ada")
    await project.has_prompts(1)
    office.runner("ada").finish(outcome=Outcome.SIGNED_OUT, detail="401")
    await office.rest()
    assert (project.task(task).state, office.member("ada").status) == ("doing", "needs_you")
    if way_on == "cancel":
        await project.act(tasks.CancelTask, task)
        await project.reaches(task, "cancelled")
        await office.until(lambda: office.member("ada").status == "online")
        assert len(project.prompts()) == 1
    else:
        await office.control("ada", "restart")
        assert [one.state for one in (await project.reaches(task, "review")).attempts] == ["passed"]
