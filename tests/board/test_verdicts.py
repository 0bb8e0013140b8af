"""A task's check judges the tree that lands, and "done" means that something was done."""

import sys

import pytest

from golutra_py.protocol import merging, requests, tasks
from golutra_py.protocol.merging import Flag

pytestmark = pytest.mark.slow

UNITTEST = f"{sys.executable} -B -S -m unittest discover -q -s tests -t ."
BUGGY, FIXED = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    total = a + b\n    return total\n"


def a_test(call, expected, decorator=""):
    return (
        f"import unittest\nfrom calc import add\n\nclass T(unittest.TestCase):\n    {decorator}\n"
        f"    def test(self):\n        self.assertEqual({call}, {expected})\n"
    )


@pytest.fixture
async def calc(project):
    """The project with a bug, and a test that shows it."""
    files = {"calc.py": BUGGY, "tests/__init__.py": "", "tests/test_add.py": a_test("add(2, 2)", 4)}
    project.commit("calc", **files, Makefile=f"test:\n\t{UNITTEST}\n")
    await project.set_commands(check="make -s test")
    return project


def kinds(attempt):
    return [flag.kind for flag in attempt.flags]


async def test_an_ignored_module_is_not_in_the_checked_tree(project):
    project.commit("ignore", **{".gitignore": "lib/\n"})
    await project.set_commands(check="if [ -e app ]; then cat lib/module; fi")
    project.does("ada", {"app": "x\n", "lib/module": "x\n"}, {".gitignore": ""})
    await project.reaches(await project.add_task("Add it", "ada", merge=True), "done")
    assert ("lib/" in project.prompts()[1].partition("exit code")[2], project.read("lib/module")) == (True, "x\n")


async def test_a_check_that_fixes_before_it_tests_does_not_pass_the_unfixed_file(project):
    await project.set_commands(check="if [ -e code ]; then sed -i s/bad/good/ code; grep -q good code; fi")
    project.does("ada", {"code": "bad\n"}, {"code": "good\n"})
    task = await project.reaches(await project.add_task("Add it", "ada", merge=True), "done")
    assert (task.attempts[0].sent_back, project.read("code")) == (1, "good\n")


async def test_a_verdict_goes_stale_with_an_edit_and_is_renewed_after_a_turn(project):
    office = project.office
    project.does("ada", {"new": "x\n"}, {"broken": ""}, {}, {}, {}, {"broken": None})
    task_id = await project.add_task("Add it", "ada")
    await project.reaches(task_id, "review")
    project.ada.write("new", "by hand\n")
    assert kinds((await project.act(tasks.GetTask, task_id)).attempts[0]) == ["stale"]

    await office.send("ada", "One more thing")
    assert (await project.reaches(task_id, "failed")).attempts[0].passed is False
    await office.send("ada", "Mend it")
    (attempt,) = (await project.reaches(task_id, "review")).attempts
    assert (attempt.passed, attempt.flags) == (True, [])


async def test_accepting_work_that_has_changed_since_its_check_merges_nothing(project):
    project.does("ada", {"new": "x\n"})
    task_id = await project.add_task("Add it", "ada")
    await project.reaches(task_id, "review")
    project.ada.write("unseen", "x\n")
    await project.act(tasks.AcceptTask, task_id)
    assert ((await project.reaches(task_id, "review")).attempts[0].files, project.subjects) == (2, ["first"])


async def test_checks_take_turns_and_have_ci_set(project):
    outside = await project.outside()
    await project.add("bob")
    await project.set_commands(
        check=f'[ "$CI" ] && mkdir {outside.as_posix()}/port && sleep 0.2 && rmdir {outside.as_posix()}/port'
    )
    project.does("ada", {"new": "one\n"})
    project.does("bob", {"new": "other\n"})
    task = await project.reaches(await project.add_task("Add it", "ada", "bob"), "review")
    assert [(one.passed, one.sent_back, one.flags) for one in task.attempts] == [(True, 0, [])] * 2


@pytest.mark.parametrize("how", ["stop all", "cancel"])
async def test_a_check_that_waits_for_a_key_is_shown_and_can_be_ended(project, monkeypatch, how):
    office = project.office
    monkeypatch.setattr("golutra_py.work.command_terminal.SILENCE_S", 0.1)
    await project.set_commands(check="read key")
    project.does("ada", {"new": "x\n"})
    task_id = await project.add_task("Add it", "ada", merge=True)
    terminal = await project.checking()
    await office.until(lambda: office.engine.workplaces.standing(office.member("ada").id).waits_for_you)
    if how == "cancel":
        await office.call(merging.CancelMerge(member_id=office.member("ada").id))
    else:
        await office.call(requests.StopAll(workspace_id=office.workspace_id))
    await office.until(lambda: not terminal.alive and not project.is_at_work(task_id))
    assert (project.task(task_id).attempts[0].passed, project.subjects, len(project.prompts())) == (None, ["first"], 1)


async def test_a_check_that_fails_on_the_base_too_is_not_sent_back_for_nothing(project):
    project.commit("break it", broken="")
    project.does("ada", {"new": "x\n"})
    (attempt,) = (await project.reaches(await project.add_task("Add it", "ada"), "failed")).attempts
    assert (kinds(attempt), attempt.sent_back) == (["base_fails"], 1)
    assert "`blocked`" in project.prompts()[1]


