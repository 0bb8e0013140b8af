"""What a paired device may ask of the engine. Whatever is not named here is refused."""

from collections.abc import AsyncIterator
from typing import Any, TypeVar

from golutra_py.chat.channels import first_lead_id
from golutra_py.protocol import attention, changes, requests, tasks
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.events import EVENT, Event
from golutra_py.protocol.ids import ConversationId, MemberId, WorkspaceId
from golutra_py.protocol.mentions import recipients
from golutra_py.protocol.models import Conversation, Member, Question, Team
from golutra_py.protocol.phrases import Phrase
from golutra_py.server.broadcast import Listener
from golutra_py.server.dispatch import dispatch
from golutra_py.server.engine import Engine
from golutra_py.server.guard import USER
from golutra_py.storage.members import StoredMember

Result = TypeVar("Result")

_ALWAYS_ALLOWED = (
    *(attention.ListAttention, requests.ListWorkspaces, tasks.GetTask),
    *(requests.ListMessages, requests.GetThread, requests.MarkRead, requests.StopAll),
)
_OF_ONE_TURN = (Phrase.PERMISSION, Phrase.QUESTION, Phrase.PLAN)  # unlike trust, an update or a menu


class DeviceDesk:
    """The page's `Desk`. A request that it allows takes the same handler as the window's."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._store = engine.store

    @property
    def language(self) -> str:
        return self._engine.settings.last_good().language

    async def call(self, request: requests.Request[Result], *, confirmed: bool = False) -> Result:
        # Nothing is awaited between this look and the handler, so the recipients are still the same.
        if not self._allows(request, confirmed):
            raise ForbiddenError(Phrase.NOT_FROM_A_DEVICE.code())
        if "env" in type(request).model_fields:
            request = request.model_copy(update={"env": self._variables_for(request)})
        answer = await dispatch(self._engine, USER, type(request).__name__, request.model_dump_json().encode())
        result: Result = request.result_type().validate_json(answer)
        return result

    def lasting_choices(self, question: Question) -> list[int]:
        lasting = ("always",) if question.kind.phrase in _OF_ONE_TURN else ("always", "once", "none")
        return [at for at, option in enumerate(question.options) if option.effect in lasting]

    def takes_messages(self, conversation: Conversation) -> bool:
        return not conversation.task_id and (not conversation.member_id or self._is_agent(conversation.member_id))

    def team(self, workspace_id: WorkspaceId) -> Team:
        return self._engine.teams.describe(workspace_id)

    def members(self, workspace_id: WorkspaceId) -> list[Member]:
        return [member.describe() for member in self._engine.teams.members(workspace_id)]

    def conversation(self, conversation_id: ConversationId) -> Conversation:
        return self._store.conversations.get(conversation_id)

    async def events(self) -> AsyncIterator[Event]:
        with self._engine.broadcast.subscribe(Listener()) as subscription:
            async for text in subscription.texts():
                yield EVENT.validate_json(text)

    def _allows(self, request: requests.Request[Any], confirmed: bool) -> bool:
        match request:
            case requests.SendMessage(command=False):
                return all(one.spec.is_agent for one in self._recipients(request))
            case requests.ControlMember(action="interrupt"):
                return self._is_agent(request.member_id)
            case requests.AnswerQuestion():
                return self._allows_answer(request, confirmed)
            case attention.ActOnAttention(action="dismiss"):
                return True
            case attention.ActOnAttention() | attention.ReplyToAttention():
                entry = self._engine.attention.get(request.key)
                repeats_command = entry.message_id and self._store.messages.is_command(entry.message_id)
                return not repeats_command and (entry.member is None or entry.member.is_agent)
            case changes.ListChanges():
                return request.scope.kind == "attempt"
            case tasks.AcceptTask():
                return bool(request.shown_commit)
        return type(request) in _ALWAYS_ALLOWED

    def _recipients(self, request: requests.SendMessage) -> list[StoredMember]:
        """Return who would get the message. One for nobody is refused, or its writer would walk away and wait."""
        conversation = self.conversation(request.conversation_id)
        if request.picks_lead:
            conversation.lead_id = first_lead_id(self._store, conversation) or conversation.lead_id
        if found := recipients(request.text, conversation, self._store.members.of_workspace(conversation.workspace_id)):
            return found
        raise RefusedError(Phrase.FOR_NOBODY.code())

    def _allows_answer(self, request: requests.AnswerQuestion, confirmed: bool) -> bool:
        member = self._engine.teams.member(request.member_id).describe()
        if not member.question or member.question.id != request.question_id:
            raise RefusedError(Phrase.STALE_QUESTION.code())
        lasts = {request.choice, *request.more_choices} & {*self.lasting_choices(member.question)}
        return member.is_agent and (confirmed or not lasts)

    def _is_agent(self, member_id: MemberId) -> bool:
        return self._store.members.get(member_id).spec.is_agent

    def _variables_for(self, request: requests.Request[Any]) -> dict[str, str]:
        """Return the variables that the workspace has already, since a device has none of its own to offer."""
        match request:
            case requests.SendMessage():
                workspace_id = self.conversation(request.conversation_id).workspace_id
            case attention.ActOnAttention() | attention.ReplyToAttention():
                workspace_id = self._engine.attention.get(request.key).workspace_id
            case tasks.AcceptTask():
                workspace_id = self._store.tasks.get(request.task_id).workspace_id
            case _:
                return {}  # an interrupt starts nothing
        return self._engine.workplaces.client_of(workspace_id) or {}
