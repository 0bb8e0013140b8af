"""Reads what Codex's model calls cost, how full its context is and how much of a subscription is used."""

import contextlib
from datetime import datetime
from pathlib import Path

from golutra_py.agents.observations import Gauges, Recorded, Spent
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.shapes import Flag, Shape, at, parse_json
from golutra_py.protocol.models import UsageLimit

_UNITS = {"d": 24 * 60, "h": 60, "min": 1}  # in minutes
_DAYS = 2  # rollouts are in a folder for each day, and a turn may last past midnight


class _Meta(Shape):
    id: str = at("payload.id")
    session_id: str = at("payload.session_id")


class _Usage(Shape):
    turn_id: str
    response_id: str | None = None
    model: str | None = None
    sent: int = at("usage.input_tokens")
    received: int = at("usage.output_tokens")
    cached: int = at("usage.cached_input_tokens", default=0)
    stored: int = at("usage.cache_write_input_tokens", default=0)
    turn_total: int = at("turn_token_usage.total_tokens")


class _Window(Shape):
    used_percent: float
    window_minutes: int = 0
    resets_at: datetime | None = None

    def as_limit(self, name: str) -> UsageLimit:
        if minutes := self.window_minutes:
            name = next(f"{minutes // size}{unit}" for unit, size in _UNITS.items() if minutes % size == 0)
        return UsageLimit(name=name, used_percent=self.used_percent, resets_at=self.resets_at)


class TokenCount(Shape):
    """A `token_count` event."""

    used: int | None = at("info.last_token_usage.total_tokens", default=None)
    size: int | None = at("info.model_context_window", default=None)
    has_limits: Flag = at("rate_limits", default=False)
    limit_id: str = at("rate_limits.limit_id", default="codex")
    primary: _Window | None = at("rate_limits.primary", default=None)
    secondary: _Window | None = at("rate_limits.secondary", default=None)

    def limits(self) -> tuple[UsageLimit, ...]:
        windows = {"primary": self.primary, "secondary": self.secondary}
        return tuple(window.as_limit(name) for name, window in windows.items() if window)

    def gauges(self) -> Gauges:
        is_the_accounts = self.limit_id == "codex"  # others count one model only
        return Gauges(None, self.used, self.size, (self.limits() or None) if is_the_accounts else None)


def spent_in(payload: object) -> Spent:
    """Read a `token_usage_record`. Unlike the totals, it is written once for a call and not copied into a fork."""
    usage = _Usage.of(payload)
    # With the turn's sum so far, since some endpoints give every response the same id.
    key = f"{usage.turn_id}:{usage.response_id}:{usage.turn_total}"
    return Spent(key, usage.model, usage.sent, usage.received, usage.cached, cache_write_tokens=usage.stored)


class SubagentSpending:
    """Counts the tokens of sub-agents and reviews.

    Each sub-agent and each review records its calls in a rollout of its own, which names the session.
    """

    def __init__(self, sessions: Path, since: float) -> None:
        self._sessions = sessions
        self._since = since
        self._seen: set[Path] = set()
        self._rollouts: list[RecordFile] = []

    def read_new(self, session_id: str | None) -> list[Recorded]:
        for day in sorted(self._sessions.glob("*/*/*"))[-_DAYS:]:
            for path in set(day.glob("rollout-*.jsonl")) - self._seen:
                self._look_at(path, session_id)
        return [entry for rollout in self._rollouts for entry in rollout.read_new()]

    def _look_at(self, path: Path, session_id: str | None) -> None:
        with contextlib.suppress(OSError):
            if path.stat().st_mtime >= self._since:
                with path.open("rb") as file:
                    meta = _Meta.maybe(parse_json(file.readline()))
                if meta:  # it is looked at again if it is not whole yet
                    self._seen.add(path)
                    if meta.session_id == session_id != meta.id:
                        self._rollouts.append(RecordFile(path, _calls_in, since=self._since))


def _calls_in(record: Json) -> list[Recorded]:
    return [spent_in(record.get("payload"))] if record.get("type") == "token_usage_record" else []
