"""A day's work with the real Codex, all from the chat: questions, plans, approvals, steering, steps and usage."""

import asyncio
import contextlib
import json
import time

import pytest

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from tests.rig.world import World

pytestmark = pytest.mark.xdist_group("codex-day")
full = pytest.mark.full

OWN_MODEL = "gpt-6.1-sol"  # as with all of Codex's own models, its tools are called from scripts
COLOURS = [{"label": "Red", "description": "Warm and loud"}, {"label": "Blue", "description": "Calm"}]
LINES = [f"line {number}" for number in range(80)]
PATCH = "\n".join(["*** Begin Patch", "*** Add File: new.txt", *(f"+{line}" for line in LINES), "*** End Patch"])
PLAN = "# Plan\n\n" + "\n".join(f"- Mend **{line}**" for line in LINES)


@pytest.fixture(scope="module")
def user(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("codex")) as world:
        world.add("cy", "codex", "-c", "tools.update_plan.enabled=true", approval="ask", model=OWN_MODEL)
        yield world


@pytest.fixture
def cy(user, request):
    failures = request.session.testsfailed
    yield user
    if request.session.testsfailed > failures:
        user.control("cy", "stop")


def script(source):
    return {"tool": "exec", "args": source}


def card(world, is_right=lambda question: True):
    return world.until(lambda: (one := world.member("cy").question) and one.id and is_right(one) and one)


def answer(world, question, choice, words=""):
    member_id = world.member("cy").id
    world.call(requests.AnswerQuestion(member_id=member_id, question_id=question.id, choice=choice, words=words))


def card_after_the_edit(world):
    """Allow the edit for as long as it is asked about: a redraw after a resize renews the card and drops its answer."""
    if not (question := card(world)).diff:
        return question
    with contextlib.suppress(RefusedError):
        answer(world, question, 1)
    return None


def command(world, text, name="cy"):
    """Return what one of Codex's commands printed."""
    message = world.call(requests.SendMessage(conversation_id=world.conversation(name).id, text=text, command=True))
    return "".join(reply.text for reply in world.settled(message)[1:])


def effects(question):
    return [option.effect for option in question.options]


def proposal(plan):
    return f"Here it is.\n<proposed_plan>\n{plan}\n</proposed_plan>"


def test_questions_and_a_plan_are_answered_from_cards_and_the_work_replies_where_it_was_asked_for(cy):
    command(cy, "/plan")
    questions = [{"id": name, "header": name, "question": f"Which {name}?", "options": COLOURS} for name in "AB"]
    key = cy.script({"tool": "request_user_input", "args": {"questions": questions}}, proposal("Too short."))
    message = cy.send("#general", f"@cy {key}")

    first = card(cy)
    assert (first.kind, first.text, first.number, first.count) == (Phrase.QUESTION, "Which A?", 1, 2)
    assert [option.description for option in first.options] == ["Warm and loud", "Calm", ""]
    answer(cy, first, 1)
    answer(cy, card(cy, lambda question: question.number == 2), 2, "Green, 绿色")

    draft = card(cy, lambda question: question.kind == Phrase.PLAN)
    answers = json.loads(json.loads(cy.model.calls[-1].history[-1][1]))["answers"]
    assert (answers["A"]["answers"], answers["B"]["answers"][-1]) == (["Blue"], "user_note: Green, 绿色")
    assert (draft.text, effects(draft)) == ("Too short.", ["once", "always", "refuse"])
    answer(cy, draft, 2, cy.script(proposal(PLAN)))

    plan = card(cy, lambda question: question.text == PLAN)
    assert plan.conversation_id == message.conversation_id
    failing = script('text(await tools.exec_command({cmd: "echo 1 failed; exit 1"}))')
    cy.model.scripts["Implement the plan."] = [failing, {"text": "Built."}]
    answer(cy, plan, 0)
    (reply,) = cy.settled(message)[1:]
    assert (reply.text, reply.steps[-1].status, reply.steps[-1].output) == ("Built.", "failed", "1 failed\n")
    assert f"Here it is.\n\n{PLAN}" in [step.text for step in reply.steps]
    assert "Implement the plan." not in [one.text for one in cy.history("cy")]


