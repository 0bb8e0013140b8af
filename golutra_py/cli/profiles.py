"""Commands about provider profiles."""

import sys

import click

from golutra_py.cli.invocation import Invocation, shared_options, with_invocation
from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import DEFAULT_CONTEXT_SIZE, MIN_CONTEXT_SIZE, Profile, fold_name


@click.group()
@shared_options
def profile() -> None:
    """Named sets of endpoint, model and key, for `member add --profile`."""


@profile.command()
@click.argument("name")
@click.option("--cli", required=True, help="The CLI that it is for.")
@click.option("--preset", default="", help="Start from a known provider's endpoint and model.")
@click.option("--endpoint", default="", help="The API's base URL.")
@click.option("--model", default="")
@click.option(
    "--context-size",
    type=click.IntRange(min=MIN_CONTEXT_SIZE),
    metavar="TOKENS",
    help=f"The model's context, which OpenCode compacts to fit. Without it, {DEFAULT_CONTEXT_SIZE}.",
)
@click.option("--key-variable", default="", metavar="NAME", help="The environment variable that holds the key.")
@click.option("--key-stdin", is_flag=True, help="Read the key from standard input and keep it in the OS keyring.")
@click.option("--own-home", is_flag=True, help="Give the CLI a separate configuration, to sign in to another account.")
@with_invocation
async def add(invocation: Invocation, /, cli: str, preset: str, key_stdin: bool, **given: str | int | None) -> None:
    """Add or replace a profile."""
    values: dict[str, object] = {"cli": cli}
    if preset:
        presets = [
            one
            for info in await invocation.client.call(requests.ListClis())
            if info.name == cli
            for one in info.presets
        ]
        chosen = next((one for one in presets if fold_name(one.name) == fold_name(preset)), None)
        if chosen is None:
            raise RefusedError(
                f"{cli} has no preset {preset!r}. It has: {', '.join(one.name for one in presets) or 'none'}."
            )
        values |= chosen.model_dump(exclude={"key_variable"} if key_stdin else set())
        if given["model"] not in ("", chosen.model):
            del values["context_size"]  # it is that of the preset's model
    new = Profile.model_validate(values | {field: value for field, value in given.items() if value})
    key = ""
    if key_stdin:
        key = click.prompt("Key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline().strip()
    await invocation.client.call(requests.SaveProfile(profile=new, key=key))
    invocation.print({"name": new.name}, f"Saved {new.name}.")


@profile.command("list")
@with_invocation
async def list_profiles(invocation: Invocation) -> None:
    """List the profiles. Keys are never shown."""
    profiles = await invocation.client.call(requests.ListProfiles())
    rows = [f"{one.name:<16} {one.cli:<9} {one.endpoint} {one.model}{' (own home)' * one.own_home}" for one in profiles]
    invocation.print([one.model_dump() for one in profiles], "\n".join(rows) or "No profiles yet.")


@profile.command()
@click.argument("name")
@with_invocation
async def remove(invocation: Invocation, name: str) -> None:
    """Delete a profile, and its key from the keyring."""
    await invocation.client.call(requests.DeleteProfile(name=name))
    invocation.print({"removed": name}, "")
