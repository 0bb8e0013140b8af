"""What real models and settings make Qwen Code do. One member has all the settings, and runs in Chinese."""

import json
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest

from golutra_py.protocol import requests
from tests.rig.world import World

pytestmark = pytest.mark.xdist_group("qwen-real-use")
full = pytest.mark.full

THEIR_SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("theirs")
server.tool(name="their_tool")(lambda: "ok")
server.run()
"""


def blocking_hook(word, reason):
    return [{"hooks": [{"type": "command", "command": f"if grep -q {word}; then echo '{reason}' >&2; exit 2; fi"}]}]


@pytest.fixture(scope="module")
def shared(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("qwen")) as world:
        world.env |= {"LANG": "zh_CN.UTF-8", "NODE_OPTIONS": "--no-deprecation"}
        path = world.home / ".qwen/settings.json"
        settings = json.loads(path.read_text())
        settings["general"]["vimMode"] = True
        settings["output"] = {"showTimestamps": True}
        settings["ui"] = {
            "hideWindowTitle": True,
            "accessibility": {"screenReader": True, "enableLoadingPhrases": False},
            "statusLine": {"type": "command", "command": "echo my status"},
        }
        settings["permissions"] = {"allow": ["Bash(sh wait.sh *)", "Bash(printenv *)", "Agent"]}
        settings["hooks"] = {
            "UserPromptSubmit": blocking_hook("FORBIDDEN", "No secrets here"),
            "Stop": blocking_hook("UNTESTED", "Run the tests first"),
        }
        path.write_text(json.dumps(settings))
        (world.project / "wait.sh").write_text('until [ -e "$1" ]; do sleep 0.1; done')
        (world.home / ".qwen/commands").mkdir()
        (world.home / ".qwen/commands/greet.md").write_text("Say hello to {{args}} at length")
        servers = {"theirs": {"command": sys.executable, "args": ["-c", THEIR_SERVER], "alwaysLoadTools": True}}
        theirs = ["--append-system-prompt=Mind the commas.", "--mcp-config", json.dumps({"mcpServers": servers})]
        world.add("ada", "qwen", *theirs, "--approval-mode", "default", approval="never")
        yield world


@pytest.fixture
def world(shared, request):
    failures = request.session.testsfailed
    shared.control("ada", "start")
    shared.until_status("ada", "online")
    yield shared
    if request.session.testsfailed > failures:
        shared.control("ada", "stop")


def since(world, message):
    return [(each.author_kind, each.text) for each in world.history("ada") if each.id > message.id]


def ending(world, message):
    message, *replies = world.settled(message)
    return message.deliveries[0], replies


def type_line(world, text):
    """Type as a person does in vim mode."""
    world.keys("ada", *(["i"] if "-- NORMAL --" in world.screen("ada") else []))
    world.until(lambda: "-- INSERT --" in world.screen("ada"))
    world.keys("ada", text)
    world.until(lambda: f"\n> {text.strip()}" in world.screen("ada"))
    world.keys("ada", "Enter")


def test_a_cut_stream_gives_only_the_retry_in_chinese_with_vim_mode(world):
    reply = world.ask("ada", world.script({"text": "The parser is", "cut": True, "then": {"text": "**WHOLE**"}}))
    assert (reply.text, reply.steps) == ("**WHOLE**", [])
    assert "进入插入模式" in world.screen("ada")


@full
def test_an_error_after_half_a_reply_is_no_answer_but_a_quoted_one_is(world):
    failing = world.script({"text": "Half of it", "cut": True, "then": {"status": 400, "text": "no credit"}})
    delivery, replies = ending(world, world.send("ada", failing))
    assert (delivery.state, "400 no credit" in delivery.reason) == ("failed", True)
    assert not any("Half of it" in reply.text for reply in replies)
    assert world.ask("ada", world.script("[API Error: 400 no credit]")).text == "[API Error: 400 no credit]"


@full
@pytest.mark.parametrize("wait", [None, 50])
def test_a_rate_limit_is_shown_while_it_retries(world, wait):
    """Qwen Code sleeps through a `Retry-After` even after an interrupt, and takes the next message only then."""
    headers = {"retry-after": str(wait)} if wait else {}
    message = world.send("ada", world.script({"status": 429, "text": "slow down", "headers": headers}))
    world.until(lambda: ("429 Too Many" if wait else "429 slow down") in world.member("ada").detail, timeout=15)
    code = world.member("ada").detail_code
    assert code.name == ("model_retry_at" if wait else "model_retry")
    assert not wait or 5 < float(code.arguments["until"]) - time.time() <= wait
    world.until(lambda: "429" in world.thread(message)[-1].notice)
    world.control("ada", "interrupt")
    assert ending(world, message)[0].state == "cancelled"
    following = world.send("ada", world.script("next"))
    if wait:
        world.until(lambda: (code := world.delivery(following).reason_code) and code.name == "paused_until")
        assert world.delivery(following).state == "queued"
    delivery, replies = ending(world, following)
    assert (delivery.state, [reply.text for reply in replies]) == ("answered", ["next"])


@full
def test_a_used_up_quota_names_its_reset(world):
    reset = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=5)
    text = f"Your quota has been exhausted. The quota will reset at {reset:%m-%d %H:%M:%S} UTC."
    code = ending(world, world.send("ada", world.script({"status": 429, "text": text})))[0].reason_code
    assert (code.name, float(code.arguments["until"])) == ("usage_limit_until", reset.timestamp())


@full
def test_a_blocked_prompt_gives_the_hooks_reason(world):
    delivery, _ = ending(world, world.send("ada", "FORBIDDEN" + "\nand more" * 50))
    assert (delivery.reason_code.name, delivery.reason_code.detail) == ("prompt_blocked", "No secrets here")
    assert world.ask("ada", world.script("next")).text == "next"


@full
def test_a_stop_hooks_feedback_is_nobodys_message(world):
    reply = world.ask("ada", world.script("UNTESTED"))
    assert (reply.text, [step.text for step in reply.steps]) == ("ack", ["UNTESTED"])
    assert since(world, reply) == []


@full
def test_words_typed_into_a_turn_join_it(world):
    first, second = world.script({"text": "first " * 20, "chunk": 6, "delay": 0.2}), world.script("second")
    message = world.send("ada", first)
    world.until(lambda: world.prompts(first))
    type_line(world, second)
    _, replies = ending(world, message)
    assert replies[-1].text == "second"
    assert [text for kind, text in since(world, message) if kind == "user"] == [second]


@full
def test_a_custom_command_shows_as_typed(world):
    last = world.ask("ada", world.script("before"))
    type_line(world, "/greet bob ")
    world.until(lambda: ("member", "ack") in since(world, last))
    assert since(world, last) == [("user", "/greet bob"), ("member", "ack")]


@full
@pytest.mark.parametrize("by_command", [True, False])
def test_a_compaction_is_one_line(world, by_command):
    tokens = 50_000 if by_command else 990_000
    key = world.script({"text": "Many words.", "tokens": tokens})
    world.model.side_steps[key] = {"text": "<state_snapshot>SUMMARY</state_snapshot>", "tokens": tokens - 1000}
    last = world.ask("ada", key)
    if by_command:
        type_line(world, "/compress ")
        world.until(lambda: since(world, last))
    after = world.script("after")
    world.ask("ada", after)
    note = ("system", "ada condensed its conversation to make room.")
    assert sorted(since(world, last)) == [("member", "after"), note, ("user", after)]


@full
def test_a_rewind_is_one_line(world):
    world.control("ada", "restart_fresh")  # it refuses to rewind a conversation that it has compacted
    last = world.ask("ada", world.script("to be forgotten"))
    if "-- INSERT --" in world.screen("ada"):
        world.keys("ada", "Escape")
        world.until(lambda: "-- NORMAL --" in world.screen("ada"))
    world.keys("ada", "\x1b[27u" * 2)  # Esc twice: on a busy machine it ignores its own `/rewind`
    for _ in ("the turn", "what to restore"):
        world.until(lambda: (menu := world.member("ada").question) and menu.id)
        world.keys("ada", "Enter")
    world.until(lambda: since(world, last))
    world.until(lambda: "draft" in world.member("ada").detail)  # the prompt is back in the box
    world.keys("ada", "C-c")
    assert [text for _, text in since(world, last)] == [
        "ada's conversation was rewound. It no longer remembers its last turns."
    ]
    assert world.ask("ada", world.script("after")).text == "after"


@full
def test_a_background_agent_reports_under_its_message_even_after_a_stop(world):
    report = world.script("There are 3.")
    task = world.script({"shell": "sh wait.sh counted"}, report)
    call = {"description": "Count files", "prompt": task, "subagent_type": "general-purpose"}
    message = world.send("ada", world.script({"tool": "agent", "args": call}, "Started."))
    world.until(lambda: (code := world.delivery(message).reason_code) and code.name == "in_background")
    assert [(work.kind, work.description) for work in world.member("ada").background] == [("agent", "Count files")]
    world.control("ada", "interrupt")
    world.until(lambda: len(since(world, message)) == 2)
    (world.project / "counted").touch()
    delivery, replies = ending(world, message)
    assert (delivery.state, [reply.text for reply in replies]) == ("answered", ["Started.", "There are 3."])
    assert [kind for kind, _ in since(world, message)] == ["member", "system", "member"]
    assert world.member("ada").background == []


@full
def test_a_background_shell_holds_nothing_and_its_end_is_reported(world):
    command = "sh wait.sh served"
    message = world.send("ada", world.script({"shell": command, "args": {"is_background": True}}, "Started."))
    ending(world, message)
    assert world.ask("ada", world.script("next")).text == "next"
    assert [(work.kind, work.description) for work in world.member("ada").background] == [("shell", command)]
    (world.project / "served").touch()
    world.until(lambda: len(world.thread(message)) == 3 and not world.member("ada").background)
    assert not any("task-notification" in text for _, text in since(world, message))


@full
@pytest.mark.parametrize("from_a_card", [True, False])
def test_a_no_in_chinese_is_a_refusal(world, from_a_card):
    message = world.send("ada", world.script({"shell": "touch x"}, "done"))
    question = world.until(lambda: (question := world.member("ada").question) and question.id and question)
    assert question.choices, world.report()
    assert question.choices[-1].startswith("否")
    if from_a_card:
        answer = {"question_id": question.id, "choice": len(question.choices) - 1}
        world.call(requests.AnswerQuestion(member_id=world.member("ada").id, **answer))
    else:
        world.keys("ada", str(len(question.choices)))
    assert ending(world, message)[0].reason_code.name == "refused"
    assert not (world.project / "x").exists()


@full
def test_the_users_flags_and_variables_hold_beside_ours(world):
    def call_with_their_tool():
        world.ask("ada", world.script({"shell": "printenv NODE_OPTIONS"}, "done"))
        return any(tool.endswith("their_tool") for tool in world.model.calls[-1].tools) and world.model.calls[-1]

    call = world.until(call_with_their_tool)
    assert any(tool.endswith("list_team") for tool in call.tools)
    assert "Mind the commas." in call.body
    assert "You are ada" in call.body
    result = next(text for role, text in reversed(call.history) if role == "result")
    assert "--no-deprecation" in result
    assert "--import" not in result


@full
def test_without_a_chat_recording_replies_come_from_the_events(shared):
    shared.add("bea", "qwen", "--no-chat-recording")
    assert [shared.ask("bea", shared.script(text)).text for text in ("**one**", "_two_")] == ["**one**", "_two_"]
    shared.control("bea", "stop")
