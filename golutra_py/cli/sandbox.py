"""Commands about what a workspace's confined commands may use."""

import click

from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.sandbox import AllowPath, ConfineChecks, DisallowPath, WorkspaceSandbox


async def set_sandbox(invocation: Invocation, value: str) -> None:
    if (value := value.strip().lower()) not in ("on", "off"):
        raise RefusedError(f"The sandbox is either on or off, not {value!r}.")
    request = ConfineChecks(workspace_id=await invocation.workspace_id(), on=value == "on")
    sandbox = await invocation.client.call(request)
    if request.on and sandbox.unavailable:
        click.echo(f"Warning: no check or hook will run here. {sandbox.unavailable}", err=True)
    _print(invocation, sandbox)


@click.command()
@click.argument("path")
@click.option("--read-only", is_flag=True, help="Let them read it, but not change it.")
@with_invocation
async def allow(invocation: Invocation, path: str, read_only: bool) -> None:
    """Let confined members, set-up, check and hooks use a further folder, file or socket."""
    workspace_id, path = await invocation.workspace_id(), await invocation.full_path(path)
    _print(
        invocation, await invocation.client.call(AllowPath(workspace_id=workspace_id, path=path, read_only=read_only))
    )


@click.command()
@click.argument("path")
@click.option("--read-only", is_flag=True, hidden=True, expose_value=False)  # so that `allow` can be changed into this
@with_invocation
async def disallow(invocation: Invocation, path: str) -> None:
    """Take back what `allow` gave, or turn down a path that a check was denied."""
    workspace_id, path = await invocation.workspace_id(), await invocation.full_path(path)
    _print(invocation, await invocation.client.call(DisallowPath(workspace_id=workspace_id, path=path)))


def _print(invocation: Invocation, sandbox: WorkspaceSandbox) -> None:
    is_on = None if sandbox.unavailable and sandbox.checks != "off" else sandbox.checks != "off"
    lines = (f"{one.path}{' (read-only)' * one.read_only}" for one in sandbox.allowed)
    invocation.print({"sandbox": is_on, "allowed": [one.model_dump() for one in sandbox.allowed]}, "\n".join(lines))
