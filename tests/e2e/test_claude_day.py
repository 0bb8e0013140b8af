"""A day's work with Claude Code from the chat: questions, plans, approvals, steering, commands and usage."""

import json
import re

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.conftest import online
from tests.e2e.desk import CHECKS, DATABASE, LONG_FILE, LONG_PLAN, TOKENS_OF_A_CALL, Desk

pytestmark = pytest.mark.xdist_group("claude-day")
full = pytest.mark.full


@pytest.fixture(scope="module")
def shared(agent_clis, tmp_path_factory):
    with Desk(tmp_path_factory.mktemp("claude")) as desk:
        desk.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
        status_line = {"type": "command", "command": "grep -o context_window_size | sed 's/^/my /' # mine"}
        (desk.home / ".claude/settings.json").write_text(json.dumps({"statusLine": status_line}))
        desk.add("ada", "claude", approval="ask")
        yield desk


@pytest.fixture
def desk(shared, request):
    yield from online(shared, "ada", request.session)


def test_two_questions_are_answered_from_their_cards(desk):
    desk.answer_both_questions("AskUserQuestion")


@full
@pytest.mark.parametrize(
    ("question", "choices", "words", "told"),
    [(DATABASE, [2], "Duck\n" + "and more " * 150 + "DB", "and more DB"), (CHECKS, [1], "", "Types")],
    ids=["words", "several"],
)
def test_a_single_question(desk, question, choices, words, told):
    message = desk.send("ada", desk.script({"tool": "AskUserQuestion", "args": {"questions": [question]}}, "Noted."))
    desk.pick(desk.card(Phrase.QUESTION), *choices, words=words)
    assert desk.settled(message)[1].text == "Noted."
    assert told in desk.last_result()


@full
def test_requests_are_whole_steps_show_their_results_and_a_refusal_has_its_reason(desk):
    path = str(desk.project / "long.txt")
    steps = [
        {"tool": "Write", "args": {"file_path": path, "content": LONG_FILE}},
        {"tool": "Edit", "args": {"file_path": path, "old_string": "line 7\n", "new_string": "seven\n"}},
        {"calls": [{"shell": "sh -c 'echo bad; exit 1'"}, {"shell": "touch refused"}]},
    ]
    message = desk.send("ada", desk.script(*steps, "Done."))
    write = desk.card(Phrase.PERMISSION, "Write: long.txt")
    assert write.diff.count("\n+line") == 80
    assert [option.effect for option in write.options] == ["once", "always", "refuse"]
    desk.pick(write, 0)
    edit = desk.card(Phrase.PERMISSION, "Edit: long.txt")
    assert " line 6\n-line 7\n+seven" in edit.diff
    desk.pick(edit, 0)
    desk.pick(desk.card(Phrase.PERMISSION, "echo bad"), 0)
    desk.pick(desk.card(Phrase.PERMISSION, "touch refused"), -1, words="Use the other folder")
    _, edited, failed, refused = desk.settled(message)[1].steps
    assert (edited.status, edited.path, edited.diff) == ("ok", "long.txt", edit.diff)
    assert (failed.status, failed.output, refused.status) == ("failed", "Exit code 1\nbad", "failed")
    assert "Use the other folder" in desk.last_result()
    assert not (desk.project / "refused").exists()


@full
def test_a_sub_agents_request_and_a_terminal_tools_are_whole(desk):
    command = "\n".join(f"touch file-{number}-{'x' * 60}" for number in range(60))
    agent = {"description": "Touch", "prompt": desk.script({"shell": command}, "Touched.")}
    message = desk.send("ada", desk.script({"tool": "Agent", "args": agent}, "Started."))
    desk.pick(desk.card(Phrase.PERMISSION, command), 0)
    desk.settled(message)
    message = desk.send("ada", desk.script({"tool": "spawn_session", "args": {"name": "side"}}))
    desk.pick(desk.card(Phrase.PERMISSION, "spawn_session\n\nname: side"), -1)
    assert desk.settled(message)[0].deliveries[0].reason_code.name == "refused"


