"""A task can have agents of its own, which come and go with it."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest

from golutra_py.agents.observations import QuestionKind, ShownQuestion
from golutra_py.protocol import changes, requests, tasks
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.models import MemberSpec, WorkSize
from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.vcs import worktrees
from tests.board.team import BoardProject
from tests.merging.project import Tree
from tests.rig.scripted_runner import BUSY, ScriptedLauncher

pytestmark = pytest.mark.slow
CLAUDE = MemberSpec(name="", cli="claude")


@pytest.fixture(autouse=True)
def turns_stay_open(monkeypatch):
    made = ScriptedLauncher.runner

    def runner(*arguments):
        (one := made(*arguments)).answers = lambda prompt: None
        return one

    monkeypatch.setattr(ScriptedLauncher, "runner", runner)


def names(project):
    return [member.name for member in project.office.store.members.of_workspace(project.office.workspace_id)]


async def at_work(project, name):
    await project.office.until(lambda: name in names(project))
    await project.has_prompts(1, name)
    return Tree(project.office.member(name).folder, project.env)


async def finish(project, name, **files):
    tree = await at_work(project, name)
    for path, content in files.items():
        tree.write(path, content)
    project.office.store.members.update(project.office.member(name).id, session_id="its conversation")
    project.office.runner(name).finish("Done.")
    return tree


async def gone(project, name):
    await project.office.until(lambda: name not in names(project) and not project.office.engine.board.agents.jobs)


def branches(project):
    return project.git("branch", "--format=%(refname:short)").split()


async def test_it_wakes_for_a_comment_which_stays_through_the_next_review(project, office):
    task_id = await project.add_task("Dates", agents=[CLAUDE])
    await finish(project, "claude-1", dates="one\ntwo\n")
    await project.reaches(task_id, "review")
    agent = await office.until(lambda: (one := office.member("claude-1")).asleep and one)
    await office.call(changes.AddComment(member_id=agent.id, path="dates", line=2, text="Why two?"))
    await office.call(changes.SendComments(member_id=agent.id, env=project.env))
    await project.has_prompts(2, "claude-1")
    await finish(project, "claude-1", dates="zero\none\ntwo\n")
    await office.until(lambda: office.member("claude-1").asleep)
    assert [(one.line, one.sent) for one in await office.call(changes.ListComments(member_id=agent.id))] == [(3, True)]


async def test_its_agent_comes_sleeps_in_review_wakes_for_an_answer_and_goes(project, office):
    task_id = await project.add_task("Parse ISO dates, with zones!", agents=[CLAUDE])
    tree = await finish(project, "claude-1", dates="one\ntwo\n")
    await project.reaches(task_id, "review")
    agent = await office.until(lambda: (one := office.member("claude-1")).asleep and one.size and one)
    assert (agent.branch, agent.task_title) == ("golutra/1-parse-iso-dates-with-zones", "Parse ISO dates, with zones!")
    assert agent.size == WorkSize(files=1, added=2, removed=0)

    await office.call(tasks.AnswerTask(task_id=task_id, text="One more line"))
    await project.has_prompts(2, "claude-1")
    await finish(project, "claude-1", dates="one\ntwo\nthree\n")
    await project.reaches(task_id, "review")
    (attempt,) = (await project.act(tasks.AcceptTask, task_id)).attempts
    await gone(project, "claude-1")
    assert project.read("dates") == "one\ntwo\nthree\n"
    assert not tree.root.exists() and branches(project) == ["golutra/ada", "main"]

    reading = requests.ListMessages(conversation_id=attempt.chat_id)
    assert [one.text for one in await office.call(reading)][1:4] == ["Done.", "One more line", "Done."]
    assert attempt.chat_id not in [one.id for one in office.engine.teams.describe(office.workspace_id).conversations]
    with pytest.raises(ForbiddenError):
        await office.call(reading, by="ada")
    with pytest.raises(RefusedError, match="has gone"):
        await office.call(requests.SendMessage(conversation_id=attempt.chat_id, text="Hello"))


async def test_its_changes_can_be_read_when_no_member_is_left(office, tmp_path):
    (project := BoardProject(office, tmp_path / "home")).init()
    task_id = await project.add_task("Add c", agents=[CLAUDE], merge=True)
    await finish(project, "claude-1", c="new\n")
    (attempt,) = (await project.reaches(task_id, "done")).attempts
    await gone(project, "claude-1")
    shown = await office.call(changes.ListChanges(scope=changes.Scope(kind="attempt", attempt_id=attempt.id)))
    assert (await office.call(changes.ReadDiff(member_id=shown.member_id, file=shown.files[0]))).hunks


async def test_only_so_many_work_at_once_and_the_others_say_so(project, office):
    await office.call(tasks.SetParallel(workspace_id=office.workspace_id, count=2))
    for title in ("One", "Two", "Three", "Four"):
        await project.add_task(title, agents=[CLAUDE])
    await at_work(project, "claude-1"), await at_work(project, "claude-2")
    third = project.task(3)
    assert (third.state, third.needs_you, third.waits_for) == ("todo", False, Phrase.WAITS_FOR_A_TURN.code(most=2))
    assert sorted(names(project)) == ["ada", "claude-1", "claude-2"]

    await finish(project, "claude-2", two="2")  # a task in review takes no place
    await at_work(project, "claude-3")
    assert project.task(3).waits_for is None and project.task(4).waits_for
    await office.call(tasks.SetParallel(workspace_id=office.workspace_id, count=3))
    await at_work(project, "claude-4")


async def test_an_answer_waits_for_a_place_too(project, office):
    await office.call(tasks.SetParallel(workspace_id=office.workspace_id, count=1))
    for number in (1, 2):
        await project.add_task("Edit", agents=[CLAUDE])
        await finish(project, f"claude-{number}", **{f"file-{number}": ""})
        await project.reaches(number, "review")
    for number in (1, 2):
        await office.call(tasks.AnswerTask(task_id=number, text="Once more"))

    def has_the_answer(name):
        return any("Once more" in prompt for prompt in project.prompts(name))

    await office.until(lambda: has_the_answer("claude-1"))
    await office.rest()
    assert (project.task(2).attempts[0].trouble, has_the_answer("claude-2")) == (
        Phrase.WAITS_FOR_A_TURN.code(most=1),
        False,
    )
    office.runner("claude-1").finish("Done.")
    await office.until(lambda: has_the_answer("claude-2"))
    assert project.task(2).attempts[0].trouble is None


async def test_cancelled_work_stays_on_a_branch_and_a_retry_gets_a_new_agent(project, office):
    task_id = await project.add_task("Try", agents=[CLAUDE])
    (tree := await at_work(project, "claude-1")).write("half", "done")
    await project.act(tasks.CancelTask, task_id)
    await gone(project, "claude-1")
    aside = project.task(task_id).attempts[0].aside_branch
    assert project.git("show", f"{aside}:half") == "done" and not tree.root.exists()
    await project.act(tasks.RetryTask, task_id)
    await at_work(project, "claude-1")
    assert aside in project.prompts("claude-1")[0]


async def test_a_failed_task_keeps_its_worktree_and_one_that_was_given_back_gets_no_second_agent(project, office):
    task_id = await project.add_task("Break", agents=[CLAUDE])
    tree = await at_work(project, "claude-1")
    office.runner("claude-1").die()
    await office.until(lambda: project.task(task_id).needs_you)
    await office.rest()
    assert names(project) == ["ada", "claude-1"]
    office.runner("claude-1").answers = lambda prompt: tree.write("broken", prompt) or "Done."
    await project.act(tasks.RetryTask, task_id)
    await project.reaches(task_id, "failed")
    await office.rest()
    assert (tree.root / "broken").exists() and names(project) == ["ada", "claude-1"]


async def test_a_worktree_with_a_file_that_exists_nowhere_else_stays(project, office):
    task_id = await project.add_task("Measure", agents=[CLAUDE], merge=True)
    tree = await finish(project, "claude-1", **{"c": "c", "night.log": "results"})
    await project.reaches(task_id, "done")
    await gone(project, "claude-1")
    await project.restart_engine()
    await office.rest()
    assert tree.read("night.log") == "results"
    assert phrase_of(office.history("#general")[-1].notice) is Phrase.WORKTREE_KEPT


async def test_an_edited_task_keeps_its_agent_unless_it_asks_for_another(project, office):
    async def edit_once_given_back(*agents):
        office.runner("claude-1").die()
        await office.until(lambda: project.task(1).needs_you)
        await office.call(tasks.EditTask(task_id=1, spec=tasks.TaskSpec(title="Try", agents=agents), env=project.env))
        return (await project.reaches(1, "doing")).members

    await project.add_task("Try", agents=[CLAUDE])
    (tree := await at_work(project, "claude-1")).write("half", "done")
    assert await edit_once_given_back(CLAUDE) == ["claude-1"]
    await project.has_prompts(2, "claude-1")
    assert tree.read("half") == "done"

    assert await edit_once_given_back(MemberSpec(name="", cli="codex")) == ["codex-1"]
    await at_work(project, "codex-1")
    aside = branches(project)[0]
    assert (names(project), tree.root.exists()) == (["ada", "codex-1"], False)
    assert project.git("show", f"{aside}:half") == "done" and aside in project.prompts("codex-1")[0]


def notices(project):
    return [phrase_of(one.notice) for one in project.office.history("#general")]


async def cancel(project, tree):
    """Cancel the first task, see that its worktree goes, and return the branch that has its work."""
    await project.act(tasks.CancelTask, 1)
    await gone(project, "claude-1")
    aside = project.task(1).attempts[0].aside_branch
    assert (tree.root.parent.exists(), notices(project)) == (False, [])
    assert branches(project) == [*filter(None, [aside]), "golutra/ada", "main"]
    assert str(tree.root) not in project.git("worktree", "list")
    return aside


@pytest.mark.parametrize(
    ("files", "stays"),
    [
        (["web/dist/index.html", "web/.next/trace", ".idea/workspace.xml", "out/CACHEDIR.TAG", "out/app"], False),
        (["dist/results.csv"], True),
    ],
)
async def test_what_a_build_has_left_does_not_keep_its_worktree(project, files, stays):
    project.commit(**{".gitignore": "dist\nout\n.next\n.idea\n", "web/package.json": "{}"})
    await project.add_task("Build", agents=[CLAUDE], merge=True)
    tree = await finish(project, "claude-1", c="c", **dict.fromkeys(files, "made"))
    await gone(project, "claude-1")
    assert (project.read("c"), tree.root.exists()) == ("c", stays)


async def test_its_work_is_set_aside_also_when_its_target_was_deleted(project):
    project.git("checkout", "--quiet", "-b", "feature")
    await project.add_task("Try", agents=[CLAUDE])
    (tree := await at_work(project, "claude-1")).write("half", "done")
    project.git("checkout", "--quiet", "main")
    project.git("branch", "-D", "feature")
    assert project.git("show", f"{await cancel(project, tree)}:half") == "done"


@pytest.mark.parametrize("ending", ["exit 1", "sleep 600"])
async def test_half_a_set_up_is_no_work_and_keeps_no_worktree(project, office, ending):
    await project.set_commands(setup=f"echo x > install.log; echo y > lock; {ending}")
    await project.add_task("Try", agents=[CLAUDE])
    await office.until(lambda: "claude-1" in names(project))
    tree = Tree(office.member("claude-1").folder, project.env)
    await office.until(lambda: project.task(1).needs_you if ending == "exit 1" else (tree.root / "lock").exists())
    assert await cancel(project, tree) is None


async def test_what_a_failed_set_up_left_is_no_work_after_a_good_one(project, office):
    await project.set_commands(setup="echo y > lock; exit 1")
    await project.add_task("Try", agents=[CLAUDE], merge=True)
    await office.until(lambda: project.task(1).needs_you)
    await project.set_commands(setup="true")
    await project.act(tasks.RetryTask, 1)
    await finish(project, "claude-1", c="c")
    await project.reaches(1, "done")
    assert project.git("show", "--name-only", "--format=") == "c"


async def test_what_the_user_does_to_mend_a_set_up_is_not_taken_for_the_set_ups(project, office):
    await project.set_commands(setup="echo y > lock; echo x > install.log; grep mended b")
    await project.add_task("Try", agents=[CLAUDE])
    await office.until(lambda: project.task(1).needs_you)
    agent = office.member("claude-1")
    (tree := Tree(agent.folder, project.env)).write("b", "mended\n")
    tree.write(".env", "KEY=1")
    await office.call(requests.ControlMember(member_id=agent.id, action="start", env=project.env))
    await office.until(lambda: office.member("claude-1").status == "online")
    await project.act(tasks.CancelTask, 1)
    await gone(project, "claude-1")
    assert project.git("diff", "--name-only", "main", project.task(1).attempts[0].aside_branch) == "b"
    assert tree.read(".env") == "KEY=1"


async def test_a_worktree_that_the_user_has_deleted_leaves_nothing(project):
    await project.add_task("Try", agents=[CLAUDE])
    tree = await finish(project, "claude-1", c="c")
    await project.reaches(1, "review")
    shutil.rmtree(tree.root)
    assert await cancel(project, tree) is None


async def test_an_agent_that_strays_leaves_only_what_it_made_itself(project):
    await project.add_task("Try", agents=[CLAUDE], merge=True)
    (tree := await at_work(project, "claude-1")).git("checkout", "--quiet", "-b", "feature")
    tree.commit(c="c")
    await finish(project, "claude-1", **{"../notes": "mine"})
    await gone(project, "claude-1")
    assert (project.read("c"), branches(project)) == ("c", ["feature", "golutra/ada", "main"])
    assert [one.name for one in tree.root.parent.iterdir()] == ["notes"]
    assert notices(project) == [Phrase.KEPT_BESIDE_WORKTREE]


async def test_rivals_start_together_from_the_tasks_branch_and_all_go(project, office):
    project.git("branch", "release")
    project.commit(later="main has moved")
    await office.call(tasks.SetParallel(workspace_id=office.workspace_id, count=1))
    spec = tasks.TaskSpec(title="Best", agents=[CLAUDE, CLAUDE], member_ids=[office.member("ada").id])
    await office.call(tasks.AddTask(workspace_id=office.workspace_id, spec=spec, target="release", env=project.env))
    for name in ("ada", "claude-1", "claude-1-2"):
        assert not ((await finish(project, name, c=name)).root / "later").exists()
    await project.reaches(1, "review")
    await project.act(tasks.AcceptTask, 1, "claude-1-2")
    await gone(project, "claude-1"), await gone(project, "claude-1-2")
    assert project.git("show", "release:c") == "claude-1-2"
    assert project.git("show", f"{project.task(1).attempts[1].aside_branch}:c") == "claude-1"


async def test_a_lead_gets_agents_like_itself_also_when_it_holds_the_last_place(project, office):
    await office.call(tasks.SetParallel(workspace_id=office.workspace_id, count=1))
    lead = MemberSpec(name="lead", cli="codex", model="small", approval="edits")
    goal = await project.add_task("Goal", agents=[lead], merge=True)
    await at_work(project, "lead-1")
    await project.tool("lead-1", "add_task", title="Part", new_agent=True)
    await at_work(project, "lead-2")
    assert office.member("lead-2").spec == lead.model_copy(update={"name": "lead-2", "worktree": True})
    with pytest.raises(RefusedError, match="takes no other"):
        await project.add_task("More", "lead-2")
    office.runner("lead-1").answers = lambda prompt: "All done."
    office.runner("lead-1").finish("Planned.")
    await finish(project, "lead-2", part="1")
    await project.reaches(goal, "done")
    assert project.subjects == ["Part", "first"]


async def test_what_cannot_get_an_agent_is_refused_at_once(project, office, tmp_path):
    with pytest.raises(RefusedError, match="shell"):
        await project.add_task("Run", agents=[MemberSpec(name="", cli="shell")])
    (plain := tmp_path / "plain").mkdir()
    office.workspace_id = (await office.call(requests.OpenWorkspace(path=str(plain)))).workspace.id
    with pytest.raises(RefusedError, match="commit"):
        await project.add_task("Edit", agents=[CLAUDE])


async def test_a_worktree_that_a_kill_left_without_a_member_is_deleted(project, office):
    left = await worktrees.create(str(project.root), "claude-9", project.env)
    await project.restart_engine()
    await office.until(lambda: branches(project) == ["golutra/ada", "main"])
    assert not Path(left.path).exists() and project.ada.root.exists()
    assert len(project.git("worktree", "list").splitlines()) == 2


async def test_a_clash_shows_before_accept(project, office):
    for number, files in enumerate([{"b": "one\n"}, {"b": "two\n"}, {"c": "three\n"}], 1):
        await project.add_task("Edit", agents=[CLAUDE])
        await finish(project, f"claude-{number}", **files)
        await project.reaches(number, "review")

    def clashes():
        return [project.task(number).attempts[0].clashes for number in (1, 2, 3)]

    await office.rest()
    assert clashes() == [[tasks.Clash(task_id=2, paths=["b"])], [tasks.Clash(task_id=1, paths=["b"])], []]
    await project.act(tasks.AcceptTask, 2)
    await office.rest()
    assert clashes() == [[tasks.Clash(task_id=None, paths=["b"])], [], []]
    project.commit(c="the user's")
    assert (await project.act(tasks.GetTask, 3)).attempts[0].clashes == [tasks.Clash(task_id=None, paths=["c"])]


async def test_its_story_has_its_last_words_and_only_the_time_that_it_worked(project, office, monkeypatch):
    clock = [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])
    task_id = await project.add_task("Work", agents=[CLAUDE])
    (await at_work(project, "claude-1")).write("c", "c")
    runner, question = office.runner("claude-1"), ShownQuestion(QuestionKind.PERMISSION, "May I?")
    for state, seconds in [(BUSY, 20), (replace(BUSY, question=question), 3600), (BUSY, 10)]:
        runner.set_state(state)
        clock[0] += seconds
    runner.finish("It works.\n\n**Windows is untested.**\n\n```commit\nAdd c\n```")
    await project.reaches(task_id, "review")
    (attempt,) = (await project.act(tasks.GetTask, task_id)).attempts
    assert (attempt.seconds, attempt.last_words) == (30, "It works.\n\n**Windows is untested.**")