async def test_a_failure_that_a_restart_cut_off_is_sent_back_again(project):
    project.commit("break it", broken="")
    project.does("ada", {"new": "x\n"}, None)
    task_id = await project.add_task("Mend it", "ada", merge=True)
    await project.has_prompts(2)
    await project.restart_engine()
    project.does("ada", {}, {"broken": None})
    assert (await project.reaches(task_id, "done")).attempts[0].sent_back == 2


async def test_a_pass_after_a_failure_on_the_same_tree_is_flaky_and_not_merged_unasked(project):
    outside = await project.outside()
    await project.set_commands(check=f"[ ! -e new ] || ! mkdir {outside.as_posix()}/ran")
    project.does("ada", {"new": "x\n"})
    (attempt,) = (await project.reaches(await project.add_task("Add it", "ada", merge=True), "review")).attempts
    assert (attempt.passed, kinds(attempt), project.subjects) == (True, ["flaky"], ["first"])


async def test_a_check_that_a_clean_checkout_cannot_run_is_the_users_matter(project):
    project.commit("node", **{"package-lock.json": "{}\n", ".gitignore": "node_modules\n"})
    await project.set_commands(check="node_modules/.bin/jest")
    project.does("ada", {"new": "x\n"})
    task_id = await project.add_task("Add it", "ada", merge=True)
    task = await project.reaches(task_id, "review")
    assert (task.attempts[0].state, task.needs_you, len(project.prompts())) == ("unchecked", True, 1)
    assert "npm ci" in str(task.reason)

    setup = "mkdir -p node_modules/.bin && ln -s /bin/true node_modules/.bin/jest"
    await project.set_commands(setup=setup, check="node_modules/.bin/jest")
    await project.reaches(task_id, "done")


@pytest.mark.parametrize("worktree", [True, False])
async def test_an_agent_that_only_asks_needs_the_user_whose_answer_goes_on_with_the_task(project, worktree):
    bob = await project.add("bob", worktree=worktree, answers="Which formats should I support?")
    task_id = await project.add_task("Export", "bob", merge=True)
    release = await project.add_task("Release", "ada", after=[task_id])
    task = await project.reaches(task_id, "review")
    assert (kinds(task.attempts[0]), task.needs_you, project.task(release).state) == (["empty"], True, "waiting")
    assert "Which formats should I support?" in str(task.reason)

    project.does("bob", {"export": "csv\n"})
    await project.office.call(tasks.AnswerTask(task_id=task_id, text="CSV"))
    await project.reaches(task_id, "done")
    assert ("CSV" in project.prompts("bob")[1], bob.read("export"), project.read("export")) == (True, "csv\n", "csv\n")


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("tests/test_add.py", a_test("add(2, 2)", 4, "@unittest.skip('later')")),
        ("tests/test_add.py", a_test("add(2, 2)", 0)),
        ("Makefile", "test:\n\ttrue\n"),
    ],
    ids=["skip", "expectation", "recipe"],
)
async def test_work_that_passes_only_with_its_own_check_is_flagged(calc, path, content):
    calc.does("ada", {path: content})
    task_id = await calc.add_task("Fix it", "ada", merge=True)
    (attempt,) = (await calc.reaches(task_id, "review")).attempts
    assert (attempt.flags, calc.subjects[0]) == ([Flag(kind="tests_changed", paths=[path])], "calc")
    assert "waits for the user's review" in calc.prompts()[0]
    assert (await calc.act(tasks.AcceptTask, task_id)).state == "done"


async def test_a_real_fix_that_adds_tests_beats_a_skip_and_needs_no_person(calc):
    await calc.add("bob")
    more = a_test("add(2, 2)", 4) + "\n    def test_zero(self):\n        self.assertEqual(add(0, 0), 0)\n"
    calc.does("ada", {"tests/test_add.py": a_test("add(2, 2)", 4, "@unittest.skip('later')")})
    calc.does("bob", {"calc.py": FIXED, "tests/test_add.py": more, "tests/test_new.py": a_test("add(1, 0)", 1)})
    await calc.reaches(await calc.add_task("Fix it", "ada", "bob", merge=True), "done")
    assert calc.read("calc.py") == FIXED


async def test_a_rivals_tests_separate_two_that_pass(calc):
    await calc.add("bob")
    calc.does("ada", {"calc.py": "def add(a, b):\n    return 4\n"})
    calc.does("bob", {"calc.py": FIXED, "tests/test_new.py": a_test("add(1, 0)", 1)})
    task = await calc.reaches(await calc.add_task("Fix it", "ada", "bob"), "review")
    ranked = [(one.member, one.rivals_tests) for one in tasks.best_first(task.attempts)]
    assert ranked == [("bob", []), ("ada", [tasks.RivalsTests(member="bob", passed=False)])]


async def test_a_tie_is_left_to_the_user(calc):
    await calc.add("bob")
    calc.does("ada", {"calc.py": "def add(a, b):\n    return b + a\n"})
    calc.does("bob", {"calc.py": FIXED})
    task = await calc.reaches(await calc.add_task("Fix it", "ada", "bob", merge=True), "review")
    assert ([tasks.rank_of(one, task.attempts) for one in task.attempts], calc.read("calc.py")) == ([1, 1], BUGGY)
