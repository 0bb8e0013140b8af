"""Makes whole turns of a stored conversation's entries."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from pydantic import ValidationError

from golutra_py.agents.archive import ArchivedTurn, UnreadableError
from golutra_py.agents.observations import Ended, Outcome, Prompted, Recorded, Said, ToolEnded, UsedTool
from golutra_py.agents.record_file import Json, Parser, with_short_path
from golutra_py.agents.turn.open_turn import OpenTurn

Timed = tuple[float, Recorded]
"""An entry, after the time of its line in seconds since the epoch."""


def turns_of(entries: Iterable[Timed], folder: str) -> list[ArchivedTurn]:
    """Return a turn for each request. Words that joined a turn are part of its request."""
    turns: list[tuple[float, OpenTurn]] = []
    for at, entry in entries:
        match entry:
            case Prompted(text, joins_turn=True) if turns:
                turns[-1][1].prompt += f"\n\n{text}"
            case Prompted(text):
                turns.append((at, OpenTurn(text, ours=False)))
            case Said() | ToolEnded() | UsedTool() if turns:
                turns[-1][1].note_entry(with_short_path(entry, folder))
            case Ended() if turns:
                turns[-1][1].settle_steps(entry)
    if not turns:
        raise UnreadableError("The conversation is empty or damaged: no request was found in it.")
    for _, turn in turns:
        turn.settle_steps(Ended(Outcome.DONE))
    return [ArchivedTurn(turn.prompt, turn.reply(record_is_whole=True), at) for at, turn in turns]


def parsed(records: Iterable[Json], parse: Parser) -> Iterator[Timed]:
    """Yield the records' entries. One of unknown form is skipped, and one without a time has the last."""
    at = 0.0
    for record in records:
        with suppress(KeyError, TypeError, ValueError):
            at = datetime.fromisoformat(record["timestamp"]).timestamp()
        with suppress(ValidationError):
            yield from ((at, entry) for entry in parse(record))


def branch_of(records: list[Json], key: str, parent_of: Callable[[Json], object], leaf: object = None) -> set[str]:
    """Return the ids from the root of a tree of records to its leaf, by default the last. A rewind drops the rest."""
    parents: dict[str, str | None] = {}
    last = None
    for record in records:
        if isinstance(own := record.get(key), str) and own not in parents:
            parent = parent_of(record)
            # Where a parent was never written, the record before stands in for it.
            parents[own] = None if not isinstance(parent, str) else parent if parent in parents else last
            last = own
    branch = set()
    at = leaf if isinstance(leaf, str) and leaf in parents else last
    while at is not None:
        branch.add(at)
        at = parents[at]
    return branch
