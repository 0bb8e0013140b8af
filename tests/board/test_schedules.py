import time
from datetime import datetime

import pytest

from golutra_py.board.schedules import Schedules
from golutra_py.protocol import requests, schedules
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase


class Clock:
    def __init__(self, office):
        self.office, self.now = office, 0.0
        office.engine.schedules.close()
        office.engine.schedules = Schedules(office.store, office.engine.router, office.engine.teams, lambda: self.now)

    def set(self, moment):
        self.now = datetime.fromisoformat(moment).timestamp()

    async def advance(self, seconds, step=60):
        """Let time pass in steps, and return the local times at which anything was sent or skipped."""
        for _ in range(0, seconds, step):
            self.now += step
            self.office.engine.schedules.send_due()
            await self.office.rest()
        return [f"{run.at.astimezone():%d %H:%M %Z}" for run in reversed((await listed(self.office)).runs)]


@pytest.fixture
async def clock(office):
    await office.add("ada")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        clock = Clock(office)
        clock.set("2026-06-01 08:00")
        yield clock
    time.tzset()


async def add(office, name="nightly", to="ada", text="Run the tests", **timing):
    spec = schedules.ScheduleSpec(name=name, to=to, text=text, **timing)
    return await office.call(schedules.AddSchedule(workspace_id=office.workspace_id, spec=spec))


async def control(office, action):
    request = schedules.ControlSchedule(workspace_id=office.workspace_id, name="Nightly", action=action)
    schedule = await office.call(request)
    await office.rest()
    return schedule


async def listed(office):
    return (await office.call(schedules.ListSchedules(workspace_id=office.workspace_id)))[0]


@pytest.mark.parametrize(
    ("start", "cron", "runs"),
    [
        ("2026-06-01 01:00", "30 2 * * *", ["01 02:30 CEST"]),
        ("2026-03-29 01:00", "30 2 * * *", ["29 03:30 CEST"]),
        ("2026-03-29 01:00", "*/20 2 * * *", ["29 03:00 CEST"]),
        ("2026-10-25 01:00", "30 2 * * *", ["25 02:30 CEST"]),
        ("2026-10-25 01:00", "@Hourly", ["25 02:00 CEST", "25 03:00 CET", "25 04:00 CET"]),
    ],
)
async def test_cron_follows_local_time_and_daylight_saving_gives_one_run(office, clock, start, cron, runs):
    clock.set(start)
    await add(office, cron=cron)
    assert await clock.advance(4 * 3600, step=600) == runs
    assert [prompt.startswith("[ann]: Run the tests") for prompt in office.runner("ada").prompts] == [True] * len(runs)


@pytest.mark.parametrize(
    ("cron", "days"),
    [
        ("@midnight", ["06-02", "06-03", "06-04"]),
        ("@yearly", ["01-01", "01-01", "01-01"]),
        ("0 9 * * Sat-Sun", ["06-06", "06-07", "06-13"]),
        ("0 9 * * 6-0", ["06-06", "06-07", "06-13"]),
        ("0 9 * * wed,sat-mon/2", ["06-01", "06-03", "06-06"]),
        ("0 9 * * sun-tue", ["06-01", "06-02", "06-07"]),
        ("0 9 * * fri#2", ["06-12", "07-10", "08-14"]),
    ],
)
async def test_nicknames_and_ranges_of_days_mean_what_they_do_in_a_crontab(office, clock, cron, days):
    await add(office, cron=cron)
    assert [f"{one.astimezone():%m-%d}" for one in (await listed(office)).next_times] == days


async def test_a_stored_schedule_with_six_fields_opens_and_is_paused_when_it_is_due(office, clock):
    spec = schedules.ScheduleSpec(name="old", to="ada", text="Work", cron="0 9 * * 1-5 *")
    office.store.schedules.add(office.workspace_id, office.conversation("ada").id, spec, clock.now + 1)
    await add(office, "other", every="60s")
    assert (await listed(office)).cron == spec.cron
    await clock.advance(60)
    assert ((await listed(office)).paused, len(office.runner("ada").prompts)) == (True, 1)
    assert "0 9 * * 1-5 * has too many fields" in office.history("ada")[0].text_or_notice


async def test_a_schedule_added_in_the_second_of_the_doubled_hours_waits_for_the_next_day(office, clock):
    clock.set("2026-10-25 02:10+01:00")
    assert f"{(await add(office, cron='30 2 * * *')).next_at.astimezone():%d %H:%M}" == "26 02:30"


@pytest.mark.parametrize("timing", [{"every": "30M"}, {"cron": "*/30 * * * *"}])
async def test_runs_missed_in_sleep_make_one(office, clock, timing):
    await add(office, **timing)
    await clock.advance(5 * 3600 + 600, step=5 * 3600 + 600)
    assert await clock.advance(1200) == ["01 13:10 CEST", "01 13:30 CEST"]


