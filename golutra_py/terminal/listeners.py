"""Finds the TCP ports on which the processes of terminals listen. All of this blocks."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import psutil

from golutra_py.terminal.processes import tag_of

_LISTENING = b"0A"  # as /proc/net/tcp has it


class Tree(NamedTuple):
    """The processes of one terminal, less those that began within `start_up_s` of its first."""

    pid: int
    tag: str
    start_up_s: float | None = None


class Listener(NamedTuple):
    tree: Tree | None  # None for any other process
    port: int
    host: str


class Listeners:
    """Looks at processes only when it must: on Linux, when a socket has begun or ceased to listen."""

    def __init__(self) -> None:
        self._seen: object = None
        self._found: set[Listener] = set()

    def find(self, trees: frozenset[Tree]) -> set[Listener]:
        sockets = _listening_inodes()
        if sockets is None or self._seen != (sockets, trees):
            self._found = {Listener(_tree_of(pid, trees), port, host) for pid, host, port in _sockets(trees)}
            self._seen = sockets, trees
        return self._found


def _listening_inodes() -> set[bytes] | None:
    """Return a mark for each socket that listens, or None on a system that does not tell them so cheaply."""
    inodes: set[bytes] | None = None
    for name in ("tcp", "tcp6") if sys.platform == "linux" else ():
        with suppress(OSError), Path("/proc/net", name).open("rb") as table:
            table.readline()
            rows = takewhile(lambda row: row[3] == _LISTENING, map(bytes.split, table))  # these come first
            inodes = (inodes or set()) | {row[9] for row in rows}
    return inodes


def _sockets(trees: Collection[Tree]) -> Iterator[tuple[int | None, str, int]]:
    if sys.platform == "darwin":  # only root may list all sockets there
        tags = {tree.tag for tree in trees}
        own = {
            *psutil.Process().children(recursive=True),
            *(one for one in psutil.process_iter() if tag_of(one) in tags),
        }
        for process in own:
            with suppress(psutil.Error, OSError):
                found = process.net_connections("tcp")
                yield from ((process.pid, *one.laddr) for one in found if one.status == psutil.CONN_LISTEN)
    else:
        everyones = psutil.net_connections("tcp")
        yield from ((one.pid, *one.laddr) for one in everyones if one.status == psutil.CONN_LISTEN and one.laddr)


def _tree_of(pid: int | None, trees: Collection[Tree]) -> Tree | None:
    """Return the tree of the nearest terminal above a process. A daemon has left its parents, but has kept the tag."""
    with suppress(psutil.Error):
        ancestor = process = psutil.Process(pid) if pid else None
        while process and ancestor and ancestor.pid != os.getpid():
            tag = tag_of(ancestor)
            for tree in (one for one in trees if one.pid == ancestor.pid or one.tag == tag):
                began_after_s = process.create_time() - psutil.Process(tree.pid).create_time()
                return tree if tree.start_up_s is None or began_after_s > tree.start_up_s else None
            ancestor = ancestor.parent()
    return None
