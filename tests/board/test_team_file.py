import json
import re
import shlex
import subprocess
import tomllib

import pytest

from golutra_py.protocol import requests, schedules
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import WorkspaceCommands
from golutra_py.protocol.phrases import Phrase

TEAM = """format = 2
check = "make test"

[[member]]
name = "ada"
cli = "claude"

[[member]]
name = "bob"
cli = "codex"

[[channel]]
name = "#general"

[[channel]]
name = "#ops"

[[schedule]]
cron = "0 9 * * mon-fri"
name = "triage"
to = "ada"
text = "Look at the new issues."

[[schedule]]
every = "2h"
name = "tests"
to = "#ops"
text = "@bob run the tests"
paused = true
"""


async def import_team(office, text):
    await office.call(requests.ImportTeam(workspace_id=office.workspace_id, text=text))


async def export(office):
    return await office.call(requests.ExportTeam(workspace_id=office.workspace_id))


async def test_schedules_are_shown_first_then_imported_and_exported_as_they_were(office):
    plan = await office.call(requests.PlanImport(workspace_id=0, text=TEAM))
    assert [(shlex.join(row.command), [*map(str, row.notes)]) for row in plan if row.name == "(schedule)"] == [
        (
            "golutra-py schedule add triage ada 'Look at the new issues.' --cron '0 9 * * mon-fri'",
            [Phrase.IMPORT_SCHEDULE],
        ),
        (
            "golutra-py schedule add tests '#ops' '@bob run the tests' --every 2h",
            [Phrase.IMPORT_SCHEDULE, Phrase.IMPORT_PAUSED],
        ),
    ]
    assert office.count("schedules") == 0
    await import_team(office, TEAM)
    found = await office.call(schedules.ListSchedules(workspace_id=office.workspace_id))
    assert [(one.name, one.to, len(one.next_times)) for one in found] == [("triage", "ada", 3), ("tests", "#ops", 0)]
    assert await export(office) == TEAM


async def test_an_export_blanks_secrets_and_leaves_out_a_schedule_whose_member_is_gone(office):
    await import_team(office, TEAM.replace("run the tests", "use token=hunter2"))
    await office.control("ada", "remove")
    assert [one["text"] for one in tomllib.loads(await export(office))["schedule"]] == ["@bob use token=REDACTED"]


async def test_a_team_without_commands_or_schedules_stays_in_format_1(office):
    old = TEAM.partition("\n[[schedule]]")[0].replace('2\ncheck = "make test"', "1")
    await import_team(office, old)
    assert await export(office) == old


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"2h"', '"soon"', "schedule tests has a mistake.\nsoon is not an interval"),
        ('to = "ada"', 'to = "eve"', "no member or channel named eve"),
        ('"tests"', '"Triage"', "already is a schedule named Triage"),
        ('"@bob run the tests"', '" "', "empty"),
        ("paused", "pause", "schedule.1.pause"),
        (
            "\n[[schedule]]",
            "".join(f'[[channel]]\nname = "c{n}"\n' for n in range(200)) + "[[schedule]]",
            "200 channels",
        ),
    ],
    ids=range(6),
)
async def test_a_refused_import_changes_nothing(office, right, wrong, message):
    before = await export(office)
    for request in (requests.PlanImport, requests.ImportTeam):
        with pytest.raises(RefusedError, match=message):
            await office.call(request(workspace_id=office.workspace_id, text=TEAM.replace(right, wrong, 1)))
    assert await export(office) == before


async def test_an_import_that_is_refused_midway_is_taken_back(office, monkeypatch):
    add = office.engine.teams.add

    async def add_while_a_name_is_taken(workspace_id, spec, env):
        if spec.name == "bob":
            taken = schedules.ScheduleSpec(name="tests", to="#general", text="Mine", every="1d")
            await office.call(schedules.AddSchedule(workspace_id=workspace_id, spec=taken))
        return await add(workspace_id, spec, env)

    monkeypatch.setattr(office.engine.teams, "add", add_while_a_name_is_taken)
    with pytest.raises(RefusedError, match="already is a schedule"):
        await import_team(office, TEAM)
    assert tomllib.loads(await export(office)) == {
        "format": 2,
        "channel": [{"name": "#general"}],
        "schedule": [{"name": "tests", "to": "#general", "text": "Mine", "every": "1d"}],
    }


SECRETIVE = """format = 2
setup = "./setup --token SECRET1"
check = "touch ran; psql postgres://app:SECRET2@db/app"

[[member]]
name = "ada"
cli = "claude"
extra_args = [
    "--api-key",
    "SECRET3",
]
role = "The staging password is SECRET4."

[[channel]]
name = "#general"

[[schedule]]
every = "2h"
name = "ping"
to = "ada"
text = "curl -H 'Authorization: Bearer SECRET5' -u ci:SECRET6 https://ci.test"
"""
BLANKED = re.sub(r"SECRET\d", "REDACTED", SECRETIVE)
PLACES = [
    "a secret in `setup` of the workspace",
    "a secret in `check` of the workspace",
    "a secret in `extra_args` of member ada",
    "a secret in `role` of member ada",
    "a secret in `text` of schedule ping",
]


async def test_an_export_has_no_secret_in_any_text_and_says_where_they_were(office):
    await import_team(office, SECRETIVE)
    assert await export(office) == "".join(f"# Left out: {one}\n" for one in PLACES) + BLANKED


def test_the_command_says_what_was_left_out(bare_world):
    bare_world.run("workspace", "set", "check", "psql postgres://app:hunter@db/app")
    done = bare_world.run("team", "export", "--json")
    assert (json.loads(done.stdout)["left_out"], done.stderr) == ([PLACES[1]], f"Left out: {PLACES[1]}\n")


async def test_what_lacks_its_secret_does_not_run_after_an_import(office):
    own = WorkspaceCommands(setup="make deps")
    office.store.workspaces.set_commands(office.workspace_id, own)
    await import_team(office, BLANKED)
    commands = office.store.workspaces.commands(office.workspace_id)
    done = subprocess.run(["sh", "-c", commands.check], cwd=office.project, capture_output=True, text=True)
    assert (done.returncode, "Replace REDACTED" in done.stdout, list(office.project.glob("ran"))) == (1, True, [])
    (schedule,) = await office.call(schedules.ListSchedules(workspace_id=office.workspace_id))
    assert (commands.setup, schedule.paused) == (own.setup, True)
