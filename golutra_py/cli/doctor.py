"""The command that checks the set-up."""

import click

from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.client.doctor import diagnose
from golutra_py.protocol.errors import RefusedError


@click.command()
@with_invocation
async def doctor(invocation: Invocation) -> None:
    """Check the CLIs and their versions, PATH, the PTY and the folders; with --workspace ssh://HOST, on that host."""
    checks = await diagnose(invocation.client)
    rows = [f"{check.verdict:<8} {check.subject:<16} {' '.join(check.detail.splitlines())}" for check in checks]
    invocation.print([check.model_dump() for check in checks], "\n".join(rows))
    if problems := [check.subject for check in checks if check.verdict == "problem"]:
        raise RefusedError(f"There is a problem with: {', '.join(problems)}.")
