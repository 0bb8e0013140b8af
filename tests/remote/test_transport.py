"""A client reaches an engine through a real sshd."""

from golutra_py.client.connection import Client
from golutra_py.protocol.requests import OpenWorkspace


async def test_requests_go_on_over_a_new_connection_after_a_cut(far, near):
    async with Client(far.host) as client:
        team = await client.call(OpenWorkspace(path=str(far.world.project)))
        assert team.workspace == far.world.team().workspace
        assert await client.far.run('wc -c; echo "$1"; exit 3', ["it's"], stdin=bytes(300_000)) == (3, "300000\nit's\n")
        assert far.link.connections == 1
        engine = far.world.address()
        far.link.cut()
        await client.far._shell._ssh.wait()
        assert await client.call(OpenWorkspace(path=str(far.world.project))) == team
    assert (far.link.connections, far.world.address()) == (2, engine)
    assert not (near.data / "engine.json").exists()
