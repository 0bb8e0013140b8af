"""The files in a worktree that are nobody's work: those of `.worktreeinclude`, and what the set-up brought."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from golutra_py.vcs.checkout import parents_of
from golutra_py.vcs.diffs import Difference
from golutra_py.vcs.object_store import Entry
from golutra_py.vcs.traits import changed_at_ns


@dataclass(frozen=True)
class Belongings:
    """What a worktree was given. An included file never counts as work; one of the set-up's does once it is changed."""

    included: frozenset[str] = frozenset()  # with the files that the check leaves wherever it runs
    brought: dict[str, Entry | None] = field(default_factory=dict)  # as the set-up left them; None if it deleted one
    ignored: frozenset[str] = frozenset()  # what it left that git ignores. A folder stands for its content.
    set_up_at: int = 0  # in nanoseconds

    @classmethod
    def from_json(cls, text: str) -> Self:
        included, brought, ignored, set_up_at = json.loads(text)
        entries = {path: entry and Entry(*entry) for path, entry in brought.items()}
        return cls(frozenset(included), entries, frozenset(ignored), set_up_at)

    @cached_property
    def as_json(self) -> str:
        """Its JSON. Unlike pydantic's, it can hold a name that is not valid text."""
        return json.dumps([sorted(self.included), self.brought, sorted(self.ignored), self.set_up_at])

    def after_set_up(self, brought: Iterable[Difference], ignored: Iterable[str]) -> "Belongings":
        folders = frozenset(path.removesuffix("/") for path in ignored)
        return Belongings(self.included, {one.path: one.new for one in brought}, folders, time.time_ns())

    def with_ignored(self, ignored: Iterable[str]) -> "Belongings":
        """Return these with files that are ignored now, and that other work's ignore rules may not name."""
        folders = self.ignored.union(path.removesuffix("/") for path in ignored)
        return replace(self, ignored=folders, set_up_at=time.time_ns())

    def never_work(self, paths: Iterable[str]) -> "Belongings":
        return replace(self, included=self.included.union(paths))

    def has_untracked(self, root: Path, path: str) -> bool:
        """Say whether a file that the base lacks is one of these, as far as that shows without reading it."""
        if path in self.included:
            return True
        if not self.ignored or self.ignored.isdisjoint((path, *parents_of(path))):
            return False
        try:
            return changed_at_ns(root / path) <= self.set_up_at
        except OSError:
            return False

    def to_take_out(self, root: Path, differences: Iterable[Difference]) -> dict[str, Entry | None]:
        """Return the base's entries for those of its differences from a tree that are no work."""
        return {
            one.path: one.old
            for one in differences
            if (one.path in self.brought and self.brought[one.path] == one.new)
            or (one.old is None and self.has_untracked(root, one.path))
        }
