"""What an attempt's member said last."""

import asyncio

from PySide6.QtCore import Signal

from golutra_py.gui.board.reading import Reading
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.pictures import Thumbnails, write_images
from golutra_py.protocol.ids import AttemptId, MemberId
from golutra_py.protocol.merging import Flag
from golutra_py.protocol.tasks import Attempt, GetTask, Task

_MARGIN = 8
_SHARE_OF_THE_WINDOW = 5  # it takes at most a fifth, and leaves the rest to the diff


class LastWords(Reading):
    """Shows the words above the attempt's changes, and hides while there are none or the member is still at work.

    Signals: file_requested(FileReference).
    """

    file_requested = Signal(object)

    def __init__(self, mirror: Mirror) -> None:
        super().__init__(translate("LastWords", "The agent's last words"), _MARGIN)
        self._mirror = mirror
        self._attempt: Attempt | None = None
        self._loading: asyncio.Task[None] | None = None
        self._thumbnails = Thumbnails(mirror)
        self._thumbnails.loaded.connect(self._lay_out)
        self._occasion: tuple[AttemptId, float | None] | None = None  # of the words on show
        self._author_id: MemberId | None = None
        self.hide()

    def show_attempt(self, task: Task, attempt: Attempt | None) -> None:
        if attempt and (attempt.is_under_way or Flag(kind="empty") in attempt.flags):  # its findings have the words
            attempt = None
        if attempt != self._attempt:
            if self._loading:
                self._loading.cancel()
            if not (attempt and self._attempt and attempt.id == self._attempt.id):
                self.hide()
            self._attempt = attempt
            self._loading = self._mirror.spawn(self._load(task, attempt.id)) if attempt else None

    async def _load(self, task: Task, attempt_id: AttemptId) -> None:
        attempts = (await self._mirror.call(GetTask(task_id=task.id))).attempts
        if attempt := next((each for each in attempts if each.id == attempt_id), None):
            self._occasion = attempt.id, attempt.seconds
            self._author_id = attempt.member_id if attempt.member_id in self._mirror.members else None
        self.show_source(attempt.last_words if attempt else "")
        self.setVisible(bool(self.source))

    def _write(self, canvas: Canvas) -> None:
        super()._write(canvas)
        images = self._thumbnails.of_words(self._occasion, self._author_id, self.source)
        write_images(canvas, images, self.file_requested.emit)
        self.setFixedHeight(min(int(canvas.y) + _MARGIN, self.window().height() // _SHARE_OF_THE_WINDOW))
