"""The buttons and the field with which one question is answered."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QLineEdit, QPushButton, QScrollArea, QSizePolicy, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.widgets.basics import STRETCH, boxed, button, column, label, plain_tooltip, row
from golutra_py.gui.widgets.enter_key import TICKS
from golutra_py.protocol.models import Option, Question
from golutra_py.protocol.phrases import Phrase

MOST_WORDS = 20_000  # characters, as `AnswerQuestion` allows
_VERDICT_WIDTH = 112
_LOWEST_LIST = 64
_ROW_HEIGHT = 34
_AROUND_HINT = 32  # the gap before the field, and its padding


class ChoiceButton(QPushButton):
    """Shows a choice and the number of its key. In a list its words wrap: what the user agrees to is never cut."""

    def __init__(self, option: Option, role: str, *, tag: str = "", in_list: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(option.label)
        self.setAccessibleDescription(" ".join(filter(None, (tag, option.description))))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_role(self, role)
        self.key = label(role="key")
        words = column(label(option.label, "choice", wrap=in_list), spacing=1)
        if option.description:
            words.addWidget(label(option.description, "caption", wrap=True))
        self._row = row(self.key, words, margins=(9, 5, 10, 5), grows=words)
        self.key.setAlignment(Qt.AlignmentFlag.AlignTop if in_list else Qt.AlignmentFlag.AlignVCenter)
        if tag:
            self._row.addWidget(label(tag, "untested"))
        self.setLayout(self._row)
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Ignored if in_list else policy.Fixed, policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(max(self._row.sizeHint().width(), _VERDICT_WIDTH), self._row.minimumSize().height())

    def minimumSizeHint(self) -> QSize:
        return self._row.minimumSize()

    def add_check_mark(self) -> None:
        mark = label(role="check")
        mark.setFixedSize(16, 16)
        self._row.insertWidget(1, mark, alignment=Qt.AlignmentFlag.AlignTop)
        self.setCheckable(True)
        self.setProperty(TICKS, True)
        self.toggled.connect(partial(_show_check, mark))


def _show_check(mark: QLabel, checked: bool) -> None:
    mark.setText("✓" if checked else "")
    set_role(mark, "checked" if checked else "check")


class _List(QScrollArea):
    """Is as high as its rows while there is room, and then scrolls."""

    def __init__(self, rows: list[ChoiceButton]) -> None:
        super().__init__(widgetResizable=True)
        self._rows = boxed(column(*rows, spacing=4))
        self.setWidget(self._rows)
        self._rows.setAutoFillBackground(False)
        set_role(self, "bare")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        # With room for the scroll bar, whose coming would otherwise wrap a line and so make it stay.
        return QSize(200, self._rows.heightForWidth(self.width() - self.verticalScrollBar().sizeHint().width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, min(_LOWEST_LIST, self.sizeHint().height()))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.updateGeometry()
        return super().event(event)


class _Verdicts(QWidget):
    """Shows the two verdicts with the field beside them or, where its hint would be cut, above them."""

    def __init__(self, verdicts: list[QWidget], field: QLineEdit) -> None:
        super().__init__()
        self._field = field
        self._buttons = boxed(row(*verdicts, STRETCH, spacing=6), height=_ROW_HEIGHT)
        self._box = row(self._buttons, field, spacing=6, grows=field)
        field.setFixedHeight(_ROW_HEIGHT)
        self.setLayout(self._box)

    def resizeEvent(self, event: QResizeEvent) -> None:
        hint = self._field.fontMetrics().horizontalAdvance(self._field.placeholderText())
        fits = self._buttons.sizeHint().width() + hint + _AROUND_HINT <= self.width()
        self._box.setDirection(QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.BottomToTop)


class Choices(QObject):
    """Makes a list of choices and, below it, a row that is the same on every card of its kind.

    That row has Allow once, Refuse and the reason; or Approve, Ask for changes and the changes; or an answer in words.

    Signals: chosen(the choices' numbers, words).
    """

    chosen = Signal(list, str)

    def __init__(self, question: Question) -> None:
        super().__init__()
        self._options = options = question.options
        self._multiple = question.multiple
        self._enabled = False
        kind = question.kind.phrase
        self._is_verdict, is_plan = kind in (Phrase.PERMISSION, Phrase.PLAN), kind is Phrase.PLAN
        self._yes = self._first("once") if self._is_verdict else None
        self._no = self._first("refuse", "words") if self._is_verdict else self._first("words")
        self.words = QLineEdit(maxLength=MOST_WORDS)
        self.words.textChanged.connect(self._enable)
        self.words.returnPressed.connect(self._on_words_entered)
        self.buttons = [self._button(number, option, is_plan) for number, option in enumerate(options)]
        self.submit = self.buttons[self._no] if self._no is not None and not self._is_verdict else None
        if self._multiple and self.submit is None:
            self.submit = button(self.tr("Answer"), self._submit, "primary")

        verdicts = [each for each in (self._yes, self._no) if each is not None and self._is_verdict]
        listed = [each for each in range(len(options)) if each not in (self._yes, self._no)]
        self._keys = [self._yes, self._no, *listed] if verdicts else [*listed, self._no]
        for key, number in enumerate(self._keys[:9], 1):
            if number is not None and isinstance(choice := self.buttons[number], ChoiceButton):
                choice.key.setText(str(key))
        self.widgets: list[QWidget] = [_List([self._row(each) for each in listed])] if listed else []
        if footer := self._footer(is_plan):
            self.widgets.append(footer)
        field = [self.words] if self._no is not None else []
        in_list = [self.buttons[each] for each in listed]
        self.tab_order: list[QWidget] = (
            [*(self.buttons[each] for each in verdicts), *field, *in_list]
            if self._is_verdict
            else [*in_list, *field, *filter(None, [self.submit])]
        )

    def set_enabled(self, enabled: bool) -> None:
        self._enabled = enabled
        self._enable()

    def press_key(self, key: int) -> None:
        """Do what a number key stands for. On a choice that lasts it only puts the focus: in a CLI, 3 often is No."""
        number = self._keys[key - 1] if 0 < key <= len(self._keys) else None
        if number is None:
            return
        if self._options[number].effect == "words":
            self.words.setFocus()
        elif self._options[number].effect == "always":
            self.buttons[number].setFocus()
        else:
            self.buttons[number].click()

    def _first(self, *effects: str) -> int | None:
        return next((number for number, option in enumerate(self._options) if option.effect in effects), None)

    def _row(self, number: int) -> ChoiceButton:
        choice = self.buttons[number]
        assert isinstance(choice, ChoiceButton)
        return choice

    def _button(self, number: int, option: Option, is_plan: bool) -> QPushButton:
        if number == self._no and not self._is_verdict:
            return button(self.tr("Answer"), self._submit, "primary")
        if number == self._yes:
            words = self.tr("Approve") if is_plan else self.tr("Allow once")
            choice = ChoiceButton(Option(label=words), "allow", in_list=False)
        elif number == self._no:
            words = self.tr("Ask for changes") if is_plan else self.tr("Refuse")
            choice = ChoiceButton(Option(label=words), "choice", in_list=False)
        elif option.effect == "always":
            choice = ChoiceButton(option, "lasting", tag=self.tr("Stops asking"))
        else:
            choice = ChoiceButton(option, "choice")
        if number in (self._yes, self._no):
            choice.setToolTip(plain_tooltip(option.label))
        if self._multiple:
            choice.add_check_mark()
            choice.toggled.connect(self._enable)
        else:
            choice.clicked.connect(partial(self._choose, number))
        return choice

    def _footer(self, is_plan: bool) -> QWidget | None:
        items: list[QWidget]
        if self.submit:
            hint, items = self.tr("Or answer in your own words"), [self.submit]
        elif self._is_verdict and (self._yes, self._no) != (None, None):
            hint = self.tr("What should change?") if is_plan else self.tr("Why refuse? (optional)")
            items = [self._verdict_or_gap(self._yes), self._verdict_or_gap(self._no)]
        else:
            return None
        self.words.setPlaceholderText(hint)
        self.words.setAccessibleName(hint)
        field = STRETCH if self._no is None else self.words
        if self.submit:
            return boxed(row(field, *items, spacing=6), height=_ROW_HEIGHT)
        return _Verdicts(items, field) if field else boxed(row(*items, STRETCH, spacing=6), height=_ROW_HEIGHT)

    def _verdict_or_gap(self, number: int | None) -> QWidget:
        if number is not None:
            return self.buttons[number]
        gap = QWidget()
        gap.setFixedWidth(_VERDICT_WIDTH)
        return gap

    def _enable(self) -> None:
        """Offer only what can carry the words that were typed, so that none are lost."""
        has_words = bool(self.words.text().strip())
        for option, choice in zip(self._options, self.buttons, strict=True):
            fits = has_words if option.effect == "words" else option.effect == "refuse" or not has_words
            choice.setEnabled(self._enabled and (fits or self._multiple))
        if self.submit:
            self.submit.setEnabled(self._enabled and (has_words or any(each.isChecked() for each in self.buttons)))

    def _on_words_entered(self) -> None:
        if self._no is not None and self.words.text().strip():
            self.buttons[self._no].click()

    def _choose(self, number: int, *_: object) -> None:
        self.chosen.emit([number], self.words.text().strip())

    def _submit(self) -> None:
        words = self.words.text().strip()
        checked = [number for number, choice in enumerate(self.buttons) if choice.isChecked()]
        self.chosen.emit([*checked, self._no] if words else checked, words)
