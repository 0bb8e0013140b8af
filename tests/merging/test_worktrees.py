"""Making, setting up, moving and removing worktrees, and the commands that a team file brings."""

import shutil

import pytest

from golutra_py.protocol import merging, requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from tests.merging.project import Tree

pytestmark = pytest.mark.slow


@pytest.fixture
def repository(empty_project):
    empty_project.init()
    return empty_project


@pytest.fixture
def library(repository, tmp_path):
    """A submodule of the project."""
    library = Tree(tmp_path / "library", repository.env)
    library.write("code", "1\n")
    library.git("init", "--quiet")
    library.commit()
    repository.git("submodule", "--quiet", "add", str(library.root), "lib")
    repository.commit("Add the library")
    return library


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
async def test_ignored_files_that_worktreeinclude_names_are_copied(repository, saved):
    repository.write(".worktreeinclude", saved(".env\n\n# logs\nkeep/\nloose\n*.key\n"))
    repository.write(".gitignore", "*.log\n.env\n*.key\n")  # not committed, so the worktree does not ignore a key
    for name in (".env", "deep/.env", "keep/yes.log", "other.log", "loose", "secret.key"):
        repository.write(name, name)
    (repository.root / ".env").chmod(0o600)
    ada = await repository.add("ada")
    assert ada.git("ls-files", "--others").split() == [".env", "deep/.env", "keep/yes.log", "secret.key"]
    assert (ada.root / ".env").stat().st_mode == (repository.root / ".env").stat().st_mode
    assert (await repository.merge()).outcome == "nothing"


async def test_a_failure_leaves_no_branch_and_no_worktree(repository, tmp_path):
    repository.write(".worktreeinclude", ".env\n".encode("utf-16"))
    with pytest.raises(RefusedError, match="not UTF-8"):
        await repository.add("ada")
    assert (repository.git("branch"), len(repository.git("worktree", "list").splitlines())) == ("* main", 1)
    assert list((tmp_path / "data/worktrees").iterdir()) == []


async def test_set_up_ends_before_the_agent_starts_and_runs_once(repository):
    office = repository.office
    await repository.set_commands(setup="read answer; echo $answer >> set-up.log")
    runner = await office.add("ada", worktree=True, env=repository.env)
    message = await office.send("ada", "hello")
    terminal = office.engine.terminal(merging.command_terminal(office.member("ada").id))
    await office.until(lambda: terminal.alive)
    assert (office.member("ada").status, office.member("ada").detail) == ("starting", Phrase.SETTING_UP.code())
    assert runner.launches == []

    await office.control("ada", "restart")
    await office.until(lambda: terminal.alive and office.member("ada").detail == Phrase.SETTING_UP.code())
    terminal.type(b"once\r")
    await office.until(lambda: office.delivery(message).state == "answered")
    await office.control("ada", "restart")
    await office.until(lambda: len(runner.launches) == 2)
    assert Tree(office.member("ada").folder, {}).read("set-up.log") == "once\n"


async def test_a_failed_set_up_shows_its_output_fails_the_queue_and_is_tried_again(repository):
    office = repository.office
    await repository.set_commands(setup="echo No network; exit 7")
    await repository.add("ada")
    failure = Phrase.SETUP_FAILED.code("No network", code=7)
    assert (office.member("ada").status, office.member("ada").detail) == ("offline", failure)
    message = await office.send("ada", "hello")
    await office.until(lambda: office.delivery(message).reason == failure)

    await repository.set_commands(setup="true")
    await office.control("ada", "start")
    await office.until(lambda: office.member("ada").status == "online")


async def test_submodules_are_fetched_follow_an_update_and_keep_their_own_work(repository, library):
    ada = await repository.add("ada")
    assert ada.read("lib/code") == "1\n"
    library.commit(code="2\n")
    repository.git("submodule", "--quiet", "update", "--remote")
    repository.commit("Newer library")
    ada.write("c", "c\n")
    assert (await repository.merge()).outcome == "done"
    assert (ada.read("lib/code"), ada.status, repository.git("show", "--name-only", "--format=")) == ("2\n", [], "c")

    ada.write("lib/code", "ada\n")
    for step in (lambda: None, lambda: (Tree(ada.root / "lib", ada.env).commit(), ada.commit())):
        step()
        with pytest.raises(RefusedError, match=r"repositories of their own.*\nlib"):
            await repository.merge()
    assert not (await repository.call(merging.PlanRemoval)).deletes_worktree


