"""The engine process, from taking its lock to leaving nothing behind."""

import asyncio
import contextlib
import logging
import logging.handlers
import os
import secrets
import signal
import socket
import sqlite3
import sys
from collections.abc import Iterator
from functools import partial
from io import TextIOWrapper
from pathlib import Path

import uvicorn
from filelock import FileLock, Timeout

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import create_private, write_private
from golutra_py.protocol.handshake import ENGINE_URL_VARIABLE, MEMBER_TOKEN_VARIABLE, EngineAddress
from golutra_py.protocol.locations import data_dir, engine_file, lock_file, log_dir
from golutra_py.server.ancestry import caller_behind
from golutra_py.server.app import create_app
from golutra_py.server.engine import Engine
from golutra_py.server.guard import Guard
from golutra_py.server.loop import new_loop
from golutra_py.terminal import processes

IDLE_EXIT_S = 60
_LOCK_WAIT_S = 0.2  # a client holds the lock for a moment to see whether it is free
_LOOK_EVERY_S = 1
_LOG_BYTES = 5 * 2**20
_LAST_ANSWERS_S = 2
_OPEN_FILES = 4096


def serve(*, on_demand: bool) -> None:
    """Run the engine until it is stopped.

    `on_demand`: a client started it, so it yields to another engine in silence and exits when it is of no use.
    """
    for inherited in (MEMBER_TOKEN_VARIABLE, ENGINE_URL_VARIABLE, processes.TAG_VARIABLE):
        os.environ.pop(inherited, None)
    try:
        with FileLock(lock_file(), timeout=_LOCK_WAIT_S, mode=0o600):
            _set_up_logging()
            _allow_many_open_files()
            processes.end_leftovers()
            with asyncio.Runner(loop_factory=new_loop) as runner:
                runner.run(_run(on_demand))
    except Timeout:
        if not on_demand:
            raise RefusedError("An engine is already running. `golutra-py stop` ends it.") from None
    except (OSError, sqlite3.Error) as error:
        raise RefusedError(f"The engine cannot use its folder {data_dir()}: {error}") from error


def _allow_many_open_files() -> None:
    """macOS starts an app with 256, fewer than our limits on members and sessions need."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Ours instead of uvicorn's: members are stopped while clients can still hear of it."""
        yield


async def _run(on_demand: bool) -> None:
    engine = Engine()
    loop = asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(engine.stop_requested.set))
    # With the protocol named, asyncio turns off Nagle's delay on each connection.
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen(1024)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        engine.launcher.engine_url = url  # nothing has been awaited yet, so no member has started
        address = EngineAddress(url=url, token=secrets.token_urlsafe(32), pid=os.getpid())
        guard = Guard(create_app(engine), address, engine.launcher.member_with_token, partial(caller_behind, engine))
        server = _Server(
            uvicorn.Config(
                guard,
                lifespan="off",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                ws="websockets-sansio",
                ws_ping_interval=None,
                ws_per_message_deflate=False,
                timeout_keep_alive=3600,
                timeout_graceful_shutdown=_LAST_ANSWERS_S,
            )
        )
        serving = asyncio.create_task(server.serve([listener]))
        try:
            write_private(engine_file(), address.model_dump_json())
            await _until_stopped(engine, guard, address, on_demand)
        finally:
            await engine.stop_processes()
            with contextlib.suppress(PermissionError):  # on Windows, while a client reads it
                engine_file().unlink(missing_ok=True)
            server.should_exit = True
            await serving
            engine.store.database.close()


async def _until_stopped(engine: Engine, guard: Guard, address: EngineAddress, on_demand: bool) -> None:
    """Wait for a request to stop, or until nobody has used an on-demand engine for a while."""
    published = engine_file()
    while not (on_demand and not engine.is_active and guard.unused_s >= IDLE_EXIT_S):
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LOOK_EVERY_S):
                await engine.stop_requested.wait()
        if engine.stop_requested.is_set():
            return
        _restore(published, address.model_dump_json().encode())


def _restore(file: Path, content: bytes) -> None:
    """Write the file again if it was deleted or changed: without it, no client finds this engine."""
    with contextlib.suppress(OSError):
        if not file.exists() or file.read_bytes() != content:
            write_private(file, content)


class _PrivateLog(logging.handlers.RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        create_private(Path(self.baseFilename))
        return super()._open()


def _set_up_logging() -> None:
    handler = _PrivateLog(log_dir() / "engine.log", "a", _LOG_BYTES, 2, "utf-8")
    logging.basicConfig(level=logging.WARNING, handlers=[handler], format="%(asctime)s %(name)s: %(message)s")
    if os.environ.get("GOLUTRA_TERMINAL_TRACE") == "1":
        logging.getLogger("golutra_py.trace").setLevel(logging.DEBUG)
