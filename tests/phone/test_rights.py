"""What a paired device may do, and what it may not."""

import asyncio

import pytest

from golutra_py.agents.observations import Answer, Outcome, QuestionKind
from golutra_py.protocol import attention, changes, requests, tasks
from golutra_py.protocol.errors import ForbiddenError
from golutra_py.protocol.models import Option
from golutra_py.server import dispatch
from golutra_py.server.phone_rights import DeviceDesk
from tests.phone.device import ask

OPEN_TO_DEVICES = {
    *("ListAttention", "ActOnAttention", "ReplyToAttention", "AnswerQuestion", "ListWorkspaces"),
    *("ListMessages", "GetThread", "MarkRead", "SendMessage", "ControlMember", "StopAll"),
    *("GetTask", "ListChanges", "AcceptTask"),
}


async def write(office, device, to, text, **fields):
    response = await device.submit(f"/chats/{office.conversation(to).id}/send", text=text, **fields)
    await office.rest()
    return response.status_code


async def answer(office, device, **fields):
    path = f"/members/{office.member('ada').id}/answer"
    return (await device.submit(path, **{"question_id": "asked"} | fields)).status_code


async def test_every_other_request_of_the_engine_is_refused(office):
    await office.add("ada")
    ada = office.member("ada").id
    others = [
        route.request.model_construct() for name, route in dispatch._ROUTES.items() if name not in OPEN_TO_DEVICES
    ]
    assert len(others) > 100
    for request in (
        *others,
        *(requests.ControlMember(member_id=ada, action=one) for one in ("start", "restart", "stop", "remove")),
        requests.SendMessage(conversation_id=office.conversation("ada").id, text="/clear", command=True),
        changes.ListChanges(scope=changes.Scope(kind="unmerged", member_id=ada)),
        tasks.AcceptTask(task_id=1),
    ):
        with pytest.raises(ForbiddenError):
            await DeviceDesk(office.engine).call(request)


async def test_no_words_reach_a_shell(office, device):
    ada, shell = await office.add("ada"), await office.add("sh", cli="shell")
    general = office.conversation("#general").id
    office.store.conversations.update(general, lead_id=office.member("sh").id)  # which no request would do
    for to, text in (("sh", "ls"), ("#general", "ls"), ("#general", "@ada @SH ls"), ("#general", "@all @sh ls")):
        assert await write(office, device, to, text) == 403
    assert (await device.submit(f"/members/{office.member('sh').id}/stop")).status_code == 403
    assert await write(office, device, "#general", "@all hello") == 303
    assert (len(ada.prompts), shell.prompts) == (1, [])
    assert "<textarea" not in await device.read(f"/chats/{office.conversation('sh').id}")


async def test_a_slash_is_only_a_word(office, device):
    ada = await office.add("ada")
    for text in ("/clear", "!ls"):
        assert await write(office, device, "ada", text, command="true") == 303
        assert f"[ann]: {text}" in ada.prompts[-1]


async def test_a_device_leaves_the_workspaces_variables_as_they_are(office, device):
    await office.add("ada", "Which one?")
    office.engine.workplaces.offer(office.workspace_id, desks := {"FROM": "the desk"})
    await write(office, device, "ada", "Go")
    (entry,) = await office.call(attention.ListAttention())
    assert (await device.submit(f"/needs/{entry.key}/reply", text="This one")).status_code == 303
    assert office.engine.workplaces.client_of(office.workspace_id) == desks
    await office.kill()
    office.open()
    await office.until(lambda: office.engine.phone.describe().is_open)
    assert await write(office, device, "ada", "Go") == 303
    assert office.engine.workplaces.client_of(office.workspace_id) is None


async def test_a_form_that_is_sent_twice_does_its_work_once(office, device):
    ada = await office.add("ada")
    twice = [device.submit(f"/chats/{office.conversation('ada').id}/send", text="a\r\nb", once="1") for _ in range(2)]
    assert [one.status_code for one in await asyncio.gather(*twice)] == [303, 303]
    assert await write(office, device, "ada", "a\r\nb", once="2") == 303
    assert [one.text for one in office.history("ada") if one.author_kind == "user"] == ["a\nb", "a\nb"]
    await ask(office, "ada", "make")
    assert [await answer(office, device, choice=0, once="3") for _ in range(2)] == [303, 303]
    assert ada.given == [Answer((0,), "")]


async def test_an_answer_is_only_for_the_dialog_that_was_shown(office, device):
    ada = await office.add("ada")
    await ask(office, "ada", "make")
    assert await answer(office, device, choice=0, question_id="earlier") == 400
    assert await answer(office, device, choice=2, words="Not now") == 303
    assert ada.given == [Answer((2,), "Not now")]


@pytest.mark.parametrize(("kind", "choice"), [(QuestionKind.PERMISSION, 1), (QuestionKind.TRUST, 0)])
async def test_a_choice_that_lasts_needs_a_confirmation(office, device, kind, choice):
    ada = await office.add("ada")
    await ask(office, "ada", "make", kind)
    assert (await answer(office, device, choice=choice), ada.given) == (403, [])
    assert "Yes, I am sure" in await device.read("/")
    assert await answer(office, device, choice=choice, confirmed="yes") == 303


async def test_several_choices_go_with_words(office, device):
    ada = await office.add("ada")
    options = (Option(label="Red"), Option(label="Blue"), Option(label="Other", effect="words"))
    await ask(office, "ada", "Which?", QuestionKind.QUESTION, options, multiple=True)
    assert (await device.read("/")).count('type="checkbox"') == 2
    await answer(office, device, choice=[0, 1], choice_for_words=2, words="")
    await answer(office, device, choice=[1], choice_for_words=2, words="Green")
    assert ada.given == [Answer((0, 1), ""), Answer((1, 2), "Green")]


async def test_stop_ends_a_turn_and_an_entry_can_be_resumed_or_dismissed(office, device):
    ada = await office.add("ada", None)
    for path in (f"/members/{office.member('ada').id}/stop", f"/workspaces/{office.workspace_id}/stop"):
        await write(office, device, "ada", "Go")
        assert path in await device.read(f"/chats/{office.conversation('ada').id}") + await device.read("/team")
        await device.submit(path)
        await office.until(lambda: not office.member("ada").busy)
    await write(office, device, "ada", "Go")
    ada.finish(outcome=Outcome.LIMIT)
    (entry,) = await office.until(office.engine.attention.entries)
    assert "Go on" in await device.read("/")
    assert (await device.submit(f"/needs/{entry.key}/act", action="send")).status_code == 303
    await office.until(lambda: len(ada.prompts) == 4)
    entry = await ask(office, "ada", "make")
    await device.submit(f"/needs/{entry.key}/act", action="dismiss")
    assert "no longer waits for you" in await device.read(f"/needs/{entry.key}")


async def test_only_the_work_that_was_shown_is_accepted(office, project, device):
    project.does("ada", {"new.txt": "<b>first</b>\n"})
    task = await project.reaches(await project.add_task("Fix it", "ada"), "review")
    (attempt,) = task.attempts
    page = await device.read(f"/tasks/{task.id}")
    assert "Passed" in page and "+&lt;b&gt;first" in page and attempt.new_commit in page
    path, fields = f"/tasks/{task.id}/accept", {"member_id": attempt.member_id}
    assert (await device.submit(path, **fields)).status_code == 403
    project.ada.write("new.txt", "second\n")
    assert "has changed since" in (await device.submit(path, shown_commit=attempt.new_commit, **fields)).text
    assert "Out of date" in await device.read(f"/tasks/{task.id}")
    assert not (project.root / "new.txt").exists()
