"""What every command shares: its options, its client, and how it finds things by name and prints them."""

import asyncio
import functools
import json
import os
import posixpath
import re
import sys
from collections.abc import AsyncIterable, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import click
from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from golutra_py import __version__
from golutra_py.client.connection import Client
from golutra_py.client.far_workspaces import remember
from golutra_py.protocol.errors import NotInstalledError, ProtocolMismatchError, RefusedError, describe_invalid
from golutra_py.protocol.handshake import MEMBER_TOKEN_VARIABLE
from golutra_py.protocol.ids import ConversationId, WorkspaceId
from golutra_py.protocol.models import Conversation, Member, Team, Workspace
from golutra_py.protocol.places import Place
from golutra_py.protocol.requests import FindWorkspace, OpenWorkspace

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
UNSAVED = WorkspaceId(0)
"""The id of the workspace of a folder that has none yet, and of its #general."""
_OTHER_VERSION = (
    "The engine is version {} and this command is version {}. To restart the engine, run `golutra-py stop`; "
    "the next command starts the new one, and members resume."
)
_OTHER_VERSION_THERE = "The engine on that machine is version {} and this command is version {}."
_SECOND_WORKSPACE = "Note: {} is now a workspace of its own, apart from the one in {}."
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass
class Invocation:
    client: Client
    named_folder: str | None  # by --workspace, on the engine's machine
    as_json: bool

    async def workspace_folder(self) -> str:
        return await self.client.full_path(self.named_folder or ".")

    async def cli_name(self, cli: str) -> str:
        """Return a built-in CLI's name as it is, and the full path of a file that describes one."""
        return await self.full_path(cli) if cli.lower().endswith(".toml") else cli

    async def full_path(self, path: str) -> str:
        """Return the path that an argument means. On another machine, a relative one starts at the named folder."""
        if self.client.far and not path.startswith("~"):
            path = posixpath.join(await self.workspace_folder(), path)
        return await self.client.full_path(path)

    async def team(self, *, look_above: bool = True) -> Team:
        """Return the team of this folder or the nearest one above, or else an empty one that is not saved.

        A folder that --workspace names stands for itself alone.
        """
        folder = await self.workspace_folder()
        found = await self.client.call(FindWorkspace(path=folder))
        any_will_do = (look_above and not self.named_folder) or MEMBER_TOKEN_VARIABLE in os.environ
        if found and (any_will_do or found.workspace.path == folder):
            return self._remembered(found)
        folder = await self.client.real_folder(folder)
        if found and Path(await self.client.real_folder(found.workspace.path)) == Path(folder):
            return self._remembered(found)
        return _empty_team(folder)

    async def saved_team(self) -> Team:
        """Return the team of this very folder, which becomes a workspace if it is none yet."""
        return self._remembered(await self.client.call(OpenWorkspace(path=await self.workspace_folder())))

    async def workspace_id(self) -> WorkspaceId:
        """Return the id of this folder's workspace or the nearest one above. If there is none, this becomes one."""
        return (await self.team()).workspace.id or (await self.saved_team()).workspace.id

    def _remembered(self, team: Team) -> Team:
        """Add a far workspace to those that the window and `workspace list` show."""
        try:
            remember(Place(self.client.host, team.workspace.path))
        except (RefusedError, OSError) as error:
            click.echo(f"Note: {error}", err=True)
        return team

    async def team_to_add_to(self) -> Team:
        """Return the saved team of this folder, and say so if it is new and hides one above."""
        nearest, team = await self.team(), await self.saved_team()
        if nearest.workspace.id not in (UNSAVED, team.workspace.id):
            click.echo(_SECOND_WORKSPACE.format(team.workspace.path, nearest.workspace.path), err=True)
        return team

    async def member(self, name: str) -> Member:
        return (await self.team()).member_named(name)

    async def conversation(self, name: str) -> Conversation:
        return (await self.team()).conversation_named(name)

    def print(self, data: object, text: str) -> None:
        """Print the data as JSON, or the text without anything by which an agent could control the terminal."""
        if self.as_json:
            click.echo(json.dumps(data, indent=2))
        elif text:
            click.echo(_CONTROLS.sub("", text))

    def note(self, text: str) -> None:
        """Print a remark to standard error, as safely as `print` does."""
        click.echo(_CONTROLS.sub("", text), err=True)

    async def print_each(
        self, items: AsyncIterable[Item], data: Callable[[Item], object], text: Callable[[Item], str]
    ) -> None:
        """Print each item as it comes: as one line of a JSON list, or as paragraphs."""
        first, write = True, sys.stdout.write  # `click.echo` would flush after each item
        async for item in items:
            if self.as_json:
                write(("[\n" if first else ",\n") + json.dumps(data(item)))
            else:
                write(("" if first else "\n") + _CONTROLS.sub("", text(item)) + "\n")
            first = False
        click.echo(("[]\n" if first else "\n]\n") if self.as_json else "", nl=False)


def _empty_team(folder: str) -> Team:
    general = Conversation(
        id=ConversationId(UNSAVED),
        workspace_id=UNSAVED,
        name="#general",
        member_id=None,
        unread=0,
        read_up_to=0,
        draft="",
        pinned=False,
        muted=False,
        lead_id=None,
    )
    workspace = Workspace(id=UNSAVED, path=folder, name=Path(folder).name, exists=True)
    return Team(workspace=workspace, members=[], conversations=[general])


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        context.meta[f"golutra.{option.name}"] = value


def shared_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that all commands have. On every group and command, so that they can stand anywhere."""
    common: dict[str, Any] = {"expose_value": False, "callback": _remember}
    as_json = click.option("--json", is_flag=True, help="Print JSON.", **common)
    workspace = click.option(
        "--workspace",
        metavar="DIR",
        help="The workspace's folder, if not this or one above. On another machine: ssh://[USER@]HOST[:PORT]/PATH.",
        **common,
    )
    return as_json(workspace(command))


def with_invocation(command: Callable[Concatenate[Invocation, Arguments], Awaitable[None]]) -> Callable[..., None]:
    @shared_options
    @functools.wraps(command)
    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        meta = click.get_current_context().meta

        async def connect_and_run() -> None:
            place = Place.parse(meta.get("golutra.workspace", ""))
            async with Client(place.host) as client:
                client.folder = place.path or client.folder
                invocation = Invocation(client, place.path or None, "golutra.json" in meta)
                try:
                    await command(invocation, *arguments, **options)
                except (NotInstalledError, ProtocolMismatchError) as error:
                    from golutra_py.cli.install import offer_install  # a local command starts sooner without it

                    await offer_install(client, error)
                    await command(invocation, *arguments, **options)
                finally:
                    if client.other_version and client.autostart:
                        note = _OTHER_VERSION_THERE if client.far else _OTHER_VERSION
                        click.echo(note.format(client.other_version, __version__), err=True)

        try:
            asyncio.run(connect_and_run())
        except ValidationError as error:
            raise click.ClickException(describe_invalid(error)) from error
        except (PydanticSerializationError, UnicodeError) as error:
            raise click.ClickException(
                "An argument, the input or the folder's name is not valid UTF-8 text."
            ) from error
        except BrokenPipeError:
            raise  # the reader has had enough, and click ends quietly
        except (RefusedError, OSError) as error:
            raise click.ClickException(_CONTROLS.sub("", str(error))) from error

    return run
