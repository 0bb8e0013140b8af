"""The dialog that shows one file, as the engine reads it."""

import asyncio
from collections.abc import Sequence
from pathlib import PurePath

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QComboBox, QDialog, QStackedWidget, QWidget

from golutra_py.gui.chat.copies import find_owner
from golutra_py.gui.chat.viewer.source import SourceView
from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.state.editors import find_editor
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.threads import in_thread
from golutra_py.gui.transcript.highlight import highlight_file
from golutra_py.gui.transcript.links import FileReference
from golutra_py.gui.transcript.pictures import decode_image
from golutra_py.gui.widgets.basics import ElidedLabel, button, column, copy_text, label, row
from golutra_py.gui.widgets.scrim import dim_behind
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import FileContent, Member, Workspace
from golutra_py.protocol.requests import ReadFile

_LARGEST, _BORDER = QSize(1000, 800), QSize(64, 48)


class FileViewer(QDialog):
    """Shows text or an image, and never runs it. It deletes itself when it is closed.

    The copy is that of the first of `owners` who has changed the file, and otherwise the author's.
    """

    def __init__(
        self,
        mirror: Mirror,
        parent: QWidget,
        workspace: Workspace,
        reference: FileReference,
        author_id: MemberId | None,
        owners: Sequence[Member],
    ) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self._workspace = workspace
        self._member_id = author_id
        self._owners = owners
        self._path, self._line = reference
        self.setWindowTitle(reference.path)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(_LARGEST.boundedTo(parent.window().size() - _BORDER))

        self.title, self.note = ElidedLabel("title"), ElidedLabel("caption")
        self.namesakes = QComboBox()
        self.namesakes.setAccessibleName(self.tr("Files of that name"))
        self.namesakes.activated.connect(self._on_namesake_chosen)
        self.source, self.picture, self.state = SourceView(), label(), label(role="muted", wrap=True)
        self.source.setAccessibleName(self.tr("The file's text"))
        self._pages = QStackedWidget()
        for page in (self.state, self.source, self.picture):
            self._pages.addWidget(page)
        for centered in (self.state, self.picture):
            centered.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.editor_button = button(self.tr("Open in editor"), self._open_in_editor)
        copy = button(self.tr("Copy the path"), lambda: copy_text(self._path))
        buttons = row(self.note, copy, self.editor_button, button(self.tr("Close"), self.reject), grows=self.note)
        self.setLayout(column(self.title, self.namesakes, self._pages, buttons, spacing=12, margins=(20, 16, 20, 16)))
        self.namesakes.hide()
        dim_behind(self, parent)
        self._loading = self._start_loading()
        self.finished.connect(lambda: self._loading.cancel())

    def _start_loading(self) -> asyncio.Task[None]:
        self.title.set_text(self._path)
        self._show_state(self.tr("Loading…"))
        return self._mirror.spawn(self._load())

    async def _load(self) -> None:
        owners, self._owners = self._owners, ()  # a namesake is of the same copy
        self._member_id = await find_owner(self._mirror, self._path, owners) or self._member_id
        try:
            content = await self._mirror.call(
                ReadFile(workspace_id=self._workspace.id, member_id=self._member_id, path=self._path)
            )
        except RefusedError as error:
            self._show_state(worded_error(error))
            return
        self._path = content.path
        self.title.set_text(self._short(content.path))
        if content.namesakes:
            for path in (content.path, *content.namesakes):
                self.namesakes.addItem(self._short(path), path)
            self.namesakes.show()
        await (self._show_image if content.image else self._show_text)(content)

    async def _show_image(self, content: FileContent) -> None:
        density = self.devicePixelRatioF()
        image = await in_thread(decode_image, content.image, self._pages.size() * density)
        if image.isNull():
            self._show_state(self.tr("This image cannot be shown."))
            return
        image.setDevicePixelRatio(density)
        self.picture.setPixmap(QPixmap.fromImage(image))
        self._pages.setCurrentWidget(self.picture)

    async def _show_text(self, content: FileContent) -> None:
        self._pages.setCurrentWidget(self.source)
        self.source.show_text(content.text.removesuffix("\n"), self._line)
        self.source.setFocus()
        self.editor_button.setEnabled(True)
        if self._line and self._line > self.source.blockCount():
            self.note.set_text(self.tr("It has no line {line}.").format(line=self._line))
        self.source.set_colors(await in_thread(highlight_file, content.text, PurePath(content.path).name))

    def _show_state(self, text: str) -> None:
        self.state.setText(text)
        self.note.set_text("")
        self.editor_button.setEnabled(False)
        self._pages.setCurrentWidget(self.state)

    def _short(self, path: str) -> str:
        whole = PurePath(path)
        return str(whole.relative_to(self._workspace.path)) if whole.is_relative_to(self._workspace.path) else path

    def _on_namesake_chosen(self) -> None:
        self._path = self.namesakes.currentData()
        self._loading.cancel()
        self._loading = self._start_loading()

    def _open_in_editor(self) -> None:
        try:
            find_editor(self._mirror.host).open(self._path, self.source.line)
        except RefusedError as error:
            self.note.set_text(worded_error(error))
