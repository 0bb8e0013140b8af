"""A day's work with Gemini CLI, all from the chat: questions, plans, approvals, steering, commands and usage."""

import re

import pytest

from golutra_py.agents.adapters.gemini import Gemini
from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import Chat, options
from tests.e2e.test_gemini_real_use import LONG, SUMMARY, configure
from tests.rig.world import World

pytestmark = pytest.mark.xdist_group("gemini-day")
full = pytest.mark.full


@pytest.fixture(scope="module")
def running(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("gemini-day")) as world:
        configure(world, experimental={"modelSteering": True})
        world.model.side_steps["state_snapshot"] = SUMMARY
        world.add("gem", "gemini", approval="ask")
        yield world


@pytest.fixture
def gem(running, request):
    yield from Chat(running, "gem").for_one_test(request.session)


def test_questions_are_answered_from_their_cards(gem):
    questions = [
        {"question": "Which **database**?", "header": "Store", "type": "choice", "options": options("SQLite", "Redis")},
        {"question": "Which checks?", "header": "Checks", "type": "choice", "multiSelect": True}
        | {"options": options("Lint", "Types", "Tests")},
        {"question": "What name?", "header": "Name", "type": "text"},
    ]
    message = gem.send({"tool": "ask_user", "args": {"questions": questions}}, "Noted.")
    first = gem.answer("Redis")
    assert (first.kind, first.text, first.count) == (Phrase.QUESTION, "Which **database**?", 3)
    assert first.options[0].description == "About SQLite"
    assert gem.answer("Lint", "Tests").multiple
    assert gem.answer("Enter your", words="2 words\nand more").number == 3
    assert gem.reply_to(message).text == "Noted."
    assert gem.last_result().replace("\\", "").count('{"0":"Redis","1":"Lint, Tests","2":"2 wordsnand more"}') == 1


@full
@pytest.mark.parametrize(("labels", "given"), [(["Enter"], "DuckDB"), (["Redis", "Enter"], "Redis, DuckDB")])
def test_a_question_takes_an_answer_in_words(gem, labels, given):
    asked = {"question": "Which?", "header": "Store", "type": "choice", "options": options("SQLite", "Redis")}
    message = gem.send({"tool": "ask_user", "args": {"questions": [asked | {"multiSelect": len(labels) > 1}]}}, "Ok.")
    gem.answer(*labels, words="DuckDB")
    gem.reply_to(message)
    assert f'\\"{given}\\"' in gem.last_result()


@full
def test_requests_are_whole_and_steps_have_their_results(gem):
    (gem.world.project / "a.py").write_text("one\ntwo\n")
    write = {"file_path": "big.txt", "content": "".join(f"line {number}\n" for number in range(80))}
    edit = {"file_path": "a.py", "instruction": "Use a digit", "old_string": "two", "new_string": "2"}
    calls = [
        {"tool": "write_file", "args": write},
        {"tool": "replace", "args": edit},
        {"shell": "echo oops; touch x/y"},
    ]
    todos = [{"description": "Test", "status": "completed"}, {"description": "Ship", "status": "in_progress"}]
    message = gem.send({"calls": calls}, {"tool": "write_todos", "args": {"todos": todos}}, "Done.")
    card = gem.answer("Allow once")
    assert [row[1:] for row in card.diff.split("\n") if row.startswith("+line")] == write["content"].splitlines()
    assert [option.effect for option in card.options] == ["once", "always", "refuse"]
    assert gem.answer("Allow once").diff.endswith(" one\n-two\n+2")
    assert gem.answer("Allow once").text.startswith("echo oops; touch x/y\n")
    gem.answer("Allow once")
    written, edited, ran, listed = gem.reply_to(message).steps
    assert (written.path, written.status, edited.diff.endswith("-two\n+2")) == ("big.txt", "ok", True)
    assert (ran.status, ran.output.startswith("oops\n"), ran.output.endswith("Exit Code: 1")) == ("failed", True, True)
    assert [(todo.text, todo.state) for todo in listed.todos] == [("Test", "done"), ("Ship", "doing")]


