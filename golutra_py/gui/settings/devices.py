"""The list of paired devices."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from golutra_py.gui.language.wording import age_label, when_label
from golutra_py.gui.widgets.basics import ElidedLabel, boxed, button, clear_layout, column, label, row
from golutra_py.protocol.phone import Device


class DeviceList(QWidget):
    """Is hidden while there is none. Signals: revoke_requested(name)."""

    revoke_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.devices: list[Device] = []
        self._rows = column(spacing=6)
        self.setLayout(column(label(self.tr("Paired devices"), "field"), self._rows, spacing=6))
        self.hide()

    def show_devices(self, devices: list[Device]) -> None:
        if devices != self.devices:
            self.devices = devices
            clear_layout(self._rows)
            for device in devices:
                self._rows.addWidget(self._entry(device))
            self.setVisible(bool(devices))

    def _entry(self, device: Device) -> QWidget:
        name = ElidedLabel()
        name.set_text(device.name)
        times = self.tr("Paired {time} · last seen {age}")
        caption = label(times.format(time=when_label(device.paired_at), age=age_label(device.seen_at)), "caption")
        revoke = button(self.tr("Revoke"), lambda: self.revoke_requested.emit(device.name))
        revoke.setAccessibleName(self.tr("Revoke {name}").format(name=device.name))
        words = column(name, caption, spacing=1)
        return boxed(row(words, revoke, margins=(12, 8, 8, 8), grows=words), "card")
