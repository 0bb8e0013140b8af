"""The windows of subscriptions: whose they are, what they are called, and when to warn."""

from collections.abc import Iterable
from datetime import UTC, datetime

from golutra_py.gui.language.wording import translate, when_label
from golutra_py.protocol.models import Member, UsageLimit

WARN_FROM_PERCENT = 80

Account = tuple[str, str]
"""A CLI and a profile. Members who have both in common draw on the same subscription."""


def account_of(member: Member) -> Account:
    return member.cli, member.spec.profile


def limits_by_account(members: Iterable[Member]) -> dict[Account, list[UsageLimit]]:
    """Return the latest reading of each window: the one that resets last and, of those, the fullest."""
    latest: dict[Account, dict[str, UsageLimit]] = {}
    for member in members:
        for limit in member.limits:
            known = latest.setdefault(account_of(member), {})
            known[limit.name] = max(limit, known.get(limit.name, limit), key=_recency)
    return {account: list(known.values()) for account, known in latest.items()}


def _recency(limit: UsageLimit) -> tuple[int, float]:
    # Readings of one window may differ by seconds in when it resets.
    return round(limit.resets_at.timestamp() / 600) if limit.resets_at else 0, limit.used_percent


def has_reset(limit: UsageLimit) -> bool:
    return limit.resets_at is not None and limit.resets_at.astimezone() <= datetime.now(UTC)


def is_nearly_used(limit: UsageLimit) -> bool:
    return limit.used_percent >= WARN_FROM_PERCENT and not has_reset(limit)


def limit_title(limit: UsageLimit) -> str:
    if limit.name == "5h":
        return translate("Usage", "5-hour limit")
    if limit.name == "7d":
        return translate("Usage", "Weekly limit")
    return translate("Usage", "Limit ({name})").format(name=limit.name)


def limit_state(limit: UsageLimit) -> str:
    """Return how much of a window is used and when it resets."""
    used = translate("Usage", "{percent}% used").format(percent=int(limit.used_percent))
    if limit.resets_at is None:
        return used
    when = when_label(limit.resets_at)
    if has_reset(limit):
        return translate("Usage", "Was reset {when}").format(when=when)
    return translate("Usage", "{used} · resets {when}").format(used=used, when=when)
