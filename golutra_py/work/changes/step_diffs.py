"""Tells the lines that an agent's edits changed from those that someone else changed in the same file."""

import difflib
import re
from dataclasses import dataclass

from golutra_py.vcs.diffs import lines_of

_LAYOUT = re.compile(r"""[\s;,"'`()\ufeff\ufffd]+""")  # what a formatter changes, or a CLI in showing a diff
_TELLING_CHARS = 8
_MOST_LINES = 20_000


@dataclass(frozen=True)
class _Side:
    """The old or the new side of some diffs, without layout."""

    changed: frozenset[str]
    changed_text: str
    text: str  # with the context

    @classmethod
    def of(cls, rows: list[str], sign: str) -> "_Side":
        changed = [_bare(row[1:]) for row in rows if row.startswith(sign)]
        shown = (_bare(row[1:]) for row in rows if row.startswith((sign, " ")))
        return cls(frozenset(changed), "".join(changed), "".join(shown))

    def has_changed(self, line: str) -> bool:
        return line in self.changed or (len(line) >= _TELLING_CHARS and line in self.changed_text)


def _bare(line: str) -> str:
    return _LAYOUT.sub("", line)


def without_edits(old: bytes, new: bytes, diffs: list[str]) -> bytes | None:
    """Return `new` without what these diffs did to `old`; None if their lines and others' are mixed in one place.

    The diffs are not applied, since CLIs show them loosely and may run a formatter after an edit.
    """
    rows = [row for diff in diffs for row in diff.split("\n")]
    removed, added = _Side.of(rows, "-"), _Side.of(rows, "+")
    replaces_all = any(row.startswith("@@ -0,0 ") for row in rows)
    before, after = lines_of(old), lines_of(new)
    if max(len(before), len(after)) > _MOST_LINES:  # comparing them would take too long
        return None
    result: list[bytes] = []
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        went, came = before[start:end], after[new_start:new_end]
        lines = [(added, _bare(line.decode(errors="replace"))) for line in came]
        lines += [(removed, _bare(line.decode(errors="replace"))) for line in went if not replaces_all]
        telling = [(side, line) for side, line in lines if line] or lines
        if kind != "equal" and (not lines or any(side.has_changed(line) for side, line in telling)):
            if not all(line in side.text for side, line in lines):
                return None
            result += went
        else:
            result += came
    return b"".join(result)
