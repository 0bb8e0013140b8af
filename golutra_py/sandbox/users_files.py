"""What a confined process sees of the user's: toolchains, and settings without keys. Names are from the home folder."""

import contextlib
import os
import re
import shlex
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from string import Template

from golutra_py.protocol.locations import resource_dir
from golutra_py.sandbox.policy import holds_any

TOOLCHAINS = (
    *(".nvm", ".fnm", ".volta", ".nodenv", ".bun/bin", ".deno/bin", ".pyenv", ".rbenv", ".rvm", ".rustup", ".goenv"),
    *(".cargo/bin", ".cargo/env", ".asdf", ".sdkman", ".jenv", ".jdks", ".ghcup", ".opam", ".nix-profile", "go/bin"),
    *("miniconda3", "anaconda3", "miniforge3", "micromamba", ".pixi/bin", "Android/Sdk", "Library/Android/sdk"),
    *(
        ".local/share/mise",
        ".local/state/mise/trusted-configs",
        ".config/mise",
        ".local/share/direnv",
        ".config/direnv",
    ),
    *(".local/share/fnm", ".local/share/pipx", ".local/pipx", ".local/share/uv/tools", ".oh-my-zsh", ".terminfo"),
    *(".local/share/fonts", ".fonts"),
)
# Tools also add to these, so a confined process has its own, with a link to each entry of the user's.
COLLECTIONS = (
    *(".local/bin", "bin", ".local/lib", ".local/share/uv/python", ".cache/ms-playwright", ".cache/puppeteer"),
    *(".cache/Cypress", "Library/Caches/ms-playwright"),
)
SETTINGS = (
    *(".bashrc", ".bash_profile", ".bash_login", ".profile", ".bash_aliases", ".bashrc.d/*", ".inputrc"),
    *(".zshenv", ".zprofile", ".zshrc", ".zlogin", ".config/fish/**/*.fish", ".config/powershell/*.ps1"),
    *(
        ".npmrc",
        ".yarnrc",
        ".yarnrc.yml",
        ".bunfig.toml",
        ".config/pip/pip.conf",
        ".pip/pip.conf",
        ".config/uv/uv.toml",
    ),
    *(".cargo/config.toml", ".config/go/env", ".condarc", ".gemrc", ".tool-versions", ".nvmrc", ".python-version"),
)
# These stay hidden also inside a folder that can be read.
SECRETS = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".config/gcloud", ".config/gh", ".config/op", ".netrc"),
    *(".git-credentials", ".pypirc", ".npmrc", ".cargo/credentials", ".cargo/credentials.toml", ".password-store"),
    *(".mozilla", ".config/google-chrome", ".config/chromium", ".config/BraveSoftware", ".config/microsoft-edge"),
    *(".local/share/keyrings", ".Xauthority", ".var/app", "snap", "Library/Keychains", "Library/Cookies"),
    *("Library/Application Support", ".claude", ".claude.json", ".codex", ".gemini", ".qwen", ".copilot", ".pi"),
    *(".local/share/opencode", ".config/opencode", ".openclaw"),
)
_TOOL_VARIABLE = re.compile(
    r"(JAVA|ANDROID|ANDROID_SDK|DOTNET|PYENV|RBENV|NVM|VOLTA|RUSTUP|SDKMAN|ASDF|ASDF_DATA|FLUTTER|CUDA)_(HOME|ROOT|DIR)"
    r"|GOROOT|VIRTUAL_ENV|CONDA_PREFIX|(PYTHON|NODE_|LD_LIBRARY_|PKG_CONFIG_|PLAYWRIGHT_BROWSERS_)PATH"
    r"|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|NODE_EXTRA_CA_CERTS|PIP_(CERT|CONFIG_FILE|CONSTRAINT|FIND_LINKS)|GIT_SSL_CAINFO"
)
_PROGRAM_FOLDERS = ("bin", "sbin", ".bin", "shims", "condabin")
_SOURCED = re.compile(r"""(?:\bsource|(?<![\w./])\.|\bfor \w+ in)[ \t]+([~/$"'][^\s;&|)]+)""")
_ASSIGNED = re.compile(r"""(?m)^[ \t]*(?:export )?(\w+)=([~/$"'][^\s;]*)""")
_SIGN_IN_LINE = re.compile(r"(?mi)^.*(?:_authToken|_auth|_password|npmAuth(?:Token|Ident))\s*[=:](?!\s*\$\{).*\n?")
_SETTINGS_SUFFIXES = (".json", ".jsonc", ".toml")
_SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
_SHORTEST_KEY = 8
_MOST_BYTES = 2**20


