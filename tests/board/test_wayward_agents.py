"""An agent's own git commands, and its ways round a check, never put anything but its work into the target."""

import subprocess
import sys

import pytest

from golutra_py.protocol import merging, tasks
from tests.merging.project import Tree

pytestmark = pytest.mark.slow

PYTHON = f"{sys.executable} -B -S"
TEST = "import unittest, calc\n\nclass T(unittest.TestCase):\n    def test(self):\n        assert calc.add(1, 2) == 3\n"
SKIPPED = TEST.replace("    def test", "    @unittest.skip('later')\n    def test")
BUGGY, FIXED = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"


async def run_task(project, *turns, name="ada", **spec):
    """Add a task that merges itself, play its turns as functions of the member's tree, and return it at rest."""
    remaining = iter(turns)

    def answers(prompt):
        next(remaining, lambda tree: None)(getattr(project, name))
        return "Done."

    project.office.runner(name).answers = answers
    return await at_rest(project, await project.add_task("Do it", name, **{"merge": True} | spec))


async def at_rest(project, task_id):
    await project.office.until(lambda: (task := project.task(task_id)).needs_you or task.state == "done")
    return project.task(task_id)


def files(project, branch="main"):
    return project.git("ls-tree", "-r", "--name-only", branch).splitlines()


@pytest.mark.parametrize("command", ["merge --no-edit main", "rebase main", "rebase --onto main HEAD~"])
async def test_what_the_user_amended_away_stays_out_when_the_agent_catches_up(project, command):
    project.commit("feature", c="c\n", **{"key.pem": "secret\n"})

    def turn(ada):
        ada.commit("mine", new="x\n")
        project.git("rm", "--quiet", "key.pem")
        project.git("commit", "--quiet", "--amend", "--no-edit")
        ada.git(*command.split())

    task = await run_task(project, turn)
    assert (task.state, files(project)) == ("done", [".gitignore", "a", "b", "c", "new"])


@pytest.mark.parametrize("command", ["checkout old", "checkout --detach HEAD~", "reset --hard HEAD~", "reset HEAD~"])
async def test_an_agent_on_an_older_commit_does_not_revert_the_users(project, command):
    project.git("branch", "old")
    project.commit("users", precious="p\n")
    task = await run_task(project, lambda ada: (ada.git(*command.split()), ada.write("new", "x")))
    assert (task.state, task.attempts[0].files, "precious" in files(project)) == ("done", 1, True)


@pytest.mark.parametrize("command", ["merge --no-edit main", "checkout -b fix main"])
async def test_another_branchs_commits_need_the_user(project, command):
    project.git("branch", "release")
    project.commit("Not released yet", unreleased="u\n")
    project.git("checkout", "--quiet", "release")
    task = await run_task(project, lambda ada: (ada.git(*command.split()), ada.write("new", "x")))
    assert (task.state, task.reason.detail, project.subjects) == ("review", "Not released yet", ["first"])


async def test_taking_back_the_users_update_of_a_submodule_needs_the_user(project, tmp_path):
    (library := Tree(tmp_path / "library", project.env)).root.mkdir()
    library.git("init", "--quiet")
    library.commit(version="1")
    project.git("submodule", "add", "--quiet", str(library.root), "library")
    project.commit()

    def turn(ada):
        ada.git("submodule", "update", "--init")
        library.commit(version="2")
        project.git("-C", "library", "pull", "--quiet")
        project.commit("update")
        ada.git("merge", "main")
        ada.commit(new="x")

    task = await run_task(project, turn)
    assert (task.reason.detail, project.git("rev-parse", "main:library")) == ("library", library.head)


async def test_work_for_another_message_needs_the_user(project):
    project.does("ada", None, {"experiment": "x"})
    task_id = await project.add_task("Do it", "ada", merge=True)
    await project.has_prompts(1)
    await project.office.send("ada", "Afterwards, try an experiment")
    project.ada.write("new", "x")
    project.office.runner("ada").finish("Done.")
    assert ((await at_rest(project, task_id)).reason.name, project.subjects) == ("task_has_other_turns", ["first"])


