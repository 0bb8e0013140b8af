"""Finding and ending everything that a terminal started, wherever it went. On Windows, a job does that."""

import asyncio
import hashlib
import os
import signal
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from golutra_py.protocol.locations import data_dir

TAG_VARIABLE = "GOLUTRA_PROCESS_TAG"
_POLL_SECONDS = 0.02

# These threads mostly sleep. In the default pool, a few stubborn processes would hold up all other work.
_enders = ThreadPoolExecutor(64, "end-tree")

# Each signal, and the seconds that processes get to act on it. KILL repeats for those that forked meanwhile.
if sys.platform == "win32":
    _ESCALATION: list[tuple[int, float]] = []  # nothing outlives its job
else:
    _ESCALATION = [(signal.SIGHUP, 1.0), (signal.SIGTERM, 1.0), *[(signal.SIGKILL, 0.5)] * 4]


def _owner() -> str:
    return hashlib.sha256(os.fsencode(data_dir().resolve())).hexdigest()[:16]


def new_tag() -> str:
    return f"{_owner()}:{uuid.uuid4().hex}"


def end_leftovers() -> None:
    """End what a killed engine of this data folder left behind. Call it before any terminal starts; it blocks."""
    prefix = _owner() + ":"
    _end(lambda process: tag_of(process).startswith(prefix))


async def end_tree(tag: str, leader: int) -> None:
    """End the processes that carry the tag or are in the leader's session, and their descendants."""

    def belongs(process: psutil.Process) -> bool:
        return (sys.platform != "win32" and os.getsid(process.pid) == leader) or tag_of(process) == tag

    await asyncio.get_running_loop().run_in_executor(_enders, _end, belongs)


def first_descendant(pid: int, generations: int) -> int:
    """Return the oldest child, its oldest child and so on, as far as there are any. This is for Linux."""
    with suppress(OSError, IndexError):
        for _ in range(generations):
            pid = int(Path(f"/proc/{pid}/task/{pid}/children").read_bytes().split()[0])
    return pid


def tag_of(process: psutil.Process) -> str:
    """Return the tag of the terminal in which it started, which a daemon keeps when it loses its parent.

    macOS shows none for Apple's own programs, which are found by their session or their parent.
    """
    with suppress(psutil.AccessDenied, OSError, SystemError):  # the last on macOS, if it exits meanwhile
        return process.environ().get(TAG_VARIABLE, "")
    return ""


def _end(belongs: Callable[[psutil.Process], bool]) -> None:
    alive: set[psutil.Process] = set()
    for signum, patience in _ESCALATION:
        alive = _find(belongs, alive)
        if not alive:
            return
        for process in alive:
            with suppress(psutil.Error):
                process.send_signal(signum)
                process.resume()  # a stopped job acts on a signal only when it runs
        deadline = time.monotonic() + patience
        while (alive := set(filter(_runs, alive))) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


def _find(belongs: Callable[[psutil.Process], bool], known: set[psutil.Process]) -> set[psutil.Process]:
    spared = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    children: dict[int, list[psutil.Process]] = {}
    pending = list(known)
    for pid in set(psutil.pids()) - spared:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            children.setdefault(process.ppid(), []).append(process)
            if belongs(process):
                pending.append(process)
    found = set()
    while pending:
        process = pending.pop()
        found.add(process)
        pending += children.pop(process.pid, [])
    return set(filter(_runs, found))


def _runs(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
