"""The rules that clients only show: the actions of deliveries and tasks, ready teams, and the first lead."""

import pytest

from golutra_py.agents.observations import QuestionKind, ShownQuestion
from golutra_py.agents.reports import RunnerState
from golutra_py.protocol import requests, tasks
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import GetWorkspaceCommands
from golutra_py.protocol.models import MemberSpec
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.roles import ROLES
from golutra_py.protocol.tasks import AttemptState, TaskSpec, TaskState
from tests.translations import CATALOGUE, entries


@pytest.mark.parametrize(
    ("obstacle", "actions"),
    [(None, ["send_now", "cancel"]), (Phrase.DRAFT, ["paste", "cancel"]), (Phrase.PERMISSION, ["cancel"])],
)
async def test_a_queued_delivery_refuses_what_it_does_not_offer(office, obstacle, actions):
    ada = await office.add("ada", None)
    if obstacle:
        question = ShownQuestion(QuestionKind.PERMISSION, "rm x") if obstacle is Phrase.PERMISSION else None
        ada.set_state(RunnerState(running=True, obstacle=obstacle.code(), question=question))
    else:
        assert office.delivery(await office.send("ada", "First")).actions == []
    message = await office.send("ada", "Go")
    delivery = office.delivery(message)
    assert (delivery.actions, delivery.needs_you) == (actions, obstacle is not None)
    for action in {"send", "resume_at_reset", "send_now", "paste"} - set(actions):
        with pytest.raises(RefusedError):
            await office.call(requests.ControlDelivery(delivery_id=delivery.id, action=action))
    await office.call(requests.ControlDelivery(delivery_id=delivery.id, action="cancel"))
    assert (office.delivery(message).actions, ada.pasted) == (["send"], [])


@pytest.mark.parametrize(
    ("state", "held", "attempts", "actions", "refused"),
    [
        ("todo", False, [], "edit cancel", "accept"),
        ("todo", True, [], "retry edit cancel", "accept"),
        ("doing", False, ["working"], "cancel", "accept retry edit"),
        ("doing", False, ["passed", "working"], "accept cancel check", "retry edit"),
        ("review", False, ["passed", "failed"], "accept retry cancel check", "edit"),
        ("review", False, ["passed", "merging"], "", "accept retry edit cancel"),
        ("failed", False, ["failed"], "retry edit cancel", "accept"),
        ("cancelled", False, [], "retry edit", "accept"),
        ("done", False, ["accepted"], "", "accept retry edit cancel"),
    ],
)
async def test_a_task_and_its_attempts_say_what_they_allow(office, state, held, attempts, actions, refused):
    await office.add("ada")
    await office.engine.board.close()  # so that the task stays as it is written
    store, spec = office.store, TaskSpec(title="A task")
    stored = store.tasks.add(office.workspace_id, spec, TaskState(state), held=held)
    for _ in attempts:
        store.attempts.add(stored.id, stored.round, store.members.get(office.member("ada").id))
    for attempt, attempt_state in zip(store.attempts.of_round(stored.id, stored.round), attempts, strict=True):
        store.attempts.update(attempt.id, state=AttemptState(attempt_state))
    (task,) = await office.call(tasks.ListTasks(workspace_id=office.workspace_id))
    assert task.actions == actions.split()
    assert ["accept" in one.actions for one in task.attempts] == [
        one == "passed" and "accept" in actions for one in attempts
    ]
    by_action = {
        "accept": tasks.AcceptTask(task_id=task.id),
        "retry": tasks.RetryTask(task_id=task.id),
        "edit": tasks.EditTask(task_id=task.id, spec=spec),
        "cancel": tasks.CancelTask(task_id=task.id),
    }
    for action in refused.split():
        with pytest.raises(RefusedError, match=f"Task {task.id} "):
            await office.call(by_action[action])


async def test_a_ready_team_is_added_whole_or_not_at_all(office):
    async def add(*names):
        members = [MemberSpec(name=name, cli="claude") for name in names]
        return await office.call(
            requests.AddTeam(workspace_id=office.workspace_id, members=members, lead=names[0], check="make test")
        )

    async def state():
        commands = await office.call(GetWorkspaceCommands(workspace_id=office.workspace_id))
        names = [member.name for member in office.store.members.all()]
        return names, office.conversation("#general").lead_id, commands.check

    with pytest.raises(RefusedError, match="ada"):
        await add("ada", "bob", "ADA")
    assert await state() == ([], None, "")
    ada, _ = await add("ada", "bob")
    assert await state() == (["ada", "bob"], ada.id, "make test")
    await add("cy")
    assert office.conversation("#general").lead_id == ada.id


@pytest.mark.parametrize("role", [ROLES["lead"], entries(CATALOGUE)["Role", ROLES["lead"]]], ids=["en", "zh_CN"])
async def test_only_a_first_message_that_asks_for_it_picks_a_lead(office, role):
    async def recipients(**fields):
        message = await office.call(requests.SendMessage(conversation_id=general, text="Hello", **fields))
        return [delivery.member for delivery in message.deliveries]

    members = [MemberSpec(name="ada", cli="claude"), MemberSpec(name="bob", cli="claude", role=role)]
    _, bob = await office.call(requests.AddTeam(workspace_id=office.workspace_id, members=members))
    general = office.conversation("#general").id
    assert await recipients() == []
    assert await office.call(requests.FindFirstLead(conversation_id=general)) == bob.id
    assert (await recipients(picks_lead=True), office.conversation("#general").lead_id) == (["bob"], bob.id)
    await office.call(requests.UpdateConversation(conversation_id=general, lead_id=0))
    assert await recipients(picks_lead=True) == []
