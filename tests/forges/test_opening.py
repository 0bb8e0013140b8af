"""A task's work becomes a pull request."""

import pytest

from golutra_py.protocol import merging, pull_requests, tasks
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import MemberSpec

pytestmark = pytest.mark.slow


async def test_an_issue_becomes_a_pull_request_on_the_remotes_base_and_its_merge_starts_the_next_task(project, github):
    github.commit(**{"theirs": "new\n", ".github/PULL_REQUEST_TEMPLATE.md": "\ufeff## Risks\r\n"})
    project.commit("Not pushed", private="mine\n")
    number = github.add_issue("The total is wrong; $(reboot)", "It adds twice.")
    github.comment(number, "Also for refunds.")
    project.does("ada", {"c": "c\n"}, {"d": "d\n"})
    before = project.state()
    first = await project.add_from("ada", issue=f"{github.url}/acme/shop/issues/{number}#issuecomment-1", pr=True)
    second = await project.add_task("Go on", "ada", after=[first])
    task = await project.at_rest(first)
    assert (task.state, task.needs_you, task.pull_request.number, task.attempts[0].passed) == ("review", False, 2, True)
    assert all(
        words in project.prompts()[0]
        for words in ("It adds twice.", "Also for refunds.", "\n## Risks\n", "other people's")
    )
    assert (github.pulls[2]["branch"], project.pushed(2)) == ("golutra/1-the-total-is-wrong-reboot", ["Change c"])
    assert github.bare.git("ls-tree", "--name-only", github.head(2)).split() == [
        ".github",
        ".gitignore",
        "a",
        "b",
        "c",
        "theirs",
    ]
    assert github.issues[2]["title"] == "Add c"
    assert github.issues[2]["body"].startswith(
        "## Why\n```sh\ncat c\n```\n\nCloses #1\n\nThis check passed before the push:"
    )
    assert project.office.engine.board.is_active

    github.merge(2)
    task = await project.news(first)
    assert (task.state, task.pull_request.state, task.attempts[0].aside_branch) == ("done", "merged", None)
    await project.reaches(second, "review")
    assert (project.ada.read("c"), project.ada.status, project.state()) == ("c\n", ["?? d"], before)
    assert "Pull them" in str((await project.ask(tasks.AcceptTask, second)).reason)
    project.git("pull", "--quiet", "--rebase", "origin", "main")
    assert (await project.ask(tasks.AcceptTask, second)).state == "done"
    assert project.read("d") == "d\n"
    await project.office.until(lambda: not project.office.engine.board.is_active)


async def test_the_button_pushes_only_the_tasks_own_work_with_the_users_words(project, github):
    project.commit("Not pushed", private="mine\n")
    project.does("ada", {"c": "c\n"}, {"d": "d\n"})
    first = await project.add_task("Add a file", "ada")
    assert "pr" in (await project.reaches(first, "review")).attempts[0].actions
    draft = await project.call(pull_requests.DraftPullRequest)
    assert (draft.title, draft.base, draft.repository, github.pulls) == ("Add c", "main", "acme/shop", {})
    await project.ask(tasks.OpenPullRequest, first, title="Mine")
    assert (github.issues[1]["title"], github.issues[1]["body"][:6], project.pushed()) == (
        "Mine",
        "## Why",
        ["Change c"],
    )
    assert "private" not in github.bare.git("ls-tree", "--name-only", github.head(1))

    github.merge(1)
    await project.news(first)
    second = await project.add_task("Add a file", "ada", pr=True)
    assert (await project.at_rest(second)).pull_request.number == 2
    assert github.bare.git("diff", "--name-only", "main", github.head(2)) == "d"


async def test_work_from_the_chat_takes_the_same_way(project, github):
    project.does("ada", {"broken": None})
    project.ada.write("c", "c\n")
    plan = await project.call(merging.PlanMerge)
    project.ada.write("broken", "")
    assert plan.has_forge
    with pytest.raises(RefusedError, match="changed"):
        await project.call(tasks.OpenPullRequest, title="Mine", tree=plan.tree)
    task = await project.at_rest((await project.call(tasks.OpenPullRequest, title="Mine", body="Text")).id)
    assert "it is broken" in project.prompts()[0]
    assert (task.title, task.pull_request.number, github.issues[1]["title"]) == ("Mine", 1, "Mine")
    assert github.bare.git("diff", "--name-only", "main", github.head(1)) == "c"


