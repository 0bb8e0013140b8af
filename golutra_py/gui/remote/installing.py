"""Installs or upgrades golutra-py on another machine, or restarts its old engine, once the user agrees."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtWidgets import QWidget

from golutra_py import __version__
from golutra_py.gui.language.wording import translate, worded
from golutra_py.gui.remote.connecting import WaitingDialog, connect
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.errors import NotInstalledError, ProtocolMismatchError, RefusedError

Remedy = Literal["install", "upgrade", "restart"]


def remedy_for(mirror: Mirror) -> Remedy | None:
    """Return what we can do on that machine to make its link work."""
    match mirror.link.error:
        case NotInstalledError():
            return "install"
        case ProtocolMismatchError(outdated="there"):
            return "upgrade"
        case ProtocolMismatchError(outdated="engine"):
            return "restart"
    return None


def offer_remedy(mirror: Mirror, parent: QWidget, done: Callable[[], object] = lambda: None) -> None:
    """Offer each remedy that is needed, and call `done` when none is left or the user declines."""
    if remedy := remedy_for(mirror):
        dialog = InstallDialog(mirror, parent, remedy)
        dialog.accepted.connect(lambda: offer_remedy(mirror, parent, done))
        dialog.rejected.connect(lambda: done())
        dialog.open()
    else:
        done()


class InstallDialog(WaitingDialog):
    def __init__(self, mirror: Mirror, parent: QWidget, remedy: Remedy) -> None:
        error = mirror.link.error
        theirs = error.far_version if isinstance(error, ProtocolMismatchError) else ""
        values = {"host": mirror.host, "ours": __version__, "theirs": theirs}
        title, intro, action = (text.format(**values) for text in _wording(remedy))
        super().__init__(mirror, parent, title, intro)
        self._remedy = remedy
        role = "danger" if remedy == "restart" else "primary"
        self.build(self.progress, action=action, work=self._apply, role=role, width=440)

    async def _apply(self) -> None:
        from golutra_py.client.remote.install import install  # it would delay the first paint

        link = self._mirror.link
        await self._connect()  # the link may have broken since, or someone may have done it
        if remedy_for(self._mirror) == self._remedy:
            if self._remedy == "restart":
                self.show_progress(self.tr("Stopping the old engine…"))
                await link.stop_engine()
            else:
                await install(link.client, lambda at: self.show_progress(worded(at.step), at.fraction))
            await self._connect()
        if link.state is not LinkState.UP and remedy_for(self._mirror) in (None, self._remedy):
            raise RefusedError(link.problem)

    async def _connect(self) -> None:
        self.show_progress(self.tr("Connecting to {host}…").format(host=self._mirror.host))
        await connect(self._mirror)


def _wording(remedy: Remedy) -> tuple[str, str, str]:
    """Return the title, the introduction and the button."""
    return {
        "install": (
            translate("InstallDialog", "Install golutra-py on {host}?"),
            translate(
                "InstallDialog",
                "It is not there yet. Version {ours} goes into ~/.local/share/golutra-py, and needs no root rights. "
                "The agent CLIs are not part of it.",
            ),
            translate("InstallDialog", "Install"),
        ),
        "upgrade": (
            translate("InstallDialog", "Upgrade golutra-py on {host}?"),
            translate(
                "InstallDialog",
                "It has version {theirs}, which is too old for this window's {ours}. Members that run there keep "
                "working during the upgrade.",
            ),
            translate("InstallDialog", "Upgrade"),
        ),
        "restart": (
            translate("InstallDialog", "Restart the engine on {host}?"),
            translate(
                "InstallDialog",
                "The engine of version {theirs} still runs there, and this window cannot use it. Restarting it "
                "interrupts the turns under way. Members keep their memory.",
            ),
            translate("InstallDialog", "Restart the engine"),
        ),
    }[remedy]
