from datetime import datetime, timedelta

import pytest
from PySide6.QtWidgets import QAbstractButton

from golutra_py.gui.language.catalogues import use_language
from golutra_py.gui.language.wording import clock_label, time_label
from golutra_py.gui.schedules.dialog import ScheduleDialog
from golutra_py.gui.schedules.page import SchedulesPage
from golutra_py.gui.schedules.words import moment_label, timing_label
from golutra_py.gui.skills.page import SkillsPage
from golutra_py.protocol.schedules import ListSchedules, Timing
from golutra_py.protocol.skills import AddSkill, ListSkills
from tests.board.skill_folders import SKILL, write_skill
from tests.gui.driving import accept, choose_path, click, dialog_of, member_named, named, refusal, until


def press(page, name):
    click(named(page, QAbstractButton, name))


async def test_a_skill_is_added_previewed_and_removed(own_world, windows, tmp_path):
    window = await windows(own_world)
    window.commands["skills"].trigger()
    page = await dialog_of(SkillsPage)
    await until(lambda: page.notice.text().startswith("No skills yet"))

    (write_skill(tmp_path, "broken") / "SKILL.md").write_text("---\ndescription: b\ndescription: c\n---\n")
    press(page, "Add a skill…")
    await choose_path(tmp_path / "broken")
    await until(lambda: "has a mistake in line 3" in page.error.text())

    own_world.call(AddSkill(folder=str(write_skill(tmp_path, "changelog"))))
    await until(lambda: page.chosen == "changelog")
    press(page, "Add a skill…")
    await choose_path(write_skill(tmp_path))
    await until(lambda: page.chosen == "release-notes" and page.preview.toPlainText() == SKILL)
    assert page.files.text() == "Other files: forms/short.md"

    press(page, "Remove…")
    await accept()
    await until(lambda: page.name.text() == "changelog")
    assert [skill.name for skill in own_world.call(ListSkills())] == ["changelog"]
    page.reject()


async def test_a_schedule_is_added_run_paused_resumed_and_removed(bare_world, window):
    bare_world.add("sh", "shell")
    await until(lambda: member_named(window, "sh"))
    window.commands["schedules"].trigger()
    page = await dialog_of(SchedulesPage)
    await until(lambda: page.notice.text().startswith("No schedules yet"))
    press(page, "New schedule…")
    dialog = await dialog_of(ScheduleDialog)
    dialog.time.setText("25:00")
    await until(lambda: dialog.timing.text() == f"Write the time like {clock_label(17, 30)}.")
    dialog.repeat.choose("cron")
    dialog.cron.setText("61 * * * *")
    await until(lambda: "not a cron expression" in dialog.timing.text() and dialog.times.isHidden())
    dialog.repeat.choose("*")
    dialog.time.setText("5:30 PM")
    timing = f"Every day at {time_label(datetime(2001, 1, 1, 17, 30))}"
    await until(lambda: dialog.timing.text() == timing)
    times = dialog.times.text()
    assert len(times.splitlines()) == 3
    dialog.name.setText("greet")
    assert "empty" in await refusal(dialog)
    dialog.text.setPlainText("echo hello")
    await accept(dialog=dialog)

    await until(lambda: page.chosen == "greet")
    assert (page.timing.text().split(), page.times.text()) == (f"{timing}, to sh".split(), times)
    press(page, "Run now")
    await until(lambda: page.history.topLevelItem(0).text(1) == "Sent")
    assert bare_world.history("sh")[0].text == "echo hello"
    press(page, "Pause")
    await until(lambda: page.times.text() == "Not until it is resumed")
    press(page, "Resume")
    await until(lambda: page.times.text() == times)
    press(page, "Remove…")
    await accept()
    await until(page.notice.isVisible)
    assert bare_world.call(ListSchedules(workspace_id=window.mirror.workspace.id)) == []
    page.reject()


@pytest.mark.parametrize(
    ("timing", "english", "chinese"),
    [
        ({"every": "90s"}, "Every 90 seconds", "每 90 秒"),
        ({"every": "60M"}, "Every hour", "每小时"),
        ({"cron": "*/15 * * * *"}, "Every 15 minutes", "每 15 分钟"),
        ({"cron": "@Hourly"}, "Every hour, at minute 0", "每小时的第 0 分"),
        ({"cron": "0 9  * * MON-FRI"}, "Monday to Friday at {}", "周一至周五 {}"),
        ({"cron": "0 9 * * mon,0"}, "Every Monday and Sunday at {}", "每个星期一和星期日 {}"),
        ({"cron": "0 9 15 * *"}, "On day 15 of every month at {}", "每月 15 日 {}"),
        ({"cron": "*/7 * * * *"}, "By the cron expression */7 * * * *", "按 cron 表达式 */7 * * * *"),
        ({"cron": "0 9 1 * mon"}, "By the cron expression 0 9 1 * mon", "按 cron 表达式 0 9 1 * mon"),
    ],
)
def test_a_timing_is_said_in_words_only_where_they_are_exact(timing, english, chinese):
    try:
        for language, words in (("en", english), ("zh_CN", chinese)):
            use_language(language)
            assert timing_label(Timing(**timing)) == words.format(time_label(datetime(2001, 1, 1, 9)))
    finally:
        use_language("en")


def test_a_near_day_is_named_and_a_far_one_dated():
    use_language("en")
    assert moment_label(datetime.now() + timedelta(days=1)).startswith("Tomorrow at ")
    assert moment_label(datetime(2001, 2, 3, 9)).startswith("Sat, Feb 3, 2001 at 9:00")
