"""Examines the set-up as members would find it."""

import asyncio
import re
import sys
from pathlib import Path

from golutra_py import __version__
from golutra_py.agents import catalog
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.findings import Finding, examine_folder, finding, why_unwritable
from golutra_py.protocol.locations import config_dir, data_dir, log_dir, own_command
from golutra_py.protocol.models import CliInfo
from golutra_py.protocol.phrases import Phrase
from golutra_py.server.engine import Engine
from golutra_py.terminal.terminal import Terminal
from golutra_py.work.workplace import ClientEnv, Workplace

_RUN_TIMEOUT_S = 30


async def examine(engine: Engine, client: ClientEnv) -> list[Finding]:
    place = await engine.workplaces.at(str(data_dir()), client)
    clis = engine.launcher.clis(place.env)
    python = sys.version.split()[0]
    return [
        finding("golutra-py", "ok", f"{__version__}, Python {python}, {sys.platform}"),
        *await asyncio.gather(
            *(_examine_cli(cli, place, client.get("PWD") or str(data_dir())) for cli in clis), _examine_pty(place)
        ),
        await _examine_sandbox(engine),
        finding("PATH", "ok", place.env["PATH"]),
        _examine_settings(engine),
        await asyncio.to_thread(_examine_database, engine.store.database.path),
        await asyncio.to_thread(examine_folder, Phrase.SUBJECT_DATA_FOLDER, data_dir()),
        await asyncio.to_thread(examine_folder, Phrase.SUBJECT_SETTINGS_FOLDER, config_dir()),
        await asyncio.to_thread(examine_folder, Phrase.SUBJECT_LOGS, log_dir()),
    ]


async def _run(command: list[str], place: Workplace) -> str:
    terminal = Terminal()
    place.spawn(terminal, command, cwd=place.folder, env=place.env)
    try:
        async with asyncio.timeout(_RUN_TIMEOUT_S):
            code = await terminal.wait()
    except TimeoutError:
        raise RefusedError(f"{command[0]} gave no answer within {_RUN_TIMEOUT_S} s.") from None
    finally:
        await terminal.stop()
    output = " ".join(" ".join(terminal.screen.display).split())
    if code:
        raise RefusedError(f"{command[0]} ended with code {code}: {output[-300:]}")
    return output


async def _examine_cli(cli: CliInfo, place: Workplace, folder: str) -> Finding:
    if cli.path is None:
        missing = (
            Phrase.CLI_MISSING.code(command=cli.install) if cli.install else Phrase.NOT_ON_PATH.code(program=cli.title)
        )
        return finding(cli.title, "warning", missing)
    if not cli.is_agent:
        return finding(cli.title, "ok", cli.path)
    if settings := catalog.adapter_for(cli.name).unsupported_settings(place.env, folder):
        return finding(cli.title, "problem", Phrase.UNSUPPORTED_SETTING.code(setting="; ".join(settings)))
    try:
        versions = re.findall(r"(?<![\w./-])v?(\d+\.\d+\.\d+)", await _run([cli.path, "--version"], place))
    except RefusedError as error:
        return finding(cli.title, "problem", as_detail(error))
    if cli.tested_version in versions:
        return finding(cli.title, "ok", Phrase.CLI_AS_TESTED.code(version=cli.tested_version, path=cli.path))
    version, tested = versions[-1] if versions else "Unknown version", cli.tested_version or "none"
    return finding(cli.title, "warning", Phrase.CLI_UNTESTED.code(version=version, path=cli.path, tested=tested))


async def _examine_pty(place: Workplace) -> Finding:
    try:
        await _run([*own_command(), "--version"], place)
    except RefusedError as error:
        return finding("PTY", "problem", as_detail(error))
    return finding("PTY", "ok", Phrase.PTY_WORKS.code())


async def _examine_sandbox(engine: Engine) -> Finding:
    await engine.sandboxes.prove_again()
    if reason := engine.sandboxes.unavailable:
        return finding(Phrase.SUBJECT_SANDBOX, "warning", reason)
    return finding(Phrase.SUBJECT_SANDBOX, "ok", Phrase.SANDBOX_WORKS.code())


def _examine_settings(engine: Engine) -> Finding:
    try:
        engine.settings.read()
    except RefusedError as error:
        return finding(Phrase.SUBJECT_SETTINGS, "problem", as_detail(error))
    return finding(Phrase.SUBJECT_SETTINGS, "ok", engine.settings.path)


def _examine_database(path: Path) -> Finding:
    if reason := why_unwritable(path.parent):
        return finding(Phrase.SUBJECT_DATABASE, "problem", reason)
    if damaged := [str(file) for file in path.parent.glob(f"{path.name}.damaged-*[0-9]")]:
        return finding(Phrase.SUBJECT_DATABASE, "warning", Phrase.DATABASE_SET_ASIDE.code(", ".join(damaged)))
    return finding(Phrase.SUBJECT_DATABASE, "ok", path)
