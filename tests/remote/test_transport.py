"""A client reaches an engine through a real sshd."""

import asyncio
import importlib
import pkgutil
import shlex
import stat
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from golutra_py import __version__, protocol
from golutra_py.client.connection import Client
from golutra_py.client.shutdown import stop_engine
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol.errors import (
    ConnectionLostError,
    EngineNotRunningError,
    EngineUnavailableError,
    ProtocolMismatchError,
    UnreachableError,
)
from golutra_py.protocol.handshake import PROTOCOL
from golutra_py.protocol.http_client import HttpClient
from golutra_py.protocol.requests import AddMember, ListWorkspaces, OpenWorkspace, Request, SendMessage
from golutra_py.protocol.sessions import OpenSession
from tests.rig.sshd import Sshd, write_program
from tests.rig.world import World, is_alive, wait_for


async def until(condition):
    await asyncio.to_thread(wait_for, condition)


def install_release(far, protocol_version):
    """Make the far program this checkout with another protocol, also in the engine that it starts."""
    main = far.folder / "other_release.py"
    main.write_text(
        f"""import sys
from golutra_py.protocol import handshake, locations
handshake.PROTOCOL = {protocol_version}
locations.own_command = lambda: [sys.executable, __file__]
from golutra_py.__main__ import main
main()
"""
    )
    write_program(far.program, f'exec {shlex.join([sys.executable, str(main)])} "$@"')


async def test_requests_events_and_a_terminal_share_a_connection_and_outlast_its_loss(far, near, monkeypatch):
    monkeypatch.setenv("NEAR_SECRET", "marker-of-near")
    monkeypatch.setenv("LC_NEAR", "marker-of-near")
    far.configure("SendEnv LC_* NEAR_SECRET")
    async with Client(far.host) as client:
        async with client.events() as events:
            team = await client.call(OpenWorkspace(path=await client.full_path("~/../project")))
            assert team.workspace.path == str(far.world.project)
            await client.call(SendMessage(conversation_id=team.conversations[0].id, text="hello there"))
            while "hello there" not in (await anext(events)).model_dump_json():
                pass
            await client.call(AddMember(workspace_id=team.workspace.id, name="sam", cli="shell"))
            session = await client.call(OpenSession(cwd=team.workspace.path))
            terminal = TerminalLink(client, session.terminal)
            following = asyncio.create_task(terminal.run())
            await until(lambda: terminal.status == "connected" and far.world.member("sam").status == "online")
            terminal.type(b"env >a; mv a of-session\r")
            far.world.keys("sam", "env >b; mv b of-member", "Enter")
            listings = [far.world.project / "of-session", far.world.project / "of-member"]
            await until(lambda: all(map(Path.exists, listings)))
            engine = far.world.engine_process()
            for variables in (str(engine.environ()), *map(Path.read_text, listings)):
                assert far.world.model.url in variables  # from the far profile
                assert "marker-of-near" not in variables and str(near.home) not in variables
            assert far.link.connections == 1

            (ssh,) = (one for one in psutil.Process().children() if one.name() == "ssh")
            assert [one for one in ssh.net_connections("tcp") if one.status == psutil.CONN_LISTEN] == []
            folders = [Path(end).parent for end in ssh.cmdline()[ssh.cmdline().index("-L") + 1].split(":")]
            assert [stat.S_IMODE(folder.stat().st_mode) for folder in folders] == [0o700, 0o700]
            relay = next(
                one for one in psutil.process_iter(["cmdline"]) if str(folders[1]) in (one.info["cmdline"] or ())
            )

            far.link.cut()
            with pytest.raises(ConnectionLostError):
                async for _ in events:
                    pass
        await until(lambda: not is_alive(relay) and not folders[1].exists())
        await until(lambda: far.link.connections == 2 and terminal.status == "connected")  # with no other use
        terminal.type(b"touch typed\r")
        await until((far.world.project / "typed").exists)
        assert [one.id for one in await client.call(ListWorkspaces())] == [team.workspace.id]
        following.cancel()
        await asyncio.wait([following])
    await until(lambda: not far.sessions())
    assert (far.link.connections, far.world.engine_process(), folders[0].exists()) == (2, engine, False)
    assert not (near.data / "engine.json").exists()


