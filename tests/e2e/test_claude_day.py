"""A day's work with Claude Code from the chat: questions, plans, approvals, steering, commands and usage."""

import json
import re
import time

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import CHECKS, DATABASE, LONG_FILE, LONG_PLAN, TOKENS_OF_A_CALL, Chat
from tests.rig.world import World

pytestmark = pytest.mark.xdist_group("claude-day")
full = pytest.mark.full


@pytest.fixture(scope="module")
def shared(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("claude")) as world:
        world.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
        status_line = {"type": "command", "command": "grep -o context_window_size | sed 's/^/my /' # mine"}
        (world.home / ".claude/settings.json").write_text(json.dumps({"statusLine": status_line}))
        world.add("ada", "claude", approval="ask")
        yield world


@pytest.fixture
def ada(shared, request):
    yield from Chat(shared, "ada").for_one_test(request.session)


def test_two_questions_are_answered_from_their_cards(ada):
    ada.answer_both_questions("AskUserQuestion")


@full
@pytest.mark.parametrize(
    ("question", "choices", "words", "told"),
    [(DATABASE, [2], "Duck\n" + "and more " * 150 + "DB", "and more DB"), (CHECKS, [1], "", "Types")],
    ids=["words", "several"],
)
def test_a_single_question(ada, question, choices, words, told):
    message = ada.send({"tool": "AskUserQuestion", "args": {"questions": [question]}}, "Noted.")
    ada.pick(ada.question(Phrase.QUESTION), *choices, words=words)
    assert ada.world.settled(message)[1].text == "Noted."
    assert told in ada.last_result()


@full
def test_requests_are_whole_steps_show_their_results_and_a_refusal_has_its_reason(ada):
    path = str(ada.world.project / "long.txt")
    steps = [
        {"tool": "Write", "args": {"file_path": path, "content": LONG_FILE}},
        {"tool": "Edit", "args": {"file_path": path, "old_string": "line 7\n", "new_string": "seven\n"}},
        {"calls": [{"shell": "sh -c 'echo bad; exit 1'"}, {"shell": "touch refused"}]},
    ]
    message = ada.send(*steps, "Done.")
    write = ada.question(Phrase.PERMISSION, "Write: long.txt")
    assert write.diff.count("\n+line") == 80
    assert [option.effect for option in write.options] == ["once", "always", "refuse"]
    ada.pick(write, 0)
    edit = ada.question(Phrase.PERMISSION, "Edit: long.txt")
    assert " line 6\n-line 7\n+seven" in edit.diff
    ada.pick(edit, 0)
    ada.pick(ada.question(Phrase.PERMISSION, "echo bad"), 0)
    ada.pick(ada.question(Phrase.PERMISSION, "touch refused"), -1, words="Use the other folder")
    _, edited, failed, refused = ada.world.settled(message)[1].steps
    assert (edited.status, edited.path, edited.diff) == ("ok", "long.txt", edit.diff)
    assert (failed.status, failed.output, refused.status) == ("failed", "Exit code 1\nbad", "failed")
    assert "Use the other folder" in ada.last_result()
    assert not (ada.world.project / "refused").exists()


@full
def test_a_sub_agents_request_and_a_terminal_tools_are_whole(ada):
    command = "\n".join(f"touch file-{number}-{'x' * 60}" for number in range(60))
    agent = {"description": "Touch", "prompt": ada.world.script({"shell": command}, "Touched.")}
    message = ada.send({"tool": "Agent", "args": agent}, "Started.")
    ada.pick(ada.question(Phrase.PERMISSION, command), 0)
    ada.world.settled(message)
    message = ada.send({"tool": "spawn_session", "args": {"name": "side"}})
    ada.pick(ada.question(Phrase.PERMISSION, "spawn_session\n\nname: side"), -1)
    assert ada.world.settled(message)[0].deliveries[0].reason_code.name == "refused"


@full
def test_a_plan_is_sent_back_and_then_approved(ada):
    ada.reply_to(ada.send({"tool": "EnterPlanMode"}, "Planning."))
    file = re.findall(rf"{ada.world.home}/\.claude/plans/[\w-]+\.md", ada.world.model.calls[-1].body)[-1]
    write = {"tool": "Write", "args": {"file_path": file, "content": LONG_PLAN}}
    message = ada.send(write, {"tool": "ExitPlanMode"})
    first = ada.question(Phrase.PLAN)
    assert first.text == LONG_PLAN
    assert [option.effect for option in first.options] == ["always", "once", "refuse"]
    changes = ada.world.script({"tool": "ExitPlanMode"}, "Building.")
    ada.pick(first, -1, words=changes)
    ada.pick(ada.question(Phrase.PLAN), 1)
    assert ada.world.settled(message)[1].text == "Building."
    assert "approved your plan" in ada.last_result()


