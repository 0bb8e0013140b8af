"""The sandbox on Linux: an empty root with the policy's paths mounted in it, and no view of other processes."""

import contextlib
import os
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from golutra_py.sandbox import kernel
from golutra_py.sandbox.policy import Access, Policy, access_among
from golutra_py.terminal.pty import Command

assert sys.platform == "linux"

SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/etc/resolv.conf", "/opt", "/sys", "/snap"),
    *("/var/lib", "/var/cache", "/nix/store", "/gnu/store", "/run/current-system", "/home/linuxbrew"),
)
_TMP = Path("/tmp")
_ISOLATION = ("--unshare-user-try", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--die-with-parent")
# Without it, root cannot nest a sandbox, as Codex does. It adds nothing to the set-uid files that root can make anyway.
_FOR_ROOT = ("--cap-add", "CAP_SETFCAP")
# These are for the program. If bubblewrap died of one, all inside would be killed without warning.
_SIGNALS = "HUP,INT,QUIT,TERM,TSTP,TTIN,TTOU"
_ENV = "/usr/bin/env"
_LINKS_THAT_GIT_FOLLOWS = 5
_placeholders: Counter[Path] = Counter()


@contextlib.contextmanager
def confine(program: str, policy: Policy, command: Command) -> Iterator[Command]:
    """Yield the confined command. bubblewrap itself gets no variable, since some would run code in it."""
    with contextlib.ExitStack() as stack:
        vacant = [stack.enter_context(_placeholder(path)) for path in policy.vacant]
        sockets = kernel.named_sockets()
        options = [
            *_ISOLATION,
            *(_FOR_ROOT if os.getuid() == 0 else ()),
            *_mounts(policy.granting(Access.READ, *vacant), sockets),
            "--chdir",
            command.cwd,
        ]
        options += (word for one in (command.env | {"TMPDIR": str(_TMP)}).items() for word in ("--setenv", *one))
        given = stack.enter_context(_in_memory(b"".join(os.fsencode(word) + b"\0" for word in options)))
        calls = stack.enter_context(_in_memory(kernel.call_filter(sockets)))
        outer = [_ENV, f"--ignore-signal={_SIGNALS}", program, "--args", str(given), "--seccomp", str(calls), "--"]
        restrict = kernel.scope_sockets if kernel.scopes_sockets() else None
        yield Command([*outer, _ENV, "--default-signal", *command.argv], "/", {}, (given, calls), restrict, wrappers=2)


def on_disk(policy: Policy, path: Path) -> Path:
    """Return where the file is that a confined process knows by this path."""
    is_own = policy.temporary and path.is_relative_to(_TMP) and _top(path) not in _tops(policy)
    return policy.temporary / path.relative_to(_TMP) if policy.temporary and is_own else path


def _mounts(policy: Policy, sockets: list[str]) -> list[str]:
    rules, links = policy.layout
    words = ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/var/tmp"]
    words += ["--bind", str(policy.temporary), str(_TMP)] if policy.temporary else ["--tmpfs", str(_TMP)]
    empty = [top for top in _tops(policy) if top not in rules and top not in links]
    for top in _tops(policy) if policy.temporary else ():
        if (inner := Path(policy.temporary or "", top.name)).is_symlink():  # bubblewrap would mount where it leads
            inner.unlink()
    words += (word for top in empty for word in ("--tmpfs", str(top)))
    # A socket takes connections through a read-only mount too.
    closed = {Path(name).resolve(): Access.HIDDEN for name in sockets if name.startswith("/") and _is_socket(name)}
    for path, access in {**rules, **{path: one for path, one in closed.items() if path not in rules}}.items():
        above = access_among(rules, path.parent)
        if locked := [file.name for file in policy.locked if file.parent == path and access is Access.READ]:
            words += _with_room_for_locks(path, locked)
        elif path in policy.stand_ins:
            words += _with_stand_in(path, policy.stand_ins[path])
        elif access is Access.WRITE or (access and (access != above or path.is_socket())):
            kind = "--dev-bind" if path.is_relative_to("/dev") else "--bind" if access is Access.WRITE else "--ro-bind"
            words += [f"{kind}-try", str(path), str(path)]
        elif above and not access and path.is_dir():
            words += ["--tmpfs", str(path)]
            empty.append(path)
        elif above and not access:
            words += ["--ro-bind", os.devnull, str(path)]
    words += (word for link, text in links.items() for word in ("--symlink", text, str(link)))
    return [*words, *(word for folder in (*empty, "/") for word in ("--remount-ro", str(folder)))]


def _with_room_for_locks(folder: Path, locked: list[str]) -> list[str]:
    """Return the mounts of a folder in memory that shows the real one's entries, also after one is replaced.

    Git follows a few links to put its lock beside the real file. So a longer row of them leads to each of these.
    """
    real = Path("/run/real", *folder.parts[1:])
    words = ["--ro-bind", str(folder), str(real), "--tmpfs", str(folder)]
    for entry in folder.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            words += ["--ro-bind-try", str(entry), str(entry)]
        elif entry.name not in locked and entry.suffix != ".lock":
            words += ["--symlink", str(entry.readlink() if entry.is_symlink() else real / entry.name), str(entry)]
    for name in locked:
        row = [folder / name, *(folder / f".{name}-{number}" for number in range(_LINKS_THAT_GIT_FOLLOWS)), real / name]
        words += (word for link, target in pairwise(row) for word in ("--symlink", str(target), str(link)))
        words += ["--dir", f"{row[-2]}.new"]  # or git would write the file anew, and that would be lost
    return words


def _with_stand_in(folder: Path, stand_in: Path) -> list[str]:
    words = ["--bind", str(stand_in), str(folder)]
    for inner in filter(Path.is_dir, folder.iterdir()):
        if not (place := stand_in / inner.name).is_dir() or place.is_symlink():  # bubblewrap would follow a link
            place.unlink(missing_ok=True)
        words += ["--ro-bind-try", str(inner), str(inner)]
    return words


def _is_socket(name: str) -> bool:
    with contextlib.suppress(OSError):
        return Path(name).is_socket()
    return False


def _top(path: Path) -> Path:
    return Path(*path.parts[:3])


def _tops(policy: Policy) -> set[Path]:
    """Return the entries of the real /tmp that hold something of the policy's."""
    rules, links = policy.layout
    paths = (*(path for path, access in rules.items() if access), *links)
    return {_top(path) for path in paths if path.parts[1:2] == ("tmp",) and path != _TMP}


@contextlib.contextmanager
def _placeholder(path: Path) -> Iterator[Path]:
    """Keep an empty folder at this path while a process needs it, since only what exists can be mounted read-only."""
    with contextlib.suppress(FileExistsError):
        path.mkdir()
    _placeholders[path] += 1
    try:
        yield path
    finally:
        _placeholders[path] -= 1
        if not _placeholders[path]:
            del _placeholders[path]
            with contextlib.suppress(OSError):  # the user has put something there
                path.rmdir()


@contextlib.contextmanager
def _in_memory(content: bytes) -> Iterator[int]:
    """Yield a descriptor with this content, which keeps keys off the disk and out of the list of processes."""
    with os.fdopen(kernel.memory_file(), "w+b") as file:
        file.write(content)
        file.seek(0)
        yield file.fileno()
