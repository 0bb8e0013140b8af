"""The kinds of task agent that the window offers."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import column
from golutra_py.gui.widgets.fields import Select
from golutra_py.protocol.models import MemberSpec
from golutra_py.protocol.tasks import MAX_AGENTS


def new_agents(mirror: Mirror) -> dict[str, MemberSpec]:
    """Return each pattern by its label: those like a member, with its settings, and then a plain one for each CLI."""
    if not mirror.has_repository:
        return {}
    members = (each for each in mirror.members.values() if each.is_agent and each.task_id is None)
    like, plain = translate("Board", "New agent like {name}"), translate("Board", "New {cli} agent")
    return {like.format(name=each.name): each.spec for each in members} | {
        plain.format(cli=each.title): MemberSpec(name=each.name, cli=each.name)
        for each in mirror.clis
        if each.path and each.is_agent
    }


class AgentPicker(QWidget):
    """Chooses any number of task agents: there is always one more list to choose from. Signals: changed."""

    changed = Signal()

    def __init__(self, mirror: Mirror, chosen: list[MemberSpec]) -> None:
        super().__init__()
        self._offered = new_agents(mirror)
        self._has_default = False
        self.lists: list[Select] = []
        self._lines = column(spacing=4)
        self.setLayout(self._lines)
        for spec in chosen:  # as they were when the task was added
            text = self.tr("New agent {name}").format(name=spec.name)
            self._offered[text] = spec
            self._add_list(text)
        self._add_list("")
        if not self._offered:
            self.hide()

    @property
    def chosen(self) -> list[MemberSpec]:
        return [self._offered[each.value] for each in self.lists if each.value]

    def choose_default(self) -> None:
        self.lists[0].choose(next(iter(self._offered), ""))
        self._on_chosen()
        self._has_default = True

    def withdraw_default(self) -> None:
        """Take back the agent that nobody chose, now that the user names a member."""
        if self._has_default:
            self.lists[0].choose("")
            self._on_chosen()

    def _add_list(self, current: str) -> None:
        nobody = self.tr("No further new agent") if self.lists else self.tr("No new agent")
        select = Select([(nobody, ""), *((text, text) for text in self._offered)], current)
        select.setAccessibleName(self.tr("A new agent for the task"))
        select.activated.connect(self._on_chosen)
        self._lines.addWidget(select)
        if self.lists:
            QWidget.setTabOrder(self.lists[-1], select)
        self.lists.append(select)

    def _on_chosen(self) -> None:
        self._has_default = False
        while len(self.lists) > 1 and not (self.lists[-1].value or self.lists[-2].value):
            self.lists.pop().deleteLater()
        if self.lists[-1].value and len(self.lists) < MAX_AGENTS:
            self._add_list("")
        self.changed.emit()
