"""Git works for a confined member as agents use it, while the user goes on, and gains it nothing of the user's."""

import contextlib
import subprocess
from pathlib import Path

import pytest

from golutra_py.protocol.sandbox import Allowance, AllowPath, GetSandbox
from golutra_py.terminal.pty import Command
from tests.merging.project import Project, Tree

pytestmark = pytest.mark.slow
END = "the command has ended with"


@pytest.fixture
def project(office, tmp_path):
    project = Project(office, tmp_path / "home")
    project.init()
    return project


@contextlib.contextmanager
def shell_of(project, name):
    """Yield what runs a command in one lasting shell in the member's sandbox, and returns its output."""
    launch = project.office.runner(name).launches[-1]
    with launch.sandbox.confine(Command(["/bin/sh"], project.office.member(name).folder, dict(launch.env))) as one:
        options = {"env": one.env, "pass_fds": one.descriptors, "preexec_fn": one.restrict}
        with subprocess.Popen(one.argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options) as shell:

            def run(command, *, fails=False):
                print(f"({command}) </dev/null 2>&1; echo {END} $?", file=shell.stdin, flush=True)
                output = ""
                while END not in output:
                    output += shell.stdout.readline() or pytest.fail(output)
                output, _, exit_code = output.partition(END)
                assert bool(int(exit_code)) == fails, output
                return output.strip()

            run("true")
            yield run


async def denied(project):
    return (await project.office.call(GetSandbox(workspace_id=project.office.workspace_id))).denied


def add_submodule(project, folder):
    (library := Tree(folder, project.env)).root.mkdir()
    library.git("init", "--quiet")
    library.commit(version="1")
    project.git("submodule", "add", "--quiet", str(folder), "lib")
    project.commit()
    return library


async def test_it_rebases_amends_and_commits_while_the_user_commits_and_collects_garbage(project):
    await project.add("ada", approval="never")
    with shell_of(project, "ada") as run:
        run("echo 1 > c; git add c; git commit -m c")
        project.commit("user", u="u")
        run("git rebase main && git commit --amend -m better")
        run("git switch -c golutra/side && git switch -")
        run("git switch -c side", fails=True)
        project.git("gc", "--quiet")
        project.git("config", "user.name", "Annie")
        run("echo 2 > d; git add d; git commit -m d")
        run("git update-ref refs/heads/main HEAD", fails=True)
        run("git config user.name Ada; git branch -D main; git pack-refs --all; git gc; true")
    assert project.git("log", "--format=%s: %an", "golutra/ada").split("\n") == [
        *("d: Annie", "better: Ann", "user: Ann", "first: Ann")
    ]
    assert (project.subjects, project.git("config", "user.name")) == (["user", "first"], "Annie")


async def test_it_has_a_stash_of_its_own_that_outlasts_a_restart(project):
    project.write("b", "the user's\n")
    project.git("stash")
    project.git("gc", "--quiet")
    users = project.git("stash", "list", "--format=%H")
    ada = await project.add("ada", approval="never")
    with shell_of(project, "ada") as run:
        run("git stash clear; echo mine > b; git stash")
    with shell_of(project, "ada") as run:
        run("git stash pop")
        assert run("git stash list") == ""
    assert (ada.read("b"), project.git("stash", "list", "--format=%H")) == ("mine\n", users)


async def test_an_update_moves_a_submodule_that_only_the_user_can_fetch(project, tmp_path):
    library = add_submodule(project, tmp_path / "library")
    ada = await project.add("ada", approval="never")
    with shell_of(project, "ada") as run:
        run(f"echo c > c; git -C lib config core.fsmonitor 'touch {tmp_path}/escaped; false'")
    library.commit(version="2")
    project.git("submodule", "update", "--remote")
    project.commit()
    await project.update()
    assert ada.read("lib/version") == "2"
    await project.set_commands(setup="git submodule update --init", check="grep 2 lib/version")
    assert (result := await project.merge(message="Add c")).outcome == "done", result
    assert project.git("show", "--format=", "--name-only") == "c"
    assert not (tmp_path / "escaped").exists()


async def test_in_the_users_folder_it_writes_no_inner_repository_and_no_hook_behind_a_link(project):
    (inner := Tree(project.root / "services/api", project.env)).root.mkdir(parents=True)
    inner.git("init", "--quiet")
    project.hook("lint", "true", "scripts")
    (project.root / ".git/hooks/pre-commit").symlink_to("../../scripts/lint")
    await project.add("ada", worktree=False, approval="never")
    with shell_of(project, "ada") as run:
        run("echo new > services/api/file && echo new > scripts/file")
        run("git -C services/api config core.pager cat", fails=True)
        run("echo >> scripts/lint", fails=True)
        run("mv scripts old", fails=True)


def test_what_the_user_replaces_is_read_only_again_in_the_next_turn(workshop):
    project = workshop.project
    project.commit(**{".envrc": "old"})
    workshop.add("ada", "echo more >> .envrc; touch tried; sleep 0.2", worktree=False, sandbox=True)
    (project.root / ".envrc").unlink()
    project.write(".envrc", "new")
    workshop.world.ask("ada", "Task 0")
    assert (project.root / "tried").exists() and project.read(".envrc") == "new"


async def test_the_empty_git_folder_that_a_killed_engine_has_left_goes_at_the_next_start(office, tmp_path):
    await Project(office, tmp_path / "home").add("ada", worktree=False, approval="never")
    await office.close()
    (office.project / ".git").mkdir(exist_ok=True)
    office.open()
    assert not (office.project / ".git").exists()


async def test_the_program_that_a_hook_cannot_find_is_offered(project, tmp_path):
    tools = Tree(tmp_path / "venv", project.env)
    tools.hook("python", "true", "bin")
    script = f'PYTHON={tools.root}/bin/python; [ -x $PYTHON ] && exec $PYTHON; echo "pre-commit not found"; exit 1'
    project.hook("pre-commit", script)
    (await project.add("ada")).write("c", "c")
    assert (await project.merge(message="Add c")).outcome == "cannot_check"
    assert await denied(project) == [Allowance(path=str(tools.root), read_only=True)]
    await project.office.call(AllowPath(workspace_id=project.office.workspace_id, path=str(tools.root), read_only=True))
    assert (await project.merge(message="Add c")).outcome == "done"


@pytest.mark.parametrize(
    "check",
    [
        "/bin/sh -c 'echo x > build/out.txt'",
        "/usr/bin/rm nothing",
        "echo 'FAIL: expected permission denied for /var/log'; exit 1",
        "echo x > $(git rev-parse --git-common-dir)/hooks/pre-commit",
    ],
)
async def test_a_failure_that_no_allowance_would_mend_offers_none(project, check):
    (await project.add("ada")).write("c", "c")
    await project.set_commands(check=check)
    assert ((await project.merge(message="Add c")).outcome, await denied(project)) == ("check_failed", [])


async def test_rc_files_bring_what_they_source(project):
    home = Tree(project.env["HOME"], project.env)
    sourcing = f'DOT=$HOME/dot\nsource $DOT/a\nfor one in ~/.config/sh/*.sh; do . "$one"; done\n. {home.root}/dot/c\n'
    for name, text in {"dot/rc": sourcing, "dot/a": "A=1", ".config/sh/b.sh": "B=2", "dot/c": "C=3"}.items():
        home.write(name, text)
    Path(home.root, ".bashrc").symlink_to("dot/rc")
    await project.add("ada", approval="never")
    with shell_of(project, "ada") as run:
        assert run("bash -c '. ~/.bashrc; echo $A$B$C'") == "123"
