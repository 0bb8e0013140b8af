"""What a shell member does with its queue when its shell ends."""

import psutil
import pytest

from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.schedules import AddSchedule, ControlSchedule, ScheduleSpec
from tests.rig.world import World

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("shell-member")]
HELD = "until rm go 2>/dev/null; do sleep 0.01; done"


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    with World(tmp_path_factory.mktemp("member"), agents=False) as world:
        world.env["SHELL"] = "/bin/bash"
        (world.project / "build").mkdir()
        yield world


def queue_behind(user, name, command):
    """Add a member whose shell is held before that command, with another one queued. Return both messages."""
    user.add(name, "shell")
    assert user.ask(name, "set -e; cd build").notice is None
    first = user.send(name, f"{HELD}; {command}")
    user.until(lambda: user.delivery(first).state == "delivered")
    return first, user.send(name, "touch wrong")


def assert_not_run(user, message):
    (delivery,) = user.settled(message)[0].deliveries
    assert (delivery.state, delivery.reason.phrase) == ("failed", Phrase.SHELL_GONE)
    assert list(user.project.rglob("wrong")) == []


def assert_starts_anew(user, name):
    reply, folder = user.ask(name, "pwd"), user.project / "build"
    assert (reply.text.splitlines()[1], reply.notice) == (str(folder), Phrase.NEW_SHELL.code(folder=folder))
    assert user.ask(name, "false").notice is None


def test_a_failure_under_set_e_fails_the_queue(user):
    first, queued = queue_behind(user, "strict", "false")
    (user.project / "build/go").touch()
    _, reply = user.settled(first)
    assert (reply.text, reply.notice) == ("Exit code 1", Phrase.SHELL_ENDED.code())
    assert_not_run(user, queued)
    assert_starts_anew(user, "strict")


def test_a_shell_that_exec_replaces_fails_the_queue(user):
    first, queued = queue_behind(user, "replaced", "exec sh")
    (user.project / "build/go").touch()
    assert user.settled(first)[1].notice == Phrase.SHELL_LEFT.code()
    assert_not_run(user, queued)
    assert user.ask("replaced", "echo ${BASH_VERSION-none}").text.splitlines()[1] == "none"


def test_a_shell_that_is_killed_while_idle_says_so(user):
    user.add("killed", "shell")
    psutil.Process(int(user.ask("killed", "cd build; echo $$").text.splitlines()[1])).kill()
    user.until(lambda: user.notices("killed") == [Phrase.SHELL_ENDED])
    assert_starts_anew(user, "killed")


def test_a_restart_fails_the_queue(user):
    _, queued = queue_behind(user, "restarted", "true")
    user.control("restarted", "restart")
    assert_not_run(user, queued)
    assert_starts_anew(user, "restarted")


@pytest.mark.parametrize("how", ["kill", "stop"])
def test_the_engines_end_fails_the_queue(user, how):
    _, queued = queue_behind(user, how, "true")
    user.kill_engine() if how == "kill" else user.run("stop")
    user.run("member", "list")
    assert_not_run(user, queued)
    assert_starts_anew(user, how)


def run_scheduled(user, name, text):
    """Return the reply to one run of a new schedule."""
    where = {"workspace_id": user.team().workspace.id}
    user.call(AddSchedule(**where, spec=ScheduleSpec(name=name, to=name, text=text, every="1d")))
    (run,) = user.call(ControlSchedule(**where, name=name, action="run")).runs
    return user.settled(next(one for one in user.history(name) if one.id == run.message_id))


def test_a_scheduled_command_runs_in_the_members_folder_and_the_shell_stays_where_it_was(user):
    user.add("wanderer", "shell")
    user.ask("wanderer", "cd build")
    assert run_scheduled(user, "wanderer", "pwd")[1].text.splitlines()[1] == str(user.project)
    assert user.ask("wanderer", "pwd").text.splitlines()[1] == str(user.project / "build")


def test_a_scheduled_command_is_not_typed_into_another_shell(user):
    user.add("nested", "shell")
    user.ask("nested", "sh")
    (delivery,) = run_scheduled(user, "nested", "touch wrong")[0].deliveries
    assert (delivery.state, Phrase.IN_ANOTHER_SHELL in str(delivery.reason)) == ("failed", True)
    assert list(user.project.rglob("wrong")) == []
