"""The expression that writes a message as clients see it. SQLite does that several times as fast as Python."""

import json
from functools import cache

from golutra_py.protocol.models import DeliveryState
from golutra_py.storage.delivery_rules import Circumstance, DeliveryFacts


@cache
def delivery_facts(state: str, circumstance: str | None, has_reset: int, is_command: int) -> str:
    """Return what the rules say of a delivery, as the end of a JSON object. SQLite calls this."""
    known = Circumstance(circumstance) if circumstance else None
    facts = DeliveryFacts(DeliveryState(state), known, 0 if has_reset else None, bool(is_command))
    derived = {
        "needs_you": facts.needs_user,
        "paused": known is Circumstance.PAUSED,
        "at_limit": known is Circumstance.AT_LIMIT,
        "over_budget": known is Circumstance.OVER_BUDGET,
        "actions": facts.actions,
    }
    return json.dumps(derived).removeprefix("{")


def _fields(**expressions: str) -> str:
    """Join expressions that give JSON into the inside of an object. Stored JSON is passed on without being parsed."""
    return " || ',' || ".join(f"""'"{name}":' || coalesce({value}, 'null')""" for name, value in expressions.items())


def _boolean(expression: str) -> str:
    return f"iif({expression}, 'true', 'false')"


def _array(item: str, source: str) -> str:
    return f"'[' || coalesce((SELECT group_concat(item) FROM (SELECT {item} AS item FROM {source})), '') || ']'"


_DELIVERY = _fields(
    id="id", member="json_quote(member)", member_id="member_id", state="json_quote(state)", reason="reason"
)
_FACTS = "delivery_facts(state, circumstance, limit_resets_at IS NOT NULL, message.is_command)"
_OF_ITS_TURN = _fields(
    usage="usage",
    changes="changes",
    changes_pending=_boolean("watched_from IS NOT NULL AND changes IS NULL AND changes_notice IS NULL"),
    changes_notice="changes_notice",
    undone=_boolean("undone"),
)
_OWN = _fields(
    **{name: name for name in ("id", "conversation_id", "member_id", "folded", "notice", "reply_to", "text_at")},
    **{name: f"json_quote({name})" for name in ("author", "author_kind", "text")},
    created_at="printf('%.6f', created_at)",
    streaming=_boolean("streaming"),
    steps=_array("step", "steps WHERE message_id = message.id ORDER BY position"),
    deliveries=_array(
        f"'{{' || {_DELIVERY} || ',' || {_FACTS}", "deliveries WHERE message_id = message.id ORDER BY id"
    ),
)
MESSAGE_JSON = f"""
    '{{' || {_OWN} || coalesce((SELECT ',' || {_OF_ITS_TURN} FROM turns WHERE reply_id = message.id), '') || '}}'
"""
"""For a row named `message`."""
