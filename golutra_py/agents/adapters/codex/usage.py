"""Reads what Codex's model calls cost, how full its context is and how much of a subscription is used."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from golutra_py.agents.observations import Gauges, Recorded, Spent
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.protocol.records import UsageLimit

_UNITS = {"d": 24 * 60, "h": 60, "min": 1}  # in minutes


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


def threads_in(item: Json) -> list[str]:
    """Return the sub-agents that an item is about, in either generation of their tools."""
    return [item["agent_thread_id"]] if "agent_thread_id" in item else item.get("receiver_thread_ids", [])


class SubagentSpending:
    """Each sub-agent, at any depth, records its calls in a rollout of its own."""

    def __init__(self, find_rollout: Callable[[str], Path | None], since: float) -> None:
        self._find_rollout = find_rollout
        self._since = since
        self._rollouts: dict[str, RecordFile | None] = {}  # None until it is written

    def follow(self, item: Json) -> None:
        """Read the rollouts of the sub-agents that this item names, from now on."""
        for thread_id in threads_in(item):
            self._rollouts.setdefault(thread_id, None)

    def read_new(self) -> Iterator[Recorded]:
        for thread_id, known in list(self._rollouts.items()):
            if known is None and (path := self._find_rollout(thread_id)):
                self._rollouts[thread_id] = RecordFile(path, self._parse, since=self._since)
            if rollout := self._rollouts[thread_id]:
                yield from rollout.read_new()

    def _parse(self, record: Json) -> Iterator[Recorded]:
        payload = record["payload"]
        if record["type"] == "token_usage_record":
            yield spent_in(payload)
        elif payload.get("type") == "item_completed":
            self.follow(payload["item"])
