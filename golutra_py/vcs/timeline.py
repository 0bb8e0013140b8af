"""When each file of a folder changed, as far as its snapshots and the files' own times tell."""

import math
import time
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import NamedTuple

from golutra_py.vcs.diffs import differing_files
from golutra_py.vcs.object_store import FILE_TICK_S, Entry, ObjectStore

_KEPT_SAMPLES = 2000


class Span(NamedTuple):
    """A stretch of time, in seconds since the epoch."""

    start: float
    end: float


class Version(NamedTuple):
    """A file as one snapshot found it, or None for no file."""

    entry: Entry | None
    written: Span  # it was last written in here
    since: float  # when the version before it was last seen


@dataclass(frozen=True)
class _Sample:
    tree: str
    window: Span  # from the snapshot before it
    changed_at: dict[str, float]  # for a file that is gone, its folder's time


class Timeline:
    """The snapshots of one folder that differed from the one before."""

    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._samples: deque[_Sample] = deque(maxlen=_KEPT_SAMPLES)
        self._last_look = 0.0

    def note(self, tree: str, started_at: float, changed_at: dict[str, float]) -> None:
        if not self._samples or self._samples[-1].tree != tree:
            window = Span(self._last_look - FILE_TICK_S, time.time())
            self._samples.append(_Sample(tree, window, changed_at if self._samples else {}))
        self._last_look = started_at

    async def versions(self, first: str, last: str, during: Span) -> dict[str, list[Version]]:
        """Return each file's versions after the tree `first` and up to `last`, which were taken at those times."""
        samples = [one for one in self._samples if during.start < one.window.end <= during.end]
        versions, tree = defaultdict(list), first
        for sample in [*samples, _Sample(last, during, {})]:
            for one in await differing_files(self._store, tree, sample.tree) if tree != sample.tree else ():
                at, (start, end) = sample.changed_at.get(one.path, -math.inf), sample.window
                # A file keeps its time when its folder is moved.
                written = Span(at if one.new else start, at) if start <= at <= end else sample.window
                versions[one.path].append(Version(one.new, written, start))
            tree = sample.tree
        return versions
