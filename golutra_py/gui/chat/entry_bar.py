"""The bar above the composer for what waits for the user without a dialog: a limit, a sign-in or a reply's question."""

from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.chat.entry_actions import WAYS_ON, EntryActions
from golutra_py.gui.language.wording import sentence_and_detail
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import column, label, row, show_text
from golutra_py.protocol.attention import AttentionEntry

KINDS = ("limit", "sign_in", "question")  # which a terminal does not help with, unless it has a dialog


class EntryBar(QWidget):
    """A question is only a quiet line, since the reply is above it and the composer below."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self.title, self.reason = label(wrap=True), label(role="warning", wrap=True)
        self.choices, self.dismissal = EntryActions(mirror, *WAYS_ON), EntryActions(mirror, "dismiss")
        words = column(self.title, self.reason, spacing=1)
        self.setLayout(column(row(words, self.dismissal, grows=words), self.choices))
        self.hide()

    def show_entries(self, entries: list[AttentionEntry]) -> None:
        """Show the first of them, and a question last."""
        entry = min(entries, key=lambda each: each.kind == "question", default=None)
        if entry is None or entry.member is None:
            self.hide()
            return
        is_quiet = entry.kind == "question"
        title = self.tr("{name} waits for your answer.") if is_quiet else self.tr("{name} needs you")
        self.title.setText(title.format(name=entry.member.name))
        self.setAccessibleName(self.title.text())
        show_text(self.reason, "" if is_quiet else sentence_and_detail(entry.text)[0])
        set_role(self.title, "caption" if is_quiet else "field")
        set_role(self, "" if is_quiet else "attention")
        self.setContentsMargins(*((13, 0, 0, 0) if is_quiet else (14, 10, 8, 10)))
        for each in (self.choices, self.dismissal):
            each.show_entry(entry)
        self.show()
