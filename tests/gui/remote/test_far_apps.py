"""Two web changes side by side, one of them behind a real sshd."""

import asyncio

import pytest

from tests.board.real_project import make_repository
from tests.gui.driving import click, member_named, show_chat, until, write
from tests.gui.remote.visiting import arrive, connect_to
from tests.gui.test_running_and_touching import open_port, visited  # noqa: F401 - a fixture
from tests.rig.web import RUN, SERVER, page_at

pytestmark = pytest.mark.slow


async def run_a_change(window, world, words, addresses):
    make_repository(world).commit(**{"serve.pl": SERVER})
    world.run("workspace", "set", "run", RUN)
    world.add("ada", "shell", worktree=True)
    await show_chat(window, "ada")
    write(window, f"echo {words} > page")
    await until(lambda: (size := member_named(window, "ada").size) and size.files)
    click((buttons := window.chat.header.app_buttons).run_button)
    return await open_port(buttons, addresses)


async def test_a_far_port_opens_through_the_ssh_connection(bare_world, hosts, windows, visited):  # noqa: F811
    far = hosts()
    window = await windows(bare_world)
    near_address = await run_a_change(window, bare_world, "near", visited)
    await connect_to(window, far.place)
    await arrive(window, far)
    far_address = await run_a_change(window, far.world, "far", visited)
    assert far_address != member_named(window, "ada").ports[0].url  # both machines are this one, so it was taken
    assert [await asyncio.to_thread(page_at, each) for each in (near_address, far_address)] == ["near", "far"]
    bare_world.run("run", "ada", "--stop")
    click(window.chat.header.app_buttons.stop_button)
    await until(lambda: not (member_named(window, "ada").ports or member_named(window, "ada").app_runs))
    with pytest.raises(OSError, match="refused"):
        await asyncio.to_thread(page_at, far_address)
