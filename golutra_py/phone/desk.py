"""All that the page has of the engine."""

from collections.abc import AsyncIterator
from typing import Protocol, TypeVar

from golutra_py.protocol.events import Event
from golutra_py.protocol.ids import ConversationId, WorkspaceId
from golutra_py.protocol.models import Conversation, Member, Question, Team
from golutra_py.protocol.requests import Request

Result = TypeVar("Result")


class Desk(Protocol):
    """The engine as a device may use it. `server/phone_rights.py` holds the rules."""

    @property
    def language(self) -> str: ...

    async def call(self, request: Request[Result], *, confirmed: bool = False) -> Result:
        """Make a request, or refuse it. An answer with a lasting choice must be `confirmed`."""

    def lasting_choices(self, question: Question) -> list[int]:
        """Return the choices whose effect goes beyond this one dialog."""

    def takes_messages(self, conversation: Conversation) -> bool: ...

    def team(self, workspace_id: WorkspaceId) -> Team: ...

    def members(self, workspace_id: WorkspaceId) -> list[Member]: ...

    def conversation(self, conversation_id: ConversationId) -> Conversation: ...

    def events(self) -> AsyncIterator[Event]:
        """Yield the engine's events, until the reader has fallen too far behind."""
