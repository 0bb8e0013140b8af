import pytest

from golutra_py.protocol import requests
from tests.rig.world import World


@pytest.fixture(scope="module")
def running_trio(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("trio")) as world:
        for name, cli in (("ada", "claude"), ("Bob", "codex"), ("小明", "claude"), ("sh", "shell")):
            world.add(name, cli)
        yield world


@pytest.fixture
def trio(running_trio, request):
    """Three real agents and a shell, shared by a module, with a new channel `trio.channel` for each test."""
    world = running_trio
    name = f"c{len(world.team().conversations)}"
    world.channel = world.call(requests.CreateChannel(workspace_id=world.team().workspace.id, name=name)).name
    yield world
    world.run("team", "stop-all")
    for member in world.team().members:
        world.call(requests.SetDnd(member_id=member.id, on=False))
    world.until(lambda: not any(member.busy for member in world.team().members))
