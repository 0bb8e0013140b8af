"""Reads the user's Codex settings, and joins ours to those on the user's command line."""

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from golutra_py.agents.adapter import home_in
from golutra_py.agents.record_file import Json
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.user_files import read_text

_CONFIG_FLAGS = ("-c", "--config")


def codex_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or home_in(env) / ".codex")


def user_config(env: Mapping[str, str], cwd: str, arguments: Sequence[str]) -> Json:
    """Return the settings of the system, the user, the chosen profile, the project and the command line, as one."""
    home = codex_home(env)
    profiles = [home / f"{name}.config.toml" for name, _ in _options(arguments, ("-p", "--profile"))]
    folders = [Path(cwd), *Path(cwd).parents]
    depth = next((at for at, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    projects = [folder / ".codex/config.toml" for folder in folders[depth::-1]]
    files = [Path("/etc/codex/config.toml"), home / "config.toml", *profiles, *projects]
    return reduce(merged, [*map(_read, files), overrides(arguments)])


def overrides(arguments: Sequence[str]) -> Json:
    """Return what the `-c` flags set. As in Codex, a later one replaces all that lies under its key."""
    settings: Json = {}
    for assignment, _ in _options(arguments, _CONFIG_FLAGS):
        key, _, text = assignment.partition("=")
        *parents, name = key.strip().split(".")
        table = settings
        for parent in parents:
            table[parent] = table_at(table, parent)
            table = table[parent]
        table[name] = _value(text.strip())
    return settings


def with_settings(ours: Json, arguments: Sequence[str]) -> list[str]:
    """Return the arguments behind `-c` flags for our settings. A table that both set becomes one flag with both."""
    shared = {
        at
        for assignment, places in _options(arguments, _CONFIG_FLAGS)
        if assignment.partition("=")[0].strip().partition(".")[0] in ours
        for at in places
    }
    settings = merged(ours, overrides(arguments), keep_lists=True)
    flags = [word for key in ours for word in ("-c", f"{key}={_toml(settings[key])}")]
    return [*flags, *(word for at, word in enumerate(arguments) if at not in shared)]


def has_flag(arguments: Sequence[str], *names: str) -> bool:
    return any(_options(arguments, names))


def table_at(settings: Json, *path: str) -> Json:
    """Return the table under that path, or an empty one."""
    for key in path:
        settings = table if isinstance(table := settings.get(key), dict) else {}
    return settings


def list_at(table: Json, key: str) -> list[Any]:
    """Return a setting that may be missing, one value or a list, as a list."""
    value = table.get(key, [])
    return value if isinstance(value, list) else [value]


def merged(under: Json, over: Json, *, keep_lists: bool = False) -> Json:
    """Join two tables in depth. `over` wins, but with `keep_lists` not against a list, which has its items already."""
    result = dict(under)
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(under.get(key), dict):
            result[key] = merged(under[key], value, keep_lists=keep_lists)
        elif not (keep_lists and isinstance(under.get(key), list)):
            result[key] = value
    return result


def _options(arguments: Sequence[str], names: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Yield the value and the places of each use of an option: `-c x`, `-cx`, `-c=x`, `--config x` or `--config=x`."""
    words = list(arguments[: arguments.index("--")] if "--" in arguments else arguments)
    for at, word in enumerate(words):
        for name in names:
            if word == name:
                yield "".join(words[at + 1 : at + 2]), range(at, at + 2)
            elif word.startswith(f"{name}=" if name.startswith("--") else name):
                yield word.removeprefix(name).removeprefix("="), range(at, at + 1)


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
