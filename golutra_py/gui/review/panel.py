"""The review of one member's changes: a scope, the file tree, the diff, and what to do next."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import HEADER_HEIGHT, set_role
from golutra_py.gui.review.commenting import Commenting
from golutra_py.gui.review.follower import Follower
from golutra_py.gui.review.footer import ReviewFooter
from golutra_py.gui.review.scopes import ScopeSelect
from golutra_py.gui.review.scroller import RowPosition
from golutra_py.gui.review.sending import SendDialog
from golutra_py.gui.review.tree import ROW_HEIGHT, FileTree
from golutra_py.gui.review.undoing import Reverting
from golutra_py.gui.review.view import DiffView
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, centered, column, label, row
from golutra_py.gui.widgets.notice_bar import NoticeBar
from golutra_py.protocol.changes import ListComments, Scope

_TREE_BESIDE_FROM = 860  # pixels of the panel's width; in less, the tree lies above the diff
_TREE_WIDTH = 230
_MOST_ROWS_ABOVE = 5


class ReviewPanel(QWidget):
    """Shows a member's changes beside the chat. Signals: close_requested, widen_requested, merge_requested(Member)."""

    close_requested = Signal()
    widen_requested = Signal()
    merge_requested = Signal(object)

    def __init__(self, mirror: Mirror, preferences: Preferences) -> None:
        super().__init__()
        self._mirror = mirror
        self._preferences = preferences
        self._wants_tree: bool | None = None  # None until the user says
        self._file_count = 0  # that the tree was last given room for
        self.view = view = DiffView(mirror)
        self.follower = Follower(mirror, view.document)
        self.notice = NoticeBar("banner", closable=True)
        self.commenting = Commenting(mirror, view)
        self._reverting = Reverting(mirror, view, self.follower, self.notice)
        view.add_command("viewed", view.on_cursor(self._mark_viewed_and_go_on))
        view.add_command("send", lambda: mirror.spawn(self._ask_to_send()))
        view.add_command("reviewed", lambda: mirror.spawn(self._mark_reviewed()))
        view.add_command("tree", self._toggle_tree)
        view.add_command("widen", self.widen_requested.emit)
        view.document.set_side_by_side(preferences.get("review_side_by_side", False))
        self.tree = FileTree(view.document)
        self.scopes = ScopeSelect(mirror)
        self.footer = ReviewFooter(self.follower, view)
        self._build_layout()
        self._join_signals()

    def show_scope(self, scope: Scope) -> None:
        if scope != self.follower.scope:
            self.commenting.save()
            self._reverting.forget()
        self.scopes.show_scope(scope)
        self.follower.follow(scope)

    def stop(self) -> None:
        self.commenting.save()
        self.follower.follow(None)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:  # the user may have edited files elsewhere
            self.follower.read()
        elif event.type() == QEvent.Type.ShortcutOverride and _is_find(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if _is_find(event):
            self.view.find_bar.open()
        elif event.key() != Qt.Key.Key_Escape:
            event.ignore()
        elif self.view.find_bar.isVisible():
            self.view.find_bar.dismiss()
        else:
            self.close_requested.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _build_layout(self) -> None:
        self.title = ElidedLabel("title")
        self.title.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.buttons: dict[str, IconButton] = {}
        for name, icon in (("find", "search"), ("tree", "tree"), ("side_by_side", "split"), ("widen", "widen")):
            self.buttons[name] = IconButton(icon, self.view.commands[name].toolTip())
            self.buttons[name].setCheckable(name in ("tree", "side_by_side"))
            self.buttons[name].clicked.connect(self.view.commands[name].trigger)
        more, close = IconButton("more", self.tr("Review menu")), IconButton("close", self.tr("Close the review (Esc)"))
        more.clicked.connect(lambda: self.view.show_menu(more.mapToGlobal(more.rect().bottomLeft())))
        close.clicked.connect(self.close_requested)
        header = QWidget()
        set_role(header, "header")
        header.setFixedHeight(HEADER_HEIGHT)
        buttons = *self.buttons.values(), more, close
        header.setLayout(row(self.title, 8, self.scopes, 8, STRETCH, *buttons, spacing=2, margins=(14, 0, 8, 0)))

        self._split = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._split.addWidget(self.tree)
        self._split.addWidget(self.view)
        self._split.setStretchFactor(1, 1)
        self.tree.setMinimumSize(140, ROW_HEIGHT + 8)
        self.view.setMinimumSize(300, 120)
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.retry_button = button(self.tr("Try again"), self.follower.read)
        self._blank = QWidget()
        self._blank.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._blank.setLayout(centered(column(self.message, row(STRETCH, self.retry_button, STRETCH), spacing=12), 360))
        self._pages = QStackedWidget()
        self._pages.addWidget(self._blank)
        self._pages.addWidget(self._split)
        layout = column(header, self._pages, self.notice, self.footer, spacing=0)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)

    def take_focus(self) -> None:
        (self._blank if self._pages.currentWidget() is self._blank else self.view).setFocus()

    def _join_signals(self) -> None:
        self.tree.chosen.connect(self.view.show_file)
        self.tree.entered.connect(self.view.setFocus)
        self.tree.viewed_toggled.connect(self._toggle_viewed)
        self.view.viewport.current_file_changed.connect(self.tree.set_current)
        self.view.commands["side_by_side"].triggered.connect(self._on_layout_chosen)
        self.scopes.chosen.connect(self.show_scope)
        self.scopes.newer_turn_came.connect(self._offer_turn)
        self.footer.merge_requested.connect(self.merge_requested)
        self.follower.changed.connect(self._show_state)
        self._mirror.team_changed.connect(self._show_state)

    def _show_state(self) -> None:
        follower, member = self.follower, self.follower.member
        if member is None:
            return
        self.title.set_text(member.name)
        self.view.commands["comment"].setEnabled(member.is_agent)  # a shell would run the message
        self.buttons["side_by_side"].setChecked(self.view.document.side_by_side)
        self.message.setText(follower.error or (self.scopes.empty_text() if follower.loaded else self.tr("Loading…")))
        self.retry_button.setVisible(bool(follower.error))
        page = self._split if self.view.document.sections and not follower.error else self._blank
        if len(self.view.document.sections) != self._file_count:
            self._arrange()
        if page is not self._pages.currentWidget():
            had_focus = self._blank.hasFocus() or self.view.hasFocus()
            self._pages.setCurrentWidget(page)
            self._arrange()
            if had_focus:
                self.take_focus()
            if place := self.view.viewport.cursor_place:
                self.tree.set_current(place.section.file.path)

    def _arrange(self) -> None:
        beside = self.width() >= _TREE_BESIDE_FROM
        self._file_count = len(self.view.document.sections)
        self.tree.set_flat(not beside)
        fits = self._file_count > 1 and (beside or self.height() >= 600)
        self.tree.setVisible(fits if self._wants_tree is None else self._wants_tree)
        self.buttons["tree"].setChecked(not self.tree.isHidden())
        self._split.setOrientation(Qt.Orientation.Horizontal if beside else Qt.Orientation.Vertical)
        size = _TREE_WIDTH if beside else ROW_HEIGHT * min(self._file_count, _MOST_ROWS_ABOVE) + 8
        room = self.width() if beside else self._pages.height()
        self._split.setSizes([size, max(1, room - size - 1)])

    def _offer_turn(self, scope: Scope) -> None:
        if member := self.follower.member:
            text = self.tr("{name} has a newer turn.").format(name=member.name)
            self.notice.show_notice(text, self.tr("Show it"), lambda: self.show_scope(scope))

    def _toggle_tree(self) -> None:
        self._wants_tree = self.tree.isHidden()
        self._arrange()

    def _on_layout_chosen(self) -> None:
        self._preferences.set("review_side_by_side", self.view.document.side_by_side)
        self._show_state()

    def _toggle_viewed(self, path: str) -> None:
        if section := self.view.document.section_of(path):
            self.follower.mark_viewed(section, not section.file.viewed)

    def _mark_viewed_and_go_on(self, place: RowPosition) -> None:
        self._toggle_viewed(place.section.file.path)
        self.view.go_to(self.view.viewport.scroller.place_at(place.file_index))
        later = self.view.document.sections[place.file_index :] if place.section.file.viewed else []
        if unseen := next((each for each in later if not each.file.viewed), None):
            self.view.go_to(self.view.viewport.scroller.place_at(self.view.document.indexes[unseen.file.path]))

    async def _mark_reviewed(self) -> None:
        await self.follower.mark_reviewed()
        self.notice.show_notice(self.tr("Marked as reviewed. “Since my last review” starts here."))

    async def _ask_to_send(self) -> None:
        if saving := self.commenting.save():
            await saving
        if member := self.follower.member:
            comments = await self._mirror.call(ListComments(member_id=member.id))
            if drafts := [comment for comment in comments if not comment.sent]:
                SendDialog(self._mirror, self.window(), self.follower, member, drafts).open()


def _is_find(event: QEvent) -> bool:
    return isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Find)
