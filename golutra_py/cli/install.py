"""Installing on another machine from the command line: the offer, and the progress on standard error."""

import contextlib
import shlex
import sys

import click

from golutra_py import __version__
from golutra_py.client.connection import Client
from golutra_py.client.remote.install import InstallProgress, install
from golutra_py.protocol.errors import EngineUnavailableError, NotInstalledError, ProtocolMismatchError, RefusedError

_OFFER = "{error}\nInstall golutra-py {version} under your home folder there?"
_HOW_TO_INSTALL = "{error}\nThis installs {version} under your home folder there: golutra-py install {host}"
_HOW_TO_STOP = "This stops it, and members resume with the next command: golutra-py stop --workspace {place}"
_STILL_RUNS = "The engine that was running there goes on, as version {version}."


async def offer_install(client: Client, error: NotInstalledError | ProtocolMismatchError) -> None:
    """Install if that mends the error and a person agrees. Otherwise raise it, with the command that would help."""
    if not client.far or (isinstance(error, ProtocolMismatchError) and error.outdated == "here"):
        raise error
    if isinstance(error, ProtocolMismatchError) and error.outdated == "engine":
        raise RefusedError(f"{error}\n{_how_to_stop(client)}")
    if client.far.has_reached_engine or not (sys.stdin.isatty() and sys.stderr.isatty()):
        # A command that has reached an engine may have done part of its work, and so must not run again.
        raise RefusedError(_HOW_TO_INSTALL.format(error=error, version=__version__, host=shlex.quote(client.far.host)))
    click.confirm(_OFFER.format(error=error.code and error.code.sentence(), version=__version__), abort=True, err=True)
    await _install_with_progress(client)


async def install_unless_newer(client: Client) -> None:
    """Install, but not over a later protocol's program, whose stored files this release might not open."""
    assert client.far
    try:
        await client.far.engine(start=False, patient=False)
    except ProtocolMismatchError as error:
        if error.outdated == "here":
            raise
    except EngineUnavailableError:
        if not client.far.is_connected:  # any other trouble is a reason to install
            raise
    await _install_with_progress(client)


async def _install_with_progress(client: Client) -> None:
    """Install, and say so if an earlier engine goes on there."""
    assert client.far
    shown = ""

    def show(progress: InstallProgress) -> None:
        nonlocal shown
        line = str(progress.step)
        if progress.fraction is not None:
            line += f" {int(progress.fraction * 4) * 25}%"
        if line != shown:
            click.echo(shown := line, err=True)

    await install(client, show)
    client.far.forget_engine()
    with contextlib.suppress(EngineUnavailableError):
        try:
            version = (await client.far.engine(start=False, patient=False)).version
        except ProtocolMismatchError as error:
            version = error.far_version
        click.echo(f"{_STILL_RUNS.format(version=version)}\n{_how_to_stop(client)}", err=True)


def _how_to_stop(client: Client) -> str:
    return _HOW_TO_STOP.format(place=shlex.quote(f"ssh://{client.host}"))
