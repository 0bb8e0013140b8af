"""Uploads dropped files and pasted images to the engine's machine, and shows how far that is."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, Signal
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QWidget

from golutra_py.gui.language.wording import translate, worded_error
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.threads import in_thread
from golutra_py.gui.widgets.basics import ElidedLabel, button, row
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import ConversationId
from golutra_py.protocol.machine_files import ATTACHMENT_MB, PIECE_BYTES, CreateAttachment, WriteAttachment


class Uploads(QWidget):
    """Copies attachments to the engine's machine.

    Signals: attached(conversation id, path); refused(conversation id, reason); changed: `is_busy` may have.
    """

    attached = Signal(int, str)
    refused = Signal(int, str)
    changed = Signal()

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._tasks: dict[asyncio.Task[None], int] = {}  # each with its conversation's id
        self._turn = asyncio.Lock()
        self.progress = ElidedLabel("caption")
        self.cancel_button = button(self.tr("Cancel"), self._cancel, "link")
        self.setLayout(row(self.progress, self.cancel_button, margins=(14, 0, 8, 0), grows=self.progress))
        self.hide()

    def is_busy(self, conversation_id: ConversationId) -> bool:
        return conversation_id in self._tasks.values()

    def add(self, conversation_id: ConversationId, attachments: list[Path | QImage], workspace: str) -> None:
        task = self._mirror.spawn(self._attach_all(conversation_id, attachments, workspace))
        self._tasks[task] = conversation_id
        task.add_done_callback(self._on_done)
        self.changed.emit()

    async def _attach_all(
        self, conversation_id: ConversationId, attachments: list[Path | QImage], workspace: str
    ) -> None:
        async with self._turn:
            for attachment in attachments:
                try:
                    self.attached.emit(conversation_id, await self._attach(attachment, workspace))
                except (RefusedError, OSError) as error:
                    reason = str(error) if isinstance(error, OSError) else worded_error(error)
                    self.refused.emit(
                        conversation_id, self.tr("It could not be attached: {reason}").format(reason=reason)
                    )

    async def _attach(self, attachment: Path | QImage, workspace: str) -> str:
        """Return a path that members can read."""
        if isinstance(attachment, QImage):
            return await self._upload("image.png", await in_thread(_as_png, attachment))
        if self._mirror.host is None and await in_thread(_stays_a_path, attachment, Path(workspace)):
            return str(attachment)
        name = attachment.name.encode(errors="replace").decode()  # a file's name may be no valid text
        return await self._upload(name, await in_thread(_read, attachment))

    async def _upload(self, name: str, content: bytes) -> str:
        attachment = await self._mirror.call(CreateAttachment(name=name, size=len(content)))
        for offset in range(0, len(content), PIECE_BYTES):
            text = self.tr("Uploading {name}… {percent}%")
            self.progress.set_text(text.format(name=name, percent=100 * offset // len(content)))
            if len(content) > PIECE_BYTES:  # a small one would only make the chat jump
                self.show()
            piece = content[offset : offset + PIECE_BYTES]
            await self._mirror.call(WriteAttachment(id=attachment.id, offset=offset, piece=piece))
        return attachment.path

    def _cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _on_done(self, task: asyncio.Task[None]) -> None:
        del self._tasks[task]
        if not self._tasks:
            self.hide()
        self.changed.emit()


def _stays_a_path(path: Path, workspace: Path) -> bool:
    return path.resolve().is_relative_to(workspace.resolve()) or path.is_dir()


def _read(path: Path) -> bytes:
    if path.stat().st_size > ATTACHMENT_MB * 2**20 or not path.is_file():
        problem = translate("Uploads", "{name} is not an ordinary file of up to {size} MB.")
        raise RefusedError(problem.format(name=path.name, size=ATTACHMENT_MB))
    return path.read_bytes()


def _as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QImageWriter(buffer, b"png")
    if not writer.write(image):
        raise RefusedError(writer.errorString())
    return bytes(buffer.data().data())
