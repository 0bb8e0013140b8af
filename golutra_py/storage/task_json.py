"""The query that writes tasks as clients see them. SQLite makes their JSON several times as fast as Python does."""

import json
from collections.abc import Callable
from itertools import product

from golutra_py.protocol.tasks import AT_REST, Attempt, AttemptState, TaskState
from golutra_py.storage.task_rules import TaskFacts

_ITS_ATTEMPTS = "attempts WHERE task_id = tasks.id AND attempts.round = tasks.round"
_AT_REST = f"+attempts.state IN {tuple(map(str, AT_REST))}"
_CAN_BE_CHECKED = f"""(
    {_AT_REST} OR (
        +attempts.state = '{AttemptState.FAILED}' AND leftover = 'stays' AND tasks.state NOT IN ('done', 'cancelled')
        AND attempts.id = (SELECT max(id) FROM attempts AS other WHERE other.member_id = attempts.member_id)
    )
)"""


def _boolean(expression: str) -> str:
    return f"json(CASE ({expression}) WHEN 1 THEN 'true' WHEN 0 THEN 'false' END)"


def _has_attempt(state: AttemptState) -> str:
    return f"EXISTS (SELECT 1 FROM {_ITS_ATTEMPTS} AND +attempts.state = '{state}')"


def _tabulated(rule: Callable[[TaskFacts], object]) -> str:
    """Return an expression for what a rule says of a task, as JSON. It looks the answer up among all possible ones."""
    flags = (
        "held OR tasks.reason IS NOT NULL",
        _has_attempt(AttemptState.PASSED),
        _has_attempt(AttemptState.MERGING),
        f"EXISTS (SELECT 1 FROM {_ITS_ATTEMPTS} AND {_CAN_BE_CHECKED})",
    )
    cases = (
        f"WHEN '{state}{a:d}{b:d}{c:d}{d:d}' THEN '{json.dumps(rule(TaskFacts(state, a, b, c, d)))}'"
        for state in TaskState
        for a, b, c, d in product((False, True), repeat=4)
    )
    return f"CASE tasks.state || ({') || ('.join(flags)}) {' '.join(cases)} END"


NEEDS_YOU = _tabulated(lambda facts: facts.needs_you)
_CAN_BE_ACCEPTED = _tabulated(lambda facts: "accept" in facts.actions)
_CAN_GO_ON = """(
    attempts.reason IS NOT NULL OR instr(flags, '"stale"') OR (
        SELECT json_extract(shown, '$.state') = 'closed' OR json_extract(shown, '$.checks') = 'failed'
        FROM pull_requests WHERE pull_requests.id = tasks.id
    )
)"""
_ALLOWED_IF = {
    "accept": f"attempts.state = '{AttemptState.PASSED}' AND {_CAN_BE_ACCEPTED} = 'true'",
    "check": _CAN_BE_CHECKED,
    "answer": _CAN_BE_CHECKED,
    "pr": f"""(
        (attempts.state = '{AttemptState.PASSED}' AND new_commit IS NOT NULL AND {_CAN_BE_ACCEPTED} = 'true')
        OR (attempts.state = '{AttemptState.PROPOSED}' AND tasks.reason IS NOT NULL AND {_CAN_GO_ON})
    )""",
    "take_in": f"earlier_branch IS NOT NULL AND (attempts.state = '{AttemptState.WORKING}' OR {_CAN_BE_CHECKED})",
}
_ACTIONS = " || ".join(f"""iif({condition}, '"{action}",', '')""" for action, condition in _ALLOWED_IF.items())
_ATTEMPT = {name: name for name in Attempt.model_fields if name not in ("output", "last_words")} | {
    "reason": "json(reason)",
    "passed": _boolean("""iif(instr(flags, '"stale"'), NULL, passed)"""),
    "actions": f"json('[' || rtrim({_ACTIONS}, ',') || ']')",
    "branch": "coalesce(aside_branch, branch)",
    "flags": "json(flags)",
    "usage": "json(usage)",
    "clashes": f"json(iif({_AT_REST}, clashes, '[]'))",
    "chat_id": "(SELECT conversation_id FROM visible_messages WHERE visible_messages.id = attempts.message_id)",
    "rivals_tests": "json(rivals_tests)",
}
_ATTEMPTS = f"""(
    SELECT json_group_array(json_object({", ".join(f"'{name}', {value}" for name, value in _ATTEMPT.items())}))
    FROM {_ITS_ATTEMPTS}
)"""
# A member that was removed keeps the name that its attempt has.
_MEMBER_NAMES = f"""(
    SELECT json_group_array(name) FROM (
        SELECT coalesce(
            (SELECT json_extract(members.spec, '$.name') FROM members WHERE members.id = chosen.value),
            (SELECT member FROM {_ITS_ATTEMPTS} AND member_id = chosen.value)
        ) AS name FROM json_each(tasks.spec, '$.member_ids') AS chosen
    ) WHERE name IS NOT NULL
)"""
_OWN_CHECK = "json_extract(spec, '$.check')"
_WORKSPACE_CHECK = "(SELECT check_command FROM workspaces WHERE workspaces.id = workspace_id)"
_WAITING = "(SELECT count(*) FROM forge_comments WHERE task_id = tasks.id AND forge_comments.state = 'waiting')"
_PULL_REQUEST = (
    f"(SELECT json_set(shown, '$.waiting', {_WAITING}) FROM pull_requests WHERE pull_requests.id = tasks.id)"
)
_TASK = {
    name: name for name in ("id", "workspace_id", "state", "note", "creator", "parent_id", "created_at", "target")
} | {
    "position": "json(printf('%!.17g', position))",  # with all its digits
    "held": _boolean("held"),
    "waits_for": "json(iif(tasks.state = 'todo' AND NOT held, waits_for, NULL))",
    "reason": "json(reason)",
    "check": f"nullif(coalesce({_OWN_CHECK}, {_WORKSPACE_CHECK}), '')",
    "has_own_check": _boolean(f"{_OWN_CHECK} IS NOT NULL"),
    "source": "json(source)",
    "unconfirmed": _boolean("unconfirmed"),
    "pull_request": f"json({_PULL_REQUEST})",
    "members": f"json({_MEMBER_NAMES})",
    "attempts": f"json({_ATTEMPTS})",
    "needs_you": f"json({NEEDS_YOU})",
    "actions": f"json({_tabulated(lambda facts: facts.actions)})",
}
# The stored spec leaves its defaults out.
_SPEC = "json_insert(spec, '$.body', '', '$.member_ids', json('[]'), '$.after', json('[]'), '$.merge', json('false'))"
_FIELDS = ", ".join(f"'$.{name}', {value}" for name, value in _TASK.items())


def select_described(condition: str) -> str:
    """Return a query for the JSON of each `Task` that meets the condition, by position."""
    return f"SELECT json_set({_SPEC}, {_FIELDS}) FROM tasks WHERE {condition} ORDER BY position"
