"""The place of the chat, which the board takes while it is open."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from golutra_py.gui.board.tasks import Tasks
from golutra_py.gui.chat.pane import ChatPane, has_words
from golutra_py.gui.language.wording import gist
from golutra_py.gui.members.apps import AppCommands
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Control
from golutra_py.gui.widgets.actions import Actions
from golutra_py.protocol.ids import ConversationId, MemberId, TaskId, WorkspaceId
from golutra_py.protocol.models import Conversation, Message
from golutra_py.protocol.tasks import ResumeBoard, Task

if TYPE_CHECKING:
    from golutra_py.gui.board.closed_chat import ClosedChat
    from golutra_py.gui.board.dialog import TaskDialog
    from golutra_py.gui.board.page import BoardPage

_TITLE_FROM_A_MESSAGE = 80  # characters


class BoardArea(QStackedWidget):
    """Opens and closes the board, and holds its commands.

    Signals:
        toggled(is open), workspace_requested(workspace id), review_requested(Scope).
        conversation_requested(conversation id, message id).
    """

    toggled = Signal(bool)
    workspace_requested = Signal(int)
    review_requested = Signal(object)
    conversation_requested = Signal(int, int)

    def __init__(self, mirror: Mirror, actions: Actions, chat: ChatPane, apps: AppCommands, content: QWidget) -> None:
        super().__init__()
        self._mirror, self._actions, self._chat, self._apps = mirror, actions, chat, apps
        self._task_actions: list[QAction] = []
        self._wanted: tuple[WorkspaceId, TaskId] | None = None  # a workspace and a task of it
        self.tasks = Tasks(mirror, self)
        self.page: BoardPage | None = None  # made when first needed
        self.addWidget(content)
        chat.transcript.message_actions.append(self._make_task_action)
        mirror.synced.connect(self._open_wanted, Qt.ConnectionType.QueuedConnection)  # after its chat has opened
        chat.focus_wanted.connect(self.uncover)
        chat.conversation_shown.connect(self.uncover)

    @property
    def is_open(self) -> bool:
        return self.currentWidget() is self.page

    def add_commands(self) -> None:
        self._actions.add("board", self.tr("Show or hide the task board"), self.toggle, "Ctrl+Shift+B")
        self._actions.add("new_task", self.tr("New task…"), self._new_task)
        self._actions.add("task_from_issue", self.tr("New task from an issue…"), self._new_task_from_issue)
        self._actions.add("continue_tasks", self.tr("Continue all held tasks"), self._continue_all)

    def add_task_commands(self) -> None:
        """Add the commands for one task. They are enabled only while the board is open, for a task that they fit."""
        for name, text, keys in (
            ("task_open", self.tr("Open the task"), ""),
            ("task_conversation", self.tr("Go to the task's conversation"), ""),
            ("task_editor", self.tr("Open the task's folder in the editor"), ""),
            ("task_path", self.tr("Copy the path of the task's folder"), ""),
            ("task_edit", self.tr("Edit the task…"), "F2"),
            ("task_budget", self.tr("Budget of the task…"), ""),
            ("task_accept", self.tr("Accept the task"), "Ctrl+Shift+A"),
            ("task_message", self.tr("Edit the commit message and accept the task…"), ""),
            ("task_answer", self.tr("Ask for a change to the task's work…"), ""),
            ("task_take_in", self.tr("Take the member's earlier work into the task"), ""),
            ("task_pr", self.tr("Open the task's pull request, or go on with it"), ""),
            ("task_confirm", self.tr("Read and confirm the task…"), ""),
            ("task_check", self.tr("Check the task again"), ""),
            ("task_stop_check", self.tr("Stop the task's check"), ""),
            ("task_retry", self.tr("Retry the task"), "Ctrl+Shift+R"),
            ("task_earlier", self.tr("Move the task up"), "Ctrl+Up"),
            ("task_later", self.tr("Move the task down"), "Ctrl+Down"),
            ("task_cancel", self.tr("Cancel the task"), "Ctrl+Delete"),
        ):
            self._task_actions.append(self._actions.add(name, text, partial(self._run, name), keys))
        self._enable_commands()

    def open(self) -> "BoardPage":
        if self.page is None:
            from golutra_py.gui.board.page import BoardPage  # it would delay the first paint

            self.page = BoardPage(self._mirror, self.tasks, self._actions, self._apps)
            self.page.close_requested.connect(self._chat.focus_composer)
            self.page.commands_changed.connect(self._enable_commands)
            self.page.closed_chat_requested.connect(self._show_closed_chat)
            self.page.review_requested.connect(self.review_requested)
            self.page.conversation_requested.connect(self.conversation_requested)
            self.addWidget(self.page)
            self.tasks.changed.emit()
        self.tasks.load()  # no event tells of a member's new name or the workspace's new check
        self.setCurrentWidget(self.page)
        self.page.take_focus()
        self._enable_commands()
        self.toggled.emit(True)
        return self.page

    def show_overview(self) -> None:
        self.open().show_overview()

    def go_to(self, workspace_id: WorkspaceId, task_id: TaskId) -> None:
        """Open a task of any workspace."""
        self._wanted = workspace_id, task_id
        if self._mirror.workspace and self._mirror.workspace.id == workspace_id:
            self._open_wanted()
        else:
            self.workspace_requested.emit(workspace_id)

    def show_closed_message(self, chat: Conversation, message: Message, query: str) -> None:
        self._show_closed_chat(chat.id, chat.name).transcript.jump_to(message.id, query)

    def toggle(self) -> None:
        if self.is_open:
            self._chat.focus_composer()
        else:
            self.open()

    def uncover(self) -> None:
        """Show the chat again, if the board is in its place."""
        if self.is_open:
            self.setCurrentIndex(0)
            self._enable_commands()
            self.toggled.emit(False)

    def _show_closed_chat(self, chat_id: ConversationId, name: str) -> "ClosedChat":
        from golutra_py.gui.board.closed_chat import ClosedChat

        dialog = ClosedChat(self._mirror, self.window(), chat_id, name)
        dialog.transcript.file_requested.connect(
            lambda reference, _: self._chat.transcript.file_requested.emit(reference, None)
        )
        dialog.open()
        return dialog

    def _open_wanted(self) -> None:
        wanted, self._wanted = self._wanted, None
        if wanted and self._mirror.workspace and self._mirror.workspace.id == wanted[0]:
            self.open().open_task(wanted[1])

    def _enable_commands(self) -> None:
        offered = self.page.commands() if self.page and self.is_open else {}
        for action in self._task_actions:
            action.setEnabled(action.objectName() in offered)

    def _run(self, name: str) -> None:
        if self.page and (run := self.page.commands().get(name)):
            run()

    def _continue_all(self) -> None:
        if workspace := self._mirror.workspace:
            self._mirror.request(ResumeBoard(workspace_id=workspace.id))

    def _make_task_action(self, message: Message) -> Control | None:
        if not has_words(message):
            return None
        return Control(self.tr("Make a task…"), partial(self._new_task, message.text), "board")

    def _new_task_from_issue(self) -> None:
        self._new_task().issue_button.click()

    def _new_task(self, text: str = "") -> "TaskDialog":
        partner = None if self.is_open else self._chat.member
        return self.new_task_for([partner.id] if partner else [], text)

    def new_task_for(self, member_ids: list[MemberId], text: str = "") -> "TaskDialog":
        from golutra_py.gui.board.dialog import TaskDialog

        self.tasks.load()
        title = next(filter(None, map(gist, text.splitlines())), "")
        if len(title) > _TITLE_FROM_A_MESSAGE:
            title = title[: _TITLE_FROM_A_MESSAGE - 1].rstrip() + "…"
        dialog = TaskDialog(self._mirror, self.tasks, self.window())
        dialog.prefill(title, "" if text.strip() == title else text, member_ids)
        dialog.added.connect(self._on_added)
        dialog.open()
        return dialog

    def _on_added(self, task: Task) -> None:
        if not self.is_open:
            text = self.tr("Task {id} is on the board.").format(id=task.id)
            self._mirror.advised.emit(text, self.tr("Show the board"), self.show_overview)
