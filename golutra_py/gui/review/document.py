"""The files of a diff, each read from the engine when it is first needed."""

import asyncio
import base64
import time
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.review.colouring import Colouring, lexer_for
from golutra_py.gui.review.section import SIDES, Section
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.threads import in_thread
from golutra_py.protocol.changes import ChangedFile, Comment, FileDiff, ReadContent, ReadDiff, Side
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId

_READERS = 3
_COLOURING_SLICE_S = 0.003


def tree_order(file: ChangedFile) -> list[tuple[bool, str, str]]:
    """Return a key that sorts files as the tree shows them, with folders first."""
    parts = file.path.split("/")
    return [(depth == len(parts), part.casefold(), part) for depth, part in enumerate(parts, 1)]


class DiffDocument(QObject):
    """Holds a section for each file.

    Signals:
        changed: some rows are new.
        files_changed: files came or went, or their counts, marks or comments changed.
        recoloured: lines have better syntax colours now.
    """

    changed = Signal()
    files_changed = Signal()
    recoloured = Signal()

    def __init__(self, mirror: Mirror, parent: QObject) -> None:
        super().__init__(parent)
        self.mirror = mirror
        self.member_id = MemberId(0)
        self.sections: list[Section] = []
        self.indexes: dict[str, int] = {}  # of the sections, by path
        self.side_by_side = False
        self._in_view: list[Section] = []
        self._reading: set[Section] = set()

    @property
    def files(self) -> list[ChangedFile]:
        return [section.file for section in self.sections]

    def section_of(self, path: str) -> Section | None:
        return self.sections[self.indexes[path]] if path in self.indexes else None

    def clear(self) -> None:
        self._in_view = []
        self._take([])

    async def show(self, member_id: MemberId, files: list[ChangedFile], comments: Sequence[Comment] = ()) -> None:
        """Show these files. New versions of those in view are read first, so that nothing blinks."""
        self.member_id = member_id
        files = sorted(files, key=tree_order)
        sections = [self._section_for(file) for file in files]
        watched = {section.file.path for section in self._in_view}
        await asyncio.gather(*(self._read(each) for each in sections if each.file.path in watched and not each.is_read))
        for section, file in zip(sections, files, strict=True):
            own = [each for each in comments if each.path in (file.path, file.old_path)]
            if (section.file, section.comments, section.side_by_side) != (file, own, self.side_by_side):
                section.folded = file.viewed if file.viewed != section.file.viewed else section.folded
                section.file, section.comments, section.side_by_side = file, own, self.side_by_side
                section.forget_rows()
        self._take(sections)

    def set_side_by_side(self, side_by_side: bool) -> None:
        self.side_by_side = side_by_side
        for section in self.sections:
            section.side_by_side = side_by_side
        self._renew(self.sections)

    def set_folded(self, section: Section, folded: bool) -> None:
        section.folded = folded
        self._renew([section])

    def set_viewed(self, section: Section, viewed: bool) -> None:
        section.file = section.file.model_copy(update={"viewed": viewed})
        self.set_folded(section, viewed)
        self.files_changed.emit()

    def watch(self, in_view: list[Section]) -> None:
        """Have these sections read, in this order, in place of those that were asked for before."""
        self._in_view = in_view
        self._start_readers()

    async def read(self, section: Section) -> None:
        """Read a section now, wherever it is."""
        if not section.is_read:
            await self._read(section)
            self._renew([section])

    def read_again(self, section: Section) -> None:
        section.error = ""
        self._renew([section])

    async def unfold(self, section: Section, old_lines: Iterable[int]) -> None:
        if not await self._text(section, "new"):
            self.mirror.failed.emit(self.tr("This file is too large to show more of it."))
        section.unfolded.update(old_lines)
        self._renew([section])

    async def colour(self, section: Section, side: Side, last_line: int) -> None:
        """Lex the whole file as far as that line, in slices that leave the window free."""
        if side not in section.whole_colourings:
            try:
                section.whole_colourings[side] = Colouring(await self._text(section, side), section.file.path)
            except RefusedError:
                return  # the hunks' own colours stay
        colouring, last_line = section.whole_colourings[side], min(last_line, len(section.texts[side]))
        if colouring.reached >= last_line:
            return
        while colouring.reached < last_line:
            pause_at = time.monotonic() + _COLOURING_SLICE_S
            while colouring.reached < last_line and time.monotonic() < pause_at:
                colouring.line(colouring.reached)
            await asyncio.sleep(0)
        self.recoloured.emit()

    def _section_for(self, file: ChangedFile) -> Section:
        earlier = self.section_of(file.path)
        if earlier and not earlier.error and (earlier.file.old_id, earlier.file.new_id) == (file.old_id, file.new_id):
            return earlier
        section = Section(file, self.side_by_side)
        if earlier and earlier.file.old_id == file.old_id:
            section.unfolded = earlier.unfolded
        return section

    def _take(self, sections: list[Section]) -> None:
        self.sections = sections
        self.indexes = {section.file.path: index for index, section in enumerate(sections)}
        self.changed.emit()
        self.files_changed.emit()
        self._start_readers()

    def _renew(self, sections: list[Section]) -> None:
        for section in sections:
            section.forget_rows()
        self.changed.emit()

    def _next_unread(self) -> Section | None:
        return next((each for each in self._in_view if not each.is_read and each not in self._reading), None)

    def _start_readers(self) -> None:
        while len(self._reading) < _READERS and (section := self._next_unread()):
            self._reading.add(section)
            self.mirror.spawn(self._read_in_turn(section))

    async def _read_in_turn(self, section: Section) -> None:
        try:
            await self.read(section)
        finally:
            self._reading.discard(section)
        self._start_readers()

    async def _read(self, section: Section) -> None:
        file = section.file
        try:
            if section.is_image and not file.too_large:
                section.images = {side: image for side in SIDES if (image := await self._image(section, side))}
            if section.unfolded:
                await self._text(section, "new")
            if file.binary or file.too_large:
                section.diff = FileDiff(hunks=[])
            else:  # a language's lexer takes a while to build, so that is done while the engine works
                reading = self.mirror.call(ReadDiff(member_id=self.member_id, file=file))
                section.diff, _ = await asyncio.gather(reading, in_thread(lexer_for, file.path))
        except RefusedError as error:
            section.error = worded_error(error)

    async def _text(self, section: Section, side: Side) -> list[str]:
        """Return the lines of one side of the file, or none if it is too large."""
        if side not in section.texts and (content_id := section.content_id(side)):
            content = await self.mirror.call(ReadContent(member_id=self.member_id, content_id=content_id))
            section.texts[side] = [] if content.text is None else content.text.split("\n")
        return section.texts.setdefault(side, [])

    async def _image(self, section: Section, side: Side) -> QImage | None:
        if not (content_id := section.content_id(side)):
            return None
        content = await self.mirror.call(ReadContent(member_id=self.member_id, content_id=content_id))
        image = QImage.fromData(base64.b64decode(content.base64 or ""))
        return None if image.isNull() else image
