"""The sandbox on macOS: a Seatbelt profile that denies all but the policy's paths and a few system services."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from golutra_py.sandbox.policy import Access, Policy
from golutra_py.terminal.pty import Command

PROGRAM = "/usr/bin/sandbox-exec"
SYSTEM = (
    *("/usr", "/bin", "/sbin", "/opt", "/etc", "/var/db", "/var/select", "/System", "/Library", "/Applications"),
    "/nix/store",
)
# Names, users, certificates, the keychain and fonts. Not the window server, launchd's jobs or Apple events.
_SERVICES = (
    *("system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "system.notification_center"),
    *("system.logger", "logd", "bsd.dirhelper", "trustd", "trustd.agent", "ocspd", "SecurityServer", "networkd"),
    *("SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration", "dnssd.service", "fonts", "FSEvents"),
)
_BASE = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata pseudo-tty ipc-posix-sem ipc-posix-shm system-socket)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (subpath "/dev"))
(deny file-read* (regex #"^/dev/ttys"))
(allow file-write* file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|fd/[0-9]+)$"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys"))
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
"""
# Variables such as DYLD_INSERT_LIBRARIES do not reach the sandbox's own program: the system drops them for /usr/bin.


@contextlib.contextmanager
def confine(program: str, policy: Policy, command: Command) -> Iterator[Command]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as fresh:
        temporary = (policy.temporary or Path(fresh)).resolve()
        text = profile(policy.granting(Access.WRITE, temporary), temporary)
        yield Command([program, "-p", text, *command.argv], command.cwd, command.env | {"TMPDIR": str(temporary)})


def on_disk(policy: Policy, path: Path) -> Path:
    return path


def profile(policy: Policy, temporary: Path) -> str:
    """Return the profile. In it the last rule that matches counts."""
    lines = [f'(allow mach-lookup (global-name "com.apple.{name}"))' for name in _SERVICES]
    rules = {**policy.layout.rules, **dict.fromkeys(policy.vacant, Access.READ)}
    for path, access in rules.items():
        tree = f"(subpath {_quoted(path)})"
        lines.append(f"({'allow' if access else 'deny'} file-read-data file-read-xattr file-map-executable {tree})")
        lines.append(f"({'allow' if access is Access.WRITE else 'deny'} file-write* {tree})")
        if path == temporary or (access and path.is_socket()):
            lines.append(f"(allow network-bind network-inbound network-outbound {tree})")
    lines += [f"(allow file-read* file-write* (literal {_quoted(Path(f'{path}.lock'))}))" for path in policy.locked]
    # A rule goes by the name, so neither its folder nor one above it may be moved.
    pinned = {one for path in rules for one in (path, *path.parents) if one.is_dir()}
    lines += [f"(deny file-write-unlink (literal {_quoted(path)}))" for path in sorted(pinned)]
    return _BASE + "\n".join(lines)


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)
