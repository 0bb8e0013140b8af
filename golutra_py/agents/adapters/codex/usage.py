"""Reads what Codex's model calls cost, how full its context is and how much of a subscription is used."""

import contextlib
import json
from datetime import UTC, datetime
from pathlib import Path

from golutra_py.agents.observations import Gauges, Recorded, Spent
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.protocol.records import UsageLimit

_UNITS = {"d": 24 * 60, "h": 60, "min": 1}  # in minutes
_DAYS = 2  # rollouts are in a folder for each day, and a turn may last past midnight


def spent_in(payload: Json) -> Spent:
    """Read a `token_usage_record`. Unlike the totals, it is written once for a call and not copied into a fork."""
    usage = payload["usage"]
    # With the turn's sum so far, since some endpoints give every response the same id.
    key = f"{payload['turn_id']}:{payload.get('response_id')}:{payload['turn_token_usage']['total_tokens']}"
    tokens = usage["input_tokens"], usage["output_tokens"], usage.get("cached_input_tokens", 0)
    return Spent(key, payload.get("model"), *tokens)


def gauges_in(payload: Json) -> Gauges:
    """Read a `token_count` event."""
    info, limits = payload.get("info") or {}, payload.get("rate_limits") or {}
    is_the_accounts = limits.get("limit_id") in (None, "codex")  # others count one model only
    windows = [_limit(name, limits[name]) for name in ("primary", "secondary") if is_the_accounts and limits.get(name)]
    return Gauges(
        context_used=info.get("last_token_usage", {}).get("total_tokens"),
        context_size=info.get("model_context_window"),
        limits=tuple(windows) or None,
    )


def _limit(name: str, window: Json) -> UsageLimit:
    if minutes := window.get("window_minutes"):
        name = next(f"{minutes // size}{unit}" for unit, size in _UNITS.items() if minutes % size == 0)
    resets_at = datetime.fromtimestamp(window["resets_at"], UTC) if window.get("resets_at") else None
    return UsageLimit(name=name, used_percent=window["used_percent"], resets_at=resets_at)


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
        with contextlib.suppress(OSError, ValueError, LookupError):  # it is looked at again if it is not whole yet
            if path.stat().st_mtime >= self._since:
                with path.open("rb") as file:
                    meta = json.loads(file.readline())["payload"]
                if meta["session_id"] == session_id != meta["id"]:
                    self._rollouts.append(RecordFile(path, _calls_in, since=self._since))
                self._seen.add(path)


def _calls_in(record: Json) -> list[Recorded]:
    return [spent_in(record["payload"])] if record["type"] == "token_usage_record" else []
