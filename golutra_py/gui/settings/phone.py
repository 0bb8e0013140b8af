"""Walks through pairing a phone with a machine's engine."""

from PySide6.QtCore import QDeadlineTimer, Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.language.wording import duration_label, translate, worded
from golutra_py.gui.settings.devices import DeviceList
from golutra_py.gui.settings.qr_code import qr_code
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, boxed, button, column, copy_text, label, row, show_text
from golutra_py.gui.widgets.dialogs import FormDialog, confirm
from golutra_py.gui.widgets.fields import scrolling
from golutra_py.protocol import events
from golutra_py.protocol.phone import GetPhoneDoor, PairPhone, PhoneDoor, RevokeDevice

_CODE_SIDE = 228
_LINK_MS = 5 * 60 * 1000
_FRAME_HEIGHT = 220  # of the title, the introduction and the buttons, with a margin to the window


class PhoneDialog(FormDialog):
    """Only reads until the user presses a button, so opening it opens no door."""

    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        title = (
            translate("PhoneDialog", "Pair a phone with {host}")
            if mirror.host
            else translate("PhoneDialog", "Pair a phone")
        )
        intro = translate(
            "PhoneDialog",
            "A paired phone can answer what needs you, write to your agents and accept tasks. It cannot open a terminal"
            " or change settings.",
        )
        super().__init__(mirror, parent, title.format(host=mirror.host), intro)
        self.door: PhoneDoor | None = None
        self.link = ""  # while it works
        self._deadline = QDeadlineTimer()
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._show_time_left)
        self.devices = DeviceList()
        steps = column(self._port_step(), self._proxy_step(), self._address_step(), self.devices, STRETCH, spacing=16)
        content = row(steps, self._code_step(), spacing=22, margins=(0, 0, 4, 0), grows=steps)
        self.build(scrolling(content, min(370, parent.window().height() - _FRAME_HEIGHT)), width=660)
        self.trouble.hide()
        self._end_link(self.tr("The code appears here."))
        self._enable()
        self.devices.revoke_requested.connect(self._revoke)
        self.address.textChanged.connect(self._enable)
        self.address.returnPressed.connect(self.code_button.click)
        mirror.heard.connect(self._on_event)
        mirror.synced.connect(self._reload)
        self._reload()

    def _port_step(self) -> QWidget:
        self.port, self.trouble = label(self.tr("Loading…"), "muted", wrap=True), label(role="warning", wrap=True)
        self.port_button = button(self.tr("Choose a port"), lambda: self.run(self._choose_port), "primary")
        heading = label(self.tr("1. The page's port"), "field")
        return boxed(column(heading, self.port, self.trouble, row(self.port_button, STRETCH), spacing=5))

    def _proxy_step(self) -> QWidget:
        self.command = QLineEdit(readOnly=True, placeholderText="tailscale serve --bg PORT")
        self.command.setAccessibleName(self.tr("The command to run"))
        self.copy_button = button(self.tr("Copy"), lambda: copy_text(self.command.text()))
        self.copy_button.setAccessibleName(self.tr("Copy the command"))
        there = self.tr("Run this on {host}, or point any tunnel or reverse proxy with TLS at that port there.")
        here = self.tr("Run this in a terminal, or point any tunnel or reverse proxy with TLS at that port.")
        hint = label(there.format(host=self._mirror.host) if self._mirror.host else here, "muted", wrap=True)
        heading = label(self.tr("2. Give it an https address"), "field")
        return boxed(column(heading, hint, row(self.command, self.copy_button, spacing=6), spacing=5))

    def _address_step(self) -> QWidget:
        self.address = QLineEdit(maxLength=500, placeholderText="https://desk.example.ts.net")
        self.address.setAccessibleName(self.tr("The https address"))
        self.code_button = button(self.tr("Make a code"), lambda: self.run(self._make_link), "primary")
        heading = label(self.tr("3. Enter the address that this gives"), "field")
        return boxed(column(heading, row(self.address, self.code_button, spacing=6), spacing=5))

    def _code_step(self) -> QWidget:
        self.code, self.vacancy = label(), label(role="vacant", wrap=True)
        self.code.setAccessibleName(self.tr("QR code of the pairing link"))
        self.code.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for each in (self.code, self.vacancy):
            each.setFixedSize(_CODE_SIDE, _CODE_SIDE)
        self.time_left = label(role="muted", wrap=True)
        self.link_button = button(self.tr("Copy the link"), lambda: copy_text(self.link))
        heading = label(self.tr("4. Scan it with the phone"), "field")
        step = boxed(column(heading, self.code, self.vacancy, self.time_left, self.link_button, STRETCH, spacing=6))
        step.setFixedWidth(_CODE_SIDE)
        return step

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.PhoneChanged):
            self._reload()

    def _reload(self) -> None:
        self.run(self._load)

    async def _load(self) -> None:
        door = await self._mirror.call(GetPhoneDoor())
        before, self.door = self.door, door
        known = {(each.name, each.paired_at) for each in (before or door).devices}
        if new := next((each for each in door.devices if (each.name, each.paired_at) not in known), None):
            self._end_link(self.tr("{name} is paired.").format(name=new.name))
        if door.port is None:
            self.port.setText(self.tr("The page is off. It will listen on loopback only, on a port that lasts."))
        else:
            is_open = self.tr("The page listens on 127.0.0.1:{port}.")
            is_closed = self.tr("The page is off. With a code, it will listen on 127.0.0.1:{port}.")
            self.port.setText((is_open if door.is_open else is_closed).format(port=door.port))
        show_text(self.trouble, worded(door.trouble))
        if self.command.text() != (command := f"tailscale serve --bg {door.port}" if door.port else ""):
            self.command.setText(command)
        if not self.address.text():
            self.address.setText(door.public_url or "")
        self.devices.show_devices(door.devices)
        self._enable()
        if before is None or before.port != door.port:
            (self.address if door.public_url else self.copy_button if door.port else self.port_button).setFocus()

    def _enable(self) -> None:
        has_port = bool(self.door and self.door.port)
        self.port_button.setVisible(self.door is not None and not has_port)
        for each in (self.command, self.copy_button, self.address):
            each.setEnabled(has_port)
        self.code_button.setEnabled(has_port and bool(self.address.text().strip()))

    async def _choose_port(self) -> None:
        await self._mirror.call(PairPhone())  # its link is of no use to a phone, which cannot reach loopback
        await self._load()

    async def _make_link(self) -> None:
        pairing = await self._mirror.call(PairPhone(public_url=self.address.text().strip()))
        self.link = pairing.url
        self._deadline.setRemainingTime(_LINK_MS)  # not from `expires_at`, since another machine's clock may differ
        self.code.setPixmap(qr_code(pairing.url, _CODE_SIDE, self.devicePixelRatioF()))
        self.code_button.setText(self.tr("Make a new code"))
        self._clock.start()
        self._show_time_left()

    def _show_time_left(self) -> None:
        if self._deadline.hasExpired():
            self._end_link(self.tr("The code has expired. Make a new one."))
            return
        left = duration_label(self._deadline.remainingTime() / 1000)
        self.time_left.setText(self.tr("It works once. Time left: {time}").format(time=left))
        self._show_code()

    def _end_link(self, why: str) -> None:
        self.link = ""
        self._clock.stop()
        self.vacancy.setText(why)
        self._show_code()

    def _show_code(self) -> None:
        self.vacancy.setVisible(not self.link)
        for each in (self.code, self.time_left, self.link_button):
            each.setVisible(bool(self.link))

    def _revoke(self, name: str) -> None:
        question = self.tr("Revoke {name}?").format(name=name)
        consequence = self.tr("It is shut out at once. With the last device, the page is turned off.")
        request = RevokeDevice(name=name)
        confirm(self._mirror, self, question, consequence, self.tr("Revoke"), lambda: self._mirror.call(request))
