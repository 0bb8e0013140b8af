"""Copilot CLI's arguments, variables and files for one launch. They add to the user's, and none is in their home."""

import json
from pathlib import Path

from golutra_py.agents.adapter import Launch
from golutra_py.protocol.files import write_private
from golutra_py.protocol.locations import resource_dir
from golutra_py.protocol.tools import MAX_WAIT_S

_TOOL_TIMEOUT_MS = (MAX_WAIT_S + 60) * 1000
_PICKS_A_SESSION = ("--resume", "-r", "--session-id", "--continue", "--name", "-n")
_PINNED = {
    "COPILOT_PROMPT_FRAME": "0",  # the other frame comes and goes with the terminal's colours
    "COPILOT_SETUP_TERMINAL": "false",  # it would offer to edit the key bindings of the engine's terminal
    "COPILOT_DISABLE_RESUME_AUTO_CD": "1",  # a member's folder can change between two starts
}


def write_files(launch: Launch) -> None:
    """Write the plugin with our extension, the introduction and our MCP servers."""
    extension = (resource_dir() / "copilot-extension/extension.mjs").read_text("utf-8")
    servers = {
        server.name: {
            "type": "local",
            "command": server.command[0],
            "args": server.command[1:],
            "tools": ["*"],
            "timeout": _TOOL_TIMEOUT_MS,
        }
        for server in launch.tools
    }
    for name, text in {
        "plugin/plugin.json": json.dumps({"name": "golutra-py", "extensions": "extensions"}),
        "plugin/extensions/chat/extension.mjs": extension,
        "instructions/team.instructions.md": launch.introduction,
        "mcp.json": json.dumps({"mcpServers": servers}),
    }.items():
        (launch.scratch / name).parent.mkdir(parents=True, exist_ok=True)
        write_private(launch.scratch / name, text)


def arguments(launch: Launch) -> list[str]:
    """Return the arguments that are the same whatever the user has chosen."""
    return [
        f"--plugin-dir={launch.scratch / 'plugin'}",
        # They come with extensions, and would let the model run code that it has only been allowed to write.
        "--excluded-tools=extensions_manage,extensions_reload",
        f"--additional-mcp-config=@{launch.scratch / 'mcp.json'}",
        *(f"--allow-tool={server.name}" for server in launch.tools if server.preapproved),
        *(f"--add-dir={folder}" for folder in launch.readable_folders),
    ]


def variables(launch: Launch) -> dict[str, str]:
    lists: dict[str, str | Path | None] = {
        "COPILOT_CLI_ENABLED_FEATURE_FLAGS": "EXTENSIONS",  # `--experimental` turns on more, and is saved
        "COPILOT_CUSTOM_INSTRUCTIONS_DIRS": launch.scratch / "instructions",
        "COPILOT_SKILLS_DIRS": launch.skills_to_load,
    }
    added = {name: f"{launch.env.get(name, '')},{ours}".lstrip(",") for name, ours in lists.items() if ours}
    return added | _PINNED


def without_session_flags(words: list[str]) -> list[str]:
    """Return the user's arguments without those that pick or name a conversation, and without their values."""
    kept: list[str] = []
    awaits_value = False
    for word in words:
        picks = word.partition("=")[0] in _PICKS_A_SESSION
        if not picks and not (awaits_value and not word.startswith("-")):
            kept.append(word)
        awaits_value = word in _PICKS_A_SESSION
    return kept
