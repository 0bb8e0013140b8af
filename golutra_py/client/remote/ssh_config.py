"""Lists the hosts in the user's ssh configuration, as suggestions. What a host means is left to ssh."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

_SETTING = re.compile(r"\s*(host|include)(?:\s*=|\s)(.*)", re.IGNORECASE)
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_QUOTED = re.compile(r"""(["'])(.*?)\1""")
_PATTERN = re.compile(r"^!|[*?]")


def configured_hosts(config: Path | None = None) -> list[str]:
    """Return each host that `~/.ssh/config` or a file that it includes names in full, once, in the files' order."""
    config = config or Path.home() / ".ssh/config"
    return list(dict.fromkeys(_hosts_in(config, config.parent, set())))


def _hosts_in(file: Path, ssh_folder: Path, seen: set[str]) -> Iterator[str]:
    real_path = os.path.realpath(file)
    if real_path in seen:
        return
    seen.add(real_path)
    try:
        lines = file.read_text("utf-8-sig", "replace").splitlines() if file.is_file() else []
    except OSError:
        return  # ssh reports it, when the user connects
    for setting in filter(None, map(_SETTING.match, lines)):
        for word in _words(setting[2]):
            if setting[1].lower() == "include":
                for included in _included_files(word, ssh_folder):
                    yield from _hosts_in(included, ssh_folder, seen)
            elif word and word.isprintable() and not _PATTERN.search(word):
                yield word


def _words(value: str) -> Iterator[str]:
    """Yield a setting's arguments without their quotes, up to a comment."""
    for word in _WORD.findall(value):
        if word.startswith("#"):
            return
        yield _QUOTED.sub(r"\2", word)


def _included_files(pattern: str, ssh_folder: Path) -> list[Path]:
    pattern = os.path.expanduser(os.path.expandvars(pattern))  # noqa: PTH111 (Path's raises for an unknown user)
    return [ssh_folder / name for name in sorted(glob.glob(pattern, root_dir=ssh_folder))]  # noqa: PTH207 (may be absolute)
