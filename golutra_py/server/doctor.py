"""Examines the set-up as members would find it."""

import asyncio
import os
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
from golutra_py.vcs.git import require_new_enough
from golutra_py.work.command_terminal import CommandTerminal
from golutra_py.work.workplace import ClientEnv, Workplace

_RUN_TIMEOUT_S = 30
_FAILING = 3  # an exit code that no shell gives of itself
KEYCHAIN_PROGRAM = "/usr/bin/security" if sys.platform == "darwin" else None


async def examine(engine: Engine, client: ClientEnv) -> list[Finding]:
    place = await engine.workplaces.at(str(data_dir()), client)
    clis = engine.launcher.clis(place.env)
    python = sys.version.split()[0]
    return [
        finding("golutra-py", "ok", f"{__version__}, Python {python}, {sys.platform}"),
        *await asyncio.gather(
            *(_examine_cli(cli, place, client.get("PWD") or str(data_dir())) for cli in clis), _examine_pty(place)
        ),
        *await asyncio.gather(_examine_git(place), _examine_check_shell(engine, place)),
        await _examine_sandbox(engine),
        *await _examine_keychain(place),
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


async def _examine_git(place: Workplace) -> Finding:
    try:
        version = await require_new_enough(place.env, place.folder)
    except RefusedError as error:
        return finding("git", "problem", as_detail(error))
    return finding("git", "ok", version)


async def _examine_check_shell(engine: Engine, place: Workplace) -> Finding:
    """Run a command as a check is run, and see that its failure comes through."""
    commands = CommandTerminal(engine.settings, on_silence=lambda _: None)
    try:
        shell = commands.shell_in(place)
        async with asyncio.timeout(_RUN_TIMEOUT_S):
            result = await commands.run(place, f"exit {_FAILING}")
    except RefusedError as error:
        return finding(Phrase.SUBJECT_CHECK_SHELL, "problem", as_detail(error))
    except TimeoutError:
        return finding(Phrase.SUBJECT_CHECK_SHELL, "problem", f"{shell} gave no answer within {_RUN_TIMEOUT_S} s.")
    if result.exit_code != _FAILING:
        told = f"In {shell}, `exit {_FAILING}` ended with code {result.exit_code}. {result.output[-300:]}"
        return finding(Phrase.SUBJECT_CHECK_SHELL, "problem", told.strip())
    return finding(Phrase.SUBJECT_CHECK_SHELL, "ok", shell)


async def _examine_keychain(place: Workplace) -> list[Finding]:
    """Warn of a Mac's keychain that is locked, as it is for an engine that ssh has started."""
    if KEYCHAIN_PROGRAM and "SSH_CONNECTION" in os.environ:
        try:
            await _run([KEYCHAIN_PROGRAM, "show-keychain-info"], place)
        except RefusedError as error:
            return [finding(Phrase.SUBJECT_KEYCHAIN, "warning", Phrase.KEYCHAIN_LOCKED.code(as_detail(error)))]
    return []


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
