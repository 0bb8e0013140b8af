"""The user, the agent and colleagues go on working while a pull request is open."""

import pytest

from golutra_py.protocol import requests, tasks
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase, phrase_of

pytestmark = pytest.mark.slow

BRANCH = "golutra/1-add-a-file"


async def being_fixed(project, github, *later_turns):
    """Return a task whose agent is in the middle of the turn for a comment."""
    task_id = await project.proposed(None, *later_turns)
    github.comment(1, "Add d")
    await project.office.call(tasks.RefreshPullRequest(task_id=task_id, env=project.env))
    await project.has_prompts(2)
    return task_id


async def fixed(project, task_id):
    project.ada.write("d", "d\n")
    project.office.runner("ada").finish("Done.")
    return await project.at_rest(task_id)


@pytest.mark.parametrize("news", ["comment", "commit"])
async def test_an_edit_of_the_users_that_nobody_has_noticed_is_not_pushed(project, github, news):
    task_id = await project.proposed({"d": "d\n"})
    await project.office.rest()
    project.ada.write("notes", "half a thought\n")
    github.comment(1, "Add d") if news == "comment" else github.commit(BRANCH, e="e\n")
    head, task = github.head(1), await project.news(task_id)
    assert (github.head(1), phrase_of(task.reason), len(project.prompts())) == (head, Phrase.TASK_STALE, 1)
    await project.ask(tasks.OpenPullRequest, task_id)
    assert project.pushed_file("notes") == "half a thought"


async def test_a_fix_for_a_closed_one_is_pushed_when_that_is_reopened(project, github):
    task_id = await being_fixed(project, github)
    github.pulls[1]["state"] = "closed"
    assert phrase_of((await fixed(project, task_id)).reason) is Phrase.PULL_REQUEST_CLOSED
    github.pulls[1]["state"] = "open"
    assert ((await project.news(task_id)).needs_you, project.pushed_file("d")) == (False, "d")


@pytest.mark.parametrize("request_class", [tasks.OpenPullRequest, tasks.RetryTask])
async def test_one_that_was_reopened_since_the_last_look_gets_no_second(project, github, request_class):
    task_id = await project.proposed()
    github.pulls[1]["state"] = "closed"
    await project.news(task_id)
    github.pulls[1]["state"] = "open"
    task = await project.ask(request_class, task_id)
    assert (task.needs_you, task.pull_request.state, list(github.pulls)) == (False, "open", [1])


async def test_a_commit_that_comes_during_our_check_is_brought_in(project, github):
    task_id = await project.proposed({"d": "d\n"})
    clone = github.clone(BRANCH)
    clone.commit("Theirs", e="e\n")

    def push_first(method, path):
        if path.endswith("/git-receive-pack"):
            clone.git("push", "--quiet", check=False)

    github.server.fault = push_first
    github.comment(1, "Add d")
    task = await project.news(task_id)
    assert (task.reason, project.pushed()) == (None, ["Change c", "Theirs", "Change c"])


async def test_a_fix_undoes_nothing_on_a_branch_that_was_given_another_base(project, github):
    github.bare.git("branch", "release")
    github.commit(f="on main\n")
    task_id = await project.proposed({"d": "d\n"})
    github.pulls[1]["base"], before = "release", github.head(1)
    github.comment(1, "Add d")
    task = await project.news(task_id)
    assert (task.reason, github.bare.git("diff", "--name-only", before, github.head(1))) == (None, "d")


@pytest.mark.parametrize("has_fix", [False, True])
async def test_a_stacked_one_goes_on_when_its_base_is_merged_and_pruned(project, github, has_fix):
    github.bare.git("branch", "feature")
    github.commit("feature", e="e\n")
    project.does("ada", {"c": "c\n"}, None)
    await project.at_rest(task_id := await project.add_from("ada", title="Stack", target="feature", pr=True))
    if has_fix:
        github.comment(1, "Add d")
        await project.office.call(tasks.RefreshPullRequest(task_id=task_id, env=project.env))
        await project.has_prompts(2)
    github.merge(github.add_pull("A feature", "feature"))
    github.pulls[1]["base"] = "main"
    project.git("fetch", "--quiet", "--prune")
    if has_fix:
        assert (await fixed(project, task_id)).reason is None
        assert github.bare.git("diff", "--name-only", "main", github.head(1)).split() == ["c", "d"]
    merged, task = github.merge(1), await project.news(task_id)
    assert (task.state, task.attempts[0].aside_branch, project.ada.head) == ("done", None, merged)


