"""Where there is no sandbox, nothing claims one. Members from before the sandbox keep what they have."""

import os

import pytest

from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.sandbox import AnswerSandboxOffer, GetSandbox
from tests.rig.sshd import write_program
from tests.sandbox.workshop import Workshop
from tests.storage.test_formats import reopen_with

BUBBLEWRAPS = {
    "refuses": (
        "echo 'bwrap: No permissions to create new namespace' >&2; exit 1",
        (Phrase.SANDBOX_REFUSES, Phrase.SANDBOX_NEEDS_PROFILE),
    ),
    "confines nothing": (
        """cd "$(tr '\\0' '\\n' </dev/fd/$2 | grep -A1 -x -e --chdir | tail -1)"; shift 5; exec "$@" """,
        (Phrase.SANDBOX_LEAKS,),
    ),
}


@pytest.mark.core(kind=["refuses"])
@pytest.mark.parametrize("kind", BUBBLEWRAPS)
def test_without_a_sandbox_the_user_is_told_why_and_a_check_waits_for_them(bare_world, tmp_path, kind):
    world, (script, reasons) = bare_world, BUBBLEWRAPS[kind]
    write_program(tmp_path / "bin/bwrap", script)
    world.env["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{world.env['PATH']}"
    workshop = Workshop(world, f"touch {(ran := tmp_path / 'ran')}")
    ada = workshop.add("ada", "echo work > work", sandbox=True)
    assert ada.sandbox is None and phrase_of(ada.no_sandbox) in reasons
    assert str(ada.no_sandbox).split()[:8] == words_after("Sandbox", world.run("doctor", check=False).stdout)[:8]

    task_id = workshop.add_task("Work", "ada")
    (attempt,) = world.until(lambda: (task := workshop.task(task_id)).needs_you and task).attempts
    assert (attempt.state, phrase_of(attempt.reason)) == ("unchecked", Phrase.CHECKS_NEED_LEAVE)
    assert workshop.choices().asks and not ran.exists()
    world.run("workspace", "set", "sandbox", "off")
    world.until(lambda: workshop.task(task_id).attempts[0].state == "passed")
    assert ran.exists() and not workshop.choices().asks


def words_after(subject, report):
    return report.partition(subject)[2].lstrip(": ").split()


@pytest.mark.parametrize("confine", [True, False])
async def test_a_member_that_never_asked_stays_unconfined_and_is_offered_the_sandbox_once(office, confine):
    never = "UPDATE members SET spec = json_set(spec, '$.approval', 'never') WHERE spec ->> 'name' = 'ada'"
    await reopen_with(office, "9-at-work.sqlite3", never)
    ada, asking = office.member("ada"), GetSandbox(workspace_id=office.workspace_id)
    assert (ada.spec.approval, ada.sandbox) == ("never", False)
    assert (await office.call(asking)).offered == [ada.id]

    await office.call(AnswerSandboxOffer(workspace_id=office.workspace_id, confine=confine))
    await office.close()
    office.open()
    await office.rest()
    assert (await office.call(asking)).offered == []
    assert office.member("ada").spec.wants_sandbox == confine
