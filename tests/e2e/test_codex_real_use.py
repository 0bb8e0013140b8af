"""What real models, accounts and settings make the real Codex do. One unattended member serves most tests."""

import subprocess
import time
from pathlib import Path

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.rig.world import World

pytestmark = pytest.mark.xdist_group("codex-real-use")
full = pytest.mark.full

# The test's own folder is under /tmp, where the sandbox may write unless it is told otherwise.
SANDBOX = '[sandbox_workspace_write]\nexclude_slash_tmp = true\nwritable_roots = ["{cache}"]\n'
SETTINGS = """
[tui]
vim_mode_default = true
animations = false
raw_output_mode = true
status_line = []
terminal_title = []
alternate_screen = "always"
[tui.keymap]  # Enter makes a new line
composer.submit = "ctrl-x ctrl-s"
editor.insert_newline = "enter"
chat.interrupt_turn = "f9"
"""


def git(world, *arguments):
    done = subprocess.run(
        ["git", *arguments], cwd=world.project, env=world.env, capture_output=True, text=True, check=True
    )
    return done.stdout.strip()


@pytest.fixture(scope="module")
def user(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("codex")) as world:
        (world.home / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.org\n")
        (world.home / "cache").mkdir()
        git(world, "init", "-q", "-b", "main")
        git(world, "commit", "-q", "--allow-empty", "-m", "First")
        config = world.home / ".codex/config.toml"
        sandbox = SANDBOX.format(cache=world.home / "cache")
        config.write_text(f'sandbox_mode = "read-only"\n{config.read_text()}{sandbox}')
        world.add("cy", "codex", approval="never", worktree=True)
        yield world


@pytest.fixture
def cy(user, request):
    failures = request.session.testsfailed
    user.control("cy", "start")
    user.until_status("cy", "online")
    yield user
    if request.session.testsfailed > failures:
        user.control("cy", "stop")


def since(world, message):
    """Return who said what after that message, with a notice as its phrase."""
    later = [one for one in world.history("cy") if one.id > message.id]
    return [(one.author_kind, one.notice_code.phrase if one.author_kind == "system" else one.text) for one in later]


def enter(world, name, text):
    world.keys(name, f"\x1b[200~{text}\x1b[201~")  # after keys in a burst, Enter would make a new line
    world.until(lambda: f"› {text.strip()}" in world.screen(name))
    world.keys(name, "Enter")


def last_result(world):
    return world.model.calls[-1].history[-1][1]


@full
def test_words_typed_during_a_turn_join_it(cy):
    slow = cy.script({"text": "Never finished. " * 99, "chunk": 16, "delay": 0.3})
    message, words = cy.send("cy", slow), f"and {cy.script('Both **done**.')}"
    cy.until(lambda: "Never finished." in cy.screen("cy"))
    enter(cy, "cy", words)
    cy.settled(message)
    assert since(cy, message) == [("member", "Both **done**."), ("user", words)]
    assert cy.delivery(message).state == "answered"


@full
def test_a_usage_limit_names_its_reset_and_the_member_goes_on_then(cy):
    reset = int(time.time()) + 4
    window = {"used-percent": "100", "window-minutes": "300", "reset-at": str(reset)}
    limit = {
        "status": 429,
        "error": {"type": "usage_limit_reached", "code": None, "resets_at": reset},
        "headers": {f"x-codex-primary-{name}": value for name, value in window.items()},
    }
    cy.model.scripts["The usage limit has reset"] = [{"text": "Went on."}]
    message = cy.send("cy", cy.script(limit))
    assert [reply.text for reply in cy.settled(message)[1:] if "hit your" in reply.text and not reply.notice] == []
    delivery = cy.delivery(message)
    assert (delivery.state, delivery.reason_code.phrase) == ("failed", Phrase.USAGE_LIMIT_UNTIL)
    assert int(delivery.reason_code.arguments["until"]) == reset

    cy.call(requests.ControlDelivery(delivery_id=delivery.id, action="resume_at_reset"))
    cy.until(lambda: cy.delivery(message).state == "answered")
    (call,) = (call for call in cy.model.calls if call.key == "The usage limit has reset")
    assert (call.started >= reset, cy.thread(message)[-1].text) == (True, "Went on.")


def test_never_commits_in_its_worktree_and_uses_our_terminal_but_gets_no_more_of_the_repository(cy):
    cy.ask("cy", cy.script({"shell": "echo new > new.txt && git add new.txt && git commit -m Second"}, "done"))
    assert git(cy, "log", "-1", "--format=%s", "golutra/cy") == "Second", last_result(cy)

    common = cy.project / ".git"
    own = common / "worktrees" / Path(cy.member("cy").folder).name
    closed = [common / name for name in ("hooks", "config", "refs/heads", "refs/heads/main", "HEAD", "packed-refs")]
    places = [*closed, own / "commondir", own / "config.worktree", cy.project, cy.home / "cache"]
    listing = f"for place in {' '.join(map(str, places))}; do test -w $place && echo open:$place; done"
    cy.ask("cy", cy.script({"shell": listing}, "done"))
    assert [place for place in places if f"open:{place}\\n" in last_result(cy)] == [cy.home / "cache"]

    task = {"name": "sum", "commands": ["echo $((6 * 7))nd"]}
    cy.ask("cy", cy.script({"tool": "terminal/run_tasks", "args": {"tasks": [task]}}, "done"))
    assert "42nd" in last_result(cy)


@full
def test_never_still_commits_after_a_restart(cy):
    cy.ask("cy", cy.script("before"))
    cy.control("cy", "stop")
    cy.ask("cy", cy.script({"shell": "git commit --allow-empty -m Resumed"}, "done"))
    assert git(cy, "log", "-1", "--format=%s", "golutra/cy") == "Resumed", last_result(cy)


@full
def test_a_compaction_is_one_line_and_repeats_nothing(cy):
    first = cy.ask("cy", cy.script("Before."))
    enter(cy, "cy", "/compact ")
    cy.until(lambda: since(cy, first))
    key = cy.script({"text": "Looking.", "shell": "true", "tokens": 900_000})
    assert cy.ask("cy", key).text == "ack"  # the model's answer to the summary
    compacted = ("system", Phrase.COMPACTED)
    assert since(cy, first) == [compacted, ("user", key), ("member", "ack"), compacted]


@full
def test_a_rewind_is_one_line_and_replies_stay_exact_also_after_a_restart(cy):
    cy.ask("cy", cy.script("Kept."))
    forgotten = cy.script("Forgotten.")
    last = cy.ask("cy", forgotten)
    cy.keys("cy", "Escape")
    cy.until(lambda: "esc again" in cy.screen("cy"))
    cy.keys("cy", "Escape")
    cy.until(lambda: "rewind" in cy.screen("cy"))
    cy.keys("cy", "Enter")
    cy.until(lambda: since(cy, last) and cy.member("cy").detail == Phrase.DRAFT)
    cy.keys("cy", "C-c")
    keys = [cy.script("**One**"), cy.script("**Two**")]
    cy.ask("cy", keys[0])
    cy.control("cy", "stop")
    cy.ask("cy", keys[1])
    said = [("user", keys[0]), ("member", "**One**"), ("user", keys[1]), ("member", "**Two**")]
    assert since(cy, last) == [("system", Phrase.REWOUND), *said]
    assert forgotten not in str(cy.model.calls[-1].history)


@full
def test_a_retry_shows_its_reason_and_a_cut_stream_leaves_nothing(cy):
    cut = {"text": "The parser is\n\nhalf", "cut": True, "then": {"text": "WHOLE"}}
    message = cy.send("cy", cy.script({"status": 429, "headers": {"retry-after": "2"}, "then": cut}))
    code = cy.until(lambda: cy.member("cy").detail_code)
    assert (code.phrase, "429 Too Many Requests" in code.detail) == (Phrase.MODEL_RETRY, True)
    (reply,) = cy.settled(message)[1:]
    assert (reply.text, reply.steps, reply.notice) == ("WHOLE", [], "")


@full
def test_a_background_terminal_is_listed_and_holds_nothing(cy):
    cy.ask("cy", cy.script({"shell": "sleep 600", "args": {"yield_time_ms": 300}}, "Started."))
    last = cy.ask("cy", cy.script("Next."))
    assert [(work.kind, work.description) for work in cy.member("cy").background] == [("shell", "sleep 600")]
    enter(cy, "cy", "/stop ")
    cy.until(lambda: not cy.member("cy").background)
    key = cy.script("Last.")
    cy.ask("cy", key)
    assert since(cy, last) == [("user", key), ("member", "Last.")]


@full
def test_a_sub_agents_result_is_a_further_reply_also_after_a_stop(cy):
    # It ends only when the test says so, and draws nothing then.
    task = cy.script({"shell": "until test -e go; do sleep 0.1; done", "args": {"yield_time_ms": 30_000}}, "Found it.")
    message = cy.send("cy", cy.script({"tool": "spawn_agent", "args": {"message": task}}, "Started."))
    cy.until(lambda: cy.delivery(message).reason == Phrase.IN_BACKGROUND)
    assert [(work.kind, work.description) for work in cy.member("cy").background] == [("agent", task)]
    cy.control("cy", "interrupt")
    cy.until(lambda: ("system", Phrase.BACKGROUND_GOES_ON) in since(cy, message))
    Path(cy.member("cy").folder, "go").touch()
    assert [reply.text for reply in cy.settled(message)[1:]] == ["Started.", "Found it."]
    assert (cy.delivery(message).state, cy.member("cy").background) == ("answered", [])


@full
def test_prompts_that_codex_writes_are_not_the_users(cy):
    last = cy.ask("cy", cy.script("Before."))
    for count, command in ((2, "/init "), (4, "/review the commas")):
        enter(cy, "cy", command)
        cy.until(lambda count=count: len(since(cy, last)) >= count and not cy.member("cy").busy)
    assert since(cy, last) == [("user", "/init"), ("member", "ack"), ("user", "/review the commas"), ("member", "ack")]


@full
def test_the_users_keys_display_hooks_and_servers_work_beside_ours(user):
    (user.home / ".codex/keys.config.toml").write_text(SETTINGS, newline="\r\n")
    block = "if grep -q FORBIDDEN; then echo No secrets, please >&2; exit 2; fi"
    hooks = (
        'hooks={SessionStart=[{hooks=[{type="command",command="echo THEIR-HOOK"}]}],'
        f'UserPromptSubmit=[{{hooks=[{{type="command",command="{block}"}}]}}]}}'
    )
    servers = f'mcp_servers={{theirs={{command="{user.command[0]}",args=["-I","-m","golutra_py","mcp"]}}}}'
    user.add(
        *("di", "codex", "--profile", "keys", "--no-alt-screen", "-s", "read-only", "--enable", "multi_agent_v2"),
        *("-c", hooks, f"--config={servers}", "-c", "model_reasoning_effort=ultra"),
        approval="edits",
        role="You mind the commas.",
    )
    try:
        user.until(lambda: (question := user.member("di").question) and "Hooks need review" in question.text)
        user.keys("di", "2")
        user.until(lambda: "› 2." in user.screen("di"))
        user.keys("di", "Enter")
        assert user.ask("di", user.script("**Exact**")).text == "**Exact**"
        assert "» " in user.screen("di")
        call = user.model.calls[-1]
        assert ("THEIR-HOOK" in call.body, "You mind the commas." in call.body) == (True, True)
        user.ask("di", user.script("again"))
        assert {"mcp__team", "mcp__theirs"} <= {tool.partition("/")[0] for tool in user.model.calls[-1].tools}

        blocked = user.settled(user.send("di", "FORBIDDEN"))[0].deliveries[0]
        assert blocked.reason_code == Phrase.PROMPT_BLOCKED.code("No secrets, please")

        retried = user.send("di", user.script({"status": 429, "headers": {"retry-after": "60"}}))
        user.until(lambda: (code := user.member("di").detail_code) and code.phrase is Phrase.MODEL_RETRY)
        user.control("di", "interrupt")
        assert user.settled(retried)[0].deliveries[0].reason == Phrase.INTERRUPTED

        escalated = {"shell": "true", "args": {"sandbox_permissions": "require_escalated", "justification": "why"}}
        for act, reason in ((user.control, "interrupt"), Phrase.INTERRUPTED), ((user.keys, "3"), Phrase.REFUSED):
            asking = user.send("di", user.script(escalated))
            user.until(lambda: (question := user.member("di").question) and question.id)
            act[0]("di", act[1])
            assert user.settled(asking)[0].deliveries[0].reason == reason

        spawn = {"tool": "spawn_agent", "args": {"message": "Look.", "task_name": "scan", "fork_turns": "none"}}
        spawning = user.send("di", user.script(spawn, "Started."))
        assert [reply.text for reply in user.settled(spawning)[1:]] == ["Started.", "ack"]

        plan_mode = requests.SendMessage(conversation_id=spawning.conversation_id, text="/plan", command=True)
        user.settled(user.call(plan_mode))
        options = [{"label": label, "description": label} for label in ("Red", "Blue")]
        questions = [{"id": "a", "header": "A", "question": "Which?", "options": options}]
        asking = user.send("di", user.script({"tool": "request_user_input", "args": {"questions": questions}}, "Good."))
        question = user.until(lambda: (question := user.member("di").question) and question.id and question)
        member_id = user.member("di").id
        user.call(requests.AnswerQuestion(member_id=member_id, question_id=question.id, choice=2, words="Two\nrows"))
        assert (user.settled(asking)[1].text, "user_note: Two" in last_result(user)) == ("Good.", True)
    finally:
        user.control("di", "stop")
