"""Makes the part of a policy that is the same for all: the system, the user's toolchains, and a home of its own."""

import contextlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from golutra_py.protocol.locations import builds_dir, config_dir, data_dir, log_dir
from golutra_py.protocol.sandbox import Allowance
from golutra_py.sandbox import users_files, variables
from golutra_py.sandbox.home import Home
from golutra_py.sandbox.policy import Access, Policy
from golutra_py.sandbox.system import SYSTEM_RULES
from golutra_py.sandbox.users_files import home_of, in_home

# Or the environment that a set-up makes would lie in the sandbox's home, where no other looks for it.
_ENVIRONMENT_IN_PROJECT = {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "PIPENV_VENV_IN_PROJECT": "1"}
_SETTING_FOLDERS = frozenset(
    (
        *("agents", "agent", "commands", "command", "skills", "skill", "plugins", "plugin", "extensions", "hooks"),
        *("rules", "policies", "prompts", "themes", "output-styles", "instructions", "modes", "tools", "tool"),
        *("scripts", "local", "bin", "npm", "git", "packages", "node_modules"),
    )
)
_STATE_FILE = re.compile(r"\.(jsonl|log|lock|tmp|sqlite\d?|db)(-\w+)?$|\.backup|oauth|^\.claude\.json\.")
_SETTINGS_BYTES = 64 * 2**20


@dataclass(frozen=True)
class CliFiles:
    """What a confined CLI needs of the user's. Each name is the place in a home folder where it looks for that path."""

    settings: Mapping[str, Path] = field(default_factory=dict)  # it gets a copy of a file, and reads a folder
    conversations: Mapping[str, Path] = field(default_factory=dict)  # it writes these
    sign_ins: Mapping[str, Path] = field(default_factory=dict)  # and these files
    rules: Mapping[Path, Access] = field(default_factory=dict)
    keys: str = "(?!)"  # a pattern for the variables with its own keys
    moved_by: str = ""  # the variable that would lead it to the user's folder


def settings_in(folder: Path, usual: Path) -> dict[str, Path]:
    """Return the settings in a CLI's folder, each by its name in a home, where that folder is at `usual`."""

    def is_setting(path: Path) -> bool:
        if path.is_dir():
            return path.name in _SETTING_FOLDERS
        return path.is_file() and not _STATE_FILE.search(path.name) and path.stat().st_size <= _SETTINGS_BYTES

    return {f"{usual}/{path.name}": path for path in folder.glob("*") if is_setting(path)}


def own_folders() -> list[Path]:
    """Return where golutra-py keeps its data."""
    return list(dict.fromkeys((data_dir(), builds_dir(), config_dir(), log_dir())))


def secrets_of(env: Mapping[str, str]) -> list[Path]:
    return [*(in_home(env, name) for name in users_files.SECRETS), *own_folders()]


def furnish(
    home: Home,
    env: Mapping[str, str],
    *,
    project: Path,
    allowed: Sequence[Allowance],
    key_variables: Collection[str],
    cli: CliFiles,
) -> Policy:
    """Bring a sandbox's home up to date with the user's, and return a policy that reads the project. This blocks.

    `key_variables` are further ones that hold a model's key.
    """
    keys = {name for name in env if variables.is_key(name) or name in key_variables}
    keys = {name for name in keys if not re.fullmatch(cli.keys, name)}
    secrets, users_home = secrets_of(env), home_of(env)
    linked = {name: path for name in users_files.TOOLCHAINS if (path := in_home(env, name)).exists()}
    collections = {name: path for name in users_files.COLLECTIONS if (path := in_home(env, name)).is_dir()}
    tools = users_files.tool_folders(env, project=project, shown=[*SYSTEM_RULES, *linked.values()], secrets=secrets)
    tools |= users_files.scripts_named_in(cli.settings.values(), env, secrets)
    rules = {**SYSTEM_RULES, **dict.fromkeys((*linked.values(), *collections.values(), *tools, project), Access.READ)}
    rules |= dict.fromkeys(secrets, Access.HIDDEN)
    granted = {Path(one.path): Access.READ if one.read_only else Access.WRITE for one in allowed}

    for name, content in users_files.settings_without_keys(env, home.path, (env[name] for name in keys)).items():
        home.write(name, content)
    for name, path in collections.items():
        for entry in path.iterdir():
            if not entry.name.startswith("."):
                home.link(f"{name}/{entry.name}", entry, gives_way=True)
    in_users_home = [path for path in (*tools, project, *granted) if users_home in path.parents]
    kept_apart = [in_home(env, name) for name in (*users_files.COLLECTIONS, *users_files.SECRETS)]
    shown = [path for path in in_users_home if path in granted or not any(map(path.is_relative_to, kept_apart))]
    linked |= {path.relative_to(users_home).as_posix(): path for path in shown if path.exists()}
    rules |= _furnish_for(cli, home)
    for name, path in linked.items():
        if not any(str(parent) in linked for parent in Path(name).parents):
            home.link(name, path)

    outward = {
        name for name, value in env.items() if variables.leads_outside(name, value) and Path(value) not in granted
    }
    withheld = outward | keys | {cli.moved_by}
    own = {"HOME": str(home.path), "GRADLE_USER_HOME": str(home.path / ".gradle")}  # Java does not go by HOME
    # Maven splits its own variable at any space. The other makes every Java print a line.
    options, quote = ("JAVA_TOOL_OPTIONS", '"') if " " in str(home.path) else ("MAVEN_OPTS", "")
    own[options] = f"{env.get(options, '')} -Duser.home={quote}{home.path}{quote}".strip()
    own |= {name: env.get(name, value) for name, value in _ENVIRONMENT_IN_PROJECT.items()}
    return Policy({**rules, **granted, home.path: Access.WRITE}, variables=own, withheld=frozenset(withheld))


def _furnish_for(cli: CliFiles, home: Home) -> dict[Path, Access]:
    for name, path in cli.settings.items():
        with contextlib.suppress(FileNotFoundError):
            home.link(name, path) if path.is_dir() else home.follow(name, path)
    apart = {name: path for name, path in cli.sign_ins.items() if not home.share(name, path)}
    shared = {name: path for name, path in {**cli.conversations, **apart}.items() if path.exists()}
    for name, path in shared.items():
        home.link(name, path)
    read = dict.fromkeys(cli.settings.values(), Access.READ)
    return {**read, **dict.fromkeys(shared.values(), Access.WRITE), **cli.rules}
