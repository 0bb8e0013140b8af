"""A day's work with Qwen Code from the chat: questions, plans, approvals, steering, commands and usage."""

import json

import pytest

from golutra_py.protocol.phrases import Phrase
from tests.e2e.conftest import online
from tests.e2e.desk import DATABASE, LONG_FILE, LONG_PLAN, TOKENS_OF_A_CALL, Desk

pytestmark = [pytest.mark.xdist_group("qwen-day"), pytest.mark.full]


@pytest.fixture(scope="module")
def shared(agent_clis, tmp_path_factory):
    """Its configuration home is not the usual one."""
    with Desk(tmp_path_factory.mktemp("qwen")) as desk:
        home = (desk.home / ".qwen").rename(desk.home / "second")
        desk.env["QWEN_HOME"] = str(home)
        settings = json.loads((home / "settings.json").read_text())
        settings["tools"]["todoWrite"] = {"enabled": True}
        settings["model"] = {"generationConfig": {"contextWindowSize": 150_000}}
        (home / "settings.json").write_text(json.dumps(settings))
        desk.add("ada", "qwen", approval="ask")
        yield desk


@pytest.fixture
def desk(shared, request):
    yield from online(shared, "ada", request.session)


def test_two_questions_are_answered_from_their_cards(desk):
    desk.answer_both_questions("ask_user_question")


def test_a_question_is_answered_in_words(desk):
    message = desk.send("ada", desk.script({"tool": "ask_user_question", "args": {"questions": [DATABASE]}}, "Noted."))
    desk.pick(desk.card(Phrase.QUESTION), -1, words="Duck\n" + "and more " * 30 + "DB")
    assert desk.settled(message)[1].text == "Noted."
    assert "and more DB" in desk.last_result()


def test_requests_are_whole_and_steps_show_their_results(desk):
    path = str(desk.project / "long.txt")
    steps = [
        {"tool": "write_file", "args": {"file_path": path, "content": LONG_FILE}},
        {"tool": "edit", "args": {"file_path": path, "old_string": "line 7\n", "new_string": "seven\n"}},
        {"calls": [{"shell": "sh -c 'echo bad; exit 1'"}, {"shell": "touch made"}]},
        {"tool": "todo_write", "args": {"todos": [{"id": "1", "content": "Read", "status": "completed"}]}},
    ]
    message = desk.send("ada", desk.script(*steps, "Done."))
    write = desk.card(Phrase.PERMISSION, "write_file: long.txt")
    assert write.diff.count("\n+line") == 80
    assert [option.effect for option in write.options] == ["once", "always", "refuse"]
    desk.pick(write, 0)
    for holding in ("edit: long.txt", "echo bad", "touch made"):
        desk.pick(desk.card(Phrase.PERMISSION, holding), 0)
    _, edited, failed, made, listed = desk.settled(message)[1].steps
    assert (edited.status, edited.path, "\n-line 7\n+seven" in edited.diff) == ("ok", "long.txt", True)
    assert (failed.status, failed.output, made.status) == ("failed", "bad", "ok")
    assert [(todo.text, todo.state) for todo in listed.todos] == [("Read", "done")]


def test_a_plan_is_sent_back_and_then_approved(desk):
    assert "Enabled plan mode" in desk.output_of("/plan")
    propose = {"tool": "exit_plan_mode", "args": {"plan": LONG_PLAN}}
    message = desk.send("ada", desk.script(propose))
    first = desk.card(Phrase.PLAN)
    assert first.text == LONG_PLAN
    assert [option.effect for option in first.options] == ["always", "always", "once", "refuse"]
    desk.pick(first, -1, words=desk.script(propose, "Building."))
    desk.settled(message)
    desk.pick(desk.card(Phrase.PLAN), 2)
    desk.until(lambda: desk.history("ada")[-1].text == "Building.")
    assert "approved" in desk.last_result()


@pytest.mark.parametrize("step", [{"wait": 5, "shell": "echo hi"}, {"wait": 5, "text": "One."}], ids=["call", "words"])
def test_a_message_is_put_into_the_turn(desk, step):
    desk.steer_a_turn(step)


def test_commands_print_into_the_chat_and_block_nothing(desk):
    desk.ask("ada", desk.script("Hello."))
    assert "Context" in desk.output_of("/context")
    assert "Tokens" in desk.output_of("/stats")
    assert "Session ID" in desk.output_of("/status")
    assert desk.ask("ada", desk.script("Still here.")).text == "Still here."


def test_tokens_add_up_across_a_restart_a_compaction_and_a_fork(desk):
    def counted():
        usage = desk.usage()
        reported = TOKENS_OF_A_CALL * (len(desk.model.calls) + len(desk.model.side_bodies))
        return usage["input_tokens"] - reported, usage["output_tokens"] - reported

    before = counted()
    desk.ask("ada", desk.script("First."))
    desk.control("ada", "restart")
    last = desk.ask("ada", desk.script("Back."))
    for command in ("/compress", "/branch"):
        desk.output_of(command)
        assert desk.ask("ada", desk.script("**On**")).text == "**On**"
    assert counted() == before
    assert [message.text for message in desk.history("ada") if message.id >= last.id].count("Back.") == 1
    member = desk.member("ada")
    assert (member.model, member.context_used, member.context_size) == ("scripted", TOKENS_OF_A_CALL, 150_000)
