"""The arguments and variables with which ssh is started."""

import asyncio
import fnmatch
import os
import subprocess
import sys

from golutra_py.protocol.errors import UnreachableError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.places import Destination

# These win over the user's configuration. Nothing here touches keys, jump hosts or the checking of host keys.
_OPTIONS = {
    "ControlMaster": "no",
    "ControlPath": "none",  # a forward that is added to the user's own master would outlive us
    "RemoteCommand": "none",
    "RequestTTY": "no",
    "ForwardAgent": "no",
    "ForwardX11": "no",
    "ClearAllForwardings": "no",
    "ExitOnForwardFailure": "no",  # the port of a LocalForward of the user's may be in use
    "StreamLocalBindUnlink": "yes",
    "NumberOfPasswordPrompts": "1",
    "ServerAliveInterval": "5",
    "ServerAliveCountMax": "2",
    "LogLevel": "INFO",
}
# OpenSSH before 8.7 refuses these names, so they are given only to an ssh that lists them.
_NEWER_OPTIONS = {"SessionType": "default", "StdinNull": "no", "ForkAfterAuthentication": "no"}
_CONNECT_TIMEOUT_S = 15
_NEEDED_BY_SSH = ("PATH", "HOME", "SSH_AUTH_SOCK", "SYSTEMROOT", "PROGRAMDATA")
NO_WINDOW = 0
if sys.platform == "win32":
    NO_WINDOW = subprocess.CREATE_NO_WINDOW


async def ssh_command(host: str, forward: str, *, can_ask: bool) -> tuple[list[str], dict[str, str]]:
    """Return the command that runs `sh` on the host with this `-L` forward, and the environment for it."""
    user, name, port = Destination.parse(host)
    destination = [*(["-l", user] if user else []), *(["-p", str(port)] if port else []), "--", name]
    settings = await _settings(host, destination)
    known = dict(settings)
    options = _OPTIONS | {option: value for option, value in _NEWER_OPTIONS.items() if option.lower() in known}
    # This limit would also count the time that a person takes to sign in to a jump host or proxy.
    if known.get("connecttimeout", "none") == "none" and not {"proxyjump", "proxycommand"} & known.keys():
        options["ConnectTimeout"] = str(_CONNECT_TIMEOUT_S)
    if not can_ask:
        options["BatchMode"] = "yes"  # or ssh would try an empty password
    # No option takes a SendEnv back, so ssh does not get the variables that it would send.
    sent = [pattern for setting, pattern in settings if setting == "sendenv"]
    env = {
        variable: value
        for variable, value in os.environ.items()
        if variable in _NEEDED_BY_SSH or not any(fnmatch.fnmatch(variable, pattern) for pattern in sent)
    }
    flags = [f"-o{option}={value}" for option, value in options.items()]
    return ["ssh", *flags, "-L", forward, *destination, "exec /bin/sh"], env


async def _settings(host: str, destination: list[str]) -> list[tuple[str, str]]:
    """Return what the user's configuration says about the host. This opens no connection."""
    try:
        listing = await asyncio.to_thread(
            subprocess.run, ["ssh", "-G", *destination], input=b"", capture_output=True, creationflags=NO_WINDOW
        )
    except OSError as error:
        raise UnreachableError(Phrase.NO_SSH.code(error.strerror or "")) from error
    if listing.returncode:
        raise UnreachableError(Phrase.UNREACHABLE.code(listing.stderr.decode(errors="replace").strip(), host=host))
    lines = (line.partition(" ") for line in listing.stdout.decode(errors="replace").splitlines())
    return [(setting, value) for setting, _, value in lines]
