"""Reads the user's Codex settings, and joins ours to those on the user's command line."""

import json
import tomllib
from functools import partial, reduce
from pathlib import Path
from typing import Any

from golutra_py.agents.adapters.kit.arguments import Arguments
from golutra_py.agents.adapters.kit.settings import merged, table_at
from golutra_py.agents.record_file import Json
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.user_files import read_text


def user_config(home: Path, cwd: str, arguments: Arguments) -> Json:
    """Return the settings of the system, the user, the chosen profile, the project and the command line, as one."""
    profiles = [home / f"{name}.config.toml" for name in arguments.values("--profile")]
    folders = [Path(cwd), *Path(cwd).parents]
    depth = next((at for at, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    projects = [folder / ".codex/config.toml" for folder in folders[depth::-1]]
    files = [Path("/etc/codex/config.toml"), home / "config.toml", *profiles, *projects]
    return reduce(partial(merged, lists="replace"), [*map(_read, files), overrides(arguments)])


def overrides(arguments: Arguments) -> Json:
    """Return what the `-c` flags set. As in Codex, a later one replaces all that lies under its key."""
    settings: Json = {}
    for assignment in arguments.values("--config"):
        key, _, text = assignment.partition("=")
        *parents, name = key.strip().split(".")
        table = settings
        for parent in parents:
            table[parent] = table_at(table, parent)
            table = table[parent]
        table[name] = _value(text.strip())
    return settings


def with_settings(ours: Json, arguments: Arguments) -> list[str]:
    """Return the arguments behind `-c` flags for our settings. A table that both set becomes one flag with both."""
    settings = merged(ours, overrides(arguments), lists="keep")  # a list of ours has their items already
    others = [one for one in arguments.values("--config") if one.partition("=")[0].strip().split(".")[0] not in ours]
    assignments = [*(f"{key}={_toml(settings[key])}" for key in ours), *others]
    return [*(word for one in assignments for word in ("-c", one)), *arguments.without("--config")]


def list_at(table: Json, key: str) -> list[Any]:
    """Return a setting that may be missing, one value or a list, as a list."""
    value = table.get(key, [])
    return value if isinstance(value, list) else [value]


def _read(path: Path) -> Json:
    try:
        return tomllib.loads(read_text(path))
    except (RefusedError, ValueError):
        return {}  # Codex itself says what is wrong with a file


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value={text}")["value"]
    except ValueError:
        return text.strip("\"'")


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
