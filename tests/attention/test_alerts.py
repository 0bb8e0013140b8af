"""Alerts through the real Apprise, to a service on loopback."""

import pytest

from golutra_py.attention import alerts
from golutra_py.protocol import alerts as alert_requests
from golutra_py.protocol import requests, tasks
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from tests.attention.receiver import Receiver
from tests.attention.test_list import asking, restart
from tests.rig.scripted_runner import READY

pytestmark = pytest.mark.filterwarnings("ignore:'imghdr' is deprecated")  # Apprise imports it where it still exists


@pytest.fixture
async def receiver(office, monkeypatch):
    for name, value in (("WAIT_S", 0.3), ("GATHER_S", 0.3), ("PAUSES_S", (0.05,)), ("_LOOK_S", 0.02)):
        monkeypatch.setattr(alerts, name, value)
    with Receiver() as receiver:
        await office.call(alert_requests.AddAlertService(url=receiver.url))
        yield receiver


async def sent(office):
    """Wait until no alert is on its way any more."""
    await office.rest()
    await office.until(lambda: not office.engine.alerts.is_active)


async def test_an_entry_that_has_waited_is_told_once_and_without_its_words(office, receiver):
    ada = await office.add("ada", "Shall I use SECRET_PLAN?")
    await office.send("ada", "go")
    assert (receiver.alerts, office.engine.alerts.is_active) == ([], True)
    await sent(office)
    await restart(office)
    await sent(office)
    assert receiver.alerts == [("ada in project has a question.", Phrase.ALERT_WITHOUT_LINK)]

    await office.call(alert_requests.AddAlertService(url=receiver.url, with_text=True))
    office.configure(language="zh_CN")
    ada = office.runner("ada")
    ada.set_state(asking("rm -rf build"))
    await sent(office)
    title, body = receiver.alerts[1]
    assert ("waits for" in title, "ada" in title, body.partition("\n")[0]) == (False, True, "rm -rf build")


async def test_what_is_answered_in_time_or_muted_is_not_told_and_a_burst_is_one_alert(office, receiver):
    runners = {name: await office.add(name) for name in ("ada", "bob", "cy", "dan")}
    await office.call(requests.UpdateConversation(conversation_id=office.conversation("dan").id, muted=True))
    for runner in runners.values():
        runner.set_state(asking("ls"))
        await office.rest()
    runners["cy"].set_state(READY)
    await sent(office)
    ((title, body),) = receiver.alerts
    assert (title, [name for name in runners if f"{name} in" in body]) == (
        "2 things for you in golutra-py",
        ["ada", "bob"],
    )


async def test_a_service_that_is_down_delays_nothing_and_is_tried_again_also_by_the_next_engine(office, receiver):
    with Receiver() as hanging:
        hanging.answers.clear()
        await office.call(alert_requests.AddAlertService(url=hanging.url))
        receiver.status = 500
        await office.add("ada", "Which one?")
        await office.send("ada", "go")
        await office.until(lambda: receiver.tries > 1)
        down, _ = await office.call(alert_requests.ListAlertServices())
        assert (down.unsent, "500" in str(down.failure), office.engine.is_active) == (1, True, True)
        assert hanging.tries == 1
        await office.call(alert_requests.RemoveAlertService(name_or_url=hanging.url))
    await restart(office)
    receiver.status = 200
    await sent(office)
    (service,) = await office.call(alert_requests.ListAlertServices())
    assert (len(receiver.alerts), service.failure, service.unsent) == (1, None, 0)
    stored = b"".join(file.read_bytes() for file in office.store.database.path.parent.glob("chat.sqlite3*"))
    assert "very-secret" not in f"{down}{office.events}{stored}"


async def test_a_board_that_has_finished_is_told_once_but_not_one_that_the_user_stops(project, receiver):
    office = project.office
    project.does("ada", {"x.txt": "x"}, {"y.txt": "y"}, None)
    first = await project.add_task("SECRET_TITLE", "ada", merge=True)
    await project.reaches(await project.add_task("Second", "ada", merge=True, after=[first]), "done")
    await sent(office)
    stopped = await project.add_task("Third", "ada")
    await project.has_prompts(3)
    await project.act(tasks.CancelTask, stopped)
    await sent(office)
    assert [title for title, _ in receiver.alerts] == [
        "The board of project has finished. In review: 0. Failed: 0. To do: 0."
    ]


@pytest.mark.parametrize(
    "url", ["", "hunter2-secret", "nosuch://hunter2-secret", "tgram://hunter2-secret", "json://a b"]
)
async def test_a_bad_address_is_refused_without_being_repeated(office, url):
    with pytest.raises(RefusedError, match="no address") as refusal:
        await office.call(alert_requests.AddAlertService(url=url))
    assert ("hunter2" in str(refusal.value), await office.call(alert_requests.ListAlertServices())) == (False, [])


def test_the_commands_add_try_list_and_remove_a_service_and_print_the_list_and_the_digest(bare_world):
    world = bare_world
    with Receiver() as receiver:
        added = world.json("alert", "add", "-", stdin=f"\ufeff{receiver.url}\r\n")
        assert (world.json("alert", "test"), receiver.alerts[0][0]) == ([added], Phrase.ALERT_TEST)
    failed = world.run("alert", "test", check=False)
    assert (failed.returncode, "could not be sent" in failed.stdout, "very-secret" in failed.stdout) == (1, True, False)
    assert (world.data / "alert-services.json").stat().st_mode & 0o077 == 0
    assert "very-secret" not in (world.data / "logs/engine.log").read_text()
    world.run("alert", "remove", added["name"])
    assert world.json("alert", "list") == []
    assert isinstance(world.json("needs-you"), list)
    assert {"done", "failed", "waiting", "unmerged", "cost"} <= world.json("digest", "--since", "2h").keys()


async def test_a_board_whose_next_task_waits_behind_a_review_has_finished(project, receiver):
    project.does("ada", {"x.txt": "x"})
    first, _ = [await project.add_task(title, "ada") for title in ("First", "Second")]
    await project.reaches(first, "review")
    await sent(project.office)
    assert "has finished. In review: 1. Failed: 0. To do: 1." in "".join(receiver.alerts[0])
