"""Keeps a diff and its comments in step with a member's folder."""

import asyncio

from PySide6.QtCore import QObject, Signal

from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.review.document import DiffDocument
from golutra_py.gui.review.section import Section
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.changes import Comment, ListChanges, ListComments, MarkReviewed, MarkViewed, Scope
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import CommentsChanged, Event, FolderChanged
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Member


class Follower(QObject):
    """Reads a scope into the document, and again whenever the engine says that the folder or the comments changed.

    Signals: changed, after each reading and when the scope changes.
    """

    changed = Signal()

    def __init__(self, mirror: Mirror, document: DiffDocument) -> None:
        super().__init__(document)
        self._mirror = mirror
        self._document = document
        self.scope: Scope | None = None
        self.loaded = False
        self.error = ""
        self.comments: list[Comment] = []  # all of the member's, also on files that the scope lacks
        self._snapshot = ""
        self._reading: asyncio.Task[None] | None = None
        self._is_stale = False
        mirror.heard.connect(self._on_event)
        mirror.synced.connect(self.read)

    @property
    def member(self) -> Member | None:
        return self._mirror.members.get(self.scope.member_id or MemberId(0)) if self.scope else None

    def follow(self, scope: Scope | None) -> None:
        """Show this scope, which must name its member, or stop following."""
        if scope != self.scope:
            if self._reading:
                self._reading.cancel()
            self.scope, self.loaded, self.error, self.comments, self._reading = scope, False, "", [], None
            self._document.clear()
            self.changed.emit()
        self.read()

    def read(self) -> None:
        self._is_stale = True
        is_there = self.member or (self.scope and self.scope.kind == "attempt")
        if self.scope and is_there and (self._reading is None or self._reading.done()):
            self._reading = self._mirror.spawn(self._read_until_current(self.scope))

    def mark_viewed(self, section: Section, viewed: bool) -> None:
        if self.scope:
            self._document.set_viewed(section, viewed)
            self._mirror.spawn(self._store_mark(MarkViewed(scope=self.scope, file=section.file, viewed=viewed)))

    async def mark_reviewed(self) -> None:
        """Make "since my last review" start at what is on show."""
        if self.member and self._snapshot and self.loaded:
            await self._mirror.call(MarkReviewed(member_id=self.member.id, snapshot=self._snapshot))

    async def _store_mark(self, request: MarkViewed) -> None:
        if was_reading := self._reading is not None and self._reading.cancel():  # it would bring the old mark back
            self._reading = None
        await self._mirror.call(request)
        if was_reading:
            self.read()

    async def _read_until_current(self, scope: Scope) -> None:
        while self._is_stale:
            self._is_stale = False
            try:
                await self._read(scope)
            except RefusedError as error:
                self.error = worded_error(error)
            self.changed.emit()

    async def _read(self, scope: Scope) -> None:
        call, listing = self._mirror.call, ListComments(member_id=scope.member_id or MemberId(0))
        comments: list[Comment] = []
        if scope.kind == "attempt":  # comments are about the work that is in the folder now
            changes = await call(ListChanges(scope=scope))
        else:
            changes, comments = await asyncio.gather(call(ListChanges(scope=scope)), call(listing))
        paths = {comment.path for comment in comments}
        if commented := [file for file in changes.files if paths & {file.path, file.old_path}]:
            comments = await call(listing.model_copy(update={"shown": commented}))  # for their lines in these versions
        await self._document.show(changes.member_id, changes.files, comments)
        self.loaded, self.error, self.comments, self._snapshot = True, "", comments, changes.snapshot

    def _on_event(self, event: Event) -> None:
        if isinstance(event, FolderChanged | CommentsChanged) and self.member and event.member_id == self.member.id:
            self.read()
