"""Finds the running engine, or starts one."""

import asyncio
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from golutra_py.client.timeouts import awake_timeout
from golutra_py.protocol.errors import EngineNotRunningError, EngineUnavailableError
from golutra_py.protocol.files import create_private
from golutra_py.protocol.findings import why_unwritable
from golutra_py.protocol.handshake import (
    CHALLENGE_HEADER,
    ENGINE_URL_VARIABLE,
    MEMBER_TOKEN_VARIABLE,
    PROOF_HEADER,
    PROTOCOL_HEADER,
    VERSION_HEADER,
    EngineAddress,
    is_member,
)
from golutra_py.protocol.http_client import HttpClient
from golutra_py.protocol.locations import data_dir, engine_file, lock_file, log_dir, own_command
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import STARTED_FOR_VARIABLE

START_TIMEOUT_S = 60
PROBE_TIMEOUT_S = 3
STUCK_AFTER_S = 6
POLL_S = 0.02


class RunningEngine(NamedTuple):
    """An engine that has answered. It is part of the report of `far_end.py`, so its fields never change."""

    address: EngineAddress
    version: str
    protocol: int


async def reach_engine(http: HttpClient, *, start: bool, folder: str | None = None) -> RunningEngine:
    """Return this machine's engine. If none runs, start one or raise `EngineNotRunningError`.

    A new engine keeps this process's variables for the workspace of `folder` alone, or without one for all.
    """
    if is_member() and (url := os.environ.get(ENGINE_URL_VARIABLE)):
        return await _reach_members_engine(http, EngineAddress(url=url, token=os.environ[MEMBER_TOKEN_VARIABLE], pid=0))
    try:
        if engine := await find_engine(http) or await wait_for_lock_holder(http):
            return engine
        if start:
            return await start_engine(http, folder)
        raise EngineNotRunningError(crashed=engine_file().exists())
    except OSError as error:
        raise EngineUnavailableError(Phrase.ENGINE_CANNOT_START.code(str(error))) from error


async def _reach_members_engine(http: HttpClient, address: EngineAddress) -> RunningEngine:
    """Return the engine that started this member, without a look into our folders."""
    try:
        if engine := await _greet(http, address, STUCK_AFTER_S):
            return engine
    except TimeoutError:
        raise EngineUnavailableError(Phrase.ENGINE_STUCK.code()) from None
    raise EngineNotRunningError(crashed=False)


async def find_engine(http: HttpClient) -> RunningEngine | None:
    """Return the engine that `engine.json` names, if it proves to be one: the file outlives a killed engine."""
    try:
        return await probe(http, EngineAddress.model_validate_json(engine_file().read_bytes()))
    except (FileNotFoundError, ValueError):
        pass
    except PermissionError:
        if sys.platform != "win32":  # there, it means that the file is just being replaced
            raise
    return None


async def probe(http: HttpClient, address: EngineAddress, seconds: float = PROBE_TIMEOUT_S) -> RunningEngine | None:
    """Return the engine at this address, if it proves soon that it knows the token."""
    with suppress(TimeoutError):
        return await _greet(http, address, seconds)
    return None


async def _greet(http: HttpClient, address: EngineAddress, seconds: float) -> RunningEngine | None:
    """A member's token needs no proof: it dies with its engine, so whoever has the port next gains nothing by it."""
    if not address.url.startswith("http://127.0.0.1:"):
        return None
    challenge = secrets.token_hex(16)
    with suppress(ConnectionError, ValueError):  # also of an answer that names no protocol
        async with awake_timeout(seconds):
            answer = await http.request("GET", f"{address.url}/v1/hello", {CHALLENGE_HEADER: challenge})
        is_members_token = address.token == os.environ.get(MEMBER_TOKEN_VARIABLE)
        if is_members_token or answer.header(PROOF_HEADER) == address.proof(challenge):
            return RunningEngine(address, answer.header(VERSION_HEADER), int(answer.header(PROTOCOL_HEADER)))
    return None


async def wait_for_lock_holder(http: HttpClient) -> RunningEngine | None:
    """Wait for the engine that holds the lock to answer. Return None if the lock is free, and raise if it is stuck."""
    from golutra_py.client.engine_lock import is_locked  # slow to import, and only needed when no engine answers

    try:
        async with awake_timeout(STUCK_AFTER_S):
            while lock_file().exists() and is_locked():
                if engine := await find_engine(http):
                    return engine
                await asyncio.sleep(POLL_S)
    except TimeoutError:
        raise EngineUnavailableError(Phrase.ENGINE_STUCK.code()) from None
    return None


async def start_engine(http: HttpClient, folder: str | None = None) -> RunningEngine:
    """Start an engine. Several clients may do so at once: the lock lets one engine live, and all find that one."""
    report = log_dir() / "start.log"
    env = os.environ | {STARTED_FOR_VARIABLE: _resolved(folder)}
    env |= {"GOLUTRA_HOME": str(data_dir())} if env.get("GOLUTRA_HOME") else {}
    process = _spawn_engine(report, env)
    with suppress(TimeoutError):
        async with awake_timeout(START_TIMEOUT_S):
            while not (engine := await find_engine(http)):
                if process.poll():
                    # On a full disk the engine could not write its reason down.
                    reason = report.read_text("utf-8", "replace").strip() or why_unwritable(data_dir())
                    raise EngineUnavailableError(
                        Phrase.ENGINE_CANNOT_START.code(reason or Phrase.EXIT_CODE.code(code=process.returncode))
                    )
                if process.returncode == 0:  # another engine held the lock, and may have been on its way out
                    process = _spawn_engine(report, env)
                await asyncio.sleep(POLL_S)
            return engine
    raise EngineUnavailableError(Phrase.ENGINE_SILENT.code(seconds=START_TIMEOUT_S, folder=log_dir()))


def _resolved(folder: str | None) -> str:
    with suppress(FileNotFoundError):  # the current folder was deleted
        return str(Path(folder).resolve()) if folder else ""
    return str(data_dir())


def _spawn_engine(report: Path, env: dict[str, str]) -> subprocess.Popen[bytes]:
    flags = 0
    if sys.platform == "win32":
        # A console without a window, rather than none: git and others would open their own.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with suppress(PermissionError):  # our job, which may end with our caller, lets nothing leave
            return _spawn_detached(report, env, flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    return _spawn_detached(report, env, flags)


def _spawn_detached(report: Path, env: dict[str, str], windows_flags: int) -> subprocess.Popen[bytes]:
    with create_private(report).open("wb") as stderr:
        return subprocess.Popen(
            [*own_command(), "serve", "--on-demand"],
            cwd=data_dir(),
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            start_new_session=True,
            creationflags=windows_flags,
        )
