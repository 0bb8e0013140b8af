"""Stops the engine, of whichever release, and says beforehand whose work that would cut off."""

import asyncio
import contextlib

import psutil
from pydantic import BaseModel, TypeAdapter, ValidationError

from golutra_py.client.connection import Client
from golutra_py.client.engine_lock import engine_processes, is_locked
from golutra_py.client.timeouts import awake_timeout
from golutra_py.protocol.errors import EngineUnavailableError, ForbiddenError, RefusedError
from golutra_py.protocol.handshake import is_member
from golutra_py.protocol.locations import engine_file, lock_file

STOP_TIMEOUT_S = 60
POLL_S = 0.02
_ANSWER_TIMEOUT_S = 4
_SIGNAL_TIMEOUT_S = 10


class MemberAtWork(BaseModel):
    """The few fields of a `Member` that engines of every protocol must go on giving."""

    name: str
    busy: bool
    question: object = None
    merge_stage: object = None
    background: list[object] = []


class _Activity(BaseModel):
    member: MemberAtWork


async def members_at_work(client: Client) -> list[MemberAtWork] | None:
    """Return who is in a turn, a merge or a background job, in any workspace. None if the engine does not say."""
    try:
        async with awake_timeout(_ANSWER_TIMEOUT_S):
            response = await client.follower().post("/v1/app/ListActivities", b"{}")
        members = [one.member for one in TypeAdapter(list[_Activity]).validate_json(response.body)]
    except (RefusedError, TimeoutError, ValidationError):
        return None
    return [one for one in members if one.busy or one.question or one.merge_stage or one.background]


async def stop_engine(client: Client) -> bool:
    """Stop the engine, by signals if it does not obey. Return False if none ran. The client starts none afterwards."""
    if is_member():
        raise ForbiddenError("Only the user can do this, not a member.")
    client.autostart = False
    if client.far:
        return await client.far.stop_engine()
    if pid := await _ask_to_stop(client):
        with contextlib.suppress(psutil.NoSuchProcess):
            if not await _ended([psutil.Process(pid)], STOP_TIMEOUT_S):
                await _stop_by_signals()
        return True
    if not (lock_file().exists() and is_locked()):
        return False
    await _stop_by_signals()
    return True


async def _ask_to_stop(client: Client) -> int | None:
    """Return the engine's process id if it agreed."""
    try:
        async with awake_timeout(_ANSWER_TIMEOUT_S):
            pid = (await client.engine()).address.pid
            await client.post("/v1/app/StopEngine", b"{}")  # which engines of every protocol obey
            return pid
    except (EngineUnavailableError, TimeoutError):
        return None
    finally:
        client.forget_engine()


async def _stop_by_signals() -> None:
    processes = await asyncio.to_thread(engine_processes)
    if not processes:
        if is_locked():
            raise RefusedError(f"Nothing was stopped: no engine answers, and an unknown process holds {lock_file()}.")
        return
    with contextlib.suppress(OSError):
        engine_file().unlink()  # tells waiting clients that this is no crash
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.terminate()
            process.resume()  # a suspended process acts on the signal only once it runs
    if await _ended(processes, _SIGNAL_TIMEOUT_S):
        return
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
    if not await _ended(processes, _SIGNAL_TIMEOUT_S):
        raise RefusedError(f"The engine (process {processes[0].pid}) did not stop, even when it was killed.")


async def _ended(processes: list[psutil.Process], seconds: float) -> bool:
    """Wait for the processes to end, and return whether they did in time."""
    with contextlib.suppress(TimeoutError):
        async with awake_timeout(seconds):
            while any(map(_is_alive, processes)):
                await asyncio.sleep(POLL_S)
            return True
    return False


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
