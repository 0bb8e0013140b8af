"""The dialogs for alert services and for pairing a phone."""

from PySide6.QtWidgets import QLabel, QLineEdit

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.settings.alerts import AlertsDialog, AlertServiceDialog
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
