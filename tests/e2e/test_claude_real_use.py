"""Claude Code with background work, limits and its own changes to the conversation."""

import json
import subprocess
import time

import pytest

from golutra_py.protocol.phrases import Phrase, phrase_of
from tests.rig.world import World

pytestmark = pytest.mark.xdist_group("claude-real-use")

BLOCKING_HOOK = "if grep -q my-password; then echo 'No secrets, please.' >&2; exit 2; fi"


@pytest.fixture(scope="module")
def running(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("claude")) as world:
        git = ["git", "-c", "user.name=ann", "-c", "user.email=ann@example.com"]
        for arguments in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Start"]):
            subprocess.run([*git, *arguments], cwd=world.project, env=world.env, check=True)
        hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": BLOCKING_HOOK}]}]}
        world.add("ada", "claude", "--settings", json.dumps({"hooks": hooks}), approval="never")
        yield world


@pytest.fixture
def user(running, request):
    """After each test the member must still answer exactly, and nothing may have been posted in the user's name."""
    world, failures = running, request.session.testsfailed
    world.control("ada", "start")
    world.until_status("ada", "online")
    world.earlier = len(world.history("ada"))
    yield world
    if request.session.testsfailed > failures:
        world.control("ada", "stop")
        return
    assert world.ask("ada", world.script("*still* here")).text == "*still* here"
    assert all(message.text.startswith(("key", "/")) for message in news(world, "user"))
    assert Phrase.SCREEN_FALLBACK not in notes(world)


def news(world, author_kind):
    return [message for message in world.history("ada")[world.earlier :] if message.author_kind == author_kind]


def notes(world):
    return [phrase_of(message.notice_code) for message in news(world, "system")]


def replies(world, message):
    """The agent's own words: the text of a turn without any is its notice."""
    turns = [reply for reply in world.thread(message)[1:] if reply.author_kind != "system"]
    return [turn.text for turn in turns if turn.text not in ("", turn.notice)]


def until_there_is(name):
    return f"until [ -e {name} ]; do sleep 0.1; done"


def start_agent(world, to, gate):
    """Have an agent work in the background until the file `gate` exists. Its result makes the model say "Found"."""
    task = world.script({"shell": until_there_is(gate)}, world.script("Found **3**."))
    call = {"tool": "Agent", "args": {"description": "Count files", "prompt": task}}
    message = world.send(to, world.script(call, "Started.") + " @ada")
    world.until(lambda: phrase_of(world.delivery(message).reason_code) is Phrase.IN_BACKGROUND)
    return message


def test_a_background_agent_reports_under_the_message_that_started_it(user):
    message = start_agent(user, "#general", "counted")
    assert [(work.kind, work.description) for work in user.member("ada").background] == [("agent", "Count files")]
    assert user.ask("ada", user.script("meanwhile")).text == "meanwhile"
    (user.project / "counted").touch()
    assert user.settled(message)[0].deliveries[0].state == "answered"
    assert replies(user, message) == ["Started.", "Found **3**."]
    assert user.member("ada").background == []


@pytest.mark.full
def test_stop_ends_the_turn_and_the_background_agent(user):
    first = start_agent(user, "ada", "never")
    key = user.script({"wait": 100})
    second = user.send("ada", key)
    user.until(lambda: user.prompts(key))
    user.control("ada", "interrupt")
    user.settled(second)
    user.settled(first)
    assert user.member("ada").background == []
    assert "stopped by the user" in user.screen("ada")


@pytest.mark.full
def test_a_background_shell_holds_nothing_and_its_end_is_reported(user):
    call = {"shell": until_there_is("served"), "args": {"run_in_background": True}}
    call["args"]["description"] = user.script("The server ended.")  # the news of its end quotes this
    message = user.settled(user.send("ada", user.script(call, "Serving.")))[0]
    assert user.ask("ada", user.script("next")).text == "next"
    assert [work.kind for work in user.member("ada").background] == ["shell"]
    (user.project / "served").touch()
    user.until(lambda: replies(user, message) == ["Serving.", "The server ended."])
    user.until(lambda: not user.member("ada").background)


@pytest.mark.full
def test_a_monitor_reports_under_its_message_until_the_model_stops_it(user):
    command = f"{until_there_is('changed')}; echo {user.script('It changed.')}; sleep 600"
    call = {"tool": "Monitor", "args": {"command": command, "description": "Watch", "timeout_ms": 600_000}}
    message = user.settled(user.send("ada", user.script(call, "Watching.")))[0]
    (user.project / "changed").touch()
    user.until(lambda: replies(user, message) == ["Watching.", "It changed."])
    (work,) = user.member("ada").background
    user.ask("ada", user.script({"tool": "TaskStop", "args": {"task_id": work.id}}, "Stopped."))
    user.until(lambda: not user.member("ada").background)


