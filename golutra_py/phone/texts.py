"""Turns agents' words and diffs into HTML that holds only text, and cuts them to a phone's size."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

PART_CHARS = 8000
_MOST_GROWTH = 6  # plain text grows by five at most when it is escaped
_DIFF_PAGE_BYTES = 36_000
_LINE_CHARS = 2000
_LINE_BYTES = 34  # of the markup around a line
_WORD = re.compile(r"[^\W\d_]+")
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://"))


# A reference's definition is not shown, and so could hide words of a card.
_MARKDOWN = _Markdown("js-default", {"html": False, "breaks": True}).disable(["image", "reference"])


def visible(text: str) -> str:
    """Write out the characters that would hide or reorder what the user is asked to allow."""
    return _UNSEEN.sub(lambda found: f"<U+{ord(found[0]):04X}>", text.replace("\r\n", "\n"))


@lru_cache(maxsize=128)
def markdown(text: str) -> Markup:
    """Return Markdown as HTML, with no HTML of its own, no images, and only links to the web."""
    html = re.sub(r'(<t[hd]) style="[^"]*"', r"\1", _MARKDOWN.render(text))  # the content policy forbids styles
    if len(html) > _MOST_GROWTH * len(text) + 1000:
        return _plain(text)
    return Markup(html.replace('<a href="', '<a target="_blank" rel="noopener noreferrer" href="'))


def whole_markdown(text: str) -> Markup:
    """Return Markdown as HTML only if that shows each of its words. A table's surplus cells would be lost, say."""
    html, words = markdown(text), re.sub(r"(?m)^( *(?:```|~~~))\w*$", r"\1", text)
    lost = Counter(_WORD.findall(words)) - Counter(_WORD.findall(Markup(html.replace("<", " <")).striptags()))
    return _plain(text) if lost else html


def _plain(text: str) -> Markup:
    return Markup('<p class="plain">{}</p>').format(text)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def tail(text: str, most: int) -> str:
    return text if len(text) <= most else f"…{text[-most:]}"


class Budget:
    """Collects rendered blocks for as long as they fit in so many bytes. The first always does."""

    def __init__(self, most_bytes: int) -> None:
        self.blocks: list[Markup] = []
        self.is_spent = False
        self._left = most_bytes

    def add(self, block: Markup) -> None:
        self._left -= len(block.encode())
        self.is_spent = bool(self.blocks) and self._left < 0
        if not self.is_spent:
            self.blocks.append(block)


def parts_of(text: str) -> list[str]:
    """Cut a long message into parts, at the end of a line where there is one. A block of code goes on in the next."""
    parts = []
    while len(text) > PART_CHARS:
        end = text.rfind("\n", PART_CHARS // 2, PART_CHARS) + 1 or PART_CHARS
        parts.append(part := text[:end])
        text = "```\n" * (len(re.findall(r"(?m)^ {0,3}```", part)) % 2) + text[end:]
    return [*parts, text]


class Line(NamedTuple):
    kind: str  # file, hunk, added, removed or same
    text: str


def diff_lines(diff: str) -> Iterator[Line]:
    """Yield the lines of a unified diff. Only git's own header of a file is shortened, to the file's name."""
    in_header = False
    for text in visible(diff).removesuffix("\n").split("\n") if diff else ():
        if text.startswith("diff --git "):
            in_header, names = True, text.removeprefix("diff --git ")
            same = re.fullmatch(r"a/(.*) b/\1", names)
            yield Line("file", same[1] if same else names)
        elif text.startswith("@@"):
            in_header = False
            yield Line("hunk", text)
        elif not in_header:
            yield Line({"+": "added", "-": "removed"}.get(text[:1], "same"), text)
        elif not text.startswith(("index ", "--- ", "+++ ")):
            yield Line("hunk", text)


def diff_pages(diff: str) -> list[list[Line]]:
    """Return a diff in pages, with nothing left out. A very long line is broken into several."""
    lines, pages, size = [], [], 0
    for kind, text in diff_lines(diff):
        for start in range(0, len(text) or 1, _LINE_CHARS):
            lines.append(line := Line(kind, text[start : start + _LINE_CHARS]))
            pages.append(size // _DIFF_PAGE_BYTES)
            size += len(Markup.escape(line.text).encode()) + _LINE_BYTES
    return [[line for _, line in page] for _, page in groupby(zip(pages, lines, strict=True), lambda pair: pair[0])]
