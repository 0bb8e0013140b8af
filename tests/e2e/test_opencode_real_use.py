"""What real models and settings make OpenCode do. One member, with a particular user's settings, takes every case."""

import json
import socket
import time
from functools import partial

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import Profile
from tests.rig.world import World

pytestmark = pytest.mark.xdist_group("opencode-real-use")
full = pytest.mark.full

TUI = """{ // Enter makes a new line, and Escape does nothing
  "theme": "lucent-orng", "mouse": false, "cursor": {"style": "line"}, "prompt": {"max_height": 3},
  "keybinds": {"input_submit": "ctrl+return", "input_newline": "return", "session_interrupt": "none",},
}"""
SUBMIT = "\x1b[13;5u"
TOO_LONG = {"status": 400, "text": "prompt is too long: 210000 tokens > 200000 maximum"}
COMPACTED = Phrase.COMPACTED.code(name="ada")


@pytest.fixture(scope="module")
def particular_user(agent_clis, tmp_path_factory):
    world = World(tmp_path_factory.mktemp("opencode"))
    world.until = partial(world.until, timeout=120)  # on a busy machine, its start and first prompt take a minute
    (world.home / ".config/opencode/tui.jsonc").write_text(TUI)
    world.env |= {
        "SMALL_KEY": "secret",
        "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS": "true",
        "OPENCODE_SERVER_PASSWORD": "my own",
        "OPENCODE_CONFIG_CONTENT": json.dumps({"command": {"greet": {"template": "Say hello to $ARGUMENTS"}}}),
    }
    with world:
        endpoint = world.model.url + "/v1"
        profile = Profile(
            name="small", cli="opencode", endpoint=endpoint, model="m", key_variable="SMALL_KEY", context_size=64_000
        )
        world.call(requests.SaveProfile(profile=profile))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        world.add("ada", "opencode", "--port", str(port), "--hostname=127.0.0.1", profile="small")
        yield world


@pytest.fixture
def user(particular_user, request):
    """`news()` is the chat since the test began. A conversation has begun, so an overflow replays its prompt."""
    world, failures = particular_user, request.session.testsfailed
    world.control("ada", "start")
    last = world.ask("ada", world.script("Hello")).id
    world.news = lambda: [message for message in world.history("ada") if message.id > last]
    yield world
    if request.session.testsfailed > failures:
        world.control("ada", "stop")


def said(user, kind):
    return [message.text for message in user.news() if message.author_kind == kind]


def notices(user):
    return [message.notice_code for message in user.news() if message.author_kind == "system"]


def type_in_terminal(user, words):
    user.keys("ada", words)
    user.until(lambda: words in user.screen("ada"))
    user.keys("ada", SUBMIT)


def run_command(user, text):
    user.settled(user.call(requests.SendMessage(conversation_id=user.conversation("ada").id, text=text, command=True)))


def task(user, *steps):
    arguments = {"description": "Count", "prompt": user.script(*steps), "subagent_type": "general", "background": True}
    return {"tool": "task", "args": arguments}


@full
def test_an_overflow_gives_the_answer_once_and_never_the_summary(user):
    key = user.script(TOO_LONG | {"then": {"text": "Answer"}})
    assert user.ask("ada", key).text == "Answer"
    assert (said(user, "user"), said(user, "member"), notices(user)) == ([key], ["Answer"], [COMPACTED])


def test_a_429_shows_its_reason_and_time_and_can_be_stopped(user):
    message = user.send("ada", user.script({"status": 429, "text": "Slow down", "headers": {"retry-after": "7200"}}))
    code = user.until(lambda: (code := user.member("ada").detail_code) and code.arguments.get("until") and code)
    assert (code.phrase, code.detail) == (Phrase.MODEL_RETRY_AT, "Slow down")
    assert float(code.arguments["until"]) == pytest.approx(time.time() + 7200, abs=100)
    user.control("ada", "interrupt")
    assert user.settled(message)[0].deliveries[0].state == "cancelled"


@full
def test_a_usage_limit_is_no_answer_and_has_its_reset(user):
    reset = int(time.time()) + 3600
    error = {"type": "usage_limit_reached", "resets_at": reset}
    step = {"status": 429, "text": "Used up", "error": error, "headers": {"retry-after": "0"}}
    (delivery,) = user.settled(user.send("ada", user.script(step)))[0].deliveries
    assert (delivery.state, delivery.reason_code.phrase) == ("failed", Phrase.USAGE_LIMIT_UNTIL)
    assert (float(delivery.reason_code.arguments["until"]), delivery.reason_code.detail) == (reset, "Used up")


