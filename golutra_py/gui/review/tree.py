"""The changed files as a tree, with their counts, comments and viewed marks."""

from itertools import groupby
from posixpath import commonpath, dirname

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from golutra_py.gui.appearance.theme import UI_PX, set_role, theme
from golutra_py.gui.review.document import DiffDocument
from golutra_py.gui.review.layout import unsure_mark, write_counts, write_from_the_right, write_unsure_mark
from golutra_py.gui.review.section import Section
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.text import CAPTION, Face
from golutra_py.gui.widgets.basics import plain_tooltip

ROW_HEIGHT = 24

_INDENT = 12
_PATH = Qt.ItemDataRole.UserRole  # a folder's ends in a slash
_MARKS = {
    "added": ("A", "success"),
    "modified": ("M", "warning"),
    "deleted": ("D", "danger"),
    "renamed": ("R", "accent"),
}


class FileTree(QTreeWidget):
    """Lists the changed files.

    Signals: chosen(path), entered: the reader wants to go on in the diff; viewed_toggled(path).
    """

    chosen = Signal(str)
    entered = Signal()
    viewed_toggled = Signal(str)

    def __init__(self, document: DiffDocument) -> None:
        super().__init__()
        self._document = document
        self._is_flat = False
        self._files: dict[str, QTreeWidgetItem] = {}
        self._folders: dict[str, QTreeWidgetItem] = {}
        self.setAccessibleName(self.tr("Changed files"))
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(0)
        self.setExpandsOnDoubleClick(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        set_role(self, "files")
        self.currentItemChanged.connect(self._on_current_changed)
        document.files_changed.connect(self._show_files)

    def set_flat(self, is_flat: bool) -> None:
        """List whole paths without rows for folders, which suits a place that is wide and low."""
        if is_flat != self._is_flat:
            self._is_flat = is_flat
            self._build(list(self._files))
            self._show_files()

    def set_current(self, path: str) -> None:
        if item := self._files.get(path):
            while (folder := item.parent()) and not folder.isExpanded():
                item = folder
            self.blockSignals(True)
            self.setCurrentItem(item)
            self.blockSignals(False)

    def drawRow(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        item, colors = self.itemFromIndex(index), theme().colors
        canvas = Canvas(12 + _INDENT * _depth(item), option.rect.width() - 12)
        if item is self.currentItem():
            area = QRectF(6, 0, option.rect.width() - 12, ROW_HEIGHT)
            canvas.box(area, "selected", "accent" if self.hasFocus() else "", radius=6)
        canvas.y = 2
        if section := self._document.section_of(item.data(0, _PATH)):
            _write_file(canvas, section, with_folder=self._is_flat)
        else:
            canvas.icon("chevron-down" if item.isExpanded() else "chevron-right", "text_muted", canvas.left)
            canvas.caption(canvas.left + 20, item.text(0), Face(UI_PX, 20, "text_muted"))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(option.rect, colors.background)
        painter.translate(0, option.rect.top())
        canvas.paint(painter, 0, ROW_HEIGHT, {})
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (item := self.itemAt(event.position().toPoint())) is None:
            return
        path, mark = item.data(0, _PATH), QRect(8 + _INDENT * _depth(item), 0, 22, self.height())
        if path in self._folders:
            item.setExpanded(not item.isExpanded())
        elif mark.contains(event.position().toPoint()):
            self.viewed_toggled.emit(path)
        else:
            self.chosen.emit(path)
        self.entered.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.currentItem()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        elif event.key() == Qt.Key.Key_Space and item and item.data(0, _PATH) in self._files:
            self.viewed_toggled.emit(item.data(0, _PATH))
        else:
            super().keyPressEvent(event)

    def _on_current_changed(self, item: QTreeWidgetItem | None) -> None:
        if item and item.data(0, _PATH) in self._files:
            self.chosen.emit(item.data(0, _PATH))

    def _show_files(self) -> None:
        if list(self._files) != list(self._document.indexes):
            self._build(list(self._document.indexes))
        for file in self._document.files:
            facts = [file.path.rpartition("/")[2], f"+{file.added} −{file.removed}", self.tr("Viewed") * file.viewed]
            self._files[file.path].setText(
                0, " ".join(filter(None, [*facts, unsure_mark(file)]))
            )  # for a screen reader
        self.viewport().update()

    def _build(self, paths: list[str]) -> None:
        closed = {path for path, item in self._folders.items() if not item.isExpanded()}
        current = item.data(0, _PATH) if (item := self.currentItem()) else ""
        scrolled = self.verticalScrollBar().value()
        self.blockSignals(True)
        self.clear()
        self._files, self._folders = {}, {}
        self.addTopLevelItems(self._items(paths, ""))
        self.expandAll()
        for path in closed & self._folders.keys():
            self._folders[path].setExpanded(False)
        self.blockSignals(False)
        self.set_current(current)
        self.verticalScrollBar().setValue(scrolled)

    def _items(self, paths: list[str], parent: str) -> list[QTreeWidgetItem]:
        """Return the items below a folder. A folder that holds only another shares its row."""
        items = []
        for _, group in groupby(paths, None if self._is_flat else lambda path: path[len(parent) :].partition("/")[:2]):
            inside, item = list(group), QTreeWidgetItem()
            if "/" in inside[0][len(parent) :] and not self._is_flat:
                path = commonpath([dirname(each) for each in inside]) + "/"
                self._folders[path] = item
                item.setText(0, self._folder_label(path, parent))
                item.addChildren(self._items(inside, path))
            else:
                path = inside[0]
                self._files[path] = item
            item.setData(0, _PATH, path)
            item.setToolTip(0, plain_tooltip(path))
            item.setSizeHint(0, QSize(0, ROW_HEIGHT))
            items.append(item)
        return items

    def _folder_label(self, path: str, parent: str) -> str:
        if not parent and path.startswith("../"):
            return self.tr("{folder} (outside the workspace)").format(folder=path[:-1])
        return path[len(parent) : -1]


def _depth(item: QTreeWidgetItem) -> int:
    return _depth(parent) + 1 if (parent := item.parent()) else 0


def _write_file(canvas: Canvas, section: Section, *, with_folder: bool) -> None:
    file = section.file
    letter, color = _MARKS[file.status]
    if file.viewed:
        canvas.icon("check", "accent", canvas.left)
    else:
        canvas.caption(canvas.left + 3, letter, Face(11, 20, color, mono=True))
    write_counts(canvas, file)
    write_unsure_mark(canvas, file)
    if section.comments:
        write_from_the_right(canvas, str(len(section.comments)), CAPTION._replace(color="warning"))
        canvas.icon("chat", "warning", canvas.right - 12)
        canvas.right -= 18
    folder, _, name = file.path.rpartition("/")
    end = canvas.caption(canvas.left + 20, name, Face(UI_PX, 20, "text_muted" if file.viewed else "text"))
    if with_folder:
        canvas.caption(end + 8, folder, CAPTION)
