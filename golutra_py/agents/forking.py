"""Settles whether a launch begins with a fork, so that an adapter need only look at `fork_of`."""

import re
from dataclasses import replace

from golutra_py.agents.adapter import Adapter, Launch
from golutra_py.protocol.errors import RefusedError

_ID = re.compile(r"\w[\w.-]*", re.ASCII)  # no CLI could take it for a flag or a path


def with_fork_settled(launch: Launch, kind: type[Adapter]) -> Launch:
    """Return the launch with `fork_of` only if it forks, and then without arguments that choose a conversation."""
    if launch.session_id or not launch.fork_of:
        return replace(launch, fork_of=None)
    if not kind.forks:
        raise RefusedError(f"{kind.title} cannot fork a conversation.")
    if not _ID.fullmatch(launch.fork_of):
        raise RefusedError(f"{launch.fork_of!r} is not the id of a conversation.")
    return replace(launch, extra_args=kind.without_conversation(launch.extra_args))
