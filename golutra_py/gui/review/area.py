"""The work area, with the review beside it or, in a narrow window, in its place."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from golutra_py.gui.chat.pane import ChatPane
from golutra_py.gui.review.keys import review_keys
from golutra_py.gui.review.remarks import Remarks
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.widgets.actions import Actions
from golutra_py.protocol.changes import Scope
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Member, Message

if TYPE_CHECKING:
    from golutra_py.gui.review.panel import ReviewPanel

CHAT_WIDTH = 420
BESIDE_FROM = 380 + 520  # the narrowest chat and review


class ReviewArea(QSplitter):
    """Opens and closes the review, and keeps it on the member whose chat is open.

    Signals: merge_requested(Member); shown_changed, when `member` may have.
    """

    merge_requested = Signal(object)
    shown_changed = Signal()

    def __init__(self, mirror: Mirror, preferences: Preferences, chat: ChatPane, work_area: QWidget) -> None:
        super().__init__()
        self._mirror = mirror
        self._preferences = preferences
        self._chat = chat
        self._work_area = work_area
        self._widened = False
        self._panel_actions: list[QAction] = []
        self.panel: ReviewPanel | None = None  # made when first needed
        self.setHandleWidth(1)
        self.setChildrenCollapsible(False)
        self.addWidget(work_area)
        self.splitterMoved.connect(self._on_splitter_moved)
        mirror.team_changed.connect(self._close_if_gone)
        chat.transcript.changes_requested.connect(self.open_turn)
        chat.transcript.undo_requested.connect(self.undo_turn)
        chat.transcript.undo_more_requested.connect(self._undo_more)
        self._remarks = Remarks(mirror, self)
        self._remarks.placed.connect(self._show_remarks)
        chat.transcript.message_actions.append(self._remarks.action_for)
        chat.conversation_shown.connect(self._on_conversation_shown)
        chat.focus_wanted.connect(self.uncover)

    @property
    def is_open(self) -> bool:
        return self.panel is not None and not self.panel.isHidden()

    @property
    def member(self) -> Member | None:
        """Whose changes are shown."""
        return self.panel.follower.member if self.panel and self.is_open else None

    def add_commands(self, actions: Actions) -> None:
        """Offer the review in the list of actions, and its own commands while it is open."""
        actions.add("review", self.tr("Show or hide the review of changes"), self.toggle, "Ctrl+Shift+D")
        actions.add("review_turn", self.tr("Show the last turn's changes"), partial(self._on_last_turn, self.open_turn))
        actions.add("undo_turn", self.tr("Undo or redo the last turn"), partial(self._on_last_turn, self.undo_turn))
        actions.add(
            "place_remarks",
            self.tr("Put the last review's findings on the diff"),
            lambda: self._remarks.place_last(self._chat.transcript.history.messages),
        )

    def add_panel_commands(self, actions: Actions) -> None:
        for name, (text, _) in review_keys().items():
            title = self.tr("Review: {command}").format(command=text)
            self._panel_actions.append(actions.add(f"review_{name}", title, partial(self._run_in_panel, name)))
        self._enable_commands()

    def open_turn(self, reply: Message) -> None:
        self.open(Scope(kind="turn", member_id=reply.member_id, message_id=reply.id))

    def open_member(self, member: Member) -> None:
        self.open(Scope(kind="unmerged", member_id=member.id))

    def open(self, scope: Scope) -> None:
        panel = self._show_scope(scope)
        panel.show()
        self._arrange()
        self._enable_commands()
        panel.take_focus()

    def close_review(self) -> None:
        if self.panel and self.is_open:
            self.panel.stop()
            self.panel.hide()
            self._widened = False
            self._work_area.show()
            self._enable_commands()
            self._chat.focus_composer()

    def toggle(self) -> None:
        if self.is_open:
            self.close_review()
        elif member := self._member_in_view():
            self.open_member(member)
        else:
            self._mirror.advised.emit(self.tr("Add a member first. Its changes can then be reviewed here."), "", None)

    def uncover(self) -> None:
        """Show the chat and the terminals again, if the review is in their place."""
        if self.is_open and self._work_area.isHidden():
            self._toggle_widened()

    def undo_turn(self, reply: Message) -> None:
        from golutra_py.gui.review.undoing import undo_turn

        self._mirror.spawn(undo_turn(self._mirror, self.window(), reply.id, redo=reply.undone))

    async def save_comment(self) -> None:
        if self.panel and (saving := self.panel.commenting.save()):
            await saving

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _show_remarks(self, member_id: MemberId, notice: str) -> None:
        self.open(Scope(kind="unmerged", member_id=member_id))
        if self.panel:
            self.panel.notice.show_notice(notice)

    def _undo_more(self, reply: Message) -> None:
        from golutra_py.gui.review.undoing import undo_more

        self._mirror.spawn(undo_more(self._mirror, self.window(), reply))

    def _show_scope(self, scope: Scope) -> "ReviewPanel":
        if self.panel is None:
            from golutra_py.gui.review.panel import ReviewPanel  # it would delay the first paint

            self.panel = ReviewPanel(self._mirror, self._preferences)
            self.panel.close_requested.connect(self.close_review)
            self.panel.widen_requested.connect(self._toggle_widened)
            self.panel.merge_requested.connect(self.merge_requested)
            self.panel.follower.changed.connect(self.shown_changed)
            self.addWidget(self.panel)
        for message in self._chat.transcript.history.messages:
            self.panel.scopes.notice_reply(message)
        self.panel.show_scope(scope)
        return self.panel

    def _arrange(self) -> None:
        if self.is_open:
            self._work_area.setVisible(self.width() >= BESIDE_FROM and not self._widened)
            chat_width = self._preferences.get("chat_width_in_review", CHAT_WIDTH)
            self.setSizes([chat_width, max(1, self.width() - chat_width - 1)])

    def _toggle_widened(self) -> None:
        if self.width() < BESIDE_FROM:
            self.close_review()
        else:
            self._widened = not self._widened
            self._arrange()

    def _on_splitter_moved(self) -> None:
        self._preferences.set("chat_width_in_review", self.sizes()[0])

    def _enable_commands(self) -> None:
        for action in self._panel_actions:
            action.setEnabled(self.is_open)
        self.shown_changed.emit()

    def _run_in_panel(self, name: str) -> None:
        if self.panel:
            self.panel.take_focus()
            self.panel.view.commands[name].trigger()

    def _last_turn(self) -> Message | None:
        """Return the last reply in the open conversation that changed files."""
        replies = reversed(self._chat.transcript.history.messages)
        return next((each for each in replies if each.changes and each.member_id in self._mirror.members), None)

    def _on_last_turn(self, run: Callable[[Message], None]) -> None:
        if reply := self._last_turn():
            run(reply)
        else:
            self._mirror.advised.emit(self.tr("No recent turn in this conversation has changed a file."), "", None)

    def _member_in_view(self) -> Member | None:
        members, reply = self._mirror.members, self._last_turn()
        author = members.get(reply.member_id or MemberId(0)) if reply else None
        return self._mirror.member_of(self._chat.conversation) or author or next(iter(members.values()), None)

    def _on_conversation_shown(self) -> None:
        self.uncover()
        member = self._mirror.member_of(self._chat.conversation)
        if self.panel and self.is_open and member and member != self.panel.follower.member:
            self._show_scope(Scope(kind="unmerged", member_id=member.id))

    def _close_if_gone(self) -> None:
        if self.panel and self.panel.follower.member is None:
            self.close_review()
