"""After an @, offers members and the project's files; after a / at the start, the CLI's own commands."""

import math
import re
import time
from functools import partial
from itertools import islice

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.chat.cli_commands import CliCommands, command_name
from golutra_py.gui.chat.editor import Editor
from golutra_py.gui.chat.files import as_word
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.text import utf16_length
from golutra_py.gui.widgets.basics import column
from golutra_py.gui.widgets.choices import Choice, ChoiceList, matching
from golutra_py.protocol.machine_files import ListProjectFiles
from golutra_py.protocol.mentions import EVERYONE
from golutra_py.protocol.models import Conversation, Member

_TOKEN = re.compile(r"(?<![A-Za-z0-9_\\/@])[@＠]([^\s@]*)$")
_LONGEST_TOKEN = 300
_MOST_FILES = 40
_PATHS_KEEP_S = 10


class Completion(QWidget):
    """Floats over `area`, above the editor. A file is inserted as a plain path, which no CLI rewrites."""

    def __init__(self, mirror: Mirror, editor: Editor, commands: CliCommands, area: QWidget) -> None:
        super().__init__(area)
        self._mirror = mirror
        self._editor = editor
        self._commands = commands
        self._area = area
        self.conversation: Conversation | None = None
        self._listing: ListProjectFiles | None = None
        self._listed_at = 0.0
        self._paths: list[tuple[str, str]] = []  # each in lower case, and as it is
        self._wanted = False
        set_role(self, "popup")
        self.list = ChoiceList(most_height=208)
        self.list.setAccessibleName(self.tr("Completions"))
        self.list.picked.connect(lambda choice: choice.run())
        self.setLayout(column(self.list, margins=(5, 5, 5, 5)))
        commands.changed.connect(self._offer_again)
        editor.typed.connect(self._offer)
        editor.cursorPositionChanged.connect(self.dismiss)
        editor.focus_changed.connect(self.dismiss)
        self.hide()

    def take_key(self, event: QKeyEvent) -> bool:
        if self.isHidden() or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() == Qt.Key.Key_Tab:
            self.list.choices[self.list.currentRow()].run()
        else:
            return self.list.take_key(event)
        return True

    def dismiss(self) -> None:
        self._wanted = False
        self.hide()

    def _token(self) -> re.Match[str] | None:
        cursor = self._editor.textCursor()
        cursor.setPosition(
            max(cursor.block().position(), cursor.position() - _LONGEST_TOKEN), QTextCursor.MoveMode.KeepAnchor
        )
        return _TOKEN.search(cursor.selectedText())

    def _offer(self) -> None:
        token, text, partner = self._token(), self._editor.text(), self._mirror.member_of(self.conversation)
        is_command = bool(text) and command_name(text, partner) == text
        self._wanted = is_command or token is not None
        if is_command and partner:
            choices = self._own_commands(partner, text[1:])
        else:
            choices = self._members(token[1]) + self._files(token[1].lower()) if token else []
        self.list.show_choices(choices)
        self.setVisible(bool(choices))
        corner = self._editor.mapTo(self._area, QPoint(-9, -14))
        height = self.list.height() + 10
        self.setGeometry(corner.x(), corner.y() - height, min(460, self._area.width() - 2 * corner.x()), height)
        self.raise_()

    def _offer_again(self) -> None:
        if self._wanted:
            self._offer()

    def _own_commands(self, partner: Member, typed: str) -> list[Choice]:
        """Return the commands that hold these letters: first the very one, then those that begin with them."""
        typed = typed.lower()
        found = [each for each in self._commands.of(partner) if typed in each.name.lower()]
        found.sort(key=lambda each: (not each.name.lower().startswith(f"/{typed}"), each.name.lower()))
        return [
            Choice(each.name, partial(self._insert_command, each.name), "terminal", " ".join(each.description.split()))
            for each in found
        ]

    def _members(self, typed: str) -> list[Choice]:
        if self.conversation is None or self.conversation.member_id:
            return []
        choices = [
            Choice(member.name, partial(self._insert, f"@{member.name}"), member, self._mirror.cli_title(member.cli))
            for member in self._mirror.members.values()
        ]
        if choices:
            choices.append(Choice(EVERYONE, partial(self._insert, f"@{EVERYONE}"), "person", self.tr("Every agent")))
        return matching(choices, typed)

    def _files(self, typed: str) -> list[Choice]:
        member, workspace = self._mirror.member_of(self.conversation), self._mirror.workspace
        if workspace is None:
            return []
        listing = ListProjectFiles(workspace_id=workspace.id, member_id=member.id if member else None)
        if listing != self._listing:
            self._listing, self._listed_at, self._paths = listing, -math.inf, []
        if time.monotonic() - self._listed_at > _PATHS_KEEP_S:
            self._listed_at = time.monotonic()
            self._mirror.spawn(self._list_files(listing))
        found = [each for each in self._paths if typed in each[0] and (typed or not each[0].startswith("."))]
        found.sort(key=lambda each: not each[0].rstrip("/").rpartition("/")[2].startswith(typed))
        return [
            Choice(
                path,
                partial(self._insert, as_word(path, self._mirror.host)),
                "folder" if path.endswith("/") else "file",
            )
            for _, path in islice(found, _MOST_FILES)
        ]

    async def _list_files(self, listing: ListProjectFiles) -> None:
        paths = await self._mirror.call(listing)
        if listing == self._listing:
            self._paths = [(path.lower(), path) for path in paths]
            self._offer_again()

    def _insert_command(self, name: str) -> None:
        self._editor.selectAll()
        self._editor.insertPlainText(f"{name} ")
        self.dismiss()

    def _insert(self, text: str) -> None:
        if token := self._token():
            cursor = self._editor.textCursor()
            cursor.setPosition(cursor.position() - utf16_length(token[0]), QTextCursor.MoveMode.KeepAnchor)
            cursor.insertText(f"{text} ")
        self.dismiss()
