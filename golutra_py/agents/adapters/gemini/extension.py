"""The extension through which Gemini CLI gets our MCP servers: it has no flag for them.

It also loads when the user runs Gemini CLI alone. So it names no program of ours, only a relay that takes the
command from a member's environment and otherwise offers nothing.
"""

import asyncio
import json
import subprocess
from collections.abc import Mapping
from pathlib import Path

import tomli_w

from golutra_py.agents.adapter import TOOL_TIMEOUT_MS, ToolServer
from golutra_py.agents.adapters.kit.settings import read_json, setting_at
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.handshake import MEMBER_TOKEN_VARIABLE
from golutra_py.protocol.locations import data_dir, resource_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.programs import command_line, which

_NAME = "golutra-py"
_LINK_TIMEOUT_S = 60


def is_linked(config_folder: Path) -> bool:
    source = setting_at(read_json(config_folder / "extensions" / _NAME / ".gemini-extension-install.json"), "source")
    return isinstance(source, str) and Path(source, "relay.cjs").exists()


def _server_name(server: ToolServer) -> str:
    """Prefix the name: a server of the user's with the same name would get our approval."""
    return f"golutra-{server.name}"


def variables(tools: tuple[ToolServer, ...], env: Mapping[str, str]) -> dict[str, str]:
    """Return the relay's variables. None has TOKEN in its name, since Gemini CLI keeps those from MCP servers."""
    commands = json.dumps({server.name: server.command for server in tools})
    return {"GOLUTRA_TOOL_COMMANDS": commands, "GOLUTRA_TOOL_MEMBER": env.get(MEMBER_TOKEN_VARIABLE, "")}


def policy(tools: tuple[ToolServer, ...]) -> str:
    """Return rules that approve our tools, at the lowest priority, so that any rule of the user's wins."""
    approved = [_server_name(server) for server in tools if server.preapproved]
    return tomli_w.dumps(
        {"rule": [{"mcpName": name, "toolName": "*", "decision": "allow", "priority": 0} for name in approved]}
    )


def folder_path() -> Path:
    return data_dir() / "gemini-extension"


def write(tools: tuple[ToolServer, ...]) -> Path:
    """Write the extension in our own folder, or bring it up to date, and return that folder."""
    folder = folder_path()
    folder.mkdir(0o700, exist_ok=True)
    write_private(folder / "relay.cjs", (resource_dir() / "gemini-extension" / "relay.cjs").read_text("utf-8"))
    relay = "${extensionPath}${/}relay.cjs"
    common = {"command": "node", "timeout": TOOL_TIMEOUT_MS}
    servers = {_server_name(one): common | {"args": [relay, one.name, MEMBER_TOKEN_VARIABLE]} for one in tools}
    manifest = {"name": _NAME, "version": "1.0.0", "mcpServers": servers}
    write_private(folder / "gemini-extension.json", json.dumps(manifest, indent=2))
    return folder


async def link(program: str, config_folder: Path, tools: tuple[ToolServer, ...], env: dict[str, str]) -> None:
    path = which(program, env)
    if path is None:
        raise RefusedError(Phrase.NOT_ON_PATH.code(program="Gemini CLI"))
    folder = write(tools)
    if is_linked(config_folder):
        return
    try:
        result = await asyncio.to_thread(
            subprocess.run,
            command_line([path, "extensions", "link", str(folder), "--consent"], env),
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LINK_TIMEOUT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RefusedError(f"Gemini CLI could not link the extension: {error}") from error
    if not is_linked(config_folder):
        said = (result.stdout + result.stderr).decode(errors="replace").strip()[-500:]
        raise RefusedError(f"Gemini CLI did not link the extension. It said: {said}")
