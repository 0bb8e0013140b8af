"""The choice of which changes a review shows."""

from PySide6.QtCore import Signal

from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.fields import Select
from golutra_py.protocol.changes import Scope
from golutra_py.protocol.events import Event, MessageChanged
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.models import Message


class ScopeSelect(Select):
    """Offers a member's scopes. A newer turn is offered beside the one that is being read.

    Signals: chosen(Scope); newer_turn_came(Scope), while an earlier turn is being read.
    """

    chosen = Signal(object)
    newer_turn_came = Signal(object)

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._scope: Scope | None = None
        self._scopes: list[Scope] = []
        self._opened_turns: dict[MemberId, MessageId] = {}  # replies' ids, by member
        self._latest_turns: dict[MemberId, MessageId] = {}
        self.setAccessibleName(self.tr("Which changes to show"))
        self.setSizeAdjustPolicy(Select.SizeAdjustPolicy.AdjustToContents)
        self.activated.connect(lambda index: self.chosen.emit(self._scopes[index]))
        mirror.heard.connect(self._on_event)

    def _on_event(self, event: Event) -> None:
        if isinstance(event, MessageChanged):
            self.notice_reply(event.message)

    def notice_reply(self, message: Message) -> None:
        member_id = message.member_id or MemberId(0)
        if message.author_kind == "member" and message.id > self._latest_turns.get(member_id, 0):
            self._latest_turns[member_id] = message.id
            if self._scope and self._scope.member_id == member_id:
                self.show_scope(self._scope)
                if self._scope.message_id and self._scope.message_id < message.id:
                    self.newer_turn_came.emit(self._scope.model_copy(update={"message_id": message.id}))

    def show_scope(self, scope: Scope) -> None:
        self._scope, member_id = scope, scope.member_id or MemberId(0)
        if scope.message_id:
            self._opened_turns[member_id] = scope.message_id
        opened, latest = self._opened_turns.get(member_id), self._latest_turns.get(member_id)
        turns = {latest: self.tr("The latest turn")} | {opened: self.tr("This turn")}
        options = {Scope(kind="turn", member_id=member_id, message_id=key): turns[key] for key in turns if key}
        options[Scope(kind="since_review", member_id=member_id)] = self.tr("Since my last review")
        unmerged = self.tr("All that is not merged") if self._has_worktree() else self.tr("All that is not committed")
        options[Scope(kind="unmerged", member_id=member_id)] = unmerged
        self._scopes = list(options)
        self.set_options(((text, index) for index, text in enumerate(options.values())), self._scopes.index(scope))

    def empty_text(self) -> str:
        """Return what to say when the scope has no changes."""
        if self._scope and self._scope.kind == "turn":
            return self.tr("This turn has changed no file.")
        if self._scope and self._scope.kind == "since_review":
            return self.tr("Nothing has changed since your last review.")
        return self.tr("There is nothing to merge.") if self._has_worktree() else self.tr("There is nothing to commit.")

    def _has_worktree(self) -> bool:
        member = self._mirror.members.get(self._scope.member_id or MemberId(0)) if self._scope else None
        return member is not None and member.spec.worktree