async def test_a_conflict_with_a_rewritten_base_that_needs_no_agent_is_pushed_away(project, github):
    github.commit(b="first wording\n")
    task_id = await project.proposed()
    clone = github.clone()
    clone.write("b", "second wording\n")
    clone.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    clone.git("push", "--quiet", "--force")
    await project.news(task_id)
    task = await project.news(task_id)
    assert (task.pull_request.has_conflicts, task.needs_you, len(project.prompts())) == (False, False, 1)
    assert github.bare.git("diff", "--name-only", "main", github.head(1)) == "c"


async def test_a_fix_outlives_a_rebase_on_the_forge(project, github):
    task_id = await being_fixed(project, github)
    github.commit(f="on main\n")
    clone = github.clone(BRANCH)
    clone.git("rebase", "--quiet", "origin/main")
    clone.git("push", "--quiet", "--force")
    assert phrase_of((await fixed(project, task_id)).reason) is Phrase.BRANCH_REWRITTEN
    task = await project.ask(tasks.OpenPullRequest, task_id)
    assert (task.reason, project.pushed_file("d"), len(project.prompts())) == (None, "d", 2)


async def test_comments_whose_turn_was_stopped_reach_the_next_attempt(project, github):
    task_id = await being_fixed(project, github)
    await project.office.call(requests.StopAll(workspace_id=project.office.workspace_id))
    await project.office.rest()
    task = await project.ask(tasks.RetryTask, task_id)
    assert (task.needs_you, "".join(project.prompts()[2:]).count("Add d")) == (False, 1)
    await project.act(tasks.CancelTask, task_id)
    await project.ask(tasks.RetryTask, task_id)
    assert "".join(project.prompts()[2:]).count("Add d") == 1


async def test_stop_all_holds_a_push_and_the_task_is_not_given_again(project, github):
    project.does("ada", {"c": "c\n"})
    github.server.fault = lambda method, path: "drop" if path.endswith("/git-receive-pack") else None
    task_id = await project.add_task("Add a file", "ada", pr=True)
    await project.office.until(lambda: any(one.trouble for one in project.task(task_id).attempts))
    await project.office.call(requests.StopAll(workspace_id=project.office.workspace_id))
    assert ((await project.at_rest(task_id)).held, github.pulls) == (True, {})
    github.server.fault = lambda method, path: None
    await project.office.call(tasks.ResumeBoard(workspace_id=project.office.workspace_id, env=project.env))
    assert ((await project.at_rest(task_id)).needs_you, len(github.pulls), len(project.prompts())) == (False, 1, 1)


async def test_a_quick_check_that_passes_first_gives_no_further_fixes(project, github):
    task_id = await project.proposed(*({"c": f"{number}\n"} for number in range(4)))
    for _ in range(3):
        github.run(1, "success", name="licence")
        await project.news(task_id)
        github.run(1, "failure")
        task = await project.news(task_id)
    assert (len(project.prompts()), phrase_of(task.reason)) == (3, Phrase.PULL_REQUEST_CHECKS_FAIL)


async def test_a_bot_that_also_pushes_spends_the_budget(project, github):
    project.office.configure(handoff_budget=1)
    task_id = await project.proposed()
    for number in range(2):
        github.commit(BRANCH, e=f"{number}\n")
        github.comment(1, f"Finding {number}", by="lint[bot]")
        task = await project.news(task_id)
    assert (len(project.prompts()), task.pull_request.waiting) == (2, 1)


async def test_a_comment_that_was_not_sent_follows_its_edit_and_its_deletion(project, github):
    task_id = await project.proposed()
    await project.office.call(requests.StopAll(workspace_id=project.office.workspace_id))
    for text, author in (("Use tabs", "wes"), ("Wrong window", "wes"), ("Buy now", "sam"), ("Harmless", "sam")):
        github.comment(1, text, by=author)
    await project.news(task_id)
    await project.ask(tasks.DecideComments, task_id, keys=[(await project.comments(task_id))[3].key], send=True)
    first, *_, last = github.comments[1]
    github.comments[1] = [first | {"body": "Use spaces"}, last | {"body": "Harmful"}]
    await project.news(task_id)
    task = await project.ask(tasks.RetryTask, task_id)
    assert [one.text for one in await project.comments(task_id)] == ["Use spaces", "Harmless"]
    assert (task.needs_you, "Use spaces" in project.prompts()[1]) == (False, True)


async def test_a_cancelled_task_does_not_take_its_pull_request_back_from_another(project, github):
    first = await project.proposed()
    await project.act(tasks.CancelTask, first)
    await project.add_from(issue=1)
    with pytest.raises(RefusedError, match="already belongs to task 2"):
        await project.ask(tasks.RetryTask, first)


