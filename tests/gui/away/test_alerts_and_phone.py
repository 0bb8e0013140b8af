"""The dialogs for alert services and for pairing a phone."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode

from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPushButton

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.settings.alerts import AlertsDialog, AlertServiceDialog
from golutra_py.gui.settings.phone import PhoneDialog
from golutra_py.protocol.phone import GetPhoneDoor
from tests.attention.receiver import Receiver
from tests.gui.driving import accept, click, dialog_of, named, refusal, until


async def test_a_service_is_added_tried_and_removed_and_its_failure_is_a_banner(own_world, windows):
    window = await windows(own_world)
    window.commands["alerts"].trigger()
    dialog = await dialog_of(AlertsDialog)
    click(dialog.add_button)
    adding = await dialog_of(AlertServiceDialog)
    adding.url.setText("nonsense")
    assert adding.url.echoMode() == QLineEdit.EchoMode.Password
    assert "Apprise" in await refusal(adding)
    with Receiver() as receiver:
        adding.with_text.setChecked(True)
        await accept(receiver.url, adding)
        (service,) = await until(lambda: dialog.services)
        assert service.with_text
        click(dialog.test_button)
        await until(lambda: dialog.outcome.text().endswith("1 of 1"))
        assert len(receiver.alerts) == 1
        receiver.status = 500
        click(dialog.test_button)
        await until(lambda: dialog.services[0].failure and window.banners.alerts.isVisible())
    shown = " ".join(each.text() for each in window.findChildren(QLabel))
    assert shown.count("The alert could not be sent.") == 2 and "very-secret" not in shown
    click(named(dialog, IconButton, f"Remove {service.name}"))
    await accept()
    await until(lambda: dialog.services == [] and window.banners.alerts.isHidden())
    dialog.reject()


def pair(port, link, name):
    """Send the pairing page's form, as the user's proxy would pass it on."""
    headers = {"Origin": link.partition("/pair")[0], "Content-Type": "application/x-www-form-urlencoded"}
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("POST", "/pair", urlencode({"link": link, "name": name}), headers)
        return connection.getresponse().status


async def test_a_phone_is_paired_step_by_step_and_revoked(own_world, windows):
    window = await windows(own_world)
    window.commands["pair_phone"].trigger()
    dialog = await dialog_of(PhoneDialog)
    await until(dialog.port_button.isVisible)
    assert not own_world.call(GetPhoneDoor()).is_open
    click(dialog.port_button)
    await until(lambda: dialog.door.is_open)
    click(dialog.copy_button)
    assert QApplication.clipboard().text() == f"tailscale serve --bg {dialog.door.port}"
    dialog.address.setText("http://desk.example")
    click(dialog.code_button)
    await until(lambda: "must be https://" in dialog.error.text())
    dialog.address.setText("https://desk.example")
    click(dialog.code_button)
    first = await until(lambda: dialog.link)
    assert dialog.code.isVisible() and dialog.code.pixmap().toImage().pixelColor(0, 0).name() == "#ffffff"
    click(named(dialog, QPushButton, "Make a new code"))
    await until(lambda: dialog.link != first)

    assert pair(dialog.door.port, dialog.link, "<b>mine") == 303
    await until(lambda: dialog.vacancy.text() == "<b>mine is paired." and dialog.devices.isVisible())
    assert not dialog.code.isVisible()
    click(named(dialog, QPushButton, "Revoke <b>mine"))
    await accept()
    await until(lambda: dialog.devices.isHidden() and not dialog.door.is_open)
    dialog.reject()