@full
def test_its_tasks_are_a_to_do_list(ada):
    calls = [{"tool": "TaskCreate", "args": {"subject": text, "description": text}} for text in ("Read", "Write")]
    reply = ada.world.ask(
        "ada", ada.world.script(*calls, {"tool": "TaskUpdate", "args": {"taskId": "1", "status": "completed"}}, ".")
    )
    assert [(todo.text, todo.state) for todo in reply.steps[-1].todos] == [("Read", "done"), ("Write", "todo")]


@full
@pytest.mark.parametrize("step", [{"wait": 5, "shell": "echo hi"}, {"wait": 5, "text": "One."}], ids=["call", "words"])
def test_a_message_is_put_into_the_turn(ada, step):
    ada.steer_a_turn(step)


@full
def test_commands_print_into_the_chat_and_block_nothing(ada):
    ada.reply_to(ada.send("Hello."))
    assert ada.command("/context").startswith("## Context Usage")
    assert "Total duration" in ada.command("/cost")
    assert "Session ID" in ada.command("/status")
    assert "/compact" in [
        each.name for each in ada.world.call(requests.ListCommands(member_id=ada.world.member("ada").id))
    ]
    assert ada.reply_to(ada.send("Still here.")).text == "Still here."


@full
def test_the_users_status_line_shows_and_ours_gives_the_gauges_and_the_cost(ada):
    message = ada.send({"text": "Hello.", "tokens": 5000})
    usage = ada.world.until(lambda: (usage := ada.world.settled(message)[1].usage) and usage.cost and usage)
    assert (usage.input_tokens, usage.cost_is_estimate) == (5000, False)
    member = ada.world.member("ada")
    assert (member.context_used, member.context_size >= 200_000, "claude" in member.model) == (5000, True, True)
    ada.world.until(lambda: "my context_window_size" in ada.world.screen("ada"))


@full
def test_tokens_add_up_across_a_restart_a_compaction_and_a_fork(agent_clis, tmp_path):
    with World(tmp_path) as world:
        world.add("ada", "claude", approval="never")
        ada = Chat(world, "ada")
        agent = {"description": "Count", "prompt": world.script("Three.")}
        world.settled(ada.send({"text": "Asking.", "tool": "Agent", "args": agent}, "Started."))
        world.control("ada", "restart")
        world.ask("ada", world.script("Back."))
        for command in ("/compact", "/branch"):
            ada.command(command)
            assert world.ask("ada", world.script("On.")).text == "On."
        ada.command("/compact")
        world.control("ada", "stop")
        streamed = sum(bool(json.loads(body).get("stream")) for body in world.model.side_bodies)
        expected = TOKENS_OF_A_CALL * (len(world.model.calls) + streamed)
        usage = ada.usage()
        assert (usage["input_tokens"], usage["output_tokens"]) == (expected, expected)


@full
def test_a_first_warning_is_a_menu_and_replies_are_found_in_another_home(agent_clis, tmp_path):
    with World(tmp_path) as world:
        home = tmp_path / "second"
        home.mkdir()
        (world.home / ".claude.json").rename(home / ".claude.json")
        del world.env["ANTHROPIC_API_KEY"]
        world.env |= {"CLAUDE_CODE_OAUTH_TOKEN": "scripted-subscription", "CLAUDE_CONFIG_DIR": str(home)}
        world.add("ada", "claude", approval="never")
        ada = Chat(world, "ada")
        message = ada.send("**Hello**")
        warning = ada.question(Phrase.MENU, "Bypass Permissions")
        ada.pick(warning, warning.choices.index("Yes, I accept"))
        assert world.settled(message)[1].text == "**Hello**"


@full
def test_a_subscription_shows_its_windows_and_its_limits_menu_is_a_card(world):
    """Its status line has the windows only once there has been a reply, and does not run while a menu is open."""
    del world.env["ANTHROPIC_API_KEY"]
    world.env["CLAUDE_CODE_OAUTH_TOKEN"] = "scripted-subscription"
    world.add("ada", "claude", "--settings", '{"autoContinueAtUsageLimit": false}')
    ada, reset = Chat(world, "ada"), int(time.time()) + 7200
    limit = {"status": "rejected", "representative-claim": "five_hour", "reset": reset}
    limit |= {"5h-utilization": 1, "5h-reset": reset, "7d-utilization": 0.4, "7d-reset": reset + 86400}
    headers = {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in limit.items()}

    def windows():
        world.until(lambda: world.member("ada").limits)
        return [(window["name"], window["used_percent"]) for window in ada.usage()["limits"]]

    ada.reply_to(ada.send("Hello."))
    world.settled(ada.send({"status": 429, "error": {"type": "rate_limit_error"}, "headers": headers}))
    assert ada.question(Phrase.MENU).text == "What do you want to do?"
    assert windows()[0] == ("5h", 100)
    ada.answer("Stop and wait for limit")
    world.until(lambda: len(world.member("ada").limits) == 2)
    assert windows() == [("5h", 100), ("7d", 40)]
    assert [window.resets_at.timestamp() for window in world.member("ada").limits] == [reset, reset + 86400]
    assert ada.reply_to(ada.send("**Back**")).text == "**Back**"