@pytest.mark.full
@pytest.mark.parametrize("cause", ["command", "overflow", "size"])
def test_a_compaction_is_one_line_and_repeats_nothing(user, cause):
    user.ask("ada", user.script("one"))
    user.ask("ada", user.script({"text": "two", "tokens": 990_000 if cause == "size" else 10}))
    step = {"text": "three"}
    if cause == "command":
        user.keys("ada", "/compact ")
        user.until(lambda: phrase_of(user.member("ada").detail_code) is Phrase.DRAFT)
        user.keys("ada", "Enter")
    elif cause == "overflow":
        step = {"status": 400, "text": "prompt is too long: 300000 tokens > 200000 maximum", "then": step}
    user.ask("ada", user.script(step))
    assert [message.text for message in news(user, "member")] == ["one", "two", "three"]
    assert notes(user) == [Phrase.COMPACTED]


@pytest.mark.full
def test_a_rewind_is_one_line_and_repeats_nothing(user):
    for word in ("one", "two"):
        user.ask("ada", user.script(word))
    for key, shown in (("/rewind ", "❯\xa0/rewind"), ("Enter", "❯ (current)"), ("Up", "  (current)")):
        user.keys("ada", key)
        user.until(lambda shown=shown: shown in user.screen("ada"))
    user.keys("ada", "Enter")
    user.until(lambda: "1. Restore conversation" in user.screen("ada"))
    user.until(lambda: user.member("ada").question)  # it drops keys that come at once
    user.keys("ada", "Enter")
    user.until(lambda: Phrase.REWOUND in notes(user))
    user.keys("ada", "C-u")
    user.ask("ada", user.script("three"))
    assert [message.text for message in news(user, "member")] == ["one", "two", "three"]
    assert notes(user) == [Phrase.REWOUND]


@pytest.mark.full
def test_replies_stay_exact_in_a_worktree_and_after_a_restart_there(user):
    key = user.script({"text": "Moving.", "tool": "EnterWorktree", "args": {"name": "side"}}, "**Moved**")
    assert user.ask("ada", key).text == "**Moved**"
    user.control("ada", "restart")
    assert user.ask("ada", user.script("**Back**")).text == "**Back**"
    assert key in user.model.calls[-1].body
    assert user.ask("ada", user.script({"tool": "ExitWorktree", "args": {"action": "keep"}}, "*Out*")).text == "*Out*"


@pytest.mark.full
def test_blocked_prompts_fail_with_the_hooks_reason(user):
    for message in [user.send("ada", f"key my-password {number}") for number in range(2)]:
        (delivery,) = user.settled(message)[0].deliveries
        assert (delivery.state, phrase_of(delivery.reason_code)) == ("failed", Phrase.PROMPT_BLOCKED)
        assert delivery.reason_code.detail == "No secrets, please."


@pytest.mark.full
def test_a_retry_shows_its_reason_and_a_cut_stream_leaves_no_trace(user):
    cut = {"text": "The parser is", "cut": True, "then": {"text": "WHOLE"}}
    refusal = {"status": 429, "error": {"type": "rate_limit_error"}, "headers": {"retry-after": "3"}, "then": cut}
    message = user.send("ada", user.script(refusal))
    user.until(lambda: phrase_of(user.member("ada").detail_code) is Phrase.MODEL_RETRY_AT)
    user.settled(message)
    assert replies(user, message) == ["WHOLE"]


@pytest.mark.full
def test_words_typed_during_a_turn_join_it(user):
    key, aside = user.script({"shell": until_there_is("typed")}, "Both *done*."), "key, and this too"
    message = user.send("ada", key)
    user.until(lambda: "until [ -e typed ]" in user.screen("ada"))
    user.model.scripts[aside] = [{"text": "Both *done*."}]
    user.keys("ada", aside)
    user.until(lambda: aside in user.screen("ada"))
    user.keys("ada", "Enter")
    user.until(lambda: "queued messages" in user.screen("ada"))
    (user.project / "typed").touch()
    user.settled(message)
    assert replies(user, message) == ["Both *done*."]
    assert [message.text for message in news(user, "user")] == [key, aside]


@pytest.mark.full
def test_ctrl_z_does_not_strand_it(user):
    user.keys("ada", "C-z")
    assert user.ask("ada", user.script("awake")).text == "awake"


@pytest.mark.full
def test_never_allows_our_terminal_tools(user):
    user.ask("ada", user.script({"tool": "list_sessions"}, "Listed."))
    role, result = user.model.calls[-1].history[-1]
    assert role == "result"
    assert not json.loads(result).get("is_error")


@pytest.mark.full
@pytest.mark.parametrize("goes_on", [True, False])
def test_a_plans_limit_is_no_answer_and_names_its_reset_unless_the_cli_goes_on(world, goes_on):
    del world.env["ANTHROPIC_API_KEY"]
    world.env["CLAUDE_CODE_OAUTH_TOKEN"] = "scripted-subscription"
    world.add("ada", "claude", "--settings", json.dumps({"autoContinueAtUsageLimit": goes_on}))
    limit = {"status": "rejected", "reset": str(int(time.time()) + 7200), "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    message = world.send(
        "ada", world.script({"status": 429, "error": {"type": "rate_limit_error"}, "headers": headers})
    )
    (delivery,) = world.settled(message)[0].deliveries
    assert phrase_of(delivery.reason_code) is (Phrase.USAGE_LIMIT if goes_on else Phrase.USAGE_LIMIT_UNTIL)
    assert "5-hour limit" in delivery.reason
    assert replies(world, message) == []
