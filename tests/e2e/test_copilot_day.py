"""A day's work with Copilot CLI, all from the chat: questions, plans, approvals, steering, commands and usage."""

from functools import partial

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import LONG_FILE, LONG_PLAN, TOKENS_OF_A_CALL, Chat
from tests.rig.world import World

pytestmark = [pytest.mark.xdist_group("copilot-day"), pytest.mark.full]

FIELDS = {
    "store": {"type": "string", "title": "Database", "enum": ["SQLite", "Redis"]},
    "checks": {"type": "array", "items": {"type": "string", "enum": ["Lint", "Types", "Tests"]}},
    "ship": {"type": "boolean", "description": "Ship it today?"},
}
ASK = {"tool": "ask_user", "args": {"message": "Before I begin:", "requestedSchema": {"properties": FIELDS}}}
PLAN = {"tool": "exit_plan_mode", "args": {"summary": LONG_PLAN}}


@pytest.fixture(scope="module")
def running(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("copilot-day")) as world:
        world.until = partial(world.until, timeout=120)  # on a busy machine, its start takes a minute
        world.add("ada", "copilot", approval="ask")
        yield world


@pytest.fixture
def ada(running, request):
    yield from Chat(running, "ada").for_one_test(request.session)


def state_of(ada, message):
    return ada.world.settled(message)[0].deliveries[0].state


def test_questions_are_answered_from_their_cards(ada):
    message = ada.send(ASK, "Noted.")
    first = ada.answer("Type your own", words="DuckDB")
    assert (first.kind, first.text, first.count) == (Phrase.QUESTION, "Before I begin:\n\nDatabase", 3)
    assert ada.answer("Lint", "Tests").multiple
    assert ada.answer("No").text.endswith("Ship it today?")
    assert ada.reply_to(message).text == "Noted."
    assert "store=DuckDB, checks=Lint, Tests, ship=false" in ada.last_result()


def test_stop_closes_a_question(ada):
    message = ada.send(ASK, {"wait": 100})
    ada.question()
    ada.world.control("ada", "interrupt")
    assert state_of(ada, message) == "cancelled"
    assert ada.reply_to(ada.send("Next.")).text == "Next."


def test_requests_are_whole_and_steps_have_their_results(ada):
    project = ada.world.project
    (project / "a.py").write_text("one\ntwo\n")
    create = {"tool": "create", "args": {"path": str(project / "big.txt"), "file_text": LONG_FILE}}
    edit = {"tool": "edit", "args": {"path": str(project / "a.py"), "old_str": "two", "new_str": "2"}}
    rows = "('a', 'Test', 'done'), ('b', 'Ship', 'in_progress')"
    todos = {"description": "Plan", "query": f"INSERT INTO todos (id, title, status) VALUES {rows}"}
    command = "".join(f"touch file{number}\n" for number in range(60)) + "echo oops; false"
    message = ada.send(create, edit, {"tool": "sql", "args": todos}, {"shell": command}, "Done.")
    card = ada.question(holding="big.txt")
    assert [row[1:] for row in card.diff.split("\n") if row.startswith("+line")] == LONG_FILE.splitlines()
    assert [option.effect for option in card.options] == ["once", "always", "refuse"]
    ada.pick(card, 0)
    ada.pick(card := ada.question(holding="a.py"), 0)
    assert card.diff.startswith("--- a.py\n+++ a.py\n@@") and " one\n-two\n+2" in card.diff
    ada.pick(ada.question(holding=command), 0)
    steps = {step.tool: step for step in ada.reply_to(message).steps}
    assert (steps["edit"].path, steps["edit"].status, steps["edit"].diff) == ("a.py", "ok", card.diff)
    assert (steps["bash"].status, steps["bash"].output) == ("failed", "oops")
    assert [(todo.text, todo.state) for todo in steps["todos"].todos] == [("Test", "done"), ("Ship", "doing")]


def test_each_of_two_requests_has_its_own_card_and_a_reason_reaches_the_model_within_the_turn(ada):
    message = ada.send({"calls": [{"shell": "mkdir left"}, {"shell": "rmdir left-over"}]}, "Understood.")
    for _ in range(2):
        card = ada.question(Phrase.PERMISSION)
        allows = card.text.endswith("mkdir left")
        ada.pick(card, 0 if allows else -1, words="" if allows else "Keep\nthat one.")
    assert ada.reply_to(message).text == "Understood."
    assert (ada.world.project / "left").exists()
    assert "Keep that one." in ada.world.model.calls[-1].body


