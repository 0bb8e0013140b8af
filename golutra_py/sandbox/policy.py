"""A policy: all that a confined process may use. Every system's sandbox is made from the same one."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

_MOST_LINKS = 40


class Access(IntEnum):
    HIDDEN = 0
    READ = 1
    WRITE = 2


@dataclass(frozen=True)
class Policy:
    """Rules by path, of which the deepest counts. What has no rule above it is hidden."""

    rules: Mapping[Path, Access]
    vacant: tuple[Path, ...] = ()  # names in a writable folder that must not come into being
    locked: tuple[Path, ...] = ()  # files that it only reads, but beside which git may put a `.lock`
    # On Linux, a read-only folder shows the files of its writable stand-in in place of its own.
    stand_ins: Mapping[Path, Path] = field(default_factory=dict)
    siblings: Path | None = None  # the folder with the links to what stands beside the project
    temporary: Path | None = None  # its temporary folder; None for a new one at each start
    variables: Mapping[str, str] = field(default_factory=dict)  # that replace the user's
    withheld: frozenset[str] = frozenset()  # variables of the user's that it does not get

    def granting(self, access: Access, *paths: Path) -> Self:
        return replace(self, rules={**self.rules, **dict.fromkeys(paths, access)})

    def environment(self, env: Mapping[str, str]) -> dict[str, str]:
        """Return what a confined process gets of these variables."""
        return {name: value for name, value in env.items() if name not in self.withheld} | dict(self.variables)

    def access(self, path: Path) -> Access:
        """Return what may be done with the file to which this path leads now."""
        real = Path(os.path.realpath(path))
        if any(map(real.is_relative_to, self.vacant)):
            return Access.READ
        return access_among(self.layout.rules, real)

    @cached_property
    def layout(self) -> "Layout":
        """The rules as they meet the disk. No link that a confined process could have made is followed."""
        writable = {os.path.realpath(path) for path, access in self.rules.items() if access is Access.WRITE}
        rules: dict[Path, Access] = {}
        links: dict[Path, str] = {}
        for path, access in self.rules.items():
            real, passed = _resolved(str(path))
            if os.path.lexists(real) and all(writable.isdisjoint(map(str, link.parents)) for link in passed):
                rules[Path(real)] = access
                links |= passed if access else {}
        ordered = dict(sorted(rules.items(), key=lambda rule: len(rule[0].parts)))
        return Layout(ordered, {link: to for link, to in links.items() if not access_among(ordered, link.parent)})


class Layout(NamedTuple):
    """A policy's rules for the paths that exist, without links and the shallowest first."""

    rules: dict[Path, Access]
    links: dict[Path, str]  # on the way to those paths, in folders that are hidden


def access_among(rules: Mapping[Path, Access], path: Path) -> Access:
    return next((rules[one] for one in (path, *path.parents) if one in rules), Access.HIDDEN)


def holds_any(folder: Path, paths: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for path in paths)


def _resolved(path: str) -> tuple[str, dict[Path, str]]:
    """Return where a path leads, and each link on the way with its text."""
    place, waiting, links = "/", path.split("/")[::-1], {}
    for _ in range(len(waiting) * _MOST_LINKS):
        if not waiting:
            break
        step = os.path.normpath(f"{place.rstrip('/')}/{waiting.pop()}")
        try:
            text = links[Path(step)] = os.readlink(step)  # noqa: PTH115 - pathlib is too slow for each start
        except OSError:
            place = step
        else:
            place, waiting = "/" if text.startswith("/") else place, waiting + text.split("/")[::-1]
    return place, links
