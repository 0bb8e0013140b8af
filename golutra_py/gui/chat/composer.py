"""Where messages are written."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QSizePolicy, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.chat.cli_commands import CliCommands, command_name
from golutra_py.gui.chat.completion import Completion
from golutra_py.gui.chat.editor import Editor
from golutra_py.gui.chat.files import as_word
from golutra_py.gui.chat.uploads import Uploads
from golutra_py.gui.chat.waiting import WaitingMessages
from golutra_py.gui.state.drafts import Drafts
from golutra_py.gui.state.history import History
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import ElidedLabel, boxed, button, column, label, row, show_text
from golutra_py.gui.widgets.file_dialogs import choose_file
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import ConversationId, MemberId
from golutra_py.protocol.mentions import EVERYONE, recipients
from golutra_py.protocol.models import Conversation, Member, Message
from golutra_py.protocol.requests import FindFirstLead


class Composer(QWidget):
    """The box in which a message is written and sent. Signals: sent.

    Up in the empty box calls `edit_last`. If that declines, and always with Ctrl, it recalls earlier messages.
    """

    sent = Signal()

    def __init__(
        self, mirror: Mirror, drafts: Drafts, history: History, edit_last: Callable[[], bool], pane: QWidget
    ) -> None:
        super().__init__()
        self._mirror = mirror
        self._drafts = drafts
        self._history = history
        self._edit_last = edit_last
        self._conversation_id = ConversationId(0)
        self._notes: dict[int, str] = {}  # what went wrong, by conversation id
        self._recalled: tuple[int, str] | None = None  # how many messages back, and that text

        self._commands = CliCommands(mirror)
        self._is_listed_command = False  # the text begins with one of the CLI's own commands, so Enter runs it
        self._first_lead_id: MemberId | None = None  # whom the next message makes this channel's lead
        self._lead_asked_for: object = None  # how things stood when the engine was last asked that

        self.editor = Editor(self._take_key)
        self.completion = Completion(mirror, self.editor, self._commands, pane)
        self.recipients = ElidedLabel("caption")
        self.recipients.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.command_button = button(self.tr("Run as its own command"), self.send_command, "link")
        self.command_button.setToolTip(self.tr("Enter sends this as words. This types it into the CLI as it is."))
        self.words_button = button(self.tr("Send as words"), partial(self._send, command=False), "link")
        self._attach_button = IconButton("attach", self.tr("Attach a file"))
        self._send_button = IconButton("send", self.tr("Send (Enter). Shift+Enter starts a new line."))
        self._send_button.setAccessibleName(self.tr("Send"))
        self._send_button.filled = True
        buttons = self.command_button, self.words_button, self._attach_button, self._send_button
        footer = row(5, self.recipients, *buttons, spacing=4, grows=self.recipients)
        self._frame = boxed(column(self.editor, footer, spacing=0, margins=(9, 6, 7, 7)), "composer")
        self.error = label(role="error", wrap=True)
        self.error.hide()
        self.waiting, self.uploads = WaitingMessages(mirror, drafts), Uploads(mirror)
        self.setLayout(column(self.waiting, self.error, self.uploads, self._frame, spacing=6))
        self.setFocusProxy(self.editor)

        self.editor.textChanged.connect(self._on_text_changed)
        self.editor.submitted.connect(self._submit)
        self.editor.attached.connect(self.attach)
        self.editor.focus_changed.connect(self._on_focus_changed)
        self._attach_button.clicked.connect(self._choose_attachment)
        self._send_button.clicked.connect(self._submit)
        drafts.returned.connect(self._on_returned)
        self.uploads.attached.connect(self._on_attached)
        self.uploads.refused.connect(self._show_note)
        self.uploads.changed.connect(self._describe)
        for signal in (mirror.team_changed, history.changed, history.reloaded, self._commands.changed):
            signal.connect(self._describe)

    def show_conversation(self, conversation: Conversation) -> None:
        self._conversation_id = conversation.id
        self._recalled = None
        self.completion.conversation = conversation
        self.waiting.show_conversation(conversation.id)
        self._show_draft()
        self._describe()

    def send_command(self) -> None:
        if self.command_button.isVisible() or self._is_listed_command:
            self._send(command=True)

    def quote(self, message: Message) -> None:
        """Mentions in the quote are escaped, so that they call nobody."""
        names = "|".join(map(re.escape, [EVERYONE, *(member.name for member in self._mirror.members.values())]))
        text = re.sub(rf"(?i)(?<![A-Za-z0-9_\\])(?=[@＠](?:{names}))", r"\\", message.text)
        quoted = "\n".join(f"> {line}".rstrip() for line in [f"{message.author}:", *text.splitlines()])
        self.editor.moveCursor(QTextCursor.MoveOperation.End)
        self.editor.insertPlainText("\n\n" * bool(self.editor.text()) + quoted + "\n\n")
        self.editor.ensureCursorVisible()
        self.editor.setFocus()

    def attach(self, attachments: list[Path | QImage]) -> None:
        if self._mirror.workspace:
            self._show_note(self._conversation_id, "")
            self.uploads.add(self._conversation_id, attachments, self._mirror.workspace.path)
            self.editor.setFocus()

    def _on_attached(self, conversation_id: ConversationId, path: str) -> None:
        word = as_word(path, self._mirror.host)
        gap = " " * bool(self._drafts.text(conversation_id)[-1:].strip())
        if conversation_id == self._conversation_id:
            self.editor.insertPlainText(f"{gap if self.editor.textCursor().atEnd() else ' '}{word} ")
        else:
            self._drafts.edit(conversation_id, f"{self._drafts.text(conversation_id)}{gap}{word} ")

    def _choose_attachment(self) -> None:
        choose_file(self, self.tr("Attach a file"), Path.home(), "", lambda path: self.attach([Path(path)]))

    def _take_key(self, event: QKeyEvent) -> bool:
        if self.completion.take_key(event):
            return True
        held, is_up = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier, event.key() == Qt.Key.Key_Up
        if not (is_up or event.key() == Qt.Key.Key_Down) or held & ~Qt.KeyboardModifier.ControlModifier:
            return False
        return (is_up and not held and not self.editor.text() and self._edit_last()) or self._recall(is_up)

    def _recall(self, older: bool) -> bool:
        """Bring an earlier message into the box.

        Only from an empty box, or from a recalled message that was left as it is.
        """
        steps, text = self._recalled or (0, "")
        if self.editor.text() != text:
            steps = 0
        if self.editor.text() not in (text, "") or not self.editor.textCursor().atEnd():
            return False
        own = [each.text for each in reversed(self._history.messages) if each.author_kind == "user"]
        texts = ["", *dict.fromkeys(own)]
        steps = max(0, min(steps + (1 if older else -1), len(texts) - 1))
        self._recalled = steps, texts[steps]
        self.editor.set_text(texts[steps])
        return True

    def _describe(self) -> None:
        """Says who would get the message as it stands."""
        if (conversation := self._mirror.conversations.get(self._conversation_id)) is None:
            return
        text, partner = self.editor.text(), self._mirror.member_of(conversation)
        if (placeholder := self.tr("Message {name}").format(name=conversation.name)) != self.editor.accessibleName():
            self.editor.setPlaceholderText(placeholder)
            self.editor.setAccessibleName(placeholder)
        self._ask_for_first_lead(conversation)
        conversation = conversation.model_copy(update={"lead_id": conversation.lead_id or self._first_lead_id})
        name = command_name(text, partner)
        self._is_listed_command = bool(partner and name and name in (each.name for each in self._commands.of(partner)))
        members = recipients(
            text if "@" in text or "＠" in text else "", conversation, list(self._mirror.members.values())
        )
        names = ", ".join(map(self._recipient, members))
        if self._is_listed_command:
            self.recipients.set_text(self.tr("Runs {command} in the CLI of {names}").format(command=name, names=names))
        elif members:
            self.recipients.set_text(self.tr("To {names}").format(names=names))
        elif self._mirror.members:
            self.recipients.set_text(self.tr("To nobody. Type @ to pick a member."))
        else:
            self.recipients.set_text(self.tr("To nobody. Add a member first."))
        self.editor.setAccessibleDescription(self.recipients.text())
        self.command_button.setVisible(bool(name) and not self._is_listed_command)
        self.words_button.setVisible(self._is_listed_command)
        self._send_button.setEnabled(bool(text.strip()) and not self.uploads.is_busy(self._conversation_id))

    def _ask_for_first_lead(self, conversation: Conversation) -> None:
        roles = {member.id: member.spec.role for member in self._mirror.members.values()}
        standing = conversation.id, conversation.lead_id, roles, [each.id for each in self._history.messages[-1:]]

        async def ask() -> None:
            with suppress(RefusedError):  # the channel or the link may have gone
                lead_id = await self._mirror.call(FindFirstLead(conversation_id=conversation.id))
                if standing == self._lead_asked_for:
                    self._first_lead_id = lead_id
                    self._describe()

        if standing != self._lead_asked_for:
            self._lead_asked_for, self._first_lead_id = standing, None
            if not (conversation.member_id or conversation.lead_id):
                self._mirror.spawn(ask())

    def _recipient(self, member: Member) -> str:
        if member.dnd:
            return self.tr("{name} (skipped: do not disturb)").format(name=member.name)
        if member.id == self._first_lead_id:
            return self.tr("{name} (becomes this channel's lead)").format(name=member.name)
        return member.name if member.is_agent else self.tr("{name} (runs it as a command)").format(name=member.name)

    def _show_draft(self) -> None:
        self.editor.set_text(self._drafts.text(self._conversation_id))
        self._show_note(self._conversation_id, self._notes.get(self._conversation_id, ""))

    def _show_note(self, conversation_id: ConversationId, note: str) -> None:
        self._notes[conversation_id] = note
        if conversation_id == self._conversation_id:
            show_text(self.error, note)

    def _submit(self) -> None:
        self._send(command=self._is_listed_command)

    def _send(self, *, command: bool) -> None:
        if self._conversation_id and self.editor.text().strip() and not self.uploads.is_busy(self._conversation_id):
            self._notes.pop(self._conversation_id, None)
            self._drafts.send(self._conversation_id, command=command)
            self._show_draft()
            self.editor.setFocus()
            self.sent.emit()

    def _on_text_changed(self) -> None:
        self._describe()
        if self._conversation_id:
            self._drafts.edit(self._conversation_id, self.editor.text())

    def _on_focus_changed(self) -> None:
        self._frame.setProperty("focused", self.editor.hasFocus())
        self._frame.style().polish(self._frame)
        self._frame.update()

    def _on_returned(self, conversation_id: ConversationId, note: str) -> None:
        self._notes[conversation_id] = note
        if conversation_id == self._conversation_id:
            self._show_draft()
            self.editor.setFocus()