@full
def test_the_reason_for_a_refusal_reaches_the_model(gem):
    message, reason = gem.send({"shell": "touch never"}), gem.world.script("I will not.")
    gem.answer("No", words=reason)
    assert gem.world.settled(message)[0].deliveries[0].reason_code == Phrase.REFUSED.code(reason)
    gem.world.until(lambda: gem.world.history("gem")[-1].text == "I will not.")


@full
def test_a_plan_is_shown_whole_sent_back_and_approved(gem):
    assert "Switched to Plan Mode." in gem.command("/plan")
    gem.reply_to(gem.send("Planning."))
    folder = gem.world.home / re.search(r"\.gemini/tmp/[\w/-]+/plans", gem.world.model.calls[-1].body)[0]
    plan = "# Plan\n\n" + "".join(f"{number}. Step {number}\n" for number in range(1, 61))
    write = {"tool": "write_file", "args": {"file_path": f"{folder}/p.md", "content": plan}}
    propose = {"tool": "exit_plan_mode", "args": {"plan_filename": "p.md"}}
    message = gem.send(write, propose, propose, "Building.")
    card = gem.answer("Type your feedback", words="Make it shorter")
    assert (card.kind, card.text) == (Phrase.PLAN, plan)
    gem.world.until(lambda: "Make it shorter" in gem.last_result())
    gem.answer("Yes, manually")
    assert gem.reply_to(message).text == "Building."
    assert "approved" in gem.last_result()


@full
def test_a_message_is_steered_into_the_turn(gem):
    first = gem.send({"shell": "until [ -e go-on ]; do sleep 0.1; done"}, "Unsteered.")
    gem.answer("Allow once")
    gem.world.until(lambda: gem.world.member("gem").question is None)
    second = gem.send("Steered.", now=True)
    gem.world.until(lambda: second.text in gem.world.screen("gem") and "Type your" in gem.world.screen("gem"))
    (gem.world.project / "go-on").touch()
    assert [gem.world.settled(one)[0].deliveries[0].state for one in (first, second)] == ["answered"] * 2
    assert gem.said()[-1:] == ["Steered."]


@full
def test_what_a_command_prints_comes_back_and_holds_nothing(gem):
    assert "Session ID" in gem.command("/stats")
    assert "CLI Version" in gem.command("/about")
    assert "hooks" in gem.command("/hooks").lower()
    assert gem.reply_to(gem.send("Next.")).text == "Next."


@full
def test_tokens_add_up_across_a_compaction_a_restart_and_a_sub_agent(gem):
    before = gem.tokens()
    for _ in range(3):
        assert gem.reply_to(gem.send(LONG | {"tokens": 9000})).usage.input_tokens == 9000
    gem.command("/compress")
    gem.world.until(lambda: Phrase.COMPACTED.code(name="gem") in [m.notice_code for m in gem.world.history("gem")])
    gem.world.control("gem", "restart")
    task = gem.world.script({"tool": "complete_task", "args": {"result": {"response": "Seven"}}, "tokens": 300})
    hand_over = {"tool": "invoke_agent", "args": {"agent_name": "generalist", "prompt": task}, "tokens": 50}
    assert gem.reply_to(gem.send(hand_over, {"text": "Seven.", "tokens": 4000})).usage.input_tokens == 4350
    assert gem.tokens() == (before[0] + 31_350, before[1] + 60)
    member = gem.world.member("gem")
    assert (member.model, member.context_used, member.context_size) == ("gemini-2.5-pro", 4010, 1_048_576)
    assert "/stats" in [one.name for one in gem.world.call(requests.ListCommands(member_id=member.id))]


@full
def test_a_home_of_its_own_has_the_records_and_the_settings(world):
    (world.home / "own").mkdir()
    (world.home / ".gemini").rename(world.home / "own/.gemini")
    world.env[Gemini.home_variable] = str(world.home / "own")
    world.add("gem", "gemini")
    assert world.ask("gem", world.script("**Exact**")).text == "**Exact**"