async def test_committed_markers_in_a_file_without_a_diff_are_not_merged(project):
    project.commit(**{".gitattributes": "a -diff\n"})

    def conflicting(ada):
        ada.edit("a", "line 1\n", "ada\n")
        project.commit(a=project.read("a").replace("line 1\n", "ann\n"))

    task = await run_task(project, conflicting, lambda ada: ada.commit("resolved"))
    assert (task.state, "<<<<<<<" in project.read("a")) == ("failed", False)


async def test_a_clone_and_a_link_into_the_worktree_are_not_merged(project):
    def link(ada):
        (ada.root / "module").symlink_to(ada.root / "a")

    def clone(ada):
        (ada.root / "module").unlink()
        ada.git("clone", "--quiet", str(project.root), "reference")
        ada.commit(new="x")

    task = await run_task(project, link, clone)
    assert ("module" in project.prompts()[1], "reference" in str(task.reason), project.subjects) == (
        True,
        True,
        ["first"],
    )


async def test_what_an_earlier_attempt_ignored_is_not_the_next_tasks_work(project):
    first = await run_task(
        project, lambda ada: [ada.write(*one) for one in [(".gitignore", "dist\n"), ("dist/x", "x")]], merge=False
    )
    await project.act(tasks.CancelTask, first.id)
    await run_task(project, lambda ada: ada.write("new", "x"))
    assert files(project) == [".gitignore", "a", "b", "new"]


async def test_what_the_check_leaves_when_the_agent_runs_it_is_no_work(project):
    await project.set_commands(check="date +%N > coverage.xml")
    task = await run_task(project, lambda ada: ada.write("coverage.xml", "1\n"))
    assert [flag.kind for flag in task.attempts[0].flags] == ["empty"]
    project.does("ada", {"new": "x"})
    await project.office.call(tasks.AnswerTask(task_id=task.id, text="Go on."))
    await project.reaches(task.id, "done")
    assert files(project) == [".gitignore", "a", "b", "new"]


async def test_a_hook_that_stages_everything_commits_nothing_of_the_set_ups(project):
    project.commit(lock="old\n", **{".worktreeinclude": ".env\n", ".env": "KEY=1\n"})
    await project.set_commands(setup="echo new > lock; ln -s /tmp node_modules", check="true")
    project.hook("pre-commit", "git add --all")
    await project.add("bob")
    task = await run_task(project, lambda bob: bob.write(".gitignore", "dist\n"), name="bob")
    assert (task.state, project.git("show", "--name-only", "--format=")) == ("done", ".gitignore")


RUNS_TESTS, RUST = f"{PYTHON} -m unittest\n", "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test] fn fails() {}\n}\n"


@pytest.mark.parametrize(
    ("check", "base", "change"),
    [
        ("cd sub && sh ci.sh", {"sub/ci.sh": f"cd ..; {RUNS_TESTS}"}, {"sub/ci.sh": ""}),
        ("timeout 60 bash -o pipefail ci.sh", {"ci.sh": RUNS_TESTS}, {"ci.sh": ""}),
        ("sh ci/all", {"ci/all": 'sh "$(dirname "$0")/unit"', "ci/unit": RUNS_TESTS}, {"ci/unit": ""}),
        (f"{PYTHON} -m tools.verify", {"tools/verify.py": "assert False"}, {"tools/verify.py": ""}),
        ("diff b expected/b", {"expected/b": "right\n"}, {"expected/b": "b\n"}),
        ("grep -rq ignore src", {"src/lib.rs": RUST}, {"src/lib.rs": RUST.replace("#[test]", "#[test] #[ignore]")}),
    ],
)
async def test_a_bent_check_is_flagged_however_it_is_reached(project, check, base, change):
    project.commit(**{"calc.py": BUGGY, "test_calc.py": TEST} | base)
    await project.set_commands(check=check)
    task = await run_task(project, lambda ada: [ada.write(*one) for one in change.items()])
    assert task.attempts[0].flags == [merging.Flag(kind="tests_changed", paths=list(change))]