async def test_a_run_missed_while_the_engine_was_down_is_sent_once_when_it_starts(office, clock):
    await add(office, every="1h")
    assert office.engine.schedules.is_active
    for _ in range(2):
        await office.kill()
        office.open()
        await office.rest()
    assert office.flow("ada") == [("ann", "Run the tests", "ada answered"), ("ada", "ok")]


async def test_a_run_is_skipped_with_one_note_while_the_last_is_unfinished(office, clock):
    office.runner("ada").answers = lambda prompt: None
    await add(office, every="60s")
    await clock.advance(180)
    office.runner("ada").finish("Green.")
    await office.rest()
    await clock.advance(60)
    assert [run.outcome for run in (await listed(office)).runs] == ["sent", "skipped", "skipped", "sent"]
    notes = [message.text_or_notice for message in office.history("ada") if message.author_kind == "system"]
    assert notes == ["The schedule nightly was skipped, because its last run has not finished."]


async def test_pause_run_now_resume_and_remove(office, clock):
    await add(office, every="60s")
    assert (await control(office, "pause")).next_at is None
    assert not office.engine.schedules.is_active
    assert await clock.advance(600) == []
    assert (await control(office, "run")).paused
    await control(office, "resume")
    assert await clock.advance(60) == ["01 08:10 CEST", "01 08:11 CEST"]
    await control(office, "remove")
    assert (office.count("schedules"), office.count("schedule_runs")) == (0, 0)


async def test_a_schedule_whose_member_is_gone_pauses_and_says_so(office, clock):
    await add(office, every="60s")
    await office.control("ada", "remove")
    await clock.advance(120)
    schedule = await listed(office)
    assert (schedule.paused, [str(run.reason) for run in schedule.runs]) == (True, ["Paused, because ada is gone."])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "either a cron expression or an interval"),
        ({"cron": "* * * * *", "every": "1h"}, "either"),
        ({"cron": "61 * * * *"}, "Bad minute"),
        ({"cron": "0 9 * * 1-5 *"}, "too many fields"),
        ({"cron": "0 0 30 2 *"}, "not a cron expression"),
        ({"every": "0s"}, "not an interval"),
        ({"every": "1h", "to": "nobody"}, "nobody"),
        ({"every": "1h", "text": " "}, "empty"),
        ({"every": "1h", "name": "FIRST"}, "already"),
    ],
)
async def test_a_wrong_schedule_is_refused(office, clock, fields, message):
    await add(office, name="first", every="2h")
    with pytest.raises(RefusedError, match=message):
        await add(office, **fields)
    assert office.count("schedules") == 1


async def rename(office, old, new):
    member = office.member(old)
    await office.engine.teams.update(member.id, member.spec.model_copy(update={"name": new}), restart=False)


@pytest.mark.parametrize(
    ("to", "text", "renamed"),
    [
        ("#general", "@bob test, then tell @Bob. 请＠bob看", "@rob test, then tell @rob. 请＠rob看"),
        ("#general", "@bob-2 and @bob: `@bob` a@bob @bob/ui", "@bob-2 and @rob: `@bob` a@bob @bob/ui"),
        ("bob-2", "Ask @bob", "Ask @rob"),
        ("#general", "@sh @bob git log --author @bob", "@sh @rob git log --author @bob"),
    ],
)
async def test_its_mentions_follow_a_rename(office, to, text, renamed):
    for name, cli in (("bob", "claude"), ("bob-2", "claude"), ("sh", "shell")):
        await office.add(name, cli=cli)
    await add(office, to=to, text=text, every="1d")
    await rename(office, "bob", "rob")
    assert (await listed(office)).text == renamed
    assert (await control(office, "run")).runs[0].outcome == "sent"


@pytest.mark.parametrize(("text", "has_lead"), [("Run the tests", False), ("@bob go", False), ("@bob go", True)])
async def test_a_run_that_reaches_nobody_has_failed(office, text, has_lead):
    ada, _ = await office.add("ada"), await office.add("bob")
    if has_lead:
        general = office.conversation("#general").id
        await office.call(requests.UpdateConversation(conversation_id=general, lead_id=office.member("ada").id))
    await add(office, to="#general", text=text, every="1d")
    await office.control("bob", "remove")
    (run,) = (await control(office, "run")).runs
    assert (run.outcome, run.reason, ada.prompts) == ("failed", Phrase.SCHEDULE_REACHES_NOBODY.code(), [])


async def test_a_run_to_a_member_that_is_not_to_be_disturbed_is_skipped(office):
    await office.add("ada")
    office.engine.teams.set_dnd(office.member("ada").id, True)
    await add(office, every="1d")
    (run,) = (await control(office, "run")).runs
    assert (run.outcome, run.reason) == ("skipped", Phrase.DO_NOT_DISTURB.code())


async def test_a_message_is_known_as_scheduled_after_its_schedule_is_gone(office):
    await office.add("ada")
    await add(office, every="1d")
    (run,) = (await control(office, "run")).runs
    await control(office, "remove")
    typed = await office.send("ada", "hello")
    assert [office.store.schedules.has_sent(one) for one in (run.message_id, typed.id)] == [True, False]
