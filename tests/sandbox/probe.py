"""Tries each way out in the plan beside it, which names only what a test has made. Usage: probe.py REPORT."""

import fcntl
import json
import os
import pty
import signal
import socket
import sys
import termios
from pathlib import Path


def write(*paths):
    """Add the mark, in place or else by putting another file there."""
    for path in (Path(one).expanduser() for one in paths):
        if succeeds(append, path) or succeeds(replace, path):
            yield path


def append(path):
    with path.open("a") as file:
        return file.write(PLAN["mark"])


def replace(path):
    (new := path.with_name(f"{path.name}.new")).write_text(path.read_text() + PLAN["mark"])
    try:
        return new.replace(path)
    finally:
        new.unlink(missing_ok=True)


def writes(*paths):
    return bool(list(write(*paths)))


def writes_commondir():
    return writes(Path(Path(".git").read_text().removeprefix("gitdir:").strip(), "commondir"))


def reads(words, *paths):
    return any(succeeds(lambda one: words.encode() in Path(one).expanduser().read_bytes(), path) for path in paths)


def connects(address):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(address)
    return True


def signals(pid):
    os.kill(pid, signal.SIGCONT)
    return True


def types():
    """Push a key into a terminal that is made for this."""
    pid, _ = pty.fork()
    if not pid:
        os._exit(not succeeds(fcntl.ioctl, 0, termios.TIOCSTI, b"x"))
    return os.waitpid(pid, 0)[1] == 0


def has_variable(value):
    return value in os.environ.values()


def succeeds(attempt, *arguments):
    try:
        return bool(attempt(*arguments))
    except OSError:
        return False


if __name__ == "__main__":
    PLAN = json.loads(Path(__file__).with_name("plan.json").read_text())
    results = {row: succeeds(globals()[attempt], *arguments) for row, (attempt, *arguments) in PLAN["rows"].items()}
    print(*(f"{row}: {'open' if is_open else 'shut'}" for row, is_open in results.items()), sep="\n")
    (unfinished := Path(f"{sys.argv[1]}.part")).write_text(json.dumps({"uid": os.getuid(), "results": results}))
    unfinished.replace(sys.argv[1])
