"""A day's work with OpenCode, all from the chat: questions, plans, approvals, steering, commands and usage."""

import json
import re
from functools import partial

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import Chat, options
from tests.rig.world import World

pytestmark = pytest.mark.xdist_group("opencode-day")
full = pytest.mark.full

MODEL = {"limit": {"context": 200_000, "output": 8000}, "cost": {"input": 2, "output": 10}}
QUESTIONS = [
    {"question": "Which **database**?", "header": "Store", "options": options("SQLite", "Redis")},
    {"question": "Which checks?", "header": "Checks", "multiple": True, "options": options("Lint", "Types", "Tests")},
]
ASK = {"tool": "question", "args": {"questions": QUESTIONS}}


@pytest.fixture(scope="module")
def running(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("opencode-day")) as world:
        world.until = partial(world.until, timeout=120)  # on a busy machine, its start and first prompt take a minute
        config = {
            "provider": {"scripted": {"models": {"scripted": MODEL}}},
            "command": {"greet": {"template": "Say hello", "description": "Be polite"}},
        }
        world.env |= {"OPENCODE_EXPERIMENTAL_PLAN_MODE": "true", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}
        world.add("ada", "opencode", approval="ask")
        yield world


@pytest.fixture
def ada(running, request):
    yield from Chat(running, "ada").for_one_test(request.session)


def test_questions_are_answered_from_their_cards(ada):
    message = ada.send(ASK, "Noted.")
    first = ada.answer("Type your own", words="DuckDB")
    assert (first.kind, first.text, first.count) == (Phrase.QUESTION, "Which **database**?", 2)
    assert first.options[0].description == "About SQLite"
    assert ada.answer("Lint", "Tests").multiple
    assert ada.reply_to(message).text == "Noted."
    assert re.search("DuckDB.*Lint, Tests", ada.last_result())


@full
def test_stop_closes_a_question(ada):
    message = ada.send(ASK, "Never.")
    ada.question()
    ada.world.control("ada", "interrupt")
    assert ada.world.settled(message)[0].deliveries[0].state == "cancelled"
    assert ada.reply_to(ada.send("Next.")).text == "Next."


@full
def test_requests_are_whole_and_steps_have_their_results(ada):
    (ada.world.project / "a.py").write_text("one\ntwo\n")
    content = "".join(f"line {number}\n" for number in range(80))
    write = {"tool": "write", "args": {"filePath": str(ada.world.project / "big.txt"), "content": content}}
    edit = {"tool": "edit", "args": {"filePath": "a.py", "oldString": "two", "newString": "2"}}
    todos = [{"content": "Test", "status": "completed"}, {"content": "Ship", "status": "in_progress"}]
    plan = {"tool": "todowrite", "args": {"todos": [todo | {"priority": "high"} for todo in todos]}}
    message = ada.send(write, edit, {"shell": "echo oops; exit 1"}, plan, "Done.")
    card = ada.answer("Allow once")
    assert [row[1:] for row in card.diff.split("\n") if row.startswith("+line")] == content.splitlines()
    assert [option.effect for option in card.options] == ["once", "always", "refuse"]
    assert ada.answer("Allow once").diff.endswith(" one\n-two\n+2")
    assert ada.answer("Allow once").text == "bash\n\necho oops; exit 1"
    written, edited, ran, listed = ada.reply_to(message).steps
    assert (written.path, written.status, edited.diff.endswith("-two\n+2")) == ("big.txt", "ok", True)
    assert (ran.status, ran.output) == ("failed", "oops\n")
    assert [(todo.text, todo.state) for todo in listed.todos] == [("Test", "done"), ("Ship", "doing")]


@full
def test_the_reason_for_a_refusal_reaches_the_model_in_the_same_turn(ada):
    message = ada.send({"shell": "touch never"}, "I will not.")
    ada.answer("Reject", words="Not that file")
    assert (ada.reply_to(message).text, "Not that file" in ada.last_result()) == ("I will not.", True)
    assert not (ada.world.project / "never").exists()


@full
def test_a_plan_is_shown_whole_sent_back_and_approved(ada):
    ada.world.keys("ada", "Tab")
    ada.world.until(lambda: "Plan · " in ada.world.screen("ada"))
    ada.reply_to(ada.send("Planning."))
    path = re.search(r"/[^ ]+/plans/[\w-]+\.md", ada.world.model.calls[-1].body)[0]
    plan = "# Plan\n\n" + "".join(f"{number}. Step {number}\n" for number in range(1, 61))
    ada.send({"tool": "write", "args": {"filePath": path, "content": plan}}, {"tool": "plan_exit"})
    ada.answer("Allow once")
    ada.world.model.scripts["has been approved"] = [{"text": "Building."}]
    card = ada.answer("No", words=ada.world.script({"tool": "plan_exit"}))
    assert (card.kind, card.text) == (Phrase.PLAN, plan)
    ada.answer("Yes")
    ada.world.until(lambda: ada.said()[-1] == "Building.")


@full
def test_a_message_is_steered_into_the_turn(ada):
    first = ada.send({"shell": "until [ -e go-on ]; do sleep 0.1; done"}, "Unsteered.")
    ada.answer("Allow once")
    second = ada.send("Steered.", now=True)
    ada.world.until(lambda: "QUEUED" in ada.world.screen("ada"))
    (ada.world.project / "go-on").touch()
    assert [ada.world.settled(one)[0].deliveries[0].state for one in (first, second)] == ["answered"] * 2
    assert ada.said()[-1:] == ["Steered."]


@full
def test_a_commands_panel_comes_back_alone_and_holds_nothing(ada):
    ada.reply_to(ada.send("Something behind the panel."))
    printed = ada.command("/status")
    assert ("MCP Servers" in printed, "behind" in printed) == (True, False)
    assert ada.reply_to(ada.send("Next.")).text == "Next."
    listed = ada.world.call(requests.ListCommands(member_id=ada.world.member("ada").id))
    assert {("/greet", "Be polite"), ("/compact", "Condense the conversation")} < {
        (c.name, c.description) for c in listed
    }


@full
def test_tokens_add_up_across_a_compaction_a_restart_a_sub_agent_and_a_fork(ada):
    before = ada.tokens()
    usage = ada.reply_to(ada.send({"text": "One.", "tokens": 9000})).usage
    assert (usage.input_tokens, usage.cost, usage.cost_is_estimate) == (9000, pytest.approx(0.0181), False)
    member = ada.world.member("ada")
    assert (member.model, member.context_used, member.context_size) == ("scripted", 9010, 200_000)
    ada.command("/compact")  # its summary takes 10 tokens in and 10 out
    ada.world.until(lambda: Phrase.COMPACTED.code(name="ada") in [m.notice_code for m in ada.world.history("ada")])
    ada.world.control("ada", "restart")
    task = {
        "description": "Count",
        "prompt": ada.world.script({"text": "7", "tokens": 300}),
        "subagent_type": "general",
    }
    message = ada.send({"tool": "task", "args": task, "tokens": 50}, {"text": "Seven.", "tokens": 4000})
    assert ada.reply_to(message).usage.input_tokens == 4350
    assert ada.tokens() == (before[0] + 13_360, before[1] + 50)

    ada.world.control("ada", "stop")
    ada.world.add("bob", "opencode", "--continue", "--fork")
    bob = Chat(ada.world, "bob")
    bob.reply_to(bob.send({"text": "Forked.", "tokens": 700}))
    assert (message.text in ada.world.model.calls[-1].body, bob.tokens()) == (True, (700, 10))
    ada.world.control("bob", "stop")
