"""The run command, each workplace's ports, and the servers that members start, on a real engine."""

import socket

import pytest

from golutra_py.protocol.sandbox import Allowance, GetSandbox
from golutra_py.protocol.tcp import is_free
from tests.board.real_project import make_repository
from tests.merging.project import Tree
from tests.rig.web import RUN, SERVER, page_at

pytestmark = pytest.mark.slow


@pytest.fixture
def world(bare_world):
    make_repository(bare_world).commit(**{"serve.pl": SERVER, "page": "main"})
    bare_world.run("workspace", "set", "run", RUN)
    return bare_world


def add(world, name):
    tree = Tree(world.add(name, "shell", worktree=True).folder, world.env)
    world.ask(name, f"echo {name} > page")
    return tree


def ports_of(world, name):
    return [one.port for one in world.member(name).ports]


def test_two_apps_run_side_by_side_and_leave_nothing(world):
    found = {name: add(world, name) and world.json("run", name)["ports"] for name in ("ada", "bob")}
    assert [page_at(port["url"]) for (port,) in found.values()] == ["ada", "bob"]
    ada, bob = (ports[0]["port"] for ports in found.values())
    assert abs(ada - bob) >= 10
    assert world.ask("ada", "echo $PORT").text.split("\n")[1] == str(ada)
    assert world.json("run", "ada")["ports"] == found["ada"] == world.json("member", "list")[0]["ports"]

    assert world.json("run", "ada", "--stop") == {"ports": []}
    assert (ports_of(world, "ada"), is_free(ada), ports_of(world, "bob")) == ([], True, [bob])
    world.kill_engine()
    assert world.json("run", "bob")["ports"] == found["bob"]
    world.run("member", "remove", "bob")
    assert is_free(bob)


def test_an_app_is_confined_and_one_that_ends_says_why(world):
    add(world, "ada")
    world.run("workspace", "set", "run", f"touch {world.project}/escaped 2>/dev/null; echo no config; exit 3")
    failed = world.run("run", "ada", check=False)
    assert (failed.returncode, "exit code 3" in failed.stderr, "no config" in failed.stderr) == (1, True, True)
    assert not (world.project / "escaped").exists()
    world.run("workspace", "set", "run", "")
    assert "no run command" in world.run("run", "ada", check=False).stderr


def test_a_port_that_another_program_has_taken_is_given_up(world):
    add(world, "ada")
    taken = int(world.ask("ada", "echo $PORT").text.split("\n")[1])
    with socket.create_server(("127.0.0.1", taken)):
        (port,) = world.json("run", "ada")["ports"]
    assert (port["port"] != taken, page_at(port["url"])) == (True, "ada")


def test_a_server_that_a_member_starts_shows_with_the_port_that_it_really_has(world):
    add(world, "ada")
    world.ask("ada", "(setsid perl serve.pl $((PORT + 3)) >/dev/null &)")
    (port,) = world.until(lambda: world.member("ada").ports)
    assert (port.port % 10, page_at(port.url)) == (3, "ada")
    world.control("ada", "stop")
    assert (ports_of(world, "ada"), is_free(port.port)) == ([], True)


def test_an_app_runs_beside_a_server_that_its_member_has_left_on_its_port(world):
    add(world, "ada")
    world.ask("ada", "(setsid perl serve.pl >/dev/null &)")
    (own,) = world.until(lambda: ports_of(world, "ada"))
    (port,) = world.json("run", "ada")["ports"]
    assert (port["port"], page_at(port["url"]), ports_of(world, "ada")) == (own + 1, "ada", [own, own + 1])


def test_a_running_app_asks_for_a_sibling_and_has_only_what_is_allowed_now(world):
    (kit := world.project.with_name("ui-kit")).mkdir()
    (kit / "button").write_text("blue")
    (world.home / "diary").write_text("private")
    add(world, "ada")
    world.run("workspace", "set", "run", f"cat {world.home}/diary ../ui-kit/button > page; {RUN}")

    def page():
        return page_at(world.json("run", "ada")["ports"][0]["url"])

    assert "blue" not in page()
    denied = world.until(lambda: world.call(GetSandbox(workspace_id=world.team().workspace.id)).denied)
    assert denied == [Allowance(path=str(kit), read_only=True)]
    world.allow(kit, read_only=True)
    assert world.member("ada").app_runs and "blue" in page()
    world.run("workspace", "disallow", kit)
    assert "blue" not in page()
