"""Lets a browser that a CLI opens, as for a sign-in, outlive the member.

On Linux, a browser that was not yet running becomes the CLI's child, and Stop would end it with all of the user's tabs.
"""

import shlex
import sys
from pathlib import Path

from golutra_py.agents.adapter import Launch
from golutra_py.protocol.handshake import MEMBER_TOKEN_VARIABLE
from golutra_py.terminal.processes import TAG_VARIABLE
from golutra_py.terminal.programs import which


def with_free_browser(env: dict[str, str], launch: Launch) -> dict[str, str]:
    """Return `env`, in which `xdg-open` and `BROWSER` start the user's own outside the member's processes."""
    has_desktop = env.get("DISPLAY") or env.get("WAYLAND_DISPLAY")
    setsid = which("setsid", env) if sys.platform == "linux" and has_desktop else None
    if launch.sandbox or not setsid:
        return env
    # Their own values, or xdg-open would call our script again.
    theirs = [f"{name}={env[name]}" for name in ("PATH", "BROWSER") if name in env]
    unset = [word for name in (TAG_VARIABLE, "BROWSER", MEMBER_TOKEN_VARIABLE) for word in ("-u", name)]

    def script(name: str, program: str) -> Path:
        command = shlex.join(["/usr/bin/env", *unset, *theirs, setsid, "-f", program])
        file = launch.write(f"openers/{name}", f'#!/bin/sh\nexec {command} "$@" </dev/null >/dev/null 2>&1\n')
        file.chmod(0o700)
        return file

    ours = {}
    if opener := which("xdg-open", env):
        ours["PATH"] = f"{script('xdg-open', opener).parent}:{env['PATH']}"
    if browser := which(env["BROWSER"], env) if env.get("BROWSER") else opener:
        ours["BROWSER"] = str(script("browser", browser))
    return env | ours
