"""Installs this program on another machine, or upgrades it there. `resources/remote/install.sh` does the far part."""

import asyncio
import io
import re
import secrets
import tarfile
from collections.abc import Callable
from typing import NamedTuple

from golutra_py import __version__
from golutra_py.client.connection import Client
from golutra_py.client.remote.install_bundle import DESCRIBE_SYSTEM, Bundle, own_bundle
from golutra_py.client.remote.install_wheel import WHEEL_NAME, build_wheel, pins
from golutra_py.client.remote.machine import FarMachine
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import resource_dir
from golutra_py.protocol.phrases import Code, Phrase, phrase_of

_STEP = re.compile(r"golutra-py: step (\w+)")
_FAILURE = re.compile(r"^golutra-py: failure (\w+)$", re.MULTILINE)
_DISK_FULL = re.compile("No space left on device|Dis[kc] quota exceeded")
_DETAIL_LINES = 14


class InstallProgress(NamedTuple):
    step: Code
    fraction: float | None = None  # of this step, if that is known


async def install(client: Client, on_progress: Callable[[InstallProgress], None]) -> None:
    """Make this release the program on the client's far machine.

    If this fails or is cancelled, the program that was there stays. An engine that runs there keeps its files.
    """
    assert client.far
    far, bundle = client.far, own_bundle()
    on_progress(InstallProgress(Phrase.INSTALL_PACKING.code()))
    if bundle and bundle.fits((await far.run(DESCRIBE_SYSTEM)).output):
        try:
            await _install_from(far, bundle, on_progress)
            return
        except RefusedError as error:
            if phrase_of(error.code) is not Phrase.INSTALL_DOES_NOT_RUN:  # else a wheel may, as on NixOS
                raise
    await _install_from(far, None, on_progress)


async def _install_from(far: FarMachine, bundle: Bundle | None, on_progress: Callable[[InstallProgress], None]) -> None:
    """Install the bundle, or without one a wheel."""
    archive = await asyncio.to_thread(_pack, bundle)
    folder = f"version-{__version__}-{secrets.token_hex(6)}"

    def show_step(line: str) -> None:
        if step := _STEP.fullmatch(line):
            on_progress(InstallProgress(Phrase[step[1].upper()].code()))

    try:
        result = await far.run(
            (resource_dir() / "remote/install.sh").read_text("utf-8"),
            ["bundle", folder, bundle.executable] if bundle else ["wheel", folder],
            stdin=archive,
            on_sent=lambda sent: on_progress(InstallProgress(Phrase.INSTALL_SENDING.code(), sent / len(archive))),
            on_line=show_step,
        )
    except asyncio.CancelledError:
        await far.disconnect()  # which is how the script learns of it
        raise
    if result.code:
        raise RefusedError(_failure(result.output, far.host))


def _pack(bundle: Bundle | None) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=3, format=tarfile.GNU_FORMAT) as archive:
        if bundle:
            bundle.add_to(archive)
        else:
            for name, content in {WHEEL_NAME: build_wheel(), "constraints.txt": pins()}.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def _failure(output: str, host: str) -> Code:
    """Return why the script failed, with the last words of the program that did."""
    phrase = Phrase.INSTALL_FAILED
    if named := _FAILURE.search(output):
        phrase, output = Phrase[named[1].upper()], output[named.end() :]
    if _DISK_FULL.search(output):
        phrase = Phrase.INSTALL_DISK_FULL
    lines = [line for line in output.splitlines() if line.strip() and not _STEP.fullmatch(line)]
    return phrase.code("\n".join(lines[-_DETAIL_LINES:]), host=host)