@full
@pytest.mark.parametrize(("choice", "last_words"), [(2, "Here it is.\n\nWait."), (1, "Afresh.")])
def test_a_plan_can_be_built_in_a_new_conversation_or_left(cy, choice, last_words):
    cy.control("cy", "stop")
    cy.model.scripts["Read the approved plan"] = [{"text": "Afresh."}]
    cy.ask("cy", cy.script("Up."))
    if "Plan mode (" not in cy.screen("cy"):
        command(cy, "/plan")
    message = cy.send("cy", cy.script(proposal("Wait.")))
    answer(cy, card(cy), choice)
    assert [reply.text for reply in cy.settled(message)[1:]] == [last_words]


@full
async def test_an_edit_and_a_long_command_are_shown_whole_also_in_a_small_terminal(cy, become):
    become(cy)
    long = "cat > b.txt <<EOF\n" + "\n".join(LINES) + "\nEOF"
    arguments = json.dumps({"cmd": long, "sandbox_permissions": "require_escalated", "justification": "To save it"})
    edit = script(f"const patch = `{PATCH}`;\ntext(await tools.apply_patch(patch));")
    message = cy.send("cy", cy.script(edit, script(f"await tools.exec_command({arguments})")))
    large = card(cy)
    assert large.diff.splitlines()[3:] == [f"+{line}" for line in LINES]
    assert effects(large) == ["once", "always", "refuse"]

    async with Client(autostart=False) as client:
        link = TerminalLink(client, cy.member("cy").terminal)
        running = asyncio.create_task(link.run())
        link.show(True)
        link.resize(12, 40)
        try:
            await asyncio.to_thread(cy.until, lambda: "view all" in cy.screen("cy"))
            assert card(cy).model_dump(exclude={"id"}) == large.model_dump(exclude={"id"})
            second = await asyncio.to_thread(cy.until, lambda: card_after_the_edit(cy))
            assert second.text.endswith(f"To save it\n\n$ {long}")
            reason = cy.script("Understood.")
            answer(cy, second, effects(second).index("refuse"), reason)
            _, reply, *_ = await asyncio.to_thread(cy.settled, message)
        finally:
            running.cancel()
    assert [(step.tool, step.path, step.status) for step in reply.steps] == [
        ("apply_patch", "new.txt", "ok"),
        ("exec_command", None, "failed"),
    ]
    assert ((cy.project / "new.txt").read_text().splitlines(), (cy.project / "b.txt").exists()) == (LINES, False)
    cy.until(lambda: cy.history("cy")[-1].text == "Understood.")


@full
def test_a_call_of_our_terminal_shows_its_arguments_and_is_allowed_once(cy):
    tasks = [{"name": "sum", "commands": ["echo $((6 * 7))nd"]}]
    message = cy.send("cy", cy.script(script(f"await tools.mcp__terminal__run_tasks({{tasks: {tasks}}})"), "Done."))
    question = card(cy)
    assert (question.text.endswith(json.dumps(tasks)), question.choices) == (True, ["Allow", "Cancel"])
    assert effects(question) == ["once", "refuse"]
    answer(cy, question, 0)
    (step,) = cy.settled(message)[1].steps
    assert (step.tool, step.status, "42nd" in step.output) == ("run_tasks", "ok", True)


@full
def test_a_message_is_steered_into_the_turn(cy):
    first = cy.send("cy", cy.script({"text": "Never finished. " * 99, "chunk": 16, "delay": 0.3}))
    cy.until(lambda: "Never finished." in cy.screen("cy"))
    key = cy.script("Both **done**.")
    second = cy.send("cy", key)
    cy.call(requests.ControlDelivery(delivery_id=cy.delivery(second).id, action="send_now"))
    cy.settled(second)
    assert [cy.delivery(message).state for message in (first, second)] == ["answered", "answered"]
    replies = [one.text for one in cy.history("cy") if one.id > first.id and one.author_kind == "member"]
    assert (replies, len(cy.prompts(key))) == (["Both **done**."], 1)


