"""`golutra-py far-end relay`, which joins a private Unix socket to the engine's port on the far machine.

ssh must be told where a forward leads before it connects, and the port is known only afterwards.
"""

import contextlib
import os
import socket
import sys
import threading
from pathlib import Path

PORT_FILE = "port"
"""Names the engine that the client was told of. A later engine would only refuse that one's token."""
_CHUNK = 2**16
_LOOK_EVERY_S = 10


def start_relay(folder: str) -> None:
    """Listen, print the relay's process id, and go on in the background for as long as the socket's file exists."""
    if sys.platform != "win32":
        path = Path(folder, "engine")
        path.unlink(missing_ok=True)
        listener = socket.create_server(str(path), family=socket.AF_UNIX, backlog=1024)
        if pid := os.fork():
            print(pid)
            return
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the shell waits for the end of this
        listener.settimeout(_LOOK_EVERY_S)
        while path.exists():
            with contextlib.suppress(TimeoutError):
                threading.Thread(target=_join, args=(listener.accept()[0], folder), daemon=True).start()


def _join(client: socket.socket, folder: str) -> None:
    with client, contextlib.suppress(OSError):
        port = int(Path(folder, PORT_FILE).read_text())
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
