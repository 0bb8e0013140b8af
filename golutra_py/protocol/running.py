"""The requests that run a member's app, and the paths that lead to it."""

from pydantic import Field

from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Port
from golutra_py.protocol.requests import Request, own_environment


def app_terminal(member_id: MemberId) -> str:
    """Return the key of the terminal in which the run command runs for this member."""
    return f"app-{member_id}"


class RunApp(Request[None]):
    """Starts the workspace's run command in a member's folder, unless it runs there already."""

    member_id: MemberId
    env: dict[str, str] = Field(default_factory=own_environment)


class AwaitApp(Request[list[Port]]):
    """The ports of a member's app, once it listens. If it ends first, the refusal has its output."""

    member_id: MemberId


class StopApp(Request[None]):
    """Ends a member's app, with all that it has started."""

    member_id: MemberId
