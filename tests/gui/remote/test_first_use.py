"""Hosts, ssh's questions, the install and what goes wrong, against a real sshd."""

import asyncio
import subprocess

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QPushButton

from golutra_py.gui.remote.installing import InstallDialog
from golutra_py.gui.remote.opening import HostDialog
from golutra_py.gui.remote.questions import QuestionDialog
from golutra_py.gui.state.link import LinkState
from golutra_py.protocol.handshake import PROTOCOL
from golutra_py.protocol.phrases import Phrase
from tests.gui.driving import accept, click, dialog_of, named, refusal, until
from tests.gui.remote.visiting import arrive, banner, connect_to, listed, pick, sign_in
from tests.remote.test_transport import install_release
from tests.rig.sshd import PASSPHRASE, PASSWORD, write_program
from tests.rig.world import is_alive

pytestmark = pytest.mark.slow


async def test_hosts_are_suggested_and_what_is_no_host_is_refused(bare_world, hosts, windows):
    (bare_world.home / ".ssh").mkdir(parents=True)
    (bare_world.home / ".ssh/config").write_text("Host build gpu-box *.lan\n")
    window = await windows(bare_world)
    window.commands["open_remote"].trigger()
    dialog = await dialog_of(HostDialog)
    assert (listed(dialog.suggestions), await refusal(dialog)) == (["build", "gpu-box"], "Type a host, or pick one.")
    QTest.keyClicks(dialog.host, "BOX")
    assert listed(dialog.suggestions) == ["gpu-box"]
    for text in ("-oProxyCommand=x", "a;b", "ssh://<b>/x"):
        dialog.host.setText(text)
        assert "cannot be a host" in await refusal(dialog)
    assert list(window.machines.by_host) == [None]


@pytest.mark.full
async def test_an_unknown_key_and_a_passphrase_are_asked_about_and_nothing_is_kept(bare_world, hosts, windows):
    far = hosts(sign_in="passphrase")
    far.known_hosts.unlink()
    window = await windows(bare_world)
    dialog = await connect_to(window)
    question = await dialog_of(QuestionDialog)
    assert (question.windowTitle(), "SHA256:" in question.words.toPlainText()) == ("Connect to far?", True)
    assert not any(each.isDefault() for each in question.findChildren(QPushButton))
    click(question.cancel_button)
    await until(lambda: "cancelled" in dialog.error.text())
    assert not far.known_hosts.exists()

    click(dialog.action_button)
    question = await dialog_of(QuestionDialog)
    click(question.action_button)
    await until(question.answer.done)
    title, words = await sign_in(PASSPHRASE)
    assert (title, words.startswith("Enter passphrase")) == ("Sign in to far", True)
    picker = await pick("~/gone")
    await until(lambda: picker.error.text().endswith("/home/gone does not exist."))
    await pick(far.world.project)
    await arrive(window, far)
    window.preferences.flush()
    kept = [path for folder in (bare_world.data, bare_world.home) for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in kept if PASSPHRASE.encode() in path.read_bytes()]


@pytest.mark.full
async def test_after_a_cut_the_banner_asks_for_the_password_and_a_changed_key_stops_everything(
    bare_world, hosts, windows
):
    far = hosts(sign_in="password")
    window = await windows(bare_world)
    await connect_to(window, far.place)
    await sign_in(PASSWORD)
    await arrive(window, far)

    far.link.cut()
    await until(lambda: banner(window) == ("far needs you to sign in. Its members keep working.", "Sign in…"))
    assert QApplication.activeModalWidget() is None  # no dialog takes the keys of someone who is typing
    click(window.banners.engine.button)
    await sign_in(PASSWORD)
    await until(lambda: banner(window) == ("", ""))
    assert "Failed password" not in far.log

    far.change_host_key()
    far.link.cut()
    await until(lambda: banner(window) == ("The host key of far has changed, so ssh did not connect.", "Details…"))
    click(window.banners.engine.button)
    details = await dialog_of()
    assert "ssh-keygen" in details.findChild(QPlainTextEdit).toPlainText()
    far.trust_host_key()
    click(named(details, QPushButton, "Try again"))
    await sign_in(PASSWORD)
    await until(lambda: window.mirror.link.state is LinkState.UP)


@pytest.mark.full
async def test_a_host_that_is_down_or_silent_is_named_and_let_go(bare_world, hosts, windows):
    far = hosts()
    far.link.down()
    window = await windows(bare_world)
    dialog = await connect_to(window)
    await until(lambda: dialog.error.text().startswith("far cannot be reached.\n"))
    far.link.restore()
    far.link.stall()
    click(dialog.action_button)
    await until(lambda: dialog.progress.isVisible() and far.link.connections)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    await until(lambda: list(window.machines.by_host) == [None] and not QApplication.activeModalWidget())
    far.link.restore()
    await until(lambda: not far.sessions())
    assert window.banners.error.isHidden()


@pytest.mark.full
async def test_the_program_is_installed_after_a_cancelled_attempt(bare_world, hosts, windows, request):
    far = hosts(installed=False)
    program, go_on = request.getfixturevalue("bundle") / "golutra-py", far.world.home / "go-on"
    write_program(program, f'until [ -e "{go_on}" ]; do sleep 0.05; done\n{program.read_text()}')
    window = await windows(bare_world)
    await connect_to(window)
    offer = await dialog_of(InstallDialog)
    assert offer.windowTitle() == "Install golutra-py on far?"
    click(offer.action_button)
    await until(lambda: offer.progress.isVisible() and offer.step.text() == Phrase.INSTALL_CHECKING)
    click(offer.cancel_button)
    await until(lambda: list(window.machines.by_host) == [None] and not far.sessions())
    go_on.touch()
    await until(lambda: not list(far.program.parent.glob("version-*")))
    assert not far.program.exists()

    await connect_to(window)
    click((await dialog_of(InstallDialog)).action_button)
    await pick(far.world.project)
    await arrive(window, far)


@pytest.mark.full
async def test_a_mismatch_names_its_side_and_the_old_engine_is_stopped_only_on_request(
    bare_world, hosts, windows, request
):
    far = hosts()
    install_release(far, PROTOCOL + 1)
    window = await windows(bare_world, far.place, connected=False)
    await until(lambda: banner(window)[0].endswith("Upgrade it on this machine."))
    install_release(far, PROTOCOL - 1)
    request.getfixturevalue("bundle")
    await asyncio.to_thread(subprocess.run, [far.program, "member", "list"], cwd=far.world.project, env=far.world.env)
    old_engine = far.world.engine_process()
    click(window.banners.engine.button)
    await until(lambda: banner(window)[1] == "Upgrade…")

    click(window.banners.engine.button)
    await accept(dialog=await dialog_of(InstallDialog))
    restart = await dialog_of(InstallDialog)
    assert restart.windowTitle() == "Restart the engine on far?"
    click(restart.cancel_button)
    assert (banner(window)[1], is_alive(old_engine)) == ("Restart…", True)
    click(window.banners.engine.button)
    await accept(dialog=await dialog_of(InstallDialog))
    await arrive(window, far)
    assert not is_alive(old_engine)