async def test_moving_the_project_repairs_its_worktrees(repository, library, tmp_path):
    office, ada = repository.office, await repository.add("ada")
    ada.write("c", "c\n")
    (tmp_path / "deeper").mkdir()
    repository.root = shutil.move(repository.root, tmp_path / "deeper/moved")
    team = await office.call(requests.MoveWorkspace(workspace_id=office.workspace_id, path=str(repository.root)))
    assert (team.members[0].branch, ada.status) == ("golutra/ada", ["?? c"])
    assert ((await repository.merge()).outcome, repository.read("c")) == ("done", "c\n")
    await office.control("ada", "remove")
    assert (ada.root.exists(), repository.git("branch")) == (False, "* main")


async def test_a_workspace_moved_to_another_repository_merges_nothing(project, tmp_path):
    other = Tree(tmp_path / "other", project.env)
    project.git("clone", "--quiet", ".", str(other.root))
    await project.office.call(requests.MoveWorkspace(workspace_id=project.office.workspace_id, path=str(other.root)))
    with pytest.raises(RefusedError, match="another repository"):
        await project.merge()


async def test_removal_names_the_ignored_files_that_exist_nowhere_else(project):
    for name in (".env", "logs/a.log", "logs/b.log", "c"):
        project.ada.write(name, "x")
    assert await project.call(merging.PlanRemoval) == merging.RemovalPlan(deletes_worktree=False)
    await project.merge()
    assert (await project.call(merging.PlanRemoval)).ignored == [".env", "logs/"]


@pytest.mark.parametrize(
    ("written", "discard", "stays"),
    [
        ("night.log", False, True),
        (".env", False, True),
        ("made.log", False, True),
        ("night.log", True, False),
        ("__pycache__/a.log", False, False),
    ],
)
async def test_a_worktree_with_files_that_exist_nowhere_else_stays(project, written, discard, stays):
    project.commit(**{".worktreeinclude": ".env\n", ".env": "KEY=1\n"})
    await project.set_commands(setup="echo 1 > made.log")
    bob = await project.add("bob")
    bob.write(written, "results")
    await project.call(requests.ControlMember, "bob", action="remove", discard=discard)
    assert bob.root.exists() == stays


async def test_a_team_file_shows_its_commands_before_they_count(repository):
    office, where = repository.office, {"workspace_id": repository.office.workspace_id}
    member = '[[member]]\nname = "ada"\ncli = "claude"\nworktree = true\n'
    text = f'format = 2\nsetup = "touch made.log"\ncheck = "API_TOKEN=abc make test"\n{member}'
    plan = await office.call(requests.PlanImport(text=text, **where))
    assert [(row.name, row.command[1:]) for row in plan[1:]] == [
        ("(setup)", ["-c", "touch made.log"]),
        ("(check)", ["-c", "API_TOKEN=abc make test"]),
    ]
    assert await office.call(merging.GetWorkspaceCommands(**where)) == merging.WorkspaceCommands()
    with pytest.raises(RefusedError, match="setup"):
        await office.call(requests.PlanImport(text=f'setup = "hidden\\rshown"\n{member}', **where))

    await office.call(requests.ImportTeam(text=text, env=repository.env, **where))
    await office.until(lambda: office.member("ada").running)
    assert Tree(office.member("ada").folder, {}).read("made.log") == ""
    await office.call(requests.ImportTeam(text='format = 1\n[[member]]\nname = "bob"\ncli = "claude"\n', **where))
    exported = await office.call(requests.ExportTeam(**where))
    assert exported.startswith(
        "# Left out: a secret in `check` of the workspace\n"
        'format = 2\nsetup = "touch made.log"\ncheck = "API_TOKEN=REDACTED make test"\n'
    )
