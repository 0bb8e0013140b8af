"""Says what a tool call can do to files. The CLIs' tools are alike enough for one list."""

import re
from dataclasses import replace

from golutra_py.agents.observations import UsedTool
from golutra_py.protocol.acts import Act

_CHANGES_NOTHING = re.compile(
    r"""(read|view|list|get|grep|glob|ls|find|search|todo|ask|question|think|fetch)(?![a-z]*write)\w*|rg|sql
    |(web|google|code|tool|file)_?(web_?)?(search|fetch)|todo_?write|write_todos|task(create|update|list|get)
    |(enter|exit)_?plan_?mode|plan_(enter|exit)|update_(plan|topic)|request_user_input|report_intent|(activate_)?skill
    |post_message|(add|claim|update)_task""",
    re.VERBOSE | re.IGNORECASE,
)
_SERVER = re.compile(r"^(mcp_+)?(team|terminals?)[_-]+")


def command_in(arguments: object) -> str:
    """Return the command line among a call's arguments, if it has one."""
    found = (arguments.get("command") or arguments.get("cmd")) if isinstance(arguments, dict) else None
    return found if isinstance(found, str) else ""


def act_of(call: UsedTool, earlier: Act | None) -> Act | None:
    """Return what the call may do; None if it changes no file. A call that is recorded again keeps its result."""
    if call.todos is not None or _CHANGES_NOTHING.fullmatch(_SERVER.sub("", call.tool)):
        return None
    act, writes = earlier or Act(call.key, began_at=call.at), call.writes or (call.path,) * bool(call.path)
    return replace(act, writes=writes, diff=act.diff or call.diff, command="" if writes else call.command)