def test_a_plan_is_shown_whole_sent_back_and_then_accepted(ada):
    key = ada.world.script(PLAN, PLAN, "Built.")
    conversation_id = ada.world.conversation("ada").id
    ada.world.call(requests.SendMessage(conversation_id=conversation_id, text=f"/plan {key}", command=True))
    assert ada.answer("No", words="Fewer steps.").text == LONG_PLAN.strip()
    ada.world.until(lambda: "Fewer steps." in ada.last_result())
    assert ada.answer("Accept the plan and build").kind == Phrase.PLAN
    ada.world.until(lambda: ada.said()[-1:] == ["Built."])
    ada.world.until_status("ada", "online")


def test_words_sent_now_join_the_turn(ada):
    ada.steer_a_turn({"wait": 3, "shell": "echo hi"})


def test_after_a_cut_stream_the_answer_is_the_retrys_words(ada):
    reply = ada.reply_to(ada.send({"text": "Half a", "cut": True, "then": {"text": "Whole."}}))
    assert (reply.text, reply.steps) == ("Whole.", [])


def test_a_retry_shows_and_a_limit_fails_the_message(ada):
    message = ada.send({"status": 429, "headers": {"retry-after": "40"}})
    ada.world.until(lambda: ada.world.member("ada").detail == Phrase.MODEL_RETRY.detailed("HTTP 429"))
    ada.world.control("ada", "interrupt")
    assert state_of(ada, message) == "cancelled"
    spent = {"status": 429, "text": "No quota left", "error": {"code": "insufficient_quota"}}
    delivery = ada.world.settled(ada.send(spent))[0].deliveries[0]
    assert (delivery.state, "No quota left" in delivery.reason) == ("failed", True)


def test_a_background_agent_reports_back_and_stop_ends_another(ada):
    def start_agent(step):
        task = {"description": "Look", "agent_type": "explore", "name": "looker", "mode": "background"}
        key = ada.world.script({"tool": "task", "args": task | {"prompt": ada.world.script(step)}}, "Started.", "Seen.")
        message = ada.world.send("ada", key)
        ada.world.until(lambda: (code := ada.world.delivery(message).reason_code) and code.name == "in_background")
        assert ada.world.thread(message)[1].text == "Started."
        return message

    _, *replies = ada.world.settled(start_agent({"wait": 8, "text": "The agent's words."}))
    assert [reply.text for reply in replies] == ["Started.", "Seen."]
    start_agent({"wait": 200})
    assert [work.description for work in ada.world.member("ada").background] == ["Look"]
    assert ada.reply_to(ada.send("Meanwhile.")).text == "Meanwhile."
    ada.world.control("ada", "interrupt")
    ada.world.until(lambda: not ada.world.member("ada").background)


def test_a_background_shell_holds_nothing(ada):
    message = ada.send({"shell": "until [ -e stop ]; do sleep 0.2; done", "args": {"mode": "async"}}, "Running.")
    ada.pick(ada.question(Phrase.PERMISSION), 0)
    assert ada.reply_to(message).text == "Running."
    assert ada.reply_to(ada.send("Meanwhile.", "It has ended.")).text == "Meanwhile."
    (ada.world.project / "stop").touch()
    ada.world.until(lambda: ada.said()[-1] == "It has ended.")


def test_commands_print_into_the_chat_and_compaction_repeats_nothing(ada):
    ada.reply_to(ada.send("Noted."))
    assert ada.command("/context").startswith("```text\n● Context Usage")
    said, notices = ada.said(), ada.world.notices("ada")
    ada.command("/compact")
    ada.world.until(lambda: ada.world.notices("ada") == [*notices, Phrase.COMPACTED.format(name="ada")])
    assert ada.reply_to(ada.send("After.")).text == "After."
    assert [text for text in ada.said()[len(said) :] if not text.startswith("```")] == ["After."]


def test_tokens_add_up_across_a_restart_and_a_fork(ada):
    ada.reply_to(ada.send("First."))
    before = ada.tokens()
    ada.world.control("ada", "restart")
    remembered = ada.send({"text": "Second.", "tokens": 5000})
    ada.reply_to(remembered)
    ada.command("/fork")
    assert ada.reply_to(ada.send("Third.")).text == "Third."
    assert remembered.text in ada.world.model.calls[-1].body
    assert ada.tokens() == (before[0] + 5000 + TOKENS_OF_A_CALL, before[1] + 2 * TOKENS_OF_A_CALL)
    assert ada.usage()["context_size"] == 128_000
