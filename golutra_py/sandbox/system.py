"""This machine's sandbox, and the proof that it works."""

import contextlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.sandbox.policy import Access, Policy
from golutra_py.terminal.pty import Command

if sys.platform == "linux":
    from golutra_py.sandbox import bubblewrap as _system
    from golutra_py.sandbox import kernel
else:
    from golutra_py.sandbox import seatbelt as _system

SYSTEM_RULES = dict.fromkeys(map(Path, _system.SYSTEM), Access.READ)
_LIMIT_S = 20
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


@dataclass(frozen=True)
class Sandbox:
    """A policy, with the program that enforces it."""

    program: str
    policy: Policy
    git_settings: Path | None = None  # a copy of the user's that nothing in it can change, for the engine's own git

    def granting(self, access: Access, *paths: Path) -> "Sandbox":
        return replace(self, policy=self.policy.granting(access, *paths))

    def with_rules(self, rules: Mapping[Path, Access], vacant: Iterable[Path] = ()) -> "Sandbox":
        rules, vacant = {**self.policy.rules, **rules}, (*self.policy.vacant, *vacant)
        return replace(self, policy=replace(self.policy, rules=rules, vacant=vacant))

    def confine(self, command: Command) -> contextlib.AbstractContextManager[Command]:
        """Return the confined command, in a context that must last as long as its process."""
        return _system.confine(self.program, self.policy, command)

    def run(self, command: Command) -> subprocess.CompletedProcess[bytes]:
        """Run a short command in the sandbox. This blocks."""
        with self.confine(command) as started:
            return subprocess.run(
                started.argv,
                cwd=started.cwd,
                env=started.env,
                pass_fds=started.descriptors,
                preexec_fn=started.restrict,
                start_new_session=True,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_LIMIT_S,
            )

    def copy(self, source: Path, target: Path) -> Path:
        """Copy a file or folder from inside, so that no link that a confined process has made leads the copy out."""
        script = 'umask 077; rm -rf "$1" && mkdir -p "${1%/*}" && cp -Rp "$0" "$1"'
        copied = self.run(Command(["/bin/sh", "-c", script, str(source), str(target)], "/", {"PATH": os.defpath}))
        if copied.returncode:
            raise OSError(copied.stderr.decode(errors="replace"))
        return target

    def on_disk(self, path: Path) -> Path:
        """Return where the file is that a confined process knows by this path."""
        return _system.on_disk(self.policy, path)


def proven_program(projects: Collection[Path]) -> str | Code:
    """Return the sandbox's program once it has let one write through and denied another, or else why there is none.

    No program in one of the `projects` is taken, since an agent may have put it there. This blocks.
    """
    if sys.platform == "linux":
        folders = [Path(one) for one in (*os.get_exec_path(), "/usr/bin") if Path(one).is_absolute()]
        own = [one for one in projects if not Path.home().is_relative_to(one)]
        path = os.pathsep.join(str(one) for one in folders if not any(map(one.is_relative_to, own)))
        if platform.machine() not in kernel.CALLS:
            return Phrase.NO_SANDBOX_HERE.code()
        program = shutil.which("bwrap", path=path)
        return _proof(program) if program else Phrase.NO_BUBBLEWRAP.code()
    elif sys.platform == "darwin":  # noqa: RET505 - mypy follows platform checks only in this form
        return _proof(_system.PROGRAM)
    else:
        return Phrase.NO_SANDBOX_HERE.code()


def _proof(program: str) -> str | Code:
    try:
        with tempfile.TemporaryDirectory(dir=data_dir(), prefix="proof-") as folder:
            (allowed := Path(folder, "allowed")).mkdir()
            sandbox = Sandbox(program, Policy({**SYSTEM_RULES, Path(folder): Access.READ, allowed: Access.WRITE}))
            writes = ["/bin/sh", "-c", "echo > allowed/file; echo > denied"]
            said = sandbox.run(Command(writes, folder, {})).stderr.decode(errors="replace")
            if Path(folder, "denied").exists():
                return Phrase.SANDBOX_LEAKS.code()
            if (allowed / "file").exists():
                return program
    except (OSError, RefusedError, subprocess.SubprocessError) as error:
        said = str(error)
    is_apparmor = _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_bytes().strip() == b"1"
    return (Phrase.SANDBOX_NEEDS_PROFILE if is_apparmor else Phrase.SANDBOX_REFUSES).code(said.strip()[-500:])
