"""Finds the remarks in a reviewer's message: the passages that name a path and a line."""

import re
import textwrap
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

# It is ASCII, because Chinese text touches it with no space between. Within backticks, any name will do.
_PATH = (
    r"(?P<path>(?<=`)[^`\s:#][^`\n:#]{0,400}(?<=\w)"
    r"|(?<![A-Za-z0-9_./\\%@+~-])(?:[A-Za-z]:(?=[\\/]))?[A-Za-z0-9_./\\%@+~-]{0,400}[A-Za-z][A-Za-z0-9_]{0,9})"
)
_LINES = r"(?P<first>[1-9][0-9]{0,6})(?:[-–]L?(?P<last>[1-9][0-9]{0,6}))?(?![0-9])"
_WAYS_TO_NAME = (
    re.compile(rf"{_PATH}(?:`?:|#L|[`*]{{0,3}}(?:[,:]? \(?(?:(?:at|on) )?[`*]{{0,2}}[Ll]ines? | ?的?第 ?)){_LINES}"),
    re.compile(rf"\b[Ll]ines? {_LINES} (?:of|in) [`*]{{0,3}}{_PATH}(?![A-Za-z0-9_/-])"),
)
_HINT = re.compile(r"(?:[A-Za-z`]:|#L|ines? |第 ?)[1-9]")
_MOST_HINTS, _NEAR = 30, 120
_HEADING = re.compile(r"(#{1,6}) +")
_ITEM = re.compile(r"( *)(?:[-*+]|[0-9]{1,3}[.)]) +|(?=\|)")  # or a table's row
_FENCE = re.compile(r" *(`{3,}(?!.*`)|~{3,})")
_PARAGRAPH, _HEADINGS, _WHOLE = -1, -10, -20  # depths; that of a list's item is its indent
_DEEPEST = 40


class Spot(NamedTuple):
    path: str  # as the reviewer wrote it
    line: int
    end_line: int


class Remark(NamedTuple):
    text: str
    spots: list[Spot]  # the first that exists is what it is about


@dataclass
class _Passage:
    depth: int
    lines: list[str] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    inner: list["_Passage"] = field(default_factory=list)

    def all(self) -> list["_Passage"]:
        return [self, *(one for inner in self.inner for one in inner.all())]


def spots_in(text: str) -> list[Spot]:
    """Return what is named as in `app.py:12-14`, `app.py#L12`, "app.py, line 12" or "line 12 of app.py"."""
    found = sorted((one for way in _WAYS_TO_NAME for one in way.finditer(text)), key=re.Match.start)
    return [
        Spot(unquote(one["path"]).replace("\\", "/"), int(one["first"]), int(one["last"] or one["first"]))
        for one in found
        if re.search(r"[./\\]|file$", one["path"]) and not one["path"].startswith("//")
    ]


def names_a_spot(text: str) -> bool:
    """Say whether a text may have remarks. It is quick, since the window asks for each message that it lays out."""
    hints = islice(_HINT.finditer(text), _MOST_HINTS)
    return any(spots_in(text[max(0, hint.start() - _NEAR) : hint.end() + _NEAR]) for hint in hints)


def remarks_in(text: str) -> list[Remark]:
    """Return each section, list item, table row or paragraph that is about one spot, with all that belongs to it."""
    return [remark for passage in _outline(text).inner for remark in _remarks_of(passage)]


def _remarks_of(passage: _Passage) -> list[Remark]:
    inner = [remark for one in passage.inner for remark in _remarks_of(one)]
    if len(inner) <= 1 or (passage.spots and passage.depth >= 0):
        return _as_remark(passage.all())
    return _as_remark([passage]) + inner


def _as_remark(passages: list[_Passage]) -> list[Remark]:
    if not (spots := [spot for passage in passages for spot in passage.spots]):
        return []
    first, *rest = (line for passage in passages for line in passage.lines)
    mark = _HEADING.match(first) or _ITEM.match(first)
    text = first[mark.end() if mark else 0 :].strip("| ") + "\n" + textwrap.dedent("\n".join(rest))
    return [Remark(text.strip(), spots)]


def _outline(text: str) -> _Passage:
    path, fence = [whole := _Passage(_WHOLE)], ""
    for line in text.replace("\r\n", "\n").expandtabs(4).split("\n"):
        mark = _FENCE.match(line)
        if fence or mark:
            fence = mark[1] if mark and not fence else "" if line.strip().startswith(fence) else fence
        else:
            if (depth := _depth_of(line, path[-1])) is not None:
                path = [one for one in path if one.depth < depth]
                path[-1].inner.append(passage := _Passage(depth))
                path.append(passage)
            path[-1].spots += spots_in(line)
        path[-1].lines.append(line)
    return whole


def _depth_of(line: str, last: _Passage) -> int | None:
    """Return the depth of the passage that this line begins; None if it goes on with the last one."""
    if heading := _HEADING.match(line):
        return _HEADINGS + len(heading[1])
    if item := _ITEM.match(line):
        return min(len(item[1] or ""), _DEEPEST)
    if not line.strip() or (last.depth >= _PARAGRAPH and line.startswith("  ")):
        return None
    if last.depth < _PARAGRAPH:
        return _PARAGRAPH
    is_title = len(last.lines) == 2 and last.spots and not last.lines[0].rstrip().endswith((".", "。", "?", "!"))
    if last.depth == _PARAGRAPH and is_title and not spots_in(line):
        return None
    return _PARAGRAPH if not last.lines[-1].strip() or (last.spots and _leads(line)) else None


def _leads(line: str) -> bool:
    """Say whether a line begins with a path and a number, as in a compiler's output."""
    return bool(_WAYS_TO_NAME[0].match(line, len(line) - len(line.lstrip("`*"))))
