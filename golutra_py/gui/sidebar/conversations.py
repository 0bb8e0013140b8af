"""The list of channels, members and shell sessions."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.chat.menu import ConversationCommands
from golutra_py.gui.language.wording import worded
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.sidebar.entries import ENTRY_ROLE, Entry, EntryDelegate, avatar_area, menu_area, plus_area
from golutra_py.gui.sidebar.sessions import SessionCommands
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import plain_tooltip, pop_up
from golutra_py.protocol.ids import ConversationId
from golutra_py.protocol.sessions import ShellSession


class ConversationList(QListWidget):
    """Lists the channels, members and shell sessions.

    Signals:
    chosen(conversation id): the user moved to it.
    entered: the user wants to write in it.
    """

    chosen = Signal(int)
    entered = Signal()

    def __init__(
        self,
        mirror: Mirror,
        actions: Actions,
        members: MemberCommands,
        chats: ConversationCommands,
        sessions: SessionCommands,
    ) -> None:
        super().__init__()
        self._mirror = mirror
        self._actions = actions
        self._members, self._chats, self._sessions = members, chats, sessions
        self._current: ConversationId | None = None
        self.entries: list[Entry] = []
        self.setAccessibleName(self.tr("Conversations"))
        set_role(self, "bare")
        self.setItemDelegate(EntryDelegate(self))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.currentRowChanged.connect(self._on_row_changed)
        mirror.team_changed.connect(self._refresh)
        mirror.sessions_changed.connect(self._refresh)
        mirror.clis_changed.connect(self._refresh)

    def set_current(self, conversation_id: ConversationId) -> None:
        self._current = conversation_id
        self._refresh()

    def step(self, direction: int) -> None:
        order = [entry.conversation.id for entry in self.entries if entry.conversation]
        if self._current in order:
            self.chosen.emit(order[(order.index(self._current) + direction) % len(order)])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        entry, area = self._entry_at(event)
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if entry.is_heading:
            if entry.command and plus_area(area).contains(event.position()):
                self._actions[entry.command].trigger()
        elif menu_area(area).contains(event.position()):
            self._show_menu(entry, menu_area(area).bottomLeft().toPoint())
        elif entry.conversation is None:
            self._sessions.terminal_requested.emit(entry.session)
        else:
            self.chosen.emit(entry.conversation.id)
            if entry.member and avatar_area(area).adjusted(-3, -3, 6, 6).contains(event.position()):
                self._members.terminal_requested.emit(entry.member.id)
            else:
                self.entered.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._entry_at(event)[0].is_heading:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        entry, area = self._entry_at(event)
        target = avatar_area(area) if entry.member else plus_area(area) if entry.command else QRectF()
        pointing = target.contains(event.position())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if pointing else Qt.CursorShape.ArrowCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif session := self.entries[self.currentRow()].session:
            self._sessions.terminal_requested.emit(session)
        else:
            self.entered.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._refresh()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        index = self.currentIndex() if by_key else self.indexAt(event.pos())
        if index.isValid():
            self._show_menu(self.entries[index.row()], self.visualRect(index).center() if by_key else event.pos())

    def _entry_at(self, event: QMouseEvent) -> tuple[Entry, QRect]:
        index = self.indexAt(event.position().toPoint())
        return self.entries[index.row()] if index.isValid() else Entry(""), self.visualRect(index)

    def _show_menu(self, entry: Entry, position: QPoint) -> None:
        if entry.conversation:
            pop_up(self._chats.menu(entry.conversation), self.viewport().mapToGlobal(position))
        elif entry.session:
            pop_up(self._sessions.menu(entry.session), self.viewport().mapToGlobal(position))

    def _on_row_changed(self, row: int) -> None:
        if row >= 0 and (conversation := self.entries[row].conversation):
            self.chosen.emit(conversation.id)

    def _list_entries(self) -> list[Entry]:
        mirror = self._mirror
        pinned: list[Entry] = []
        agents: list[Entry] = []
        channels = [Entry(self.tr("Channels"), command="new_channel")]
        members = [Entry(self.tr("Members"), command="add_member")]
        for conversation in sorted(mirror.conversations.values(), key=lambda each: each.id):
            if (member := mirror.member_of(conversation)) and member.task_id:
                title = f"#{member.task_id} {member.task_title}"
                (pinned if conversation.pinned else agents).append(
                    Entry(title, conversation, member, caption=member.name)
                )
            elif member:
                entry = Entry(member.name, conversation, member, caption=mirror.cli_title(member.cli))
                (pinned if conversation.pinned else members).append(entry)
            else:
                (pinned if conversation.pinned else channels).append(Entry(conversation.name, conversation))
        sessions = [Entry(each.name, session=each, caption=self._caption(each)) for each in mirror.sessions.values()]
        return [
            *([Entry(self.tr("Pinned")), *pinned] if pinned else []),
            *channels,
            *members,
            *([Entry(self.tr("On tasks"), command="new_task"), *agents] if agents else []),
            Entry(self.tr("Shell sessions"), command="new_session"),
            *sessions,
        ]

    def _caption(self, session: ShellSession) -> str:
        owner = self.tr("Shared") if session.shared else session.owner or self.tr("No owner")
        doing = " ".join((session.running or "").split()) if session.alive else self.tr("Ended")
        return " · ".join(filter(None, [owner, doing]))

    def _refresh(self) -> None:
        """Updates the rows in place, so that scrolling and hovering are not disturbed."""
        self.blockSignals(True)
        # The arrow keys may rest on a session, which is no conversation.
        resting = self.entries[self.currentRow()].session if self.hasFocus() and self.entries else None
        self.entries = [replace(entry, is_reached=self._mirror.is_reached) for entry in self._list_entries()]
        while self.count() > len(self.entries):
            self.takeItem(self.count() - 1)
        for number, entry in enumerate(self.entries):
            item = self.item(number) if number < self.count() else QListWidgetItem()
            self._describe(item, entry)
            if number == self.count():
                self.addItem(item)
            record = entry.session if resting else entry.conversation
            if record and record.id == (resting.id if resting else self._current) and number != self.currentRow():
                self.setCurrentRow(number)
        self.blockSignals(False)
        self.doItemsLayout()

    def _describe(self, item: QListWidgetItem, entry: Entry) -> None:
        facts = list(filter(None, [entry.caption, entry.status_label, entry.size_label]))
        facts += [self.tr("In a sandbox")] if entry.member and entry.member.sandbox else []
        unread = [self.tr("{count} unread").format(count=entry.unread)] if entry.unread else []
        folder = entry.session.cwd if entry.session else ""
        detail = worded(entry.member.detail) if entry.member else folder
        item.setData(ENTRY_ROLE, entry)
        item.setText(", ".join([entry.title, *facts, *unread]))
        tip = (
            self._actions[entry.command].text()
            if entry.command
            else "\n".join(filter(None, [" · ".join(facts), detail]))
        )
        item.setToolTip(plain_tooltip(tip))
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        item.setFlags(Qt.ItemFlag.NoItemFlags if entry.is_heading else usable)
