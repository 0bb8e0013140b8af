"""`golutra-py far-end relay`, which joins a private Unix socket to the engine's port on the far machine.

ssh must be told where a forward leads before it connects, and the port is known only afterwards.
"""

import contextlib
import json
import os
import socket
import sys
import threading
from pathlib import Path

from golutra_py.protocol.locations import engine_file

_CHUNK = 2**16
_CHECK_EVERY_S = 10


def start_relay(socket_path: str) -> None:
    """Listen, print the relay's process id, and go on in the background for as long as the socket's file exists."""
    if sys.platform != "win32":
        path = Path(socket_path)
        path.unlink(missing_ok=True)
        listener = socket.create_server(socket_path, family=socket.AF_UNIX, backlog=1024)
        if pid := os.fork():
            print(pid)
            return
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the shell waits for the end of this
        listener.settimeout(_CHECK_EVERY_S)
        while path.exists():
            with contextlib.suppress(TimeoutError):
                threading.Thread(target=_join, args=(listener.accept()[0],), daemon=True).start()


def _join(client: socket.socket) -> None:
    with client, contextlib.suppress(OSError, ValueError):
        port = int(json.loads(engine_file().read_bytes())["url"].rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)) as engine:
            engine.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answers = threading.Thread(target=_copy, args=(engine, client), daemon=True)
            answers.start()
            _copy(client, engine)
            answers.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while chunk := source.recv(_CHUNK):
            target.sendall(chunk)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)
