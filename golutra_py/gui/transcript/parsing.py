"""Parses Markdown within a limit of work."""

import re
import time
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

# Processor time. Ordinary text needs a fraction of it; runs of brackets would take many seconds.
BASE_S, PER_CHARACTER_S = 0.05, 2e-6
_TASK_MARK = re.compile(r"\[([ xX])\] +")
_ALERT_MARK = re.compile(r"\[!(note|tip|important|warning|caution)\](?:\s+|$)", re.IGNORECASE | re.ASCII)


class _TooMuchWorkError(Exception):
    pass


class _WordsLostError(Exception):
    pass


def _require_time_left(state: Any, *_: object) -> bool:
    if time.thread_time() > state.env["deadline"]:
        raise _TooMuchWorkError
    return False


def _require_whole_tables(state: Any) -> None:
    """Refuse a row with more cells than its table, as a pipe in a command makes one. Markdown would drop the rest."""
    lines, columns = state.src.split("\n"), 0
    for token in state.tokens:
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and columns:
            cells = escapedSplit(lines[token.map[0]].lstrip("> \t").removeprefix("|"))
            if any(cell.strip() for cell in cells[columns:]):
                raise _WordsLostError


def _mark_tasks(state: Any) -> None:
    """Move the `[ ]` or `[x]` that starts a list item from its words to its token's `meta["task"]`."""
    for item, opening, words in zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False):
        starts_item = (item.type, opening.type) == ("list_item_open", "paragraph_open")
        if starts_item and (mark := _TASK_MARK.match(words.content)):
            item.meta["task"] = "todo" if mark[1] == " " else "done"
            words.content = words.content[mark.end() :]


def _mark_alerts(state: Any) -> None:
    """Move the `[!NOTE]` or the like that starts a quote from its words to its token's `meta["alert"]`."""
    emptied: set[int] = set()
    for at, (quote, opening, words) in enumerate(zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False)):
        starts_quote = (quote.type, opening.type) == ("blockquote_open", "paragraph_open")
        if starts_quote and (mark := _ALERT_MARK.match(words.content)):
            quote.meta["alert"] = mark[1].lower()
            words.content = words.content[mark.end() :]
            emptied.update(() if words.content else range(at + 1, at + 4))
    state.tokens[:] = [token for at, token in enumerate(state.tokens) if at not in emptied]


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": False, "maxNesting": 40})
    parser.block.ruler.before("table", "deadline", _require_time_left)
    parser.inline.ruler.before("text", "deadline", _require_time_left)
    parser.core.ruler.after("block", "whole_tables", _require_whole_tables)
    parser.core.ruler.after("block", "tasks", _mark_tasks)
    parser.core.ruler.after("block", "alerts", _mark_alerts)
    return parser


def parse(source: str) -> list[Token] | None:
    """Parse Markdown into tokens. None if it takes too long, or would lose words."""
    parser = _parser()
    try:
        return parser.parse(source, {"deadline": time.thread_time() + BASE_S + PER_CHARACTER_S * len(source)})
    except (_TooMuchWorkError, _WordsLostError):
        return None