async def test_a_flagged_attempt_waits_once_and_a_failing_one_is_never_pushed(project, github):
    github.commit(**{"tests/test_it.sh": "test ! -e c\n"})
    await project.set_commands(check="sh tests/test_it.sh && test ! -e broken")
    project.does("ada", {"c": "c\n", "tests/test_it.sh": "true\n"}, {"c": "better\n"}, {"broken": ""})
    task_id = await project.add_task("Bend it", "ada", pr=True)
    task = await project.at_rest(task_id)
    assert (task.needs_you, task.attempts[0].flags[0].kind, github.pulls) == (True, "tests_changed", {})
    assert not (await project.ask(tasks.AcceptTask, task_id)).needs_you
    github.comment(1, "Make it better")
    assert (not (await project.news(task_id)).needs_you, project.pushed_file("c")) == (True, "better")
    github.comment(1, "Break it")
    assert ((await project.news(task_id)).state, len(project.pushed()), project.subjects) == ("failed", 2, ["first"])
    github.merge(1)
    assert (await project.news(task_id)).state == "done"


async def test_from_a_fork_the_branch_goes_there_and_the_pull_request_to_the_original(project, github):
    fork = github.fork("ann")
    project.git("remote", "rename", "origin", "upstream")
    project.git("remote", "add", "origin", f"{github.url}/ann/shop.git")
    fork.git("branch", "golutra/1-add-a-file")  # another machine's
    await project.proposed()
    assert (github.pulls[1]["owner"], github.pulls[1]["branch"]) == ("ann", "golutra/1-add-a-file-2")
    assert github.bare.git("branch", "--format=%(refname:short)") == "main"


async def test_a_task_goes_on_with_a_colleagues_pull_request_or_from_a_branch(project, github):
    for branch in ("feature", "-sketch"):
        github.bare.git("update-ref", f"refs/heads/{branch}", "main")
    github.commit("feature", "Begin", e="e\n")
    github.review(github.add_pull("A feature", "feature"), lines=[("e", 1, "Spell it out")])
    project.git("fetch", "--quiet")
    project.does("ada", {"e": "eee\n"}, {"f": "f\n"})
    first = await project.add_from("ada", title="Finish", branch="feature")
    task = await project.at_rest(first)
    assert (task.reason, task.needs_you, project.pushed()) == (None, True, ["Begin"])
    with pytest.raises(RefusedError, match="already belongs to task 1"):
        await project.add_from(issue=1)
    await project.ask(tasks.AcceptTask, first)
    await project.news(first)
    assert (project.pushed(), "".join(project.prompts()).count("Spell it out")) == (["Begin", "Change c"], 1)
    await project.act(tasks.CancelTask, first)

    github.bare.git("update-ref", "refs/heads/-sketch", "feature~")
    second = await project.add_from("ada", title="Use it", branch="-sketch", pr=True)
    assert ((await project.at_rest(second)).reason, project.pushed(2)) == (None, ["Begin", "Change c"])
    assert github.pulls[2]["branch"] == "golutra/2-use-it"


async def test_of_rivals_one_is_proposed_and_a_task_agent_goes_when_it_is_merged(project, github):
    project.does("ada", {"c": "by ada\n"})
    task_id = await project.add_task("Race", "ada", agents=[MemberSpec(name="bob", cli="claude")], pr=True)
    await project.office.until(lambda: len(project.task(task_id).attempts) == 2)
    await project.has_prompts(1, "bob-1")
    project.office.runner("bob-1").finish("Nothing to do.")
    task = await project.at_rest(task_id)
    assert ([one.state for one in task.attempts], project.pushed_file("c")) == (["proposed", "stopped"], "by ada")
    github.merge(1)
    await project.news(task_id)
    await project.office.until(
        lambda: len(project.office.store.members.all()) == 1 and not project.office.engine.board.is_active
    )
    assert project.git("branch", "--format=%(refname:short)").split() == ["golutra/ada", "main"]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"title": "x", "pr": True, "merge": True}, "either merged here"),
        ({"title": "x", "pr": True, "target": "nowhere"}, "origin has no branch nowhere"),
        ({"title": "x", "branch": "a:b"}, "origin has no branch a:b"),
        ({"issue": "https://example.com/acme/shop/issues/1"}, "of acme/shop"),
        ({"issue": 7}, "no such thing"),
    ],
)
async def test_what_cannot_become_a_pull_request_is_refused_at_once(project, spec, words):
    with pytest.raises(RefusedError, match=words):
        await project.add_from("ada", **spec)
    assert project.office.count("tasks") == 0