@full
def test_a_full_context_is_compacted_at_the_profiles_size_and_the_answer_stays(user):
    assert user.ask("ada", user.script({"text": "Answer", "tokens": 50_000})).text == "Answer"
    assert (said(user, "member"), notices(user)) == (["Answer"], [COMPACTED])


@full
def test_replies_are_exact_after_compact_and_new(user):
    run_command(user, "/compact")
    user.until(lambda: COMPACTED in notices(user))
    run_command(user, "/new")
    assert user.ask("ada", user.script("**Exact**")).text == "**Exact**"
    assert (said(user, "member"), len(user.model.calls[-1].history)) == (["**Exact**"], 1)


@full
def test_undo_is_one_line_and_holds_nothing(user):
    user.ask("ada", key := user.script("Forget this"))
    run_command(user, "/undo")
    user.until(lambda: notices(user))
    assert user.ask("ada", user.script("Next")).text == "Next"
    assert (said(user, "member"), notices(user)) == (["Forget this", "Next"], [Phrase.REWOUND.code(name="ada")])
    assert key not in user.model.calls[-1].body


@full
def test_a_cut_stream_is_not_joined_to_what_follows(user):
    key = user.script({"text": "The parser is", "cut": True, "then": {"text": "WHOLE"}})
    assert user.ask("ada", key).text == "WHOLE"


@full
def test_words_typed_during_a_tool_call_join_the_turn(user):
    key = user.script({"text": "Looking.", "shell": "until [ -e go-on ]; do sleep 0.1; done; rm go-on"}, "Unsteered")
    message = user.send("ada", key)
    user.until(lambda: "go-on" in user.screen("ada"))
    type_in_terminal(user, words := user.script("Steered"))
    user.until(lambda: "QUEUED" in user.screen("ada"))
    (user.project / "go-on").touch()
    assert [reply.text for reply in user.settled(message)[1:] if reply.author_kind == "member"] == ["Steered"]
    assert said(user, "user") == [key, words]


@full
def test_a_commands_template_is_not_shown_as_the_users_words(user):
    run_command(user, command := "/greet " + user.script("Hi"))
    user.until(lambda: said(user, "member") == ["Hi"])
    assert set(said(user, "user")) == {command}


@full
def test_a_background_task_reports_under_its_message_and_holds_nothing(user):
    start = task(user, {"shell": "until [ -e report ]; do sleep 0.1; done; rm report"}, user.script("Seven files"))
    message = user.send("ada", user.script(start, "Started"))
    user.until(lambda: said(user, "member") == ["Started"] and user.member("ada").background)
    assert user.ask("ada", user.script("Meanwhile")).text == "Meanwhile"
    (user.project / "report").touch()
    assert [reply.text for reply in user.settled(message)[1:]] == ["Started", "Seven files"]
    assert (len(said(user, "user")), user.member("ada").background) == (2, [])


@full
def test_stop_ends_a_background_task(user):
    start = task(user, {"wait": 100})
    message = user.send("ada", user.script(start, "Started"))
    user.until(
        lambda: user.prompts(start["args"]["prompt"]) and user.member("ada").detail.startswith(Phrase.IN_BACKGROUND)
    )
    user.control("ada", "interrupt")
    assert user.settled(message)[0].deliveries[0].state == "cancelled"
    assert (user.member("ada").background, notices(user)) == ([], [])


@full
@pytest.mark.parametrize("place", ["card", "terminal"])
def test_a_no_is_a_refusal(user, place):
    message = user.send("ada", user.script({"shell": "touch x"}, "Never"))
    question = user.until(lambda: (question := user.member("ada").question) and question.id and question)
    if place == "card":
        choice = question.choices.index("Reject")
        user.call(requests.AnswerQuestion(member_id=user.member("ada").id, question_id=question.id, choice=choice))
    else:
        user.keys("ada", "Escape")
    assert user.settled(message)[0].deliveries[0].reason_code.phrase is Phrase.REFUSED


@full
def test_a_member_goes_on_in_the_last_session_if_the_user_says_so(user):
    user.ask("ada", key := user.script("Remembered"))
    user.control("ada", "stop")
    user.add("bob", "opencode", "--continue", approval="never")
    try:
        assert user.ask("bob", user.script({"shell": "touch unasked"}, "Done")).text == "Done"
        assert key in user.model.calls[-1].body
    finally:
        user.control("bob", "stop")
