"""Chooses one of a CLI's own conversations in this folder, for a new member to go on from."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from golutra_py.gui.language.wording import age_label, printable, translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, boxed, column, label
from golutra_py.gui.widgets.choices import Choice, ChoiceList, matching
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import Select, field
from golutra_py.protocol.hand_overs import ListResumable, Resumable

_IN_THE_LIST, _IN_THE_SEARCH = 8, 5000
_TITLE_WIDTH, _LIST_WIDTH, _RESULTS_HEIGHT = 260, 400, 288


def _title(conversation: Resumable) -> str:
    return printable(" ".join(conversation.title.split())) or translate("Resumable", "Untitled")


class ResumableField(QWidget):
    """Lists the latest conversations, and leads to a search of all. It is hidden while there are none."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._request: ListResumable | None = None
        self._loading: asyncio.Task[None] | None = None
        self._latest: list[Resumable] = []
        self._chosen: Resumable | None = None
        self.select = Select()
        self.select.view().setMinimumWidth(_LIST_WIDTH)
        self.select.activated.connect(self._on_activated)
        self.setLayout(column(field(self.tr("Go on from"), self.select)))
        self._show(None)

    @property
    def chosen_id(self) -> str:
        """Empty for a new conversation."""
        return self._chosen.id if self._chosen else ""

    def offer(self, cli: str) -> None:
        """Offer this CLI's conversations, as soon as they have been read."""
        workspace = self._mirror.workspace
        has_archive = any(each.name == cli and each.is_agent for each in self._mirror.clis)
        request = None
        if workspace and has_archive:
            request = ListResumable(workspace_id=workspace.id, cli=cli, limit=_IN_THE_LIST + 1)
        if request == self._request:
            return
        if self._loading:
            self._loading.cancel()
        self._request, self._latest = request, []
        self._show(None)
        if request:
            self._loading = self._mirror.spawn(self._load(request))

    async def _load(self, request: ListResumable) -> None:
        self._latest = await self._mirror.call(request)
        if isValid(self):  # its dialog can close at any time
            self._show(None)

    def _show(self, chosen: Resumable | None) -> None:
        self._chosen = chosen
        listed = {each.id: each for each in [*self._latest[:_IN_THE_LIST], *filter(None, [chosen])]}
        options: list[tuple[str, object]] = [(self.tr("A new conversation"), None)]
        for each in listed.values():
            title = self.fontMetrics().elidedText(_title(each), Qt.TextElideMode.ElideRight, _TITLE_WIDTH)
            options.append((f"{title} · {age_label(each.updated_at)}", each))
        if len(self._latest) > _IN_THE_LIST:
            options.append((self.tr("Search all conversations…"), "search"))
        self.select.set_options(options)
        self.select.setCurrentIndex(list(listed).index(chosen.id) + 1 if chosen else 0)
        self.setHidden(not self._latest)

    def _on_activated(self) -> None:
        if self.select.value != "search":
            self._chosen = self.select.value
        elif self._request:
            self._show(self._chosen)
            request = self._request.model_copy(update={"limit": _IN_THE_SEARCH})
            ResumablePicker(self._mirror, self.window(), request, self._latest, self._show).open()


class ResumablePicker(FormDialog):
    """Filters conversations by their titles. It shows those that are `known` until all have been read."""

    def __init__(
        self,
        mirror: Mirror,
        parent: QWidget,
        request: ListResumable,
        known: list[Resumable],
        choose: Callable[[Resumable], None],
    ) -> None:
        super().__init__(mirror, parent, translate("ResumablePicker", "Go on from a conversation"))
        self._request, self._choose = request, choose
        self._choices: list[Choice] = []
        self.query = QLineEdit(placeholderText=self.tr("Words of a title"))
        self.query.setAccessibleName(self.query.placeholderText())
        self.results = ChoiceList(_RESULTS_HEIGHT)
        self.results.setUniformItemSizes(True)
        self.results.setAccessibleName(self.tr("Conversations in this folder"))
        self.nothing = label(self.tr("Nothing matches."), "muted")
        self.build(self.query, boxed(column(self.results, self.nothing, STRETCH), height=_RESULTS_HEIGHT), width=520)
        self.query.textChanged.connect(self._filter)
        self.query.installEventFilter(self)
        self.results.picked.connect(self._on_picked)
        self._offer(known)
        self.run(self._load)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.query and event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self.results.take_key(event)
        return super().eventFilter(watched, event)

    async def _load(self) -> None:
        self._offer(await self._mirror.call(self._request))

    def _offer(self, conversations: list[Resumable]) -> None:
        self._choices = [
            Choice(_title(each), partial(self._choose, each), "chat", age_label(each.updated_at))
            for each in conversations
        ]
        self._filter()

    def _filter(self) -> None:
        self.results.show_choices(matching(self._choices, self.query.text()))
        self.results.setVisible(bool(self.results.choices))
        self.nothing.setVisible(not self.results.choices)

    def _on_picked(self, choice: Choice) -> None:
        choice.run()
        self.accept()
