"""OpenCode's settings: ours, merged into the user's, and the user's keys."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from golutra_py.agents.adapter import KEY_VARIABLE, Launch, home_in
from golutra_py.agents.adapters.kit.keystrokes import ALT, MODIFIERS, SUPER, Stroke
from golutra_py.agents.adapters.kit.settings import merged, object_in, read_json, table_at
from golutra_py.agents.record_file import Json

PROVIDER = "golutra"
_ASKS_BEFORE = {"ask": ("bash", "edit"), "edits": ("bash",)}
_TOOL_TIMEOUT_MS = 3_600_000  # without progress; its own limit is a minute
_MAX_OUTPUT_TOKENS = 32_000
_MODIFIERS = MODIFIERS | {"meta": ALT, "super": SUPER}


def inline_config(launch: Launch, instructions: Path, model: str) -> str:
    """Return the user's `OPENCODE_CONFIG_CONTENT` with ours in it. OpenCode merges that into the user's files."""
    theirs = object_in(launch.env.get("OPENCODE_CONFIG_CONTENT", ""), "OPENCODE_CONFIG_CONTENT")
    if isinstance(theirs.get("permission"), str):
        theirs["permission"] = {"*": theirs["permission"]}
    return json.dumps(merged(theirs, _our_config(launch, instructions, model)))


def _our_config(launch: Launch, instructions: Path, model: str) -> Json:
    permission: Json = {tool: {"*": "ask"} for tool in _ASKS_BEFORE.get(launch.approval, ())}
    for server in launch.tools:
        permission[f"{server.name}_*"] = "allow" if server.preapproved or launch.approval == "never" else "ask"
    if launch.readable_folders:
        permission["external_directory"] = {str(folder / "*"): "allow" for folder in launch.readable_folders}
    mcp = {each.name: {"type": "local", "command": each.command, "timeout": _TOOL_TIMEOUT_MS} for each in launch.tools}
    config: Json = {"instructions": [str(instructions)], "mcp": mcp, "permission": permission}
    if skills := launch.skills_to_load:
        config["skills"] = {"paths": [str(skills)]}
    if model:
        config["model"] = model
    if launch.provider:
        # It compacts once the context, less the room for output, is full.
        size = launch.provider.assumed_context_size
        limit = {"context": size, "output": min(size // 4, _MAX_OUTPUT_TOKENS)}
        variants = {launch.effort: {"reasoningEffort": launch.effort}} if launch.effort else {}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "models": {launch.model: {"limit": limit, "variants": variants}},
            "options": {"baseURL": launch.provider.endpoint, "apiKey": f"{{env:{KEY_VARIABLE}}}"},
        }
        config |= {"provider": {PROVIDER: provider}, "small_model": f"{PROVIDER}/{launch.model}"}
    return config


def _tui_files(env: Mapping[str, str], cwd: str) -> Iterator[Path]:
    """Yield the files that may hold settings of the terminal interface. Later ones win."""

    def both(*folders: Path) -> Iterator[Path]:
        return (folder / name for folder in folders for name in ("tui.json", "tui.jsonc"))

    upwards = [] if env.get("OPENCODE_DISABLE_PROJECT_CONFIG") in ("1", "true") else [Path(cwd), *Path(cwd).parents]
    yield from both(Path(env.get("XDG_CONFIG_HOME") or home_in(env) / ".config", "opencode"))
    if path := env.get("OPENCODE_TUI_CONFIG"):
        yield Path(cwd, path)
    yield from both(*reversed(upwards), *(folder / ".opencode" for folder in (*upwards, home_in(env))))
    if path := env.get("OPENCODE_CONFIG_DIR"):
        yield from both(Path(cwd, path))


def read_keybinds(env: Mapping[str, str], cwd: str) -> Json:
    keybinds: Json = {}
    for settings in map(read_json, _tui_files(env, cwd)):
        keybinds |= table_at(table_at(settings, "tui") | table_at(settings), "keybinds")
    return keybinds


def keys_for(binding: object) -> bytes | None:
    """Return what a terminal sends for the first key of a binding that we can press."""
    if isinstance(binding, list):
        return next(filter(None, map(keys_for, binding)), None)
    if isinstance(binding, dict):
        stroke = [name for name in _MODIFIERS if binding.get(name)] + [str(binding.get("name"))]
        return keys_for(binding.get("key", "+".join(stroke)))
    if not isinstance(binding, str):
        return None
    if "," in binding:
        return keys_for(binding.split(","))
    return Stroke.named(binding, _MODIFIERS).typed or None
