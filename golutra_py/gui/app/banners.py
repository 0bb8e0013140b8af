"""The top of the window while the engine is away, or after something was refused or failed."""

from PySide6.QtWidgets import QWidget

from golutra_py import __version__
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import column
from golutra_py.gui.widgets.notice_bar import NoticeBar


class Banners(QWidget):
    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._link = mirror.link
        self.engine = NoticeBar("banner")
        self.error = NoticeBar("error_banner")
        self.advice = NoticeBar("banner", closable=True)
        self.setLayout(column(self.engine, self.error, self.advice, spacing=0))
        mirror.link.changed.connect(self._on_link_changed)
        mirror.opening.connect(self.error.hide)
        mirror.opening.connect(self.advice.hide)
        mirror.advised.connect(self.advice.show_notice)
        mirror.failed.connect(self._on_failed)

    def _on_link_changed(self) -> None:
        link = self._link
        match link.state:
            case LinkState.UP | LinkState.FAILED if link.version != __version__:
                text = self.tr(
                    "The engine is version {engine}, and this window is {window}. Restarting the engine interrupts its"
                    " members."
                )
                text = text.format(engine=link.version, window=__version__)
                self.engine.show_notice(
                    text, self.tr("Restart the engine"), lambda: self._mirror.spawn(self._restart())
                )
            case LinkState.UP:
                self.engine.hide()
            case LinkState.CONNECTING if self.engine.isVisible():
                self.engine.show_notice(self.tr("Starting the engine…"))
            case LinkState.LOST:
                self.engine.show_notice(self.tr("The connection to the engine was lost. Reconnecting…"))
            case LinkState.STOPPED:
                text = self.tr("The engine was stopped, and its members with it. Your chats are saved.")
                self.engine.show_notice(text, self.tr("Start"), link.connect_now)
            case LinkState.FAILED:
                self.engine.show_notice(link.problem, self.tr("Try again"), link.connect_now)

    async def _restart(self) -> None:
        await self._link.stop_engine()
        self._link.version = __version__
        self._link.connect_now()

    def _on_failed(self, reason: str) -> None:
        self.error.show_notice(reason, self.tr("Dismiss"), self.error.hide)