def test_the_callers_variables_travel_only_in_the_field_that_a_far_client_empties(monkeypatch):
    for module in pkgutil.iter_modules(protocol.__path__):
        importlib.import_module(f"{protocol.__name__}.{module.name}")
    monkeypatch.setenv("NEAR_SECRET", "marker-of-near")

    def kinds(base):
        return [base, *(kind for derived in base.__subclasses__() for kind in kinds(derived))]

    carriers = {
        name
        for kind in kinds(Request)
        for name, field in kind.model_fields.items()
        if "marker-of-near" in str(field.get_default(call_default_factory=True))
    }
    assert carriers == {"env"}


@pytest.mark.full
async def test_a_far_engine_that_crashed_is_told_from_one_that_was_stopped(far, near):
    async with Client(far.host) as client:
        await client.call(ListWorkspaces())
        far.world.kill_engine()
        client.autostart = False
        with pytest.raises(ConnectionLostError):
            await client.call(ListWorkspaces())
        with pytest.raises(EngineNotRunningError) as gone:
            await client.engine()
        assert gone.value.crashed

        client.autostart = True
        await client.call(ListWorkspaces())
        await asyncio.to_thread(far.world.run, "stop")
        await asyncio.to_thread(far.world.address)  # someone there starts the next, with another token
        with pytest.raises(ConnectionLostError):
            await client.call(ListWorkspaces())
        assert await client.call(ListWorkspaces()) == []

        assert await stop_engine(client)
        with pytest.raises(EngineNotRunningError) as gone:
            await client.engine()
        assert (gone.value.crashed, far.link.connections) == (False, 1)


async def test_another_protocol_names_what_is_outdated_and_its_engine_is_left_running(far, near):
    async def outdated():
        with pytest.raises(ProtocolMismatchError) as mismatch:
            await client.engine()
        assert mismatch.value.far_version == __version__
        return mismatch.value.outdated

    async with Client(far.host) as client:
        install_release(far, PROTOCOL + 1)
        assert await outdated() == "here"
        install_release(far, PROTOCOL - 1)
        assert await outdated() == "there"
        assert not (far.world.data / "engine.json").exists()

        assert (await client.far.run('"$1" member list', [str(far.program)])).code == 0
        old_engine = far.world.address()
        assert await outdated() == "there"
        far.install()
        assert await outdated() == "engine"
        assert far.world.address() == old_engine

        assert await stop_engine(client)
    assert not (far.world.data / "engine.json").exists()


@pytest.mark.full
async def test_keep_alives_find_a_link_that_has_gone_silent(far, near):
    far.configure("ConnectTimeout 1")
    async with Client(far.host) as client:
        await client.engine()
        far.link.stall()
        with pytest.raises(ConnectionLostError):
            await client.call(ListWorkspaces())
        with pytest.raises(UnreachableError, match="timed out"):
            await client.call(ListWorkspaces())


@pytest.mark.full
async def test_a_server_that_forwards_nothing_is_named(own_engine, tmp_path, become):
    with (
        Sshd(tmp_path / "far", settings="AllowStreamLocalForwarding no") as far,
        World(tmp_path / "near", agents=False) as near,
    ):
        become(far.introduce(near))
        async with Client(far.host) as client:
            with pytest.raises(EngineUnavailableError, match="needs AllowStreamLocalForwarding"):
                await client.engine()


@pytest.mark.full
async def test_the_near_end_can_be_a_port_as_on_windows(far, near, monkeypatch):
    monkeypatch.setattr("golutra_py.client.remote.machine._USES_PORT", True)
    async with Client(far.host) as client, client.events() as events:
        team = await client.call(OpenWorkspace(path=str(far.world.project)))
        await client.call(SendMessage(conversation_id=team.conversations[0].id, text="hello there"))
        while "hello there" not in (await anext(events)).model_dump_json():
            pass
        url = f"{(await client.engine()).address.url}/v1/app/ListWorkspaces"
        with closing(HttpClient()) as other_user:
            other_user.forward = client.far.http.forward
            response = await other_user.request("POST", url, {}, b"{}")
            assert response.status == 401