def in_home(env: Mapping[str, str], name: str) -> Path:
    """Return where the user has what is usually at this name in the home folder."""
    moved = {
        ".config": "XDG_CONFIG_HOME",
        ".local/share": "XDG_DATA_HOME",
        ".local/state": "XDG_STATE_HOME",
        ".cache": "XDG_CACHE_HOME",
        ".cargo": "CARGO_HOME",
        ".npmrc": "NPM_CONFIG_USERCONFIG",
    }
    for usual, variable in moved.items():
        if env.get(variable) and Path(name).is_relative_to(usual):
            return Path(env[variable], Path(name).relative_to(usual))
    return Path((name.startswith((".zsh", ".zprofile", ".zlogin")) and env.get("ZDOTDIR")) or home_of(env), name)


def home_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def tool_folders(env: Mapping[str, str], *, project: Path, shown: Iterable[Path], secrets: Iterable[Path]) -> set[Path]:
    """Return what holds the programs on PATH, their libraries, and this program itself.

    Nothing in the `project` is followed, since an agent may have put a link there. What is `shown` needs no look.
    """
    known, home = [project, *shown], home_of(env)
    too_wide = [home, home.resolve(), home / ".local/share", home / ".config", project, *secrets]

    def is_new(path: Path) -> bool:
        return path.is_absolute() and not any(map(path.is_relative_to, known))

    def with_libraries(folder: Path) -> Path:
        modules = next((one for one in reversed((folder, *folder.parents)) if one.name == "node_modules"), None)
        wider = modules or (folder.parent if folder.name in _PROGRAM_FOLDERS else folder)
        return folder if holds_any(wider, too_wide) else wider

    entries = list(filter(is_new, map(Path, os.get_exec_path(env))))
    programs = [target for entry in entries for target in _link_targets(entry) if is_new(target)]
    found = {with_libraries(folder) for folder in (*entries, *(program.parent for program in programs))}
    named = (one for name, value in env.items() if _TOOL_VARIABLE.fullmatch(name) for one in value.split(os.pathsep))
    found |= {*programs, *filter(is_new, map(Path, named))}
    own = {Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable), Path(__file__).parents[1], resource_dir()}
    return {path for path in found if not holds_any(path, too_wide[:4])} | own


def scripts_named_in(settings: Iterable[Path], env: Mapping[str, str], secrets: Collection[Path]) -> set[Path]:
    """Return the programs in the home folder that a CLI's settings run: hooks, a status line, MCP servers."""
    home, texts = home_of(env), (_text_of(file) or "" for file in settings if file.suffix in _SETTINGS_SUFFIXES)
    start = "|".join(map(re.escape, (str(home), "~", "$HOME", "${HOME}")))
    named = {home / name for text in texts for name in re.findall(rf"""(?:{start})/([^\s"'\\;|&()]+)""", text)}
    files = {path for path in named if ".." not in path.parts and os.path.isfile(path)}  # noqa: PTH113 - it is any text
    programs = {path for path in files if path.suffix in _SCRIPT_SUFFIXES or os.access(path, os.X_OK)}
    return {path for path in programs if not any(map(path.resolve().is_relative_to, secrets))}


def _link_targets(folder: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        yield from (Path(os.path.realpath(entry)) for entry in entries if entry.is_symlink())


def settings_without_keys(env: Mapping[str, str], own_home: Path, keys: Iterable[str]) -> dict[str, bytes]:
    """Return the rc files, what they source and the package managers' settings, with these values blanked."""
    home, waiting, found = home_of(env), list(SETTINGS), {}
    known = {**env, "HOME": str(home)}

    def expanded(word: str) -> str:
        return Template(re.sub("^~", "$HOME", re.sub("[\"']", "", word))).safe_substitute(known)

    blanked = sorted((key for key in keys if len(key) >= _SHORTEST_KEY), key=len, reverse=True)
    while waiting:
        if "*" in (name := waiting.pop()):
            fixed = name.partition("*")[0].rpartition("/")[0]
            folder = in_home(env, fixed)
            waiting += (str(fixed / one.relative_to(folder)) for one in folder.glob(name.removeprefix(f"{fixed}/")))
        elif name not in found and (text := _text_of(in_home(env, name))) is not None:
            for key in blanked:
                text = text.replace(key, "")
            for variable, value in _ASSIGNED.findall(text):
                known.setdefault(variable, expanded(value))
            paths = (Path(os.path.normpath(expanded(word))) for word in _SOURCED.findall(text))
            sourced = [path.relative_to(home) for path in paths if home in path.parents]
            waiting += (str(one) for one in sourced if not any(map(one.is_relative_to, (*TOOLCHAINS, *SECRETS))))
            text = _SOURCED.sub(lambda line: line[0].replace(f"{home}/", f"{shlex.quote(str(own_home))}/"), text)
            found[name] = os.fsencode(_SIGN_IN_LINE.sub("", text))
    return found


def _text_of(file: Path) -> str | None:
    with contextlib.suppress(OSError):
        if file.is_file() and file.stat().st_size <= _MOST_BYTES:
            return os.fsdecode(file.read_bytes())
    return None
