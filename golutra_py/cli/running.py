"""The command that runs a member's app."""

import click

from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.protocol.running import AwaitApp, RunApp, StopApp


@click.command()
@click.argument("name")
@click.option("--stop", is_flag=True, help="End it, with all that it has started.")
@with_invocation
async def run(invocation: Invocation, name: str, stop: bool) -> None:
    """Start the workspace's run command in a member's folder, and print its addresses once it listens."""
    client, member = invocation.client, await invocation.member(name)
    if stop:
        await client.call(StopApp(member_id=member.id))
        invocation.print({"ports": []}, "")
        return
    await client.call(RunApp(member_id=member.id))
    ports = await client.call(AwaitApp(member_id=member.id))
    invocation.print({"ports": [one.model_dump() for one in ports]}, "\n".join(one.url for one in ports))
    if client.host:
        click.echo(f"Note: these are addresses on {client.host}. The window opens them from here.", err=True)