@full
def test_a_plan_is_sent_back_and_then_approved(desk):
    desk.ask("ada", desk.script({"tool": "EnterPlanMode"}, "Planning."))
    file = re.findall(rf"{desk.home}/\.claude/plans/[\w-]+\.md", desk.model.calls[-1].body)[-1]
    write = {"tool": "Write", "args": {"file_path": file, "content": LONG_PLAN}}
    message = desk.send("ada", desk.script(write, {"tool": "ExitPlanMode"}))
    first = desk.card(Phrase.PLAN)
    assert first.text == LONG_PLAN
    assert [option.effect for option in first.options] == ["always", "once", "refuse"]
    changes = desk.script({"tool": "ExitPlanMode"}, "Building.")
    desk.pick(first, -1, words=changes)
    desk.pick(desk.card(Phrase.PLAN), 1)
    assert desk.settled(message)[1].text == "Building."
    assert "approved your plan" in desk.last_result()


@full
def test_its_tasks_are_a_to_do_list(desk):
    calls = [{"tool": "TaskCreate", "args": {"subject": text, "description": text}} for text in ("Read", "Write")]
    reply = desk.ask(
        "ada", desk.script(*calls, {"tool": "TaskUpdate", "args": {"taskId": "1", "status": "completed"}}, ".")
    )
    assert [(todo.text, todo.state) for todo in reply.steps[-1].todos] == [("Read", "done"), ("Write", "todo")]


@full
@pytest.mark.parametrize("step", [{"wait": 5, "shell": "echo hi"}, {"wait": 5, "text": "One."}], ids=["call", "words"])
def test_a_message_is_put_into_the_turn(desk, step):
    desk.steer_a_turn(step)


@full
def test_commands_print_into_the_chat_and_block_nothing(desk):
    desk.ask("ada", desk.script("Hello."))
    assert desk.output_of("/context").startswith("## Context Usage")
    assert "Total duration" in desk.output_of("/cost")
    assert "Session ID" in desk.output_of("/status")
    assert "/compact" in [each.name for each in desk.call(requests.ListCommands(member_id=desk.member("ada").id))]
    assert desk.ask("ada", desk.script("Still here.")).text == "Still here."


@full
def test_the_users_status_line_shows_and_ours_gives_the_gauges_and_the_cost(desk):
    message = desk.send("ada", desk.script({"text": "Hello.", "tokens": 5000}))
    usage = desk.until(lambda: (usage := desk.settled(message)[1].usage) and usage.cost and usage)
    assert (usage.input_tokens, usage.cost_is_estimate) == (5000, False)
    member = desk.member("ada")
    assert (member.context_used, member.context_size >= 200_000, "claude" in member.model) == (5000, True, True)
    desk.until(lambda: "my context_window_size" in desk.screen("ada"))


@full
def test_tokens_add_up_across_a_restart_a_compaction_and_a_fork(agent_clis, tmp_path):
    with Desk(tmp_path) as desk:
        desk.add("ada", "claude", approval="never")
        agent = {"description": "Count", "prompt": desk.script("Three.")}
        desk.settled(desk.send("ada", desk.script({"text": "Asking.", "tool": "Agent", "args": agent}, "Started.")))
        desk.control("ada", "restart")
        desk.ask("ada", desk.script("Back."))
        for command in ("/compact", "/branch"):
            desk.output_of(command)
            assert desk.ask("ada", desk.script("On.")).text == "On."
        desk.output_of("/compact")
        desk.control("ada", "stop")
        streamed = sum(bool(json.loads(body).get("stream")) for body in desk.model.side_bodies)
        expected = TOKENS_OF_A_CALL * (len(desk.model.calls) + streamed)
        usage = desk.usage()
        assert (usage["input_tokens"], usage["output_tokens"]) == (expected, expected)


@full
def test_a_first_warning_is_a_menu_and_replies_are_found_in_another_home(agent_clis, tmp_path):
    with Desk(tmp_path) as desk:
        home = tmp_path / "second"
        home.mkdir()
        (desk.home / ".claude.json").rename(home / ".claude.json")
        del desk.env["ANTHROPIC_API_KEY"]
        desk.env |= {"CLAUDE_CODE_OAUTH_TOKEN": "scripted-subscription", "CLAUDE_CONFIG_DIR": str(home)}
        desk.add("ada", "claude", approval="never")
        message = desk.send("ada", desk.script("**Hello**"))
        warning = desk.card(Phrase.MENU, "Bypass Permissions")
        desk.pick(warning, warning.choices.index("Yes, I accept"))
        assert desk.settled(message)[1].text == "**Hello**"
