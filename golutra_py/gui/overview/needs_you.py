"""Needs you: all that waits for the user, in every workspace and on every machine."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.overview.entry import EntryRow
from golutra_py.gui.state.attention import Target
from golutra_py.gui.state.machines import Machines
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, column, label, show_text
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import scrolling
from golutra_py.protocol.attention import AttentionEntry

_AGES_MS = 30_000
_FRAME_WIDTH, _FRAME_HEIGHT = 110, 180  # of the title and the buttons, with a margin to the window


class NeedsYouPage(FormDialog):
    """Keeps its order while it is open: a new entry comes last, and one with typed words stays when it has gone."""

    def __init__(self, machines: Machines, parent: QWidget) -> None:
        super().__init__(machines.local, parent, translate("NeedsYouPage", "Needs you"))
        self._machines = machines
        self.rows: dict[tuple[str | None, str], EntryRow] = {}  # by host and key
        self.notice = label(self.tr("Nobody is waiting for you."), "vacant", wrap=True)
        self.unreached = label(role="muted", wrap=True)
        self._list = column(spacing=8)
        content = column(self.unreached, self.notice, self._list, STRETCH, margins=(0, 0, 4, 0))
        body = scrolling(content, min(620, parent.window().height() - _FRAME_HEIGHT))
        self.build(body, width=min(720, parent.window().width() - _FRAME_WIDTH))
        ages = QTimer(self, interval=_AGES_MS)
        ages.timeout.connect(self._show)
        ages.start()
        machines.waiting_changed.connect(self._show)
        for machine in machines.by_host.values():
            machine.mirror.failed.connect(self.show_error)  # its banner is behind this page, or on another
        self._show()
        next((each.open_button for each in self.rows.values()), self.cancel_button).setFocus()

    def _show(self) -> None:
        attentions, before = self._machines.attentions(), set(self.rows)
        waiting = {
            (mirror.host, key): (mirror, entry)
            for mirror, attention in attentions.items()
            for key, entry in attention.entries.items()
        }
        for key in self.rows.keys() - waiting.keys():
            if self.rows[key].has_words:
                self.rows[key].show_gone()
            else:
                self._remove(self.rows.pop(key))
        for key, (mirror, entry) in sorted(waiting.items(), key=lambda each: _rank(each[1][1])):
            if key not in self.rows:
                self.rows[key] = self._add(mirror, entry)
            self.rows[key].show_entry(entry)
        if before - self.rows.keys():
            for each in self.rows.values():  # a shorter list may scroll, which moves even those above
                each.unsettle()
        self.notice.setVisible(not self.rows)
        hosts = [host for host, each in self._machines.by_host.items() if host and each.mirror not in attentions]
        text = self.tr("Not listed, since it cannot be reached: {hosts}").format(hosts=", ".join(hosts))
        show_text(self.unreached, text if hosts else "")

    def _add(self, mirror: Mirror, entry: AttentionEntry) -> EntryRow:
        added = EntryRow(mirror, entry)
        added.opened.connect(self._go_to)
        added.answered.connect(self._on_answered)
        self._list.addWidget(added)
        return added

    def _remove(self, gone: EntryRow) -> None:
        if (focused := QApplication.focusWidget()) and gone.isAncestorOf(focused):
            index = self._list.indexOf(gone)
            neighbour = self._list.itemAt(index + 1) or self._list.itemAt(index - 1)
            ((neighbour and neighbour.widget()) or self.cancel_button).setFocus()
        self._list.removeWidget(gone)
        gone.hide()
        gone.deleteLater()

    def _on_answered(self) -> None:
        self.show_error("")
        self._show()

    def _go_to(self, target: Target) -> None:
        self.accept()
        self._machines.go_to(target)


def _rank(entry: AttentionEntry) -> tuple[bool, float]:
    """Return an entry's place in the engine's order, so that several machines' lists make one."""
    return entry.kind == "task", entry.since.timestamp()
