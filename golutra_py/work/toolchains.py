"""What a project's files say about its tools: which commands to suggest, and whether a failure is for want of one."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from golutra_py.protocol.merging import WorkspaceCommands

# The first whose file is there counts for its language: the set-up, and the check.
_NODE = (
    ("pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm test"),
    ("yarn.lock", "yarn install --frozen-lockfile", "yarn test"),
    ("bun.lock", "bun install --frozen-lockfile", "bun run test"),
    ("package-lock.json", "npm ci", "npm test"),
    ("package.json", "npm install", "npm test"),
)
_VENV = "python3 -m venv .venv && .venv/bin/pip install"
_PYTHON = (
    ("uv.lock", "uv sync --frozen", "uv run pytest"),
    ("poetry.lock", "poetry install", "poetry run pytest"),
    ("pdm.lock", "pdm sync", "pdm run pytest"),
    ("Pipfile.lock", "pipenv sync --dev", "pipenv run pytest"),
    ("requirements-dev.txt", f"{_VENV} -r requirements-dev.txt pytest", ".venv/bin/python -m pytest"),
    ("requirements.txt", f"{_VENV} -r requirements.txt pytest", ".venv/bin/python -m pytest"),
    ("pyproject.toml", f"{_VENV} -e . pytest", ".venv/bin/python -m pytest"),
)
_OTHERS = (
    ("Cargo.lock", "cargo build --tests", "cargo test"),
    ("go.mod", "go mod download", "go test ./..."),
    ("Gemfile.lock", "bundle install", "bundle exec rake"),
    ("composer.lock", "composer install", "vendor/bin/phpunit"),
    ("mix.lock", "mix deps.get", "mix test"),
)
_IGNORES_PORT = re.compile(r"(vite|astro|ng)\b[^&|;]*$")
_MISSING_PROGRAM = re.compile(
    r"command not found: (\S+)|([^\s:]+): (?:command )?not found|Unknown command: (\S+)"
    r"|(\S*(?:venv|node_modules|vendor)/\S*?): No such file|make: ([\w.-]+): No such file"
)
_MISSING_MODULE = re.compile(
    r"(?:No module named|Cannot find (?:module|package)|cannot load such file --) '?([\w@][\w@/-]*)"
)
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "Pipfile", "Gemfile")
_INSTALLED = (
    "node_modules/{}",
    "*/lib/python*/site-packages/{}*",
    "lib/python*/site-packages/{}*",
    "*/Lib/site-packages/{}*",
)
_CACHES = {"__pycache__", "node_modules", ".venv", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}


class _Package(BaseModel):
    scripts: dict[str, str] = {}


def is_cache(path: str) -> bool:
    """Say whether a tool can make this file or folder again."""
    return not _CACHES.isdisjoint(path.split("/"))


def suggested_commands(folder: Path) -> WorkspaceCommands:
    kinds = (_NODE, _PYTHON, *((one,) for one in _OTHERS))
    found = [row for kind in kinds for row in [one for one in kind if (folder / one[0]).is_file()][:1]]
    setup, check = (" && ".join(row[column] for row in found) for column in (1, 2))
    return WorkspaceCommands(setup=setup, check=check, run=_suggested_run(folder, [row[2] for row in found]))


def _suggested_run(folder: Path, checks: list[str]) -> str:
    port = "%PORT%" if sys.platform == "win32" else "$PORT"
    with suppress(OSError, ValidationError):
        scripts = _Package.model_validate_json((folder / "package.json").read_text("utf-8-sig", "replace")).scripts
        for name in (name for name in ("dev", "start") if name in scripts):
            manager = checks[0].split()[0]
            option = f" {'-- ' * (manager == 'npm')}--port {port}" if _IGNORES_PORT.match(scripts[name]) else ""
            return f"{manager} run {name}{option}"
    if (folder / "manage.py").is_file():
        pythons = (one.replace("-m pytest", "").replace("pytest", "python ") for one in checks if "pytest" in one)
        return f"{next(pythons, 'python3 ')}manage.py runserver {port}"
    return ""


def lacks_a_tool(outputs: Iterable[str], command: str, folders: list[Path]) -> bool:
    """Say whether all these failed runs miss the same program or library, as against code that is yet to be written.

    `folders` are where the check is known to have what it needs: the user's, the member's, an active environment.
    """
    outputs = list(outputs)
    programs = set.intersection(*({"".join(one) for one in _MISSING_PROGRAM.findall(text)} for text in outputs))
    modules = set.intersection(*(set(_MISSING_MODULE.findall(text)) for text in outputs))
    is_own_script = re.compile(r"(?!.*(venv|node_modules|vendor)/)\.?\w*/").match
    return any(not is_own_script(name) for name in programs) or any(
        _is_a_library(one, command, folders) for one in modules
    )


def _is_a_library(name: str, command: str, folders: list[Path]) -> bool:
    if any(any(folder.glob(place.format(name))) for folder in folders for place in _INSTALLED):
        return True
    texts = [command] if name in ("pytest", "mypy", "ruff", "flake8", "tox", "coverage") else []
    for manifest in (file for folder in folders for pattern in _MANIFESTS for file in folder.glob(pattern)):
        with suppress(OSError):
            texts.append(manifest.read_text("utf-8", "replace"))
    word = re.compile(rf"(?<![\w-]){re.escape(name).replace('_', '[-_]')}(?![\w-])", re.IGNORECASE)
    return any(map(word.search, texts))
