"""Commands about provider profiles and models."""

import re
import sys

import click

from golutra_py.cli.invocation import Invocation, shared_options, with_invocation
from golutra_py.protocol import requests
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.models import MIN_CONTEXT_SIZE, ListedModel, Profile, fold_name


@click.group()
@shared_options
def profile() -> None:
    """Named sets of endpoint, model and key, for `member add --profile`."""


@profile.command()
@click.argument("name")
@click.option("--cli", required=True, help="The CLI that it is for.")
@click.option("--preset", default="", help="Start from a known provider, or from ollama, lm-studio or llama.cpp.")
@click.option("--endpoint", default="", help="The API's base URL.")
@click.option("--model", default="")
@click.option(
    "--context-size",
    type=click.IntRange(min=MIN_CONTEXT_SIZE),
    metavar="TOKENS",
    help="The model's context. Without it, the endpoint is asked at each start.",
)
@click.option("--key-variable", default="", metavar="NAME", help="The environment variable that holds the key.")
@click.option("--key-stdin", is_flag=True, help="Read the key from standard input and keep it in the OS keyring.")
@click.option("--no-key", is_flag=True, help="Drop the preset's key, or the one that the profile had.")
@click.option("--own-home", is_flag=True, help="Give the CLI a separate configuration, to sign in to another account.")
@with_invocation
async def add(
    invocation: Invocation, /, cli: str, preset: str, key_stdin: bool, no_key: bool, **given: str | int | None
) -> None:
    """Add or replace a profile. Its endpoint is asked for the model, if none is named, and for the context size."""
    if no_key and (key_stdin or given["key_variable"]):
        raise click.UsageError("--no-key cannot go with a key.")
    start = await _preset(invocation, cli, preset) if preset else Profile(name="", cli=cli)
    values = start.model_dump(exclude={"key_variable"} if key_stdin or no_key else set())
    new = Profile.model_validate(values | {field: value for field, value in given.items() if value})
    key = ""
    if key_stdin:
        key = click.prompt("Key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline().strip()
    await invocation.client.call(requests.SaveProfile(profile=new, key=key, forget_key=no_key or start.is_keyless))
    saved = await _saved(invocation, new.name)
    is_vendors = bool(start.key_variable) and saved.endpoint == start.endpoint  # its preset names a model
    found = await _complete(invocation, saved) if saved.endpoint and not is_vendors else []
    invocation.print({"name": new.name}, "\n".join([f"Saved {new.name}{', with no key' * saved.is_keyless}.", *found]))


async def _preset(invocation: Invocation, cli: str, name: str) -> Profile:
    def letters(words: str) -> str:
        return re.sub(r"\W", "", fold_name(words))

    clis = await invocation.client.call(requests.ListClis())
    presets = [one for info in clis if info.name == cli for one in info.presets]
    if chosen := next((one for one in presets if letters(one.name) == letters(name)), None):
        return chosen
    raise RefusedError(f"{cli} has no preset {name!r}. It has: {', '.join(one.name for one in presets) or 'none'}.")


async def _saved(invocation: Invocation, name: str) -> Profile:
    for one in await invocation.client.call(requests.ListProfiles()):
        if fold_name(one.name) == fold_name(name.strip()):
            return one
    raise NotFoundError(f"There is no profile {name!r}. `golutra-py profile add` makes one.")


async def _complete(invocation: Invocation, saved: Profile) -> list[str]:
    """Give a profile without a model its endpoint's only one, and return lines about what the endpoint has."""
    try:
        listed = await invocation.client.call(requests.ListModels(cli=saved.cli, profile=saved))
    except RefusedError as error:
        click.echo(f"Warning: {error}", err=True)
        return []
    if not saved.model and len(listed) == 1:
        saved = saved.model_copy(update={"model": listed[0].name})
        await invocation.client.call(requests.SaveProfile(profile=saved))
    if chosen := [one for one in listed if one.name in (saved.model, f"{saved.model}:latest")]:
        return [f"Its model: {_model_line(chosen[0])}"]
    return ["Its endpoint has these models, for --model:", *map(_model_line, listed)] if listed else []


def _model_line(model: ListedModel) -> str:
    size = f"{model.context_size:,} tokens of context" if model.context_size else ""
    efforts = f"effort: {', '.join(model.efforts)}" if model.efforts else ""
    return "  ".join(filter(None, (model.name, size, efforts)))


@click.command()
@click.option("--cli", help="Ask this CLI.")
@click.option("--profile", "name", help="Ask this profile's endpoint, or else its CLI.")
@with_invocation
async def models(invocation: Invocation, cli: str | None, name: str | None) -> None:
    """List the models and reasoning efforts that a member can be given."""
    saved = await _saved(invocation, name) if name else None
    clis = {one.name: one for one in await invocation.client.call(requests.ListClis()) if one.is_agent}
    info = clis.get(saved.cli if saved else (cli or "").lower())
    if info is None:
        raise click.UsageError(f"Give --profile, or --cli with one of: {', '.join(clis)}.")
    listed = [
        one.model_copy(update={"efforts": one.efforts_among(info.efforts)})
        for one in await invocation.client.call(requests.ListModels(cli=info.name, profile=saved or ""))
    ]
    invocation.print([one.model_dump() for one in listed], "\n".join(map(_model_line, listed)) or "It lists no models.")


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
