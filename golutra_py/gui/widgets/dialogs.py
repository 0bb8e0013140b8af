"""Dialogs. None runs a nested event loop, which asyncio cannot share."""

from collections.abc import Awaitable, Callable

from pydantic import ValidationError
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QLayout, QLineEdit, QWidget

from golutra_py.gui.language.wording import translate, worded_error
from golutra_py.gui.state.faults import log_if_unexpected
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, button, column, label, row, show_text
from golutra_py.gui.widgets.scrim import dim_behind
from golutra_py.protocol.errors import describe_invalid

Work = Callable[[], Awaitable[object]]


class FormDialog(QDialog):
    """A title, a body and buttons. It stays open, with the reason, when its work is refused, and deletes itself."""

    def __init__(self, mirror: Mirror, parent: QWidget, title: str, intro: str = "") -> None:
        super().__init__(parent)
        self._mirror = mirror
        self._pending = 0
        self._is_discarded = False
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._heading = column(label(title, "title", wrap=True), spacing=6)
        if intro:
            self._heading.addWidget(label(intro, "muted", wrap=True))
        self.error = label(role="error", wrap=True)
        self.finished.connect(self._delete_if_done)
        dim_behind(self, parent)

    def build(
        self,
        *body: QWidget | QLayout | int,
        action: str = "",
        work: Work | None = None,
        role: str = "primary",
        extra: tuple[QWidget, ...] = (),
        width: int = 380,
    ) -> None:
        """Lay the dialog out. Without `work` its only button is Close. Enter never triggers a `danger` action."""
        leave = translate("Dialog", "Cancel") if work else translate("Dialog", "Close")
        self.cancel_button = button(leave, self.reject)
        buttons = row(*extra, STRETCH, self.cancel_button)
        if work:
            self.action_button = button(action, lambda: self.run(work, then_close=True), role)
            self.action_button.setDefault(role == "primary")
            buttons.addWidget(self.action_button)
        layout = column(self._heading, *body, self.error, 4, buttons, spacing=14, margins=(24, 22, 24, 20))
        self.setLayout(layout)
        self.setFixedWidth(width + 48)
        self.error.hide()

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return handled

    def open(self) -> None:
        self.ensurePolished()
        self._fit()  # before it is placed
        super().open()

    def run(self, work: Work, *, then_close: bool = False) -> None:
        """Start the work, unless the dialog is about to be deleted: until then it still hears signals."""
        if not (self._is_discarded or (then_close and self._pending)):
            self._pending += 1
            self._mirror.spawn(self._try(work, then_close))

    def show_error(self, text: str) -> None:
        show_text(self.error, text)

    def _fit(self) -> None:
        if layout := self.layout():
            layout.activate()
            self.setFixedHeight(layout.totalHeightForWidth(self.width()))

    async def _try(self, work: Work, then_close: bool) -> None:
        self.show_error("")
        try:
            await work()
        except ValidationError as error:
            self._show_failure(describe_invalid(error))
        except Exception as error:
            log_if_unexpected(error)
            self._show_failure(worded_error(error))
        else:
            if then_close:
                self.accept()
        finally:
            self._pending -= 1
            self._delete_if_done()

    def _show_failure(self, reason: str) -> None:
        if self.isVisible():
            self.show_error(reason)
        else:
            self._mirror.failed.emit(reason)

    def _delete_if_done(self) -> None:
        if not self._pending and not self.isVisible():
            self._is_discarded = True
            self.deleteLater()


def confirm(mirror: Mirror, parent: QWidget, question: str, consequence: str, action: str, work: Work) -> None:
    dialog = FormDialog(mirror, parent, question, consequence)
    dialog.build(action=action, work=work, role="danger")
    dialog.open()


def ask_name(
    mirror: Mirror, parent: QWidget, title: str, name: str, action: str, work: Callable[[str], Awaitable[object]]
) -> None:
    dialog, edit = FormDialog(mirror, parent, title), QLineEdit(name)
    edit.setAccessibleName(translate("Dialog", "Name"))
    edit.setPlaceholderText(edit.accessibleName())
    edit.selectAll()
    dialog.build(edit, action=action, work=lambda: work(edit.text().strip()), width=340)
    edit.textChanged.connect(lambda text: dialog.action_button.setEnabled(bool(text.strip())))
    dialog.action_button.setEnabled(bool(name))
    dialog.open()
