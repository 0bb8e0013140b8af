"""A day's work with Qwen Code from the chat: questions, plans, approvals, steering, commands and usage."""

import json

import pytest

from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import DATABASE, LONG_FILE, LONG_PLAN, TOKENS_OF_A_CALL, Chat
from tests.rig.world import World

pytestmark = [pytest.mark.xdist_group("qwen-day"), pytest.mark.full]


@pytest.fixture(scope="module")
def shared(agent_clis, tmp_path_factory):
    """Its configuration home is not the usual one."""
    with World(tmp_path_factory.mktemp("qwen")) as world:
        home = (world.home / ".qwen").rename(world.home / "second")
        world.env["QWEN_HOME"] = str(home)
        settings = json.loads((home / "settings.json").read_text())
        settings["tools"]["todoWrite"] = {"enabled": True}
        settings["model"] = {"generationConfig": {"contextWindowSize": 150_000}}
        (home / "settings.json").write_text(json.dumps(settings))
        world.add("ada", "qwen", approval="ask")
        yield world


@pytest.fixture
def ada(shared, request):
    yield from Chat(shared, "ada").for_one_test(request.session)


def test_two_questions_are_answered_from_their_cards(ada):
    ada.answer_both_questions("ask_user_question")


def test_a_question_is_answered_in_words(ada):
    message = ada.send({"tool": "ask_user_question", "args": {"questions": [DATABASE]}}, "Noted.")
    ada.pick(ada.question(Phrase.QUESTION), -1, words="Duck\n" + "and more " * 30 + "DB")
    assert ada.world.settled(message)[1].text == "Noted."
    assert "and more DB" in ada.last_result()


def test_requests_are_whole_and_steps_show_their_results(ada):
    path = str(ada.world.project / "long.txt")
    steps = [
        {"tool": "write_file", "args": {"file_path": path, "content": LONG_FILE}},
        {"tool": "edit", "args": {"file_path": path, "old_string": "line 7\n", "new_string": "seven\n"}},
        {"calls": [{"shell": "sh -c 'echo bad; exit 1'"}, {"shell": "touch made"}]},
        {"tool": "todo_write", "args": {"todos": [{"id": "1", "content": "Read", "status": "completed"}]}},
    ]
    message = ada.send(*steps, "Done.")
    write = ada.question(Phrase.PERMISSION, "write_file: long.txt")
    assert write.diff.count("\n+line") == 80
    assert [option.effect for option in write.options] == ["once", "always", "refuse"]
    ada.pick(write, 0)
    for holding in ("edit: long.txt", "echo bad", "touch made"):
        ada.pick(ada.question(Phrase.PERMISSION, holding), 0)
    _, edited, failed, made, listed = ada.world.settled(message)[1].steps
    assert (edited.status, edited.path, "\n-line 7\n+seven" in edited.diff) == ("ok", "long.txt", True)
    assert (failed.status, failed.output, made.status) == ("failed", "bad", "ok")
    assert [(todo.text, todo.state) for todo in listed.todos] == [("Read", "done")]


def test_a_plan_is_sent_back_and_then_approved(ada):
    assert "Enabled plan mode" in ada.command("/plan")
    propose = {"tool": "exit_plan_mode", "args": {"plan": LONG_PLAN}}
    message = ada.send(propose)
    first = ada.question(Phrase.PLAN)
    assert first.text == LONG_PLAN
    assert [option.effect for option in first.options] == ["always", "always", "once", "refuse"]
    ada.pick(first, -1, words=ada.world.script(propose, "Building."))
    ada.world.settled(message)
    ada.pick(ada.question(Phrase.PLAN), 2)
    ada.world.until(lambda: ada.world.history("ada")[-1].text == "Building.")
    assert "approved" in ada.last_result()


@pytest.mark.parametrize("step", [{"wait": 5, "shell": "echo hi"}, {"wait": 5, "text": "One."}], ids=["call", "words"])
def test_a_message_is_put_into_the_turn(ada, step):
    ada.steer_a_turn(step)


def test_commands_print_into_the_chat_and_block_nothing(ada):
    ada.reply_to(ada.send("Hello."))
    assert "Context" in ada.command("/context")
    assert "Tokens" in ada.command("/stats")
    assert "Session ID" in ada.command("/status")
    assert ada.reply_to(ada.send("Still here.")).text == "Still here."


def test_tokens_add_up_across_a_restart_a_compaction_and_a_fork(ada):
    def counted():
        usage = ada.usage()
        reported = TOKENS_OF_A_CALL * (len(ada.world.model.calls) + len(ada.world.model.side_bodies))
        return usage["input_tokens"] - reported, usage["output_tokens"] - reported

    before = counted()
    ada.reply_to(ada.send("First."))
    ada.world.control("ada", "restart")
    last = ada.reply_to(ada.send("Back."))
    for command in ("/compress", "/branch"):
        ada.command(command)
        assert ada.reply_to(ada.send("**On**")).text == "**On**"
    assert counted() == before
    assert [message.text for message in ada.world.history("ada") if message.id >= last.id].count("Back.") == 1
    member = ada.world.member("ada")
    assert (member.model, member.context_used, member.context_size) == ("scripted", TOKENS_OF_A_CALL, 150_000)