async def test_a_task_waits_until_the_remote_has_the_work_before_it(project, github):
    project.does("ada", {"c": "c\n"}, {"d": "d\n"})
    first = await project.add_task("Here", "ada", merge=True)
    second = await project.add_task("There", "ada", pr=True, after=[first])
    await project.reaches(first, "done")
    task = await project.at_rest(second)
    assert (task.held, len(project.prompts())) == (True, 1)
    github.bare.git("fetch", "--quiet", str(project.root), "main:main")
    project.git("fetch", "--quiet")
    await project.reaches(second, "review")
    assert (project.pushed_file("c"), project.pushed()) == ("c", ["Change c"])


async def test_a_refusal_is_no_network_trouble_whatever_the_branch_is_called(project, github):
    project.does("ada", {"c": "c\n"})
    await project.reaches(task_id := await project.add_task("Drop unreachable code", "ada"), "review")
    github.bare.hook("pre-receive", "exit 1", "hooks")
    task = await project.office.call(tasks.OpenPullRequest(task_id=task_id, env=project.env))
    assert phrase_of(task.reason) is Phrase.PUSH_FAILED


async def test_a_task_for_a_branch_that_the_remote_lacks_can_still_be_merged_here(project, github):
    project.git("switch", "--quiet", "--create", "mine")
    project.does("ada", {"c": "c\n"})
    await project.reaches(task_id := await project.add_task("Add a file", "ada"), "review")
    with pytest.raises(RefusedError, match="origin has no branch mine"):
        await project.ask(tasks.OpenPullRequest, task_id)
    assert (await project.ask(tasks.AcceptTask, task_id)).state == "done"


async def test_a_cleared_chat_does_not_keep_comments_from_the_agent(project, github):
    task_id = await project.proposed({"d": "d\n"})
    await project.office.call(requests.ClearConversation(conversation_id=project.task(task_id).attempts[0].chat_id))
    await project.office.until(lambda: not project.office.count("messages"))
    github.comment(1, "Add d", by="lint[bot]")
    assert ((await project.news(task_id)).reason, project.pushed_file("d")) == (None, "d")


async def test_work_from_a_turn_in_the_chat_needs_one_click(project, github):
    project.does("ada", {"c": "c\n"})
    await project.office.send("ada", "Add c")
    await project.has_prompts(1)
    task = await project.at_rest((await project.call(tasks.OpenPullRequest)).id)
    assert (task.reason, project.pushed_file("c")) == (None, "c")


async def test_update_branch_and_a_merge_commit_leave_nothing_behind(project, github):
    task_id = await project.proposed({"d": "d\n"})
    github.commit(f="on main\n")
    clone = github.clone(BRANCH)
    clone.git("merge", "--quiet", "--no-edit", "origin/main")
    clone.git("push", "--quiet")
    task = await project.news(task_id)
    assert (task.reason, task.attempts[0].files, github.head(1)) == (None, 1, clone.head)
    github.comment(1, "Add d")
    await project.news(task_id)
    github.bare.git("update-ref", "refs/heads/main", head := github.head(1))
    github.pulls[1] |= {"state": "closed", "merge": head}
    task = await project.news(task_id)
    assert (task.state, task.attempts[0].aside_branch, project.ada.head) == ("done", None, head)


@pytest.mark.parametrize("files", [{"private": "mine, changed\n"}, {"c": "c\n"}])
async def test_work_that_needs_the_users_unpushed_commits_waits_for_them(project, github, files):
    project.commit("Not pushed", private="mine\n")
    await project.set_commands(check="test -e private")
    project.does("ada", files)
    await project.reaches(task_id := await project.add_task("Build on it", "ada"), "review")
    task = await project.ask(tasks.OpenPullRequest, task_id)
    assert (task.reason, github.pulls) == (Phrase.NEEDS_YOUR_COMMITS.code("private", remote="origin"), {})
    github.bare.git("fetch", "--quiet", str(project.root), "main:main")
    assert ((await project.ask(tasks.AcceptTask, task_id)).reason, len(project.prompts())) == (None, 1)


async def test_a_task_that_needed_no_change_can_be_accepted(project, github):
    project.does("ada")
    task_id = await project.add_task("Look", "ada", pr=True)
    assert (await project.at_rest(task_id)).needs_you
    task = await project.ask(tasks.AcceptTask, task_id)
    assert (task.reason, task.state, github.pulls) == (None, "done", {})


