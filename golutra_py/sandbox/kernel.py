"""What bubblewrap's namespaces leave open on Linux, and the kernel's other means of closing it."""

import ctypes
import errno
import os
import platform
import struct
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

assert sys.platform == "linux"

_CLOSE_ON_EXEC = 1
_libc = ctypes.CDLL(None, use_errno=True)
_CREATE_RULESET, _RESTRICT_SELF, _NO_NEW_PRIVILEGES = 444, 446, 38
_SCOPES_SINCE, _ABSTRACT_SOCKETS = 6, 1  # Landlock's version in Linux 6.12, and its flag
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _SECOND_ARGUMENT, _THIRD_ARGUMENT = 0, 4, 24, 32  # offsets in what the filter is shown
_ALLOW, _DENY = 0x7FFF0000, 0x50000 | errno.EPERM
_X32 = 0x40000000
_TYPING_REQUESTS = (0x5412, 0x541C)  # TIOCSTI and TIOCLINUX
_ADDRESS_HEAD = 2
_INTERNET_ADDRESS_SIZES = (16, 28)


class _Calls(NamedTuple):
    """The numbers of some system calls on one kind of processor."""

    architecture: int
    ioctl: int
    connect: int
    keyrings: tuple[int, ...]
    io_uring_setup: int = 425


CALLS = {
    "x86_64": _Calls(0xC000003E, 16, 42, (248, 249, 250)),
    "aarch64": _Calls(0xC00000B7, 29, 203, (217, 218, 219)),
}


def memory_file() -> int:
    """Return the descriptor of a new file that is only in memory. The installers' Python has no `os.memfd_create`."""
    descriptor: int = _libc.memfd_create(b"sandbox", _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), "No file could be made in memory")
    return descriptor


def named_sockets() -> list[str]:
    """Return the names of this machine's Unix sockets. An abstract one starts with `@`."""
    lines = os.fsdecode(Path("/proc/net/unix").read_bytes()).split("\n")[1:]
    return list({fields[7] for line in lines if len(fields := line.split(maxsplit=7)) == 8})


@cache
def scopes_sockets() -> bool:
    """Say whether this kernel can keep a process from abstract sockets, which no mount hides."""
    return bool(_libc.syscall(_CREATE_RULESET, None, 0, 1) >= _SCOPES_SINCE)


def scope_sockets() -> None:
    """Keep this process and its children from the abstract sockets of all others."""
    wanted = struct.pack("QQQ", 0, 0, _ABSTRACT_SOCKETS)
    ruleset = _libc.syscall(_CREATE_RULESET, wanted, len(wanted), 0)
    if ruleset < 0 or _libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0) or _libc.syscall(_RESTRICT_SELF, ruleset, 0):
        raise OSError(ctypes.get_errno(), "Landlock refused")


def call_filter(sockets: list[str]) -> bytes:
    """Return a seccomp filter that denies typing into a terminal, the kernel's keyrings and other processors' calls.

    An older kernel cannot scope abstract sockets, and a filter cannot read an address. But such a name matches only
    at its exact length, so there the display and the session bus are closed by the lengths of their addresses.
    """
    calls = CALLS[platform.machine()]
    desktop = [name for name in sockets if name.startswith("@") and ("X11-unix" in name or "dbus" in name)]
    sizes = [] if scopes_sockets() else [_ADDRESS_HEAD + len(name) for name in ("@/tmp/.X11-unix/X0", *desktop)]
    steps = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, calls.architecture), (_RETURN, 0, 0, _DENY)]
    steps += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32), (_RETURN, 0, 0, _DENY)]
    steps += _denying(*calls.keyrings, *[calls.io_uring_setup] * bool(sizes))  # that could connect unseen
    for call, argument, values in (
        (calls.ioctl, _SECOND_ARGUMENT, _TYPING_REQUESTS),
        (calls.connect, _THIRD_ARGUMENT, set(sizes).difference(_INTERNET_ADDRESS_SIZES)),
    ):
        block = [(_LOAD, 0, 0, argument), *_denying(*values), (_RETURN, 0, 0, _ALLOW)]
        steps += [(_IF_EQUAL, 0, len(block), call), *block]
    return b"".join(struct.pack("HBBI", *step) for step in (*steps, (_RETURN, 0, 0, _ALLOW)))


def _denying(*values: int) -> list[tuple[int, int, int, int]]:
    return [step for value in values for step in ((_IF_EQUAL, 0, 1, value), (_RETURN, 0, 0, _DENY))]
