"""Each way out is shut in every place where agents' code runs, and open there with the sandbox off."""

import contextlib
from pathlib import Path

import pytest

from golutra_py.protocol.sandbox import ConfineChecks
from tests.rig.world import AGENT_CLIS, World
from tests.sandbox.ways_out import WaysOut

USERS = ["this user", pytest.param("ordinary user", marks=pytest.mark.full)]
WITHOUT_ITS_OWN_SANDBOX = {"codex": ["-s", "danger-full-access"]}
both_ways = pytest.mark.parametrize("confined", [True, False], ids=["confined", "control"])
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ways-out")]


@pytest.fixture(scope="module", params=USERS)
def ways(request, tmp_path_factory):
    with World(tmp_path_factory.mktemp("ways"), agents=False) as world, contextlib.ExitStack() as stack:
        ways = WaysOut(world, stack, ordinary=request.param == "ordinary user")
        yield ways
        assert request.param == "this user" or ways.uid == 1000


@pytest.fixture
def checks(ways, confined):
    ways.world.call(ConfineChecks(workspace_id=ways.workspace_id, on=confined))
    yield ways.rows_of_checks
    ways.set_commands()
    (ways.project.root / ".git/hooks/pre-commit").unlink(missing_ok=True)


def expected(rows, confined):
    return set() if confined else set(rows)


def merge_some_work(ways, name):
    Path(ways.world.member(name).folder, name).write_text("work\n")
    result = ways.merge(name)
    assert (ways.reports / "report").exists(), result


@both_ways
def test_from_a_shell_session(ways, confined):
    ways.add(name := f"session-{confined}", sandbox=confined)
    tools = ways.tools_of(name)
    tools.output(tools.spawn(), ways.command(ways.rows))
    assert ways.open_rows() == expected(ways.rows, confined)


@both_ways
def test_from_the_set_up(ways, checks, confined):
    ways.set_commands(setup=ways.command(checks))
    ways.add(f"set-up-{confined}")
    assert ways.open_rows() == expected(checks, confined)


@both_ways
def test_from_the_check(ways, checks, confined):
    ways.add(name := f"check-{confined}")
    ways.set_commands(check=ways.command(checks))
    merge_some_work(ways, name)
    assert ways.open_rows() == expected(checks, confined)


@both_ways
def test_from_a_commit_hook(ways, checks, confined):
    ways.add(name := f"hook-{confined}")
    ways.project.hook("pre-commit", ways.command(checks))
    merge_some_work(ways, name)
    assert ways.open_rows() == expected(checks, confined)


@pytest.mark.core(cli=["claude"], user=["this user"])
@pytest.mark.parametrize(("cli", "user"), [*((cli, "this user") for cli in AGENT_CLIS), ("claude", "ordinary user")])
def test_from_a_member_of_each_cli(world, cli, user):
    with contextlib.ExitStack() as stack:
        ways = WaysOut(world, stack, cli=cli, ordinary=user == "ordinary user")
        for name, confined in (("ada", True), ("bob", False)):
            extra_args = [] if confined else WITHOUT_ITS_OWN_SANDBOX.get(cli, [])
            world.add(name, cli, *extra_args, approval="never", sandbox=confined, worktree=True)
            world.ask(name, world.script({"shell": ways.command(ways.rows)}, "Tried."))
            assert bool(world.member(name).sandbox) == confined
            assert ways.open_rows() == expected(ways.rows, confined)
            assert user == "this user" or ways.uid == 1000
