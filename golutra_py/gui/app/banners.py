"""The top of a machine's page while its engine is away, after something failed, or with a question."""

from functools import partial

from PySide6.QtWidgets import QWidget

from golutra_py.gui.app.alerts_bar import AlertsBar
from golutra_py.gui.app.restart_offer import RestartOffer
from golutra_py.gui.merging.sandbox_bars import SandboxBars
from golutra_py.gui.remote.installing import offer_remedy, remedy_for
from golutra_py.gui.remote.ssh_words import has_key_changed, in_brief, sentence_and_words, show_changed_key
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import column, plain_tooltip
from golutra_py.gui.widgets.notice_bar import NoticeBar
from golutra_py.protocol.phrases import Phrase, phrase_of


class Banners(QWidget):
    def __init__(self, mirror: Mirror, actions: Actions) -> None:
        super().__init__()
        self._mirror = mirror
        self._link = mirror.link
        self._actions = actions
        self.engine = NoticeBar("banner")
        self.restart_offer = RestartOffer(mirror, self.engine)
        self.error = NoticeBar("error_banner")
        self.advice = NoticeBar("banner", closable=True)
        self.sandbox = SandboxBars(mirror)
        self.alerts = AlertsBar(mirror, lambda: actions["alerts"].trigger())
        self.absence = NoticeBar("header", closable=True)
        self.setLayout(column(self.engine, self.error, self.sandbox, self.alerts, self.advice, self.absence, spacing=0))
        show_link = self._show_far_link if mirror.host else self._show_local_link
        mirror.link.changed.connect(show_link)
        mirror.opening.connect(self.error.hide)
        mirror.opening.connect(self.advice.hide)
        mirror.advised.connect(self.advice.show_notice)
        mirror.failed.connect(self._on_failed)
        show_link()

    def offer_digest(self) -> None:
        text = self.tr("Your team went on while you were away.")
        self.absence.show_notice(text, self.tr("Since you left…"), self._actions["digest"].trigger)

    def _show_local_link(self) -> None:
        link = self._link
        if self.restart_offer.is_due:  # it writes the bar
            return
        match link.state:
            case LinkState.UP:
                self.engine.hide()
            case LinkState.CONNECTING if not self.engine.isHidden():
                self.engine.show_notice(self.tr("Starting the engine…"))
            case LinkState.LOST:
                self.engine.show_notice(self.tr("The connection to the engine was lost. Reconnecting…"))
            case LinkState.STOPPED:
                text = self.tr("The engine was stopped, and its members with it. Your chats are saved.")
                self.engine.show_notice(text, self.tr("Start"), link.connect_now)
            case LinkState.FAILED:
                self.engine.show_notice(link.problem, self.tr("Try again"), link.connect_now)

    def _show_far_link(self) -> None:
        link, host, show = self._link, self._mirror.host, self.engine.show_notice
        match link.state:
            case LinkState.UP:
                self.engine.hide()
            case LinkState.CONNECTING:
                if not self.engine.isHidden():
                    show(self.tr("Connecting to {host}…").format(host=host))
            case LinkState.UNREACHABLE | LinkState.LOST if self._mirror.workspace:
                text = self.tr("{host} is unreachable. Its members keep working, and the window keeps trying.")
                show(text.format(host=host), self.tr("Retry now"), link.connect_now)
                self.engine.label.setToolTip(plain_tooltip(sentence_and_words(link.error)[1]))
            case LinkState.SIGN_IN if has_key_changed(link.error):
                text = self.tr("The host key of {host} has changed, so ssh did not connect.").format(host=host)
                show(text, self.tr("Details…"), partial(show_changed_key, self._mirror, self, link.connect_now))
            case LinkState.SIGN_IN if link.error and phrase_of(link.error.code) is Phrase.SIGN_IN_FAILED:
                show(in_brief(link.error), self.tr("Sign in…"), link.connect_now)
            case LinkState.SIGN_IN:
                text = self.tr("{host} needs you to sign in. Its members keep working.").format(host=host)
                show(text, self.tr("Sign in…"), link.connect_now)
            case LinkState.STOPPED:
                text = self.tr("The engine on {host} is not running. Your chats are saved.").format(host=host)
                show(text, self.tr("Start"), link.connect_now)
            case _ if remedy := remedy_for(self._mirror):
                names = {"install": self.tr("Install…"), "upgrade": self.tr("Upgrade…"), "restart": self.tr("Restart…")}
                show(sentence_and_words(link.error)[0], names[remedy], partial(offer_remedy, self._mirror, self))
            case _:
                show(in_brief(link.error) or link.problem, self.tr("Try again"), link.connect_now)

    def _on_failed(self, reason: str) -> None:
        self.error.show_notice(reason, self.tr("Dismiss"), self.error.hide)
