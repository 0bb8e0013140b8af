"""Shows what a member's set-up or check command prints."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, set_role, theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.terminal.keyboard import TerminalCommand
from golutra_py.gui.terminal.view import TerminalView
from golutra_py.gui.widgets.basics import column
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.merging import command_terminal


class LiveOutput(QWidget):
    """The command's terminal. It takes keys, so that a prompt for a password can be answered."""

    def __init__(self, mirror: Mirror, member_id: MemberId) -> None:
        super().__init__()
        set_role(self, "well")
        self.view = TerminalView(mirror.link.client, command_terminal(member_id))
        self.view.set_terminal_font(theme().mono_family, CAPTION_PX)
        self.view.setAccessibleName(translate("Merging", "Output"))
        self.view.commanded.connect(self._on_command)
        self.setLayout(column(self.view, margins=(3, 3, 3, 3)))

    def _on_command(self, command: TerminalCommand) -> None:
        if command is TerminalCommand.LEAVE:
            self.focusNextChild()


class FinishedOutput(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(translate("Merging", "Output"))
        self.setFont(theme().mono_font(CAPTION_PX))

    def show_output(self, text: str) -> None:
        """Show the text from its end, where a command says what went wrong."""
        if text != self.toPlainText():
            self.setPlainText(text)
            self.moveCursor(self.textCursor().MoveOperation.End)