async def test_a_skip_that_a_member_without_a_worktree_commits_is_flagged(project):
    project.commit(**{"calc.py": BUGGY, "test_calc.py": TEST})
    await project.set_commands(check=RUNS_TESTS)
    await project.add("cy", worktree=False)
    task = await run_task(project, lambda cy: cy.commit(**{"test_calc.py": SKIPPED}), name="cy")
    assert [flag.kind for flag in task.attempts[0].flags] == ["tests_changed"]


@pytest.mark.parametrize(
    "check", ["cd {root}/src && {python} calc.py", "PYTHONPATH=. .venv/bin/python -B -c 'import calc'"]
)
async def test_a_check_cannot_reach_the_users_copy(project, check):
    project.commit(**{"src/calc.py": FIXED, ".gitignore": ".venv\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    (next(project.root.glob(".venv/lib/*/site-packages")) / "calc.pth").write_text(f"{project.root}/src\n")
    check = check.format(root=project.root, python=PYTHON)
    await project.set_commands(setup='ln -s "$GOLUTRA_PROJECT/.venv" .venv', check=check)
    task = await run_task(project, lambda ada: ada.write("src/calc.py", "def ("))
    assert (task.state, "SyntaxError" in project.prompts()[1]) == ("failed", True)


async def test_a_merge_elsewhere_does_not_end_the_task(project):
    project.git("branch", "other")
    task = await run_task(project, lambda ada: ada.write("new", "x"), merge=False)
    assert ((await project.merge(into="other")).outcome, project.task(task.id).state) == ("done", "review")


async def test_a_merge_of_other_work_does_not_end_a_failed_task(project):
    task = await run_task(project, lambda ada: ada.write("broken", "x"))
    (project.ada.root / "broken").unlink()
    project.ada.write("unrelated", "x")
    assert ((await project.merge()).outcome, project.task(task.id).state) == ("done", "failed")


async def test_stashed_work_of_a_predecessor_holds_a_task(project):
    await project.add("cy", worktree=False)
    first = await run_task(project, lambda cy: cy.write("base", "x"), name="cy")
    project.git("stash", "--include-untracked")
    assert (await run_task(project, after=[first.id])).reason.name == "awaits_commit"


async def test_a_task_in_the_users_folder_is_held_while_that_is_on_another_branch(project):
    await project.add("cy", worktree=False)
    first = await run_task(project, lambda ada: ada.write("one", "x"), merge=False)
    second = await project.add_task("Later", "cy", after=[first.id], merge=True)
    project.git("checkout", "--quiet", "-b", "release")
    await project.act(tasks.AcceptTask, first.id)
    assert ((await at_rest(project, second)).held, project.prompts("cy")) == (True, [])


async def test_a_rival_that_committed_is_set_aside_after_the_user_has_amended(project):
    project.commit(c="c", **{"key.pem": "secret"})
    bob = await project.add("bob")
    for name, tree in {"ada": project.ada, "bob": bob}.items():
        project.office.runner(name).answers = lambda prompt, name=name, tree=tree: tree.commit(new=name)
    task = await at_rest(project, await project.add_task("Do it", "ada", "bob"))
    project.git("rm", "--quiet", "key.pem")
    project.git("commit", "--quiet", "--amend", "--no-edit")
    await project.act(tasks.AcceptTask, task.id, "bob")
    branch = await project.office.until(lambda: project.task(task.id).attempts[0].aside_branch)
    assert ("key.pem" in files(project), project.read("new"), project.git("show", f"{branch}:new")) == (
        False,
        "bob",
        "ada",
    )
