"""The command tree."""

from importlib import import_module

import click

from golutra_py.cli import COMMANDS
from golutra_py.cli.invocation import shared_options


class _Root(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        for each in [name] if name in COMMANDS else COMMANDS:  # all of them, for click to suggest one
            self.add_command(getattr(import_module(f"golutra_py.cli.{COMMANDS[each]}"), each.replace("-", "_")))
        return self.commands.get(name)


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"]})
@shared_options
def root() -> None:
    """Chat with a team of coding agents that run in real terminals.

    `golutra-py [FOLDER]` opens the window.
    """


def run_command(arguments: list[str]) -> None:
    root.main(arguments, "golutra-py", windows_expand_args=False)
