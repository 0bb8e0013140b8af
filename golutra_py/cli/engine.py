"""Commands about the engine itself."""

import click

from golutra_py import __version__
from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.client.connection import Client
from golutra_py.client.shutdown import stop_engine
from golutra_py.protocol.places import Place


@click.command()
def serve() -> None:
    """Run the engine in the foreground."""
    raise click.UsageError("`serve` takes no options.")  # plain `serve` never gets here: see __main__


@click.command()
def mcp() -> None:
    """Serve the terminal tools over MCP on stdio."""
    raise click.UsageError("`mcp` takes no options.")  # plain `mcp` never gets here: see __main__


@click.command()
@with_invocation
async def stop(invocation: Invocation) -> None:
    """Stop the engine and its members, and wait for that."""
    stopped = await stop_engine(invocation.client)
    invocation.print({"stopped": stopped}, "Stopped." if stopped else "No engine is running.")


@click.command()
@click.argument("host")
@with_invocation
async def install(invocation: Invocation, host: str) -> None:
    """Install or upgrade golutra-py under your home folder on [USER@]HOST[:PORT], through ssh."""
    from golutra_py.cli.install import install_unless_newer  # the other commands start sooner without it

    async with Client(Place.parse(host).host or host) as client:
        await install_unless_newer(client)
    invocation.print({"host": client.host, "version": __version__}, f"golutra-py {__version__} is on {client.host}.")
