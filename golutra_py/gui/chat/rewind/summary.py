"""Says what going back in a conversation would do."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import printable, sentence_and_detail
from golutra_py.gui.widgets.basics import STRETCH, boxed, column, label, show_text
from golutra_py.protocol.hand_overs import RewindPlan

_MOST_NAMED = 8
_PADDING = 12


class RewindSummary(QScrollArea):
    """A plan in sentences. It is as high as they are, and scrolls beyond `most_height`."""

    def __init__(self, width: int, most_height: int) -> None:
        super().__init__(widgetResizable=True)
        self._width, self._most_height = width, most_height
        self.effects = label(wrap=True)
        self.conflicts = label(role="error", wrap=True)
        self.lasting = label(role="warning", wrap=True)
        margins = _PADDING, _PADDING - 2, _PADDING, _PADDING - 2
        self._page = boxed(column(self.conflicts, self.effects, self.lasting, STRETCH, margins=margins), "card")
        self.setWidget(self._page)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # for a screen reader, and to scroll
        self.setAccessibleName(self.tr("What will happen"))
        set_role(self, "bare")
        self._show(self.tr("Working out what will happen…"), "", "")

    def show_plan(self, plan: RewindPlan, *, keep_files: bool) -> None:
        effects = [self._forgetting(plan)]
        if plan.interrupts:
            interrupted = self.tr("The turn under way is interrupted first: {names}.")
            effects.append(interrupted.format(names=", ".join(plan.interrupts)))
        conflicts = ""
        if keep_files:
            effects.append(self.tr("The files stay as they are."))
        elif plan.conflicts:
            sentence = self.tr(
                "Later edits conflict in {files}. This can go on only if you keep the files as they are."
            )
            conflicts = sentence.format(files=self._named(plan.conflicts))
        elif plan.files:
            effects.append(self.tr("These files go back: {files}").format(files=self._named(plan.files)))
        else:
            effects.append(self.tr("No file goes back."))
        lasting = []
        for code in plan.lasting:
            sentence, detail = sentence_and_detail(code)
            lasting.append(f"{sentence} {self._named(detail.splitlines())}".strip())
        heading = [self.tr("This cannot be taken back:")] * bool(lasting)
        self._show("\n".join(effects), conflicts, "\n• ".join(heading + lasting))

    def _forgetting(self, plan: RewindPlan) -> str:
        if not (plan.turns and plan.members):
            return self.tr("Nobody has a turn to forget.")
        if len(plan.members) > 1:
            sentence = self.tr("{names} forget {count} turns in all.")
        else:
            sentence = (
                self.tr("{names} forgets 1 turn.") if plan.turns == 1 else self.tr("{names} forgets {count} turns.")
            )
        return sentence.format(names=", ".join(plan.members), count=plan.turns)

    def _named(self, paths: list[str]) -> str:
        names = ", ".join(map(printable, paths[:_MOST_NAMED]))
        if len(paths) <= _MOST_NAMED:
            return names
        return self.tr("{names} and {count} more").format(names=names, count=len(paths) - _MOST_NAMED)

    def _show(self, effects: str, conflicts: str, lasting: str) -> None:
        show_text(self.effects, effects)
        show_text(self.conflicts, conflicts)
        show_text(self.lasting, lasting)
        self.setAccessibleDescription("\n".join(filter(None, [conflicts, effects, lasting])))
        self._page.ensurePolished()
        self.setFixedHeight(min(self._page.heightForWidth(self._width), self._most_height))
