"""Alerts: the services through which a machine's engine tells the user that something waits."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.language.wording import gist, translate, worded
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, boxed, button, clear_layout, column, label, row, show_text
from golutra_py.gui.widgets.dialogs import FormDialog, confirm
from golutra_py.gui.widgets.fields import CheckBox, field, scrolling
from golutra_py.protocol import events
from golutra_py.protocol.alerts import (
    AddAlertService,
    AlertService,
    ListAlertServices,
    RemoveAlertService,
    TryAlertServices,
)

_EXAMPLES = (
    "ntfys://ntfy.sh/TOPIC",
    "tgram://BOT_TOKEN/CHAT_ID",
    "slack://TOKEN_A/TOKEN_B/TOKEN_C",
    "feishu://TOKEN",
    "mailtos://USER:PASSWORD@example.com",
)


class AlertsDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        title = translate("AlertsDialog", "Alerts from {host}") if mirror.host else translate("AlertsDialog", "Alerts")
        intro = translate(
            "AlertsDialog",
            "The engine tells you when something has waited for 30 seconds, and when a board has finished, also while"
            " this window is closed. Each machine has its own services.",
        )
        super().__init__(mirror, parent, title.format(host=mirror.host), intro)
        self.services: list[AlertService] | None = None  # until they have been read
        self._rows = column(spacing=6)
        self.outcome = label(role="muted", wrap=True)
        self.add_button = button(self.tr("Add a service…"), lambda: AlertServiceDialog(mirror, self).open(), "primary")
        self.test_button = button(self.tr("Send a test"), lambda: self.run(self._test))
        services = scrolling(column(self._rows, STRETCH), 190)
        self.build(services, self.outcome, extra=(self.add_button, self.test_button), width=480)
        self.outcome.hide()
        self.test_button.setEnabled(False)
        self.add_button.setFocus()
        mirror.heard.connect(self._on_event)
        mirror.synced.connect(self._reload)
        self._reload()

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.AlertsChanged):
            self._reload()

    def _reload(self) -> None:
        self.run(self._load)

    async def _load(self) -> None:
        services = await self._mirror.call(ListAlertServices())
        if services == self.services:
            return
        self.services = services
        clear_layout(self._rows)
        for service in services:
            self._rows.addWidget(self._entry(service))
        if not services:
            self._rows.addWidget(label(self.tr("None yet."), "vacant"))
            self.outcome.hide()
        self.test_button.setEnabled(bool(services))

    def _entry(self, service: AlertService) -> QWidget:
        facts = [self.tr("Also sends what is asked") if service.with_text else self.tr("Sends only who waits, and why")]
        if service.unsent:
            facts.append(self.tr("Unsent: {count}").format(count=service.unsent))
        words = column(label(service.name, "field"), label(" · ".join(facts), "caption"), spacing=1)
        if service.failure:
            words.addWidget(label(gist(worded(service.failure)), "error", wrap=True))
        remove = IconButton("trash", self.tr("Remove {name}").format(name=service.name))
        remove.clicked.connect(lambda: self._remove(service))
        return boxed(row(words, remove, spacing=2, margins=(12, 8, 8, 8), grows=words), "card")

    async def _test(self) -> None:
        show_text(self.outcome, self.tr("Sending…"))
        try:
            tried = await self._mirror.call(TryAlertServices())
        finally:
            self.outcome.hide()
        text = self.tr("Services that took the test: {sent} of {count}")
        show_text(self.outcome, text.format(sent=sum(not each.failure for each in tried), count=len(tried)))

    def _remove(self, service: AlertService) -> None:
        question = self.tr("Remove {name}?").format(name=service.name)
        consequence = self.tr("Its address is forgotten, and it gets no more alerts.")
        request = RemoveAlertService(name_or_url=service.name)
        confirm(self._mirror, self, question, consequence, self.tr("Remove"), lambda: self._mirror.call(request))


class AlertServiceDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        intro = translate(
            "AlertServiceDialog", "The address is in Apprise's form. It is a secret, and is never shown again."
        )
        super().__init__(mirror, parent, translate("AlertServiceDialog", "Add an alert service"), intro)
        self.url = QLineEdit(echoMode=QLineEdit.EchoMode.Password, maxLength=4000)
        self.with_text = CheckBox(self.tr("Also send what is asked, which may be code"))
        examples = label("\n".join([self.tr("For example:"), *_EXAMPLES]), "caption")
        examples.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        address = field(self.tr("Address"), self.url)
        self.build(address, examples, self.with_text, action=self.tr("Add"), work=self._add, width=420)

    async def _add(self) -> None:
        await self._mirror.call(AddAlertService(url=self.url.text().strip(), with_text=self.with_text.isChecked()))