async def test_a_branch_that_the_agent_has_made_stays_and_its_work_is_pushed(project, github):
    task_id = await being_fixed(project, github)
    project.ada.git("switch", "--quiet", "--create", "fix")
    project.ada.write("e", "e\n")
    project.ada.git("add", "e")
    project.ada.git("commit", "--quiet", "--amend", "--no-edit")
    own, task = project.ada.head, await fixed(project, task_id)
    assert (task.reason, project.pushed_file("e"), project.git("rev-parse", "fix")) == (None, "e", own)
    assert project.pushed() == ["Change c", "Follow up on the review and the checks"]


async def test_a_shallow_clone_gets_the_history_that_an_older_branch_needs(project, github):
    github.bare.git("branch", "feature")
    github.commit("feature", "Begin", e="e\n")
    github.commit(f="f\n")
    project.git("fetch", "--quiet", "--depth=1")
    project.does("ada", {"c": "c\n"}, {"d": "d\n"})
    task_id = await project.add_from("ada", issue=github.add_pull("A feature", "feature"), pr=True)
    assert (await project.at_rest(task_id)).reason is None
    github.commit(g="g\n")
    project.git("fetch", "--quiet", "--depth=1")
    github.comment(1, "Add d")
    assert (await project.news(task_id)).reason is None
    assert github.bare.git("diff", "--name-only", f"main...{github.head(1)}").split() == ["c", "d", "e"]


async def test_a_new_member_takes_over_from_one_that_was_removed_during_a_fix(project, github):
    task_id = await being_fixed(project, github)
    await project.office.control("ada", "remove")
    await project.reaches(task_id, "todo")
    await project.add("bob")
    project.does("bob", {}, {"d": "d\n"})
    spec = tasks.TaskSpec(title="Add a file", pr=True, member_ids=[project.office.member("bob").id])
    task = await project.ask(tasks.EditTask, task_id, spec=spec)
    assert (task.reason, project.pushed(), project.pushed_file("d")) == (None, ["Change c", "Change c"], "d")


async def test_what_a_chat_changes_waits_for_a_click_even_if_news_comes_during_it(project, github):
    task_id = await project.proposed(None)
    await project.office.send("ada", "Try something")
    await project.has_prompts(2)
    github.comment(1, "Why c?")
    await project.office.call(tasks.RefreshPullRequest(task_id=task_id, env=project.env))
    task = await fixed(project, task_id)
    assert (phrase_of(task.reason), project.pushed()) == (Phrase.TASK_HAS_OTHER_TURNS, ["Change c"])
    task = await project.ask(tasks.AcceptTask, task_id)
    assert (task.reason, project.pushed_file("d"), "Why c?" in project.prompts()[2]) == (None, "d", True)


async def test_an_agent_that_aborts_a_merge_does_not_undo_a_colleagues_commit(project, github):
    task_id = await being_fixed(project, github)
    theirs = github.commit(BRANCH, d="theirs\n")
    project.office.runner("ada").answers = lambda prompt: project.ada.git("merge", "--abort") or "Done."
    assert ((await fixed(project, task_id)).state, github.head(1)) == ("failed", theirs)


async def test_an_agent_that_rebases_leads_to_no_forced_push(project, github):
    task_id = await being_fixed(project, github)
    first, _ = github.head(1), github.commit(f="f\n")
    project.ada.git("pull", "--quiet", "--rebase", "origin", "main")
    assert (await fixed(project, task_id)).reason is None
    assert github.bare.git("merge-base", first, github.head(1)) == first
    assert github.bare.git("diff", "--name-only", f"main...{github.head(1)}").split() == ["c", "d"]


async def test_a_hook_that_formats_leaves_the_pull_request_at_rest(project, github):
    project.hook("pre-commit", "echo formatted >> c; git add c")
    task_id = await project.proposed()
    github.comment(1, "Why c?")
    task = await project.news(task_id)
    assert (task.needs_you, project.pushed(), project.pushed_file("c")) == (False, ["Change c"], "one\ntwo\nformatted")


async def test_a_second_task_starts_from_the_merge_whatever_branch_the_user_is_on(project, github):
    first = await project.proposed({"d": "d\n"})
    project.git("switch", "--quiet", "--create", "elsewhere")
    project.commit("Private", private="mine\n")
    second = await project.add_from("ada", title="Go on", target="main", pr=True, after=[first])
    github.merge(1)
    await project.news(first)
    await project.reaches(second, "review")
    assert github.bare.git("diff", "--name-only", "main", github.head(2)) == "d"
