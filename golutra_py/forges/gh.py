"""Asks GitHub's own command line for the token of the user's sign-in."""

import contextlib
from urllib.parse import urlsplit

from golutra_py.terminal.piped import run_piped
from golutra_py.terminal.programs import which
from golutra_py.terminal.pty import Command

_LIMIT_S = 20
_FOR_ANY_HOST = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_FOR_GITHUB_COM = ("GH_TOKEN", "GITHUB_TOKEN")


async def token_for(forge_url: str, env: dict[str, str]) -> str:
    """Return the token for that very host; nothing if `gh` is missing or has none."""
    host = urlsplit(forge_url).netloc
    # gh would hand these out for whichever host a remote names.
    others = () if env.get("GH_HOST") == host else _FOR_ANY_HOST + _FOR_GITHUB_COM * (host != "github.com")
    env = {name: value for name, value in env.items() if name not in others} | {"GH_NO_UPDATE_NOTIFIER": "1"}
    with contextlib.suppress(TimeoutError, OSError):
        if program := which("gh", env):
            command = Command([program, "auth", "token", f"--hostname={host}"], "", env)
            if (answer := await run_piped(command, stdin=None, limit_s=_LIMIT_S)).exit_code == 0:
                return answer.output.decode(errors="replace").strip()
    return ""
