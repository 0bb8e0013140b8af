"""Each trouble gets a clear state, loses nothing, and leads to no second pull request."""

import threading
import time

import pytest

from golutra_py.protocol import tasks
from golutra_py.protocol.phrases import Phrase, phrase_of
from tests.merging.project import Tree
from tests.rig.github_server import TOKEN

pytestmark = pytest.mark.slow

BRANCH = "golutra/1-add-a-file"


async def in_review(project):
    project.does("ada", {"c": "c\n"})
    await project.reaches(task_id := await project.add_task("Add a file", "ada"), "review")
    return task_id


@pytest.mark.parametrize("lost", ["/info/refs", "/git-receive-pack", "/pulls"])
async def test_without_a_network_it_says_so_and_goes_on_by_itself(project, github, lost):
    task_id = await in_review(project)
    github.server.fault = lambda method, path: "drop" if path.endswith(lost) else None
    task = await project.office.call(tasks.OpenPullRequest(task_id=task_id, env=project.env))
    assert (task.attempts[0].trouble.phrase, task.needs_you, "cancel" in task.actions) == (
        Phrase.FORGE_OFFLINE,
        False,
        True,
    )
    github.server.fault = lambda method, path: None
    assert ((await project.at_rest(task_id)).reason, len(github.pulls), project.pushed()) == (None, 1, ["Change c"])


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("last", ["/git-receive-pack", "/pulls"])
async def test_a_lost_answer_or_a_kill_leads_to_one_commit_and_one_pull_request(project, github, last, is_killed):
    task_id, arrived, released = await in_review(project), threading.Event(), threading.Event()

    def lose_the_first_answer(method, path):
        if method == "POST" and path.endswith(last) and not arrived.is_set():
            arrived.set()
            return released.wait(30) and "drop"
        return None

    github.server.after = lose_the_first_answer
    with project.office.store.transaction():
        board, stored = project.office.engine.board, project.office.store.tasks.get(task_id)
        board.transitions.push(stored, board.transitions.allowing(stored, "pr", None), "")
    await project.office.until(arrived.is_set)
    if is_killed:
        await project.restart_engine()
    released.set()
    task = await project.at_rest(task_id)
    assert (task.reason, task.pull_request.number, len(github.pulls), project.pushed()) == (None, 1, 1, ["Change c"])


async def test_an_expired_token_needs_the_user_until_gh_has_a_new_one(project, github):
    task_id = await project.proposed()
    github.server.token = "ghp_new"
    task = await project.news(task_id)
    assert (task.needs_you, task.reason.phrase) == (True, Phrase.FORGE_SIGN_IN)
    Tree(project.env["HOME"], {}).edit(".config/gh/hosts.yml", TOKEN, "ghp_new")
    task = await project.news(task_id)
    assert (task.needs_you, task.pull_request.trouble) == (False, None)


async def test_at_a_rate_limit_nothing_is_asked_until_its_end(project, github):
    task_id = await project.proposed()
    until = int(time.time()) + 3000
    github.server.fault = lambda method, path: (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": until})
    await project.news(task_id)
    asked = len(github.server.requests)
    task = await project.news(task_id)
    assert (len(github.server.requests), task.needs_you) == (asked, False)
    assert (task.pull_request.trouble.phrase, task.pull_request.trouble.arguments["until"]) == (
        Phrase.FORGE_RATE_LIMIT,
        str(until),
    )


async def test_a_pull_request_without_news_costs_no_quota(project, github):
    task_id = await project.proposed()
    github.run(1, "success")
    github.comment(1, "Hello", by="rita")
    for _ in range(2):
        await project.news(task_id)
    counted, events = len(github.server.counted), len(project.office.events)
    for _ in range(5):
        await project.news(task_id)
    assert (len(github.server.counted), [one for one in project.office.events[events:] if one.kind == "task"]) == (
        counted,
        [],
    )


async def test_a_protected_branch_and_the_users_hook_stop_the_push_with_their_words(project, github):
    task_id = await in_review(project)
    github.bare.hook("pre-receive", "echo GH006: Protected branch update failed; exit 1", "hooks")
    task = await project.ask(tasks.OpenPullRequest, task_id)
    assert (task.needs_you, "GH006" in str(task.reason), github.pulls) == (True, True, {})
    github.bare.hook("pre-receive", "true", "hooks")
    project.hook("pre-push", "env | grep -i -e extraheader -e ghp_; echo Not today; exit 1")
    assert str((await project.ask(tasks.AcceptTask, task_id)).reason) == f"{Phrase.PUSH_FAILED}\nNot today\n"
    project.hook("pre-push", "true")
    assert ((await project.ask(tasks.AcceptTask, task_id)).reason, project.pushed()) == (None, ["Change c"])


async def test_a_deleted_branch_comes_back_only_when_asked(project, github):
    task_id = await project.proposed({"d": "d\n"})
    github.bare.git("branch", "-D", BRANCH)
    github.comment(1, "Add d")
    assert (await project.news(task_id)).reason.phrase is Phrase.BRANCH_DELETED
    assert github.bare.git("branch", "--list", BRANCH) == ""
    assert ((await project.ask(tasks.OpenPullRequest, task_id)).reason, project.pushed_file("d")) == (None, "d")


async def test_after_a_force_push_theirs_stays_and_ours_is_kept_on_a_branch(project, github):
    task_id = await project.proposed()
    ours, clone = github.head(1), github.clone(BRANCH)
    clone.write("c", "rewritten\n")
    clone.git("commit", "--quiet", "--all", "--amend", "-m", "Theirs")
    clone.git("push", "--quiet", "--force")
    task = await project.news(task_id)
    assert (phrase_of(task.reason), project.ada.head) == (Phrase.BRANCH_REWRITTEN, ours)
    task = await project.ask(tasks.OpenPullRequest, task_id)
    assert (task.reason, project.pushed(), project.ada.read("c")) == (None, ["Theirs"], "rewritten\n")
    assert project.git("branch", "--contains", ours, "--list", "golutra-aside/*")
