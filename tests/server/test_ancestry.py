"""Whom the engine takes a process for that shows the user's token."""

import json
import shlex

import pytest

from golutra_py.protocol import merging
from golutra_py.protocol.handshake import NO_PID, PID_HEADER, EngineAddress
from golutra_py.server.guard import Caller, Guard
from tests.merging.project import Tree
from tests.rig.world import wait_for

pytestmark = pytest.mark.xdist_group("ancestry")
MEMBER, REFUSED, USER = "Only the user can do this", "cannot use golutra-py as the user", '"path"'


@pytest.fixture(scope="module")
def world(shared_bare_world):
    """It has a shell member, and an agent whose CLI is a shell that a test types into."""
    world = shared_bare_world
    tree = Tree(world.project, world.env)
    tree.git("init", "--quiet")
    tree.git("config", "user.name", "Ann")
    tree.git("config", "user.email", "ann@example.com")
    tree.commit()
    (world.home / "agent.toml").write_text("command = 'env PS1=> sh'\nprompt = '>'\n")
    world.add("ada", str(world.home / "agent.toml"), worktree=True)
    world.add("sh", "shell")
    world.until(lambda: world.member("ada").running and world.member("sh").status == "online")
    return world


def curl(world):
    """Return a command line that asks, with the user's token, for what only the user may know."""
    address = world.address()
    token, url = f"Authorization: Bearer {address['token']}", f"{address['url']}/v1/app/ListWorkspaces"
    return shlex.join(["curl", "-s", "--noproxy", "*", "-H", token, "-d", "{}", url])


def printed_in(world, name, line, file):
    """Run a script in a member's terminal, and return what it has printed."""
    file.with_suffix(".sh").write_text(f"{{ {line}; }} > {file}.part 2>&1; mv {file}.part {file}\n")
    world.keys(name, f"sh {file}.sh", "Enter")
    wait_for(file.exists, lambda: world.screen(name))
    return file.read_text()


def run_in_session(world, token, line):
    def tool(name, **arguments):
        return json.loads(world.post(f"/v1/tools/{name}", json.dumps(arguments).encode(), token=token)[1])

    session = tool("spawn_session", shell="bash")
    return tool("exec_command", command=line, wait_for_seconds=60, **session)["output"]


@pytest.mark.parametrize(("name", "expected"), [("ada", MEMBER), ("sh", USER)])
def test_dropping_the_token_makes_only_a_shell_member_the_user(world, tmp_path, name, expected):
    command = shlex.join([*world.command, "--json", "workspace", "list"])
    line = f"env -u GOLUTRA_MEMBER_TOKEN -u GOLUTRA_PROCESS_TAG {command}"
    assert expected in printed_in(world, name, line, tmp_path / "command")
    assert expected in printed_in(world, name, f"env -i {curl(world)}", tmp_path / "curl")


def test_a_daemon_that_has_lost_its_parent_is_still_the_member(world, tmp_path):
    script, answer = tmp_path / "daemon.sh", tmp_path / "answer"
    script.write_text(f"until [ -e {tmp_path}/left ]; do sleep 0.01; done; {curl(world)} > {answer}")
    printed_in(world, "ada", f"(setsid sh {script} &)", tmp_path / "left")
    assert MEMBER in wait_for(lambda: answer.exists() and answer.read_text())


@pytest.mark.full
def test_a_session_acts_for_whoever_opened_it(world, tmp_path):
    token = printed_in(world, "ada", "printf %s $GOLUTRA_MEMBER_TOKEN", tmp_path / "token")
    assert MEMBER in run_in_session(world, token, curl(world))
    assert USER in run_in_session(world, None, curl(world))


@pytest.mark.full
def test_a_check_and_a_hook_are_refused(world, tmp_path):
    ada, workspace_id = world.member("ada"), world.team().workspace.id
    Tree(ada.folder, world.env).write("new", "work")
    commands = merging.WorkspaceCommands(check=f"{curl(world)}; false")
    world.call(merging.SetWorkspaceCommands(workspace_id=workspace_id, commands=commands))
    assert REFUSED in world.call(merging.MergeMember(member_id=ada.id, message="Work")).model_dump_json()

    world.call(merging.SetWorkspaceCommands(workspace_id=workspace_id, commands=merging.WorkspaceCommands()))
    tree = Tree(world.project, world.env)
    tree.hook("pre-commit", f"{curl(world)}; false")
    assert REFUSED in world.call(merging.MergeMember(member_id=ada.id, message="Work")).model_dump_json()


@pytest.mark.full
def test_what_the_engine_runs_without_a_terminal_is_refused(world, tmp_path):
    tree, answer = Tree(world.project, world.env), tmp_path / "answer"
    tree.write(".gitattributes", "* filter=asks")
    tree.git("add", ".gitattributes")
    tree.git("commit", "--no-verify", "-m", "Filter")
    tree.git("config", "filter.asks.smudge", f"{curl(world)} > {answer}; cat")
    world.add("other", "shell", worktree=True)
    tree.git("config", "--unset", "filter.asks.smudge")
    assert REFUSED in answer.read_text()


@pytest.mark.parametrize("pid", ["member's", "0", "-1", "9" * 30, "x", NO_PID])
def test_the_user_stays_the_user_whatever_process_id_it_names(world, pid):
    if pid == "member's":  # as an id from a container may be
        pid = str(next(one.pid for one in world.engine_process().children() if one.name() == "sh"))
    assert world.post("/v1/app/ListWorkspaces", b"{}", headers={PID_HEADER: pid})[0] == 200


async def test_the_guard_looks_once_for_each_connection():
    looks = []

    async def look(peer, pid):
        looks.append(pid)
        return Caller()

    async def app(scope, receive, send):
        pass

    guard = Guard(app, EngineAddress(url="http://127.0.0.1:1", token="t", pid=1), lambda token: None, look)
    first, later = (("127.0.0.1", port) for port in (5000, 5000))
    for peer, pid in ((first, b"7"), (first, b"7"), (later, b"8")):
        headers = [(b"host", b"127.0.0.1:1"), (b"authorization", b"Bearer t"), (PID_HEADER.lower().encode(), pid)]
        await guard({"type": "http", "client": peer, "headers": headers}, None, None)
    assert looks == [7, 8]
