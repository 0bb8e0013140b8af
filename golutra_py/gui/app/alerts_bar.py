"""The banner for an alert service that fails."""

from collections.abc import Callable

from golutra_py.gui.language.wording import gist, worded
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.notice_bar import NoticeBar
from golutra_py.protocol import events


class AlertsBar(NoticeBar):
    """Once closed, it stays away until another service fails, or the same one fails anew."""

    def __init__(self, mirror: Mirror, show_alerts: Callable[[], object]) -> None:
        super().__init__("banner", closable=True)
        self._mirror = mirror
        self._show_alerts = show_alerts
        self._failing: set[str] = set()
        mirror.synced.connect(self._reload)
        mirror.heard.connect(self._on_event)

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.AlertsChanged):
            self._reload()

    def _reload(self) -> None:
        self._mirror.spawn(self._load())

    async def _load(self) -> None:
        from golutra_py.protocol.alerts import ListAlertServices  # it would delay the first paint

        failing = {each.name: each.failure for each in await self._mirror.call(ListAlertServices()) if each.failure}
        if not failing:
            self.hide()
        elif failing.keys() - self._failing or not self.isHidden():
            text = "\n".join(f"{name}: {gist(worded(failure))}" for name, failure in failing.items())
            self.show_notice(text, self.tr("Alerts…"), self._show_alerts)
        self._failing = set(failing)
