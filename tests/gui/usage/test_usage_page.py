"""The usage page, on calls that are written into a real engine's database."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.gui.language.wording import tokens_label
from golutra_py.gui.usage.chart import scale_marks
from golutra_py.gui.usage.page import UsagePage
from golutra_py.protocol.requests import ControlMember
from tests.gui.driving import dialog_of, until
from tests.gui.usage.spending import limit, show_as_agent, store_calls


def rows(page):
    items = map(page.table.topLevelItem, range(page.table.topLevelItemCount()))
    return [[item.text(column) for column in (0, 2, 3, 4, 5)] for item in items]


async def test_the_figures_follow_the_period_and_the_day_that_the_keyboard_picks(bare_world, window):
    for name in ("ada", "bob"):
        bare_world.add(name, "shell")
    window.commands["usage"].trigger()
    page = await dialog_of(UsagePage)
    await until(lambda: page.headline.text() == "0 tokens")
    store_calls(bare_world, "ada", [(0, 1000, 100, 500, 1.5, False), (10, 2000, 200, 0, 0.25, True)])
    store_calls(bare_world, "bob", [(0, 300, 30, 0, None, False), (1, 400, 40, 0, 2, False), (30, 9, 9, 0, 9, False)])
    await show_as_agent(window, "ada", limits=[limit("5h", 85, 2), limit("7d", 95, -1)])
    await until(lambda: len(rows(page)) == 2)
    assert rows(page) == [["ada", "3,000", "500", "300", "~$1.75"], ["bob", "700", "0", "70", "at least $2.00"]]
    assert (page.headline.text(), page.scope.text()) == ("4.07k tokens", "30 days · cost at least ~$3.75")
    await until(page.limits.isVisible)
    assert "5-hour limit, 85% used · resets" in page.limits.accessibleName()
    assert "Weekly limit, Was reset" in page.limits.accessibleName()

    QTest.keyClick(page.chart, Qt.Key.Key_Left)
    assert page.chart.accessibleDescription().endswith("1.43k tokens; ada 1.1k, $1.50; bob 330, unknown")
    page.measure.choose("cost")
    assert [(sum(bar.parts.values()), bar.is_whole) for bar in page.chart.bars[-2:]] == [(2, True), (1.5, False)]
    page.period.choose(7)
    await until(lambda: page.scope.text() == "7 days · cost at least $3.50")
    page.reject()


async def test_removed_members_share_a_row_so_that_the_table_adds_up(bare_world, window):
    for name, tokens in {"ada": 100, "bob": 200, "cy": 400}.items():
        member = bare_world.add(name, "shell")
        store_calls(bare_world, name, [(0, tokens, 10, 0, 1, False)])
        if name != "ada":
            bare_world.call(ControlMember(member_id=member.id, action="remove"))
    window.commands["usage"].trigger()
    page = await dialog_of(UsagePage)
    await until(lambda: rows(page) == [["ada", "100", "0", "10", "$1.00"], ["Removed", "600", "0", "20", "$2.00"]])
    assert page.headline.text() == "730 tokens"
    page.reject()


@pytest.mark.parametrize(
    ("tokens", "label"), [(0, "0"), (999, "999"), (1000, "1k"), (999_600, "1M"), (1_254_000, "1.25M"), (2e9, "2B")]
)
def test_counts_are_short(tokens, label):
    assert tokens_label(tokens) == label


@pytest.mark.parametrize("highest", [0.004, 1, 4, 7.3, 40, 41, 999, 8_000_001])
def test_the_scale_holds_the_highest_bar_with_few_marks(highest):
    marks = scale_marks(highest)
    assert marks[-2] < highest <= marks[-1] and len(marks) <= 5
