"""The agent CLIs: which were found, and how to install the others."""

from PySide6.QtCore import QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QPaintEvent, QPen
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    clear_layout,
    column,
    copy_text,
    label,
    plain_tooltip,
    row,
    smooth_painter,
)
from golutra_py.protocol.models import CliInfo

_ROW_HEIGHT = 38
_TITLE_WIDTH = 104


def found_agents(clis: list[CliInfo]) -> list[CliInfo]:
    """Return the agent CLIs that are installed. One that needs no installing, such as the shell, is no agent."""
    return [cli for cli in clis if cli.path and cli.install]


def no_agent_installed(clis: list[CliInfo]) -> bool:
    """Return whether the search has ended and found none."""
    return bool(clis) and not found_agents(clis)


class CliChoice(QRadioButton):
    def __init__(self, cli: CliInfo) -> None:
        super().__init__()
        self.cli = cli
        self.setFixedHeight(_ROW_HEIGHT)
        self.setAccessibleName(cli.title)
        self.setToolTip(plain_tooltip(cli.path or ""))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        title = ElidedLabel("field")
        title.set_text(cli.title if cli.is_agent else self.tr("Shell"))
        title.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        if not cli.is_agent:
            mark = label(self.tr("No agent needed"), "caption")
        else:
            mark = label(self.tr("Found"), "found") if cli.tested_version else label(self.tr("Untested"), "untested")
        self.setAccessibleDescription(mark.text())
        self.setLayout(row(title, STRETCH, mark, margins=(38, 0, 14, 0)))

    def hitButton(self, position: QPoint) -> bool:
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme().colors
        with smooth_painter(self) as painter:
            painter.setPen(QPen(colors.accent if self.isChecked() else colors.border, 2 if self.hasFocus() else 1))
            painter.setBrush(colors.hover if self.underMouse() else colors.raised)
            inset = painter.pen().widthF() / 2
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), 8, 8)
            ring = QRectF(13, self.height() / 2 - 7, 14, 14)
            painter.setPen(QPen(colors.accent if self.isChecked() else colors.border_strong, 1.4))
            painter.drawEllipse(ring)
            if self.isChecked():
                painter.setBrush(colors.accent)
                painter.drawEllipse(ring.adjusted(4, 4, -4, -4))


class InstallHint(QWidget):
    def __init__(self, cli: CliInfo, stacked: bool) -> None:
        super().__init__()
        title = label(cli.title)
        title.setMinimumWidth(_TITLE_WIDTH)
        command = ElidedLabel("muted")
        command.setFont(theme().mono_font(CAPTION_PX))
        command.set_text(cli.install)
        self._command = cli.install
        self._copy = IconButton("copy", self.tr("Copy the command that installs {cli}").format(cli=cli.title))
        self._copy.clicked.connect(self._on_copy_clicked)
        if stacked:
            self.setLayout(row(column(title, command, spacing=1), self._copy, margins=(0, 4, 0, 4)))
        else:
            self.setLayout(row(title, command, STRETCH, self._copy))

    def _on_copy_clicked(self) -> None:
        copy_text(self._command)
        self._copy.set_icon("check", self._copy.toolTip())


class InstallHints(QWidget):
    """Hidden when nothing is missing."""

    def __init__(self, *, stacked: bool = False) -> None:
        super().__init__()
        self._stacked = stacked
        self._rows = column(spacing=0)
        self.setLayout(self._rows)

    def show_clis(self, clis: list[CliInfo]) -> None:
        clear_layout(self._rows)
        for cli in clis:
            if not cli.path and cli.install:
                hint = InstallHint(cli, self._stacked)
                self._rows.addWidget(hint)
                hint.show()
        self.setVisible(self._rows.count() > 0)


class CliChooser(QWidget):
    """Offers the CLIs for a new member. Signals: chosen(CliInfo)."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self._group.buttonToggled.connect(self._on_toggled)
        self._rows = column(spacing=6)
        self.setLayout(self._rows)
        self.name = ""

    def show_clis(self, clis: list[CliInfo]) -> None:
        for stale in self._group.buttons():
            self._group.removeButton(stale)
        clear_layout(self._rows)
        choices = [CliChoice(cli) for cli in clis if cli.path]
        for choice in choices:
            self._group.addButton(choice)
            self._rows.addWidget(choice)
            choice.show()  # now, so that the dialog can be measured
        if choices:
            next((each for each in choices if each.cli.name == self.name), choices[0]).setChecked(True)

    def _on_toggled(self, choice: CliChoice, checked: bool) -> None:
        if checked:
            self.name = choice.cli.name
            self.chosen.emit(choice.cli)
