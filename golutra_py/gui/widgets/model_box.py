"""The field for a model's name, which offers the models that a CLI or an endpoint lists."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QListView, QStyledItemDelegate
from shiboken6 import isValid

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.state.faults import log_if_unexpected
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import label, show_text
from golutra_py.gui.widgets.fields import Select
from golutra_py.protocol.models import ListedModel
from golutra_py.protocol.requests import ListModels


class ModelBox(Select):
    """Any name can be typed. The list is asked for when the field gets the focus, since that may run the CLI.

    Signals: changed(): the name or the list has changed.
    """

    changed = Signal()

    def __init__(self, mirror: Mirror, source: Callable[[], ListModels], placeholder: str) -> None:
        """`source` says whom to ask now. It may refuse. The owner puts `note` into its layout."""
        super().__init__()
        self._mirror = mirror
        self._source = source
        self._asked: ListModels | None = None
        self._models: dict[str, ListedModel] = {}
        self._opens_when_listed = False
        self.note = label(role="caption", wrap=True)
        self.note.hide()
        self._edit = QLineEdit(placeholderText=placeholder)
        self.setLineEdit(self._edit)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        completer = self.completer()
        assert completer
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        matches = QListView()
        set_role(matches, "choices")
        completer.setPopup(matches)
        matches.setItemDelegate(QStyledItemDelegate(matches))
        self.editTextChanged.connect(self.changed)

    @property
    def name(self) -> str:
        return self.currentText().strip()

    @property
    def listed(self) -> ListedModel | None:
        """What the list says of the model that is named."""
        return self._models.get(self.name) or self._models.get(f"{self.name}:latest")

    def forget(self) -> None:
        """Drop the list, whose source has changed."""
        self._asked, self._opens_when_listed = None, False
        self._show([], "")

    def ask(self, *, takes_only_one: bool = False) -> None:
        """Get the list, unless it is there. With `takes_only_one`, a list of one model fills an empty field."""
        self._mirror.spawn(self._load(takes_only_one))

    async def _load(self, takes_only_one: bool) -> None:
        if not isValid(self):  # its dialog can close at any time
            return
        request = self._asked
        try:
            if (wanted := self._source()) == self._asked:
                return
            request = self._asked = wanted
            self._show([], self.tr("Asking for the models…"))
            models = await self._mirror.call(request)
        except Exception as error:
            log_if_unexpected(error)
            if isValid(self) and self._asked is request:
                self._asked = None
                self._show([], worded_error(error))
        else:
            if isValid(self) and self._asked is request:
                self._show(models, "")
                if takes_only_one and len(models) == 1 and not self.name:
                    self.setEditText(models[0].name)

    def _show(self, models: list[ListedModel], note: str) -> None:
        """Replace the list, and leave what is being typed as it is."""
        edit = self._edit
        text, start, length = edit.text(), edit.selectionStart(), edit.selectionLength()
        cursor = edit.cursorPosition()
        self._models = {one.name: one for one in models}
        self.blockSignals(True)
        self.clear()
        self.addItems(list(self._models))
        self.setCurrentIndex(self.findText(text))
        edit.setText(text)
        edit.setSelection(start if length else cursor, length)
        self.blockSignals(False)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        show_text(self.note, note)
        self.changed.emit()
        if models and self._opens_when_listed and self.hasFocus():
            self.showPopup()

    def showPopup(self) -> None:
        self._opens_when_listed = not self._models
        self.ask()
        super().showPopup()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.ask()
