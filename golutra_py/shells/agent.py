"""Who uses a tool."""

from dataclasses import dataclass

from golutra_py.protocol.ids import MemberId


@dataclass(frozen=True)
class Agent:
    """A caller that only takes a member's name, or the user's, is not equal to them."""

    name: str
    member_id: MemberId | None = None
    is_user: bool = False
