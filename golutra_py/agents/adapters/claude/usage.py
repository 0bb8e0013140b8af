"""Counts Claude Code's tokens and cost.

The transcript has the tokens of each reply. Calls on the side, such as a compaction, show only in the totals that it
writes on leaving a conversation. The cost comes from what it gives its status line.
"""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from golutra_py.agents.adapters.claude.lines import Line
from golutra_py.agents.observations import Gauges, Spent
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import CamelShape, Shape, at, parse_json
from golutra_py.protocol.models import UsageLimit

_WINDOWS = {"five_hour": "5h", "seven_day": "7d"}


class _Tokens(Shape):
    fresh: int = at("input_tokens", "inputTokens")
    output: int = at("output_tokens", "outputTokens")
    stored: int = at("cache_creation_input_tokens", "cacheCreationInputTokens", default=0)
    stored_for_an_hour: int = at("cache_creation.ephemeral_1h_input_tokens", default=0)
    cached: int = at("cache_read_input_tokens", "cacheReadInputTokens", default=0)

    @property
    def sent(self) -> int:
        return self.fresh + self.stored + self.cached


class _Reply(Shape):
    id: str
    model: str
    usage: _Tokens


class _Totals(CamelShape):
    session_id: str
    model_usage: dict[str, _Tokens]

    def as_spent(self) -> Spent:
        used = self.model_usage.values()
        sent, output, cached = sum(u.sent for u in used), sum(u.output for u in used), sum(u.cached for u in used)
        key, model = f"{self.session_id}:{sent}", next(iter(self.model_usage), None)
        return Spent(key, model, sent, output, cached, cache_write_tokens=sum(u.stored for u in used))


class _Window(Shape):
    used_percentage: float
    resets_at: datetime | None = None


class _Status(Shape):
    session_id: str
    cost: float = at("cost.total_cost_usd")
    model: str = at("model.id")
    context_size: int = at("context_window.context_window_size")
    rate_limits: Json = at("rate_limits", default={})


@dataclass
class _Session:
    totals: Spent = field(default_factory=lambda: Spent("", None, 0, 0))  # as Claude Code last wrote them
    calls: dict[str, Spent] = field(default_factory=dict)  # since then
    was_compacted: bool = False
    cost: float | None = None  # as the status line last had it


class Meter:
    """The tokens, the cost and the limits of a member's conversations. Figures of unknown form are left out."""

    def __init__(self) -> None:
        self.trusts_totals = False  # only if it is known where they started
        self._sessions: dict[str, _Session] = {}
        self._seen: set[str] = set()  # a branch copies records
        self._limits: tuple[UsageLimit, ...] = ()

    def resume(self, transcript: Path, fork_id: str | None = None) -> None:
        """Take the totals that a resumed conversation starts from, as does a fork of it."""
        with (
            suppress(OSError, ValueError),  # an empty file cannot be mapped
            transcript.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            data.seek(data.rfind(b'\n{"type":"cost-state"') + 1)
            if totals := _Totals.maybe(parse_json(data.readline())):
                self._session(fork_id or totals.session_id).totals = totals.as_spent()

    def parse(self, record: Json) -> Iterator[Spent | Gauges]:
        line = Line.of(record)
        if line.uuid in self._seen:
            return
        if line.type == "cost-state" and self.trusts_totals and (totals := _Totals.maybe(record)):
            yield from self._side_calls(self._session(totals.session_id), totals.as_spent())
        elif line.subtype == "compact_boundary":
            self._session(line.session_id).was_compacted = True
            if line.tokens_left:
                yield Gauges(context_used=line.tokens_left)
        elif line.api_error == "usage_limit_reached":
            yield from self._used_up(line)
        elif line.type == "assistant" and line.uuid and (reply := _Reply.maybe(record.get("message"))):
            self._seen.add(line.uuid)
            yield from self._reply(line, reply) if reply.model != "<synthetic>" else ()

    def read_status(self, data: Json | None) -> Iterator[Spent | Gauges]:
        """Take in the status line's input. What the cost has grown by goes to the last call."""
        if not (status := _Status.maybe(data)):
            return
        session, cost = self._session(status.session_id), status.cost
        last = next((call for call in reversed(session.calls.values()) if call.cost is not None), None)
        if session.cost is None or cost < session.cost:
            session.cost = cost
        elif last and cost > session.cost:
            session.calls[last.key] = replace(last, cost=(last.cost or 0) + cost - session.cost)
            session.cost = cost
            yield session.calls[last.key]
        self._limits = tuple(_limits(status.rate_limits)) or self._limits
        yield Gauges(model=status.model, context_size=status.context_size, limits=self._limits or None)

    def _used_up(self, line: Line) -> Iterator[Gauges]:
        """Yield the windows, with the one that refused a request as full.

        The status line does not run while the limit's menu is open, and has no windows before a first reply.
        """
        for full in _limits({line.limit_type: {"used_percentage": 100, "resets_at": line.resets_at}}):
            self._limits = tuple(({limit.name: limit for limit in self._limits} | {full.name: full}).values())
            yield Gauges(limits=self._limits)

    def _session(self, session_id: str) -> _Session:
        return self._sessions.setdefault(session_id, _Session())

    def _reply(self, line: Line, reply: _Reply) -> Iterator[Spent | Gauges]:
        """Yield a reply's tokens. Each of its blocks is a record with the same id, and the last has the final count."""
        session, key, model, usage = self._session(line.session_id), reply.id, reply.model, reply.usage
        has_price = session.cost is not None and "claude" in model  # for any other model it only guesses
        cost = session.calls[key].cost if key in session.calls else 0.0 if has_price else None
        session.calls[key] = Spent(
            key, model, usage.sent, usage.output, usage.cached, cost, usage.stored, usage.stored_for_an_hour
        )
        yield session.calls[key]
        if not line.is_sidechain:
            yield Gauges(model=model, context_used=usage.sent)

    def _side_calls(self, session: _Session, totals: Spent) -> Iterator[Spent]:
        """Yield what the new totals have beyond the old ones and the replies since."""
        known = [session.totals, *session.calls.values()]
        rest = (
            totals.input_tokens - sum(call.input_tokens for call in known),
            totals.output_tokens - sum(call.output_tokens for call in known),
            totals.cached_tokens - sum(call.cached_tokens for call in known),
        )
        if (session.calls or session.was_compacted) and min(rest) >= 0 and any(rest):
            is_paid_for = known[-1].cost is not None
            stored = max(totals.cache_write_tokens - sum(call.cache_write_tokens for call in known), 0)
            yield Spent(totals.key, known[-1].model or totals.model, *rest, 0.0 if is_paid_for else None, stored)
        session.totals, session.calls, session.was_compacted = totals, {}, False


def _limits(windows: Json) -> Iterator[UsageLimit]:
    for key, name in _WINDOWS.items():
        if window := _Window.maybe(windows.get(key)):
            yield UsageLimit(name=name, used_percent=window.used_percentage, resets_at=window.resets_at)
