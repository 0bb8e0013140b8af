"""A page with a list of named things at the left, and the chosen one in full at the right."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QLayout, QListWidget, QListWidgetItem, QPushButton, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, boxed, column, label, row
from golutra_py.gui.widgets.dialogs import FormDialog

_NAME = Qt.ItemDataRole.UserRole
_ENTRY_HEIGHT = 48
_FRAME_HEIGHT = 220  # of the title, the introduction and the buttons, with a margin to the window


class ListPage(FormDialog):
    """A subclass reads its things in `load`, names them with `show_entries`, and shows one in `show_chosen`."""

    def __init__(self, mirror: Mirror, parent: QWidget, title: str, intro: str) -> None:
        super().__init__(mirror, parent, title, intro)
        self._height = min(400, parent.height() - _FRAME_HEIGHT)
        self.entries = QListWidget()
        set_role(self.entries, "files")
        self.entries.setAccessibleName(title)
        self.entries.setFixedWidth(210)
        self.entries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries.currentRowChanged.connect(lambda: self.show_chosen())
        self.notice = label(translate("ListPage", "Loading…"), "vacant", wrap=True)
        self._both = QWidget()
        mirror.synced.connect(self.reload)

    def build_page(self, detail: QLayout, add: QPushButton) -> None:
        self._both.setLayout(row(self.entries, detail, spacing=18, grows=detail))
        body = boxed(column(self.notice, self._both), height=self._height)
        self._both.hide()
        self.build(body, extra=(add,), width=690)
        self.reload()

    @property
    def chosen(self) -> str:
        """The chosen thing's name; empty while there is none."""
        item = self.entries.currentItem()
        return str(item.data(_NAME)) if item else ""

    async def load(self) -> None:
        raise NotImplementedError

    def show_chosen(self) -> None:
        raise NotImplementedError

    def reload(self) -> None:
        async def load_or_say_so() -> None:
            try:
                await self.load()
            except Exception:
                self.notice.setText(translate("ListPage", "The list could not be read."))
                raise

        self.run(load_or_say_so)

    def show_entries(self, captions: dict[str, str], when_empty: str, choose: str = "") -> None:
        """List each name above its caption. The choice stays on its name or, if that is gone, in its place."""
        names, wanted, place = list(captions), choose or self.chosen, max(self.entries.currentRow(), 0)
        was_empty = self._both.isHidden()
        with QSignalBlocker(self.entries):
            self.entries.clear()
            for name, caption in captions.items():
                self._add_entry(name, caption)
            self.entries.setCurrentRow(names.index(wanted) if wanted in names else min(place, len(names) - 1))
        self.notice.setText(when_empty)
        self.notice.setVisible(not names)
        self._both.setVisible(bool(names))
        if names:
            self.show_chosen()
            if was_empty:
                self.entries.setFocus()

    def _add_entry(self, name: str, caption: str) -> None:
        first, second, entry = ElidedLabel("field"), ElidedLabel("caption"), QWidget()
        first.set_text(name)
        second.set_text(caption)
        entry.setLayout(column(STRETCH, first, second, STRETCH, spacing=1, margins=(4, 0, 4, 0)))
        item = QListWidgetItem(self.entries)
        item.setData(_NAME, name)
        item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{name}, {caption}")
        item.setSizeHint(QSize(0, _ENTRY_HEIGHT))
        self.entries.setItemWidget(item, entry)
