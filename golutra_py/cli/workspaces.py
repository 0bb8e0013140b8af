"""Commands about workspaces."""

import click

from golutra_py.cli.invocation import Invocation, shared_options, with_invocation
from golutra_py.cli.merging import set_command, suggest_commands
from golutra_py.cli.sandbox import allow, disallow
from golutra_py.client.workspace_list import list_workspaces
from golutra_py.protocol.overview import Counts


@click.group()
@shared_options
def workspace() -> None:
    """List the workspaces, or change this one's settings."""


workspace.add_command(set_command)
workspace.add_command(suggest_commands)
workspace.add_command(allow)
workspace.add_command(disallow)


@workspace.command("list")
@with_invocation
async def list_command(invocation: Invocation) -> None:
    """List the workspaces on every machine, with how many messages are unread, and who works or needs you."""
    found, unknown = await list_workspaces(), dict.fromkeys(Counts.model_fields)
    invocation.print(
        [
            {"path": place.path, "host": place.host, **(counts.model_dump() if counts else unknown)}
            for place, counts in found.items()
        ],
        "\n".join(f"{place}  {_words(counts)}".rstrip() for place, counts in found.items()) or "No workspaces yet.",
    )


def _words(counts: Counts | None) -> str:
    if counts is None:
        return "(not known: its engine did not answer)"
    counted = (counts.needs_you, "waiting for you"), (counts.working, "working"), (counts.unread, "unread")
    return ", ".join(f"{count} {what}" for count, what in counted if count)
