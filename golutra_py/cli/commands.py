"""The command tree."""

import click

from golutra_py.cli import (
    approvals,
    changes,
    doctor,
    engine,
    members,
    merging,
    messages,
    profiles,
    schedules,
    skills,
    tasks,
    teams,
    usage,
    workspaces,
)
from golutra_py.cli.session import shared_options


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@shared_options
def root() -> None:
    """Chat with a team of coding agents that run in real terminals.

    `golutra-py [FOLDER]` opens the window.
    """


for module in (
    approvals,
    changes,
    doctor,
    engine,
    members,
    merging,
    messages,
    profiles,
    schedules,
    skills,
    tasks,
    teams,
    usage,
    workspaces,
):
    for command in module.COMMANDS:
        root.add_command(command)


def run_command(arguments: list[str]) -> None:
    root.main(arguments, "golutra-py", windows_expand_args=False)
