"""Which workspace a command uses, and when it creates one."""

import json
import subprocess

import pytest

from golutra_py.protocol.requests import ListWorkspaces

pytestmark = pytest.mark.slow


def run_in(folder, world, *arguments):
    command = [*world.command, "--json", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=world.env, capture_output=True, text=True)


def workspaces(world):
    return sorted(workspace.path for workspace in world.call(ListWorkspaces()))


def test_a_fresh_folder_reads_as_an_empty_workspace_and_becomes_one_only_by_adding(bare_world):
    world = bare_world
    (world.home / "team.toml").write_text('[[member]]\nname = "sh"\ncli = "shell"\n')
    commands = [
        *map(str.split, ("member list", "channel list", "history #general", "approval list", "team export")),
        ["team", "stop-all"],
        ["team", "import", world.home / "team.toml", "--dry-run"],
    ]
    fresh = [world.json(*command) for command in commands]
    assert "no member or channel" in world.run("send", "nobody", "hi", check=False).stderr
    assert fresh[:3] == [[], [{"name": "#general", "lead": None}], []]
    assert workspaces(world) == []
    world.team()
    assert [world.json(*command) for command in commands] == fresh

    assert run_in(world.home, world, "send", "#general", "hi").returncode == 0
    assert [one["text"] for one in world.json("history", "#general", "--workspace", world.home)] == ["hi"]


def test_a_subfolder_uses_the_workspace_above_until_something_is_added_there(bare_world):
    world = bare_world
    world.add("sh", "shell")
    below = world.project / "src/deep"
    below.mkdir(parents=True)
    assert [one["name"] for one in json.loads(run_in(below, world, "member", "list").stdout)] == ["sh"]
    assert run_in(below, world, "send", "#general", "from below").returncode == 0
    assert [message.text for message in world.history("#general")] == ["from below"]
    assert world.json("member", "list", "--workspace", below) == []
    assert workspaces(world) == [str(world.project)]

    assert "a workspace of its own" in run_in(below, world, "member", "add", "own", "--cli", "shell").stderr
    assert [one["name"] for one in json.loads(run_in(below, world, "member", "list").stdout)] == ["own"]
