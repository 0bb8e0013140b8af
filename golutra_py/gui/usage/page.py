"""The usage page: tokens and cost by member and day, and the limits of subscriptions."""

from datetime import date, datetime, time, timedelta

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget

from golutra_py.gui.language.wording import day_label, tokens_label, translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.usage.budget import BudgetLine
from golutra_py.gui.usage.chart import Bar, Chart
from golutra_py.gui.usage.figures import add_up, cost_label, dollars_label
from golutra_py.gui.usage.limits import limit_state, limit_title, limits_by_account
from golutra_py.gui.usage.tables import UsageByMember, limit_row, row_name
from golutra_py.gui.widgets.basics import STRETCH, clear_layout, column, label, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import Select, scrolling
from golutra_py.protocol.models import DayUsage, Member
from golutra_py.protocol.requests import ListUsageByDay

_PERIODS = (7, 30, 90)
_RELOAD_MS = 1000
_FRAME_HEIGHT = 200  # of the title, the headline and the buttons, with a margin to the window


class UsagePage(FormDialog):
    """The headline and the table are of the day that is picked in the chart, or else of the whole period."""

    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        super().__init__(mirror, parent, translate("UsagePage", "Usage"))
        self._days: list[date] = []
        self._usage: list[DayUsage] = []
        self.headline = label(role="display")
        self.scope = label(role="muted")
        self.measure = Select([(self.tr("Tokens"), "tokens"), (self.tr("Cost"), "cost")])
        self.measure.setAccessibleName(self.tr("What the chart shows"))
        self.period = Select([(self.tr("{count} days").format(count=count), count) for count in _PERIODS], 30)
        self.period.setAccessibleName(self.tr("Period"))
        self.chart = Chart()
        self.chart.show_bars([], tokens_label, self.tr("Loading…"))
        self.table = UsageByMember()
        self.table.hide()
        self.limits = QWidget()
        self.limits.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # for a screen reader, and to scroll there
        self._limit_rows = column(spacing=6)
        self.limits.setLayout(self._limit_rows)
        self.note = label(role="caption", wrap=True)
        content = column(
            self.limits, self.chart, self.table, self.note, spacing=10, margins=(0, 0, 4, 0), grows=self.chart
        )
        top = row(self.headline, self.scope, STRETCH, self.measure, self.period)
        self.budget = BudgetLine(mirror)
        body = scrolling(content, min(430, parent.height() - _FRAME_HEIGHT))
        self.build(top, body, extra=(self.budget,), width=690)
        self.budget.show_budget(None)

        self._reloading = QTimer(self, singleShot=True, interval=_RELOAD_MS)
        self._reloading.timeout.connect(self._reload_if_idle)
        self.period.currentIndexChanged.connect(self._reload)
        self.measure.currentIndexChanged.connect(self._show_chart)
        self.chart.day_changed.connect(self._on_day_changed)
        mirror.team_changed.connect(self._reload_soon)
        self._reload()

    def _reload_soon(self) -> None:
        if not self._reloading.isActive():
            self._reloading.start()

    def _reload_if_idle(self) -> None:
        if self._pending:
            self._reloading.start()
        else:
            self._reload()

    def _reload(self) -> None:
        self._show_limits()
        self.run(self._load)

    async def _load(self) -> None:
        if (workspace := self._mirror.workspace) is None:
            return
        count = self.period.value
        days = [date.today() + timedelta(days=offset) for offset in range(1 - count, 2)]
        midnights = [datetime.combine(day, time()).timestamp() for day in days]
        try:
            usage = await self._mirror.call(ListUsageByDay(workspace_id=workspace.id, midnights=midnights))
            if count == self.period.value:
                self._days, self._usage = days[:-1], usage
        finally:
            self._show_chart()
            self._show_figures()

    def _show_chart(self) -> None:
        by_cost = self.measure.value == "cost"
        bars = []
        for at, day in enumerate(self._days):
            usage = [each for each in self._usage if each.day == at]
            parts = {each.member_id: each.known_cost if by_cost else add_up([each]).tokens for each in usage}
            bars.append(Bar(day_label(day), parts, not by_cost or add_up(usage).is_whole))
        notice = self.tr("No member has used a model in this period.") if self._days and not self._usage else ""
        self.chart.show_bars(bars, dollars_label if by_cost else tokens_label, notice)

    def _show_figures(self) -> None:
        if not self._days:
            return
        day, whole = self.chart.day, add_up(self._usage)
        usage = [each for each in self._usage if day in (None, each.day)]
        totals = add_up(usage)
        self.headline.setText(self.tr("{count} tokens").format(count=tokens_label(totals.tokens)))
        when = self.period.currentText() if day is None else day_label(self._days[day])
        self.scope.setText(self.tr("{when} · cost {cost}").format(when=when, cost=cost_label(totals)))
        active = {each.member_id for each in self._usage}
        team = self._mirror.members
        members: list[Member | None] = [member for member in team.values() if member.id in active]
        if active - team.keys():
            members.append(None)
        rows = [(member, add_up(each for each in usage if team.get(each.member_id) is member)) for member in members]
        self.table.show_totals(rows)
        shares = [
            f"{row_name(member)} {tokens_label(own.tokens)}, {cost_label(own)}" for member, own in rows if own.tokens
        ]
        self.chart.setAccessibleDescription("; ".join([self.scope.text(), self.headline.text(), *shares]))
        notes = [
            self.tr("A cost with ~ is an estimate from list prices, which a subscription does not charge.")
            * whole.is_estimate,
            self.tr("Some calls have no known price; in the chart of costs, + marks their days.")
            * (not whole.is_whole),
        ]
        self.note.setText(" ".join(filter(None, notes)))

    def _show_limits(self) -> None:
        clear_layout(self._limit_rows)
        spoken = []
        for (cli, profile), limits in limits_by_account(self._mirror.members.values()).items():
            account = profile or self._mirror.cli_title(cli)
            for limit in limits:
                self._limit_rows.addWidget(limit_row(account, limit))
                spoken.append(f"{account}, {limit_title(limit)}, {limit_state(limit)}")
        self.limits.setAccessibleName("; ".join(spoken))
        self.limits.setVisible(bool(spoken))

    def _on_day_changed(self) -> None:
        self._show_figures()
        if self.chart.hasFocus() and QAccessible.isActive():
            QAccessible.updateAccessibility(
                QAccessibleAnnouncementEvent(self.chart, self.chart.accessibleDescription())
            )
