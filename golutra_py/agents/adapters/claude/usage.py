"""Counts Claude Code's tokens and cost.

The transcript has the tokens of each reply. Calls on the side, such as a compaction, show only in the totals that it
writes on leaving a conversation. The cost comes from what it gives its status line.
"""

import json
import mmap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from golutra_py.agents.observations import Gauges, Spent
from golutra_py.agents.record_file import Json, text_of
from golutra_py.protocol.records import UsageLimit

_WINDOWS = {"five_hour": "5h", "seven_day": "7d"}


@dataclass
class _Session:
    totals: Spent = field(default_factory=lambda: Spent("", None, 0, 0))  # as Claude Code last wrote them
    calls: dict[str, Spent] = field(default_factory=dict)  # since then
    was_compacted: bool = False
    cost: float | None = None  # as the status line last had it


class Meter:
    def __init__(self) -> None:
        self.trusts_totals = False  # only if it is known where they started
        self._sessions: dict[str, _Session] = {}
        self._seen: set[str] = set()  # a branch copies records
        self._limits: tuple[UsageLimit, ...] = ()

    def resume(self, transcript: Path) -> None:
        """Take the totals that a resumed conversation starts from."""
        with (
            suppress(OSError, ValueError, LookupError, TypeError),
            transcript.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            data.seek(data.rfind(b'\n{"type":"cost-state"') + 1)
            record = json.loads(data.readline())
            self._session(record["sessionId"]).totals = _totals(record)

    def parse(self, record: Json) -> Iterator[Spent | Gauges]:
        if record.get("uuid") in self._seen:
            return
        if record["type"] == "cost-state" and self.trusts_totals:
            yield from self._side_calls(record)
        elif record.get("subtype") == "compact_boundary":
            self._session(record["sessionId"]).was_compacted = True
            if left := record.get("compactMetadata", {}).get("postTokens"):
                yield Gauges(context_used=int(left))
        elif record.get("apiError") == "usage_limit_reached":
            yield from self._used_up(record["quotaLimits"])
        elif record["type"] == "assistant" and record["message"].get("usage"):
            self._seen.add(record["uuid"])
            yield from self._reply(record)

    def read_status(self, status: Json) -> Iterator[Spent | Gauges]:
        """Take in the status line's input. What the cost has grown by goes to the last call."""
        session, cost = self._session(status["session_id"]), float(status["cost"]["total_cost_usd"])
        last = next((call for call in reversed(session.calls.values()) if call.cost is not None), None)
        if session.cost is None or cost < session.cost:
            session.cost = cost
        elif last and cost > session.cost:
            session.calls[last.key] = replace(last, cost=(last.cost or 0) + cost - session.cost)
            session.cost = cost
            yield session.calls[last.key]
        self._limits = tuple(_limits(status.get("rate_limits") or {})) or self._limits
        yield Gauges(
            model=text_of(status["model"]["id"]),
            context_size=int(status["context_window"]["context_window_size"]),
            limits=self._limits or None,
        )

    def _used_up(self, quota: Json) -> Iterator[Gauges]:
        """Yield the windows, with the one that refused a request as full.

        The status line does not run while the limit's menu is open, and has no windows before a first reply.
        """
        for full in _limits({quota["rateLimitType"]: {"used_percentage": 100, "resets_at": quota["resetsAt"]}}):
            self._limits = tuple(({limit.name: limit for limit in self._limits} | {full.name: full}).values())
            yield Gauges(limits=self._limits)

    def _session(self, session_id: str) -> _Session:
        return self._sessions.setdefault(session_id, _Session())

    def _reply(self, record: Json) -> Iterator[Spent | Gauges]:
        """Yield a reply's tokens. Each of its blocks is a record with the same id, and the last has the final count."""
        message, session = record["message"], self._session(record["sessionId"])
        usage, model, key = message["usage"], text_of(message["model"]), text_of(message["id"])
        cached = int(usage.get("cache_read_input_tokens") or 0)
        sent = int(usage["input_tokens"]) + int(usage.get("cache_creation_input_tokens") or 0) + cached
        if model == "<synthetic>":
            return
        has_price = session.cost is not None and "claude" in model  # for any other model it only guesses
        cost = session.calls[key].cost if key in session.calls else 0.0 if has_price else None
        session.calls[key] = Spent(key, model, sent, int(usage["output_tokens"]), cached, cost)
        yield session.calls[key]
        if not record.get("isSidechain"):
            yield Gauges(model=model, context_used=sent)

    def _side_calls(self, record: Json) -> Iterator[Spent]:
        """Yield what the new totals have beyond the old ones and the replies since."""
        session, totals = self._session(record["sessionId"]), _totals(record)
        known = [session.totals, *session.calls.values()]
        rest = (
            totals.input_tokens - sum(call.input_tokens for call in known),
            totals.output_tokens - sum(call.output_tokens for call in known),
            totals.cached_tokens - sum(call.cached_tokens for call in known),
        )
        if (session.calls or session.was_compacted) and min(rest) >= 0 and any(rest):
            is_paid_for = known[-1].cost is not None
            yield Spent(totals.key, known[-1].model or totals.model, *rest, cost=0.0 if is_paid_for else None)
        session.totals, session.calls, session.was_compacted = totals, {}, False


def _totals(record: Json) -> Spent:
    def total(*names: str) -> int:
        return sum(int(usage.get(name, 0)) for usage in record["modelUsage"].values() for name in names)

    sent = total("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")
    model = next(iter(record["modelUsage"]), None)
    return Spent(f"{record['sessionId']}:{sent}", model, sent, total("outputTokens"), total("cacheReadInputTokens"))


def _limits(windows: Json) -> Iterable[UsageLimit]:
    for key, name in _WINDOWS.items():
        if window := windows.get(key):
            resets_at = datetime.fromtimestamp(window["resets_at"], UTC) if window.get("resets_at") else None
            yield UsageLimit(name=name, used_percent=window["used_percentage"], resets_at=resets_at)