@full
def test_a_to_do_list_a_server_and_a_question_that_does_not_wait(cy):
    source = """
        await tools.update_plan({plan: [{step: 'Read', status: 'completed'}, {step: 'Serve', status: 'in_progress'}]});
        text(await tools.exec_command({cmd: "sleep 600", yield_time_ms: 300}));
    """
    asks = {"tool": "request_user_input_async", "args": {"questions": [{"title": "Port?", "options": ["80", "81"]}]}}
    reply = cy.ask("cy", cy.script(script(source), asks, "Started."))
    assert reply.text == "Started.\n\nPort?\n- 80\n- 81"
    assert [(todo.text, todo.state) for todo in reply.steps[0].todos] == [("Read", "done"), ("Serve", "doing")]
    assert [work.description for work in cy.member("cy").background] == ["sleep 600"]
    command(cy, "/stop")
    cy.until(lambda: not cy.member("cy").background)


@full
def test_what_commands_print_comes_back_and_a_menu_gets_buttons(cy):
    cy.ask("cy", cy.script("Up."))
    assert "/status" in [one.name for one in cy.call(requests.ListCommands(member_id=cy.member("cy").id))]
    assert "Token usage" in command(cy, "/status")
    assert str(cy.project) in command(cy, "/pwd")
    assert "team: connected" in command(cy, "/mcp")
    assert "SessionStart" in command(cy, "/hooks")
    assert "git" in command(cy, "/diff")
    command(cy, "/permissions")
    menu = card(cy)
    assert (menu.kind, menu.text) == (Phrase.MENU, "Update Model Permissions")
    answer(cy, menu, menu.choices.index("Read Only (current)"))
    assert cy.ask("cy", cy.script("Free.")).text == "Free."


@full
def test_tokens_add_up_across_a_restart_a_compaction_a_fork_and_a_sub_agent(user):
    def sums():
        (row,) = (row for row in user.call(requests.ListUsage(workspace_id=di.workspace_id)) if row.member == "di")
        return row.input_tokens, row.output_tokens

    def say(tokens):
        return user.ask("di", user.script({"text": "Said.", "tokens": tokens}))

    di = user.add("di", "codex")
    try:
        assert say(1000).usage.input_tokens == 1000
        shown = user.member("di")
        assert (shown.model, shown.context_used, shown.context_size) == ("scripted", 1010, 258_400)
        user.control("di", "stop")
        say(2000)
        command(user, "/compact", "di")  # the scripted model reports 10 and 10 for the summary
        user.until(lambda: sums() == (3010, 30))
        user.control("di", "stop")
        user.call(requests.UpdateMember(member_id=di.id, spec=di.spec.model_copy(update={"model": "another"})))
        say(4000)
        assert (user.member("di").model, sums()) == ("another", (7010, 40))
        task = user.script({"text": "Found.", "tokens": 8000, "wait": 1})
        user.settled(user.send("di", user.script({"tool": "spawn_agent", "args": {"message": task}}, "Started.")))
        user.until(lambda: sums() == (15_030, 70))

        reset = int(time.time()) + 3600
        window = {"used-percent": "100", "window-minutes": "300", "reset-at": str(reset)}
        headers = {f"x-codex-primary-{name}": value for name, value in window.items()}
        limit = {"status": 429, "error": {"type": "usage_limit_reached", "code": None}, "headers": headers}
        user.settled(user.send("di", user.script(limit)))
        (shown,) = user.member("di").limits
        assert (shown.name, shown.used_percent, shown.resets_at.timestamp()) == ("5h", 100, reset)
    finally:
        user.control("di", "stop")
