"""Gemini CLI when its model compacts, loops and hits limits, and with the settings that people have."""

import asyncio
import contextlib
import json
import sys
import time

import pytest

from golutra_py.agents import timing
from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.rig.world import World

pytestmark = pytest.mark.xdist_group("gemini-real-use")

LONG = {"text": " ".join(str(number * 7919) for number in range(900)), "chunk": 9000}
SUMMARY = {"text": "<state_snapshot>short</state_snapshot>"}
HOOK = """import json, sys
if "forbidden" in json.load(sys.stdin)["prompt"]:
    print("no secrets here", file=sys.stderr)
    sys.exit(2)
"""


def configure(world, **sections):
    path = world.home / ".gemini/settings.json"
    settings = json.loads(path.read_text())
    path.write_text(json.dumps(settings | {name: settings.get(name, {}) | more for name, more in sections.items()}))


def command(world, text):
    world.call(requests.SendMessage(conversation_id=world.conversation("gem").id, text=text, command=True))


def choose(world, label):
    question = world.until(lambda: (asked := world.member("gem").question) and asked.id and asked)
    choice = next(at for at, words in enumerate(question.choices) if words.startswith(label))
    world.call(requests.AnswerQuestion(member_id=world.member("gem").id, question_id=question.id, choice=choice))
    return question


def notes(world, phrase):
    return [m.notice_code for to in ("gem", "#general") for m in world.history(to)].count(phrase.code(name="gem"))


def said_by(world, author):
    return [message.text for to in ("gem", "#general") for message in world.history(to) if message.author == author]


@pytest.fixture(scope="module")
def running(agent_clis, tmp_path_factory):
    with World(tmp_path_factory.mktemp("gemini")) as world:
        (world.home / "hook.py").write_text(HOOK)
        hook = {"type": "command", "command": f"{sys.executable} -IS {world.home / 'hook.py'}"}
        configure(world, hooks={"BeforeAgent": [{"hooks": [hook]}]})
        world.add("gem", "gemini", approval="never")
        yield world


@pytest.fixture
def gem(running, request):
    """A failed test may leave a dialog open, which would fail all the later ones too."""
    failures = request.session.testsfailed
    running.model.side_steps["state_snapshot"] = SUMMARY
    running.control("gem", "start")
    running.until_status("gem", "online")
    yield running
    if request.session.testsfailed > failures:
        running.control("gem", "stop")


def test_compaction_repeats_no_hand_off(gem):
    gem.call(requests.SetDnd(member_id=gem.add("bob", "gemini").id, on=True))  # he need not run to get a delivery
    gem.control("bob", "stop")
    gem.ask("gem", gem.script(LONG))
    gem.ask("gem", gem.script(LONG))
    compactions, hand_off = notes(gem, Phrase.COMPACTED), "@bob delete the branch"
    gem.model.scripts["bob gave no answer"] = [{"text": "Later, then.", "tokens": 9000}]
    gem.settled(gem.send("#general", "@gem " + gem.script({"text": hand_off, "tokens": 9000})))
    gem.until(lambda: "Later, then." in said_by(gem, "gem"))
    gem.until(lambda: all(d.state.settled for m in gem.history("#general") for d in m.deliveries))
    typed = said_by(gem, "ann")

    command(gem, "/compress")
    gem.until(lambda: notes(gem, Phrase.COMPACTED) == compactions + 1)
    filler = gem.script(LONG)
    gem.ask("gem", filler)
    key = gem.script({"text": "Looking.", "shell": "echo hi", "tokens": 700_000}, "Done.")
    reply = gem.ask("gem", key)

    assert (reply.text, [step.text for step in reply.steps]) == ("Done.", ["Looking.", "echo hi"])
    assert notes(gem, Phrase.COMPACTED) == compactions + 2
    assert said_by(gem, "gem").count(hand_off) == 1
    assert sorted(said_by(gem, "ann")) == sorted([*typed, "/compress", filler, key])
    assert [d.member for m in gem.history("#general") for d in m.deliveries].count("bob") == 1


@pytest.mark.full
def test_a_history_that_cannot_be_condensed_is_not_replayed_and_an_overflow_is_named(gem):
    gem.ask("gem", gem.script({"text": "Filled.", "tokens": 1_048_575}))
    gem.model.side_steps["state_snapshot"] = {"text": "word " * 900_000}
    message, *_ = gem.settled(gem.send("gem", "too much"))
    assert message.deliveries[0].state == "failed"
    assert "might exceed the context window" in message.deliveries[0].reason
    assert gem.ask("gem", gem.script("Room again.")).text == "Room again."
    assert said_by(gem, "gem").count("Filled.") == 1


@pytest.mark.full
def test_an_empty_reply_and_a_cut_stream_give_the_real_answer(gem):
    gem.model.scripts["[System: You successfully"] = [{"text": "The answer."}]
    assert gem.ask("gem", gem.script({"text": "Let me look.", "shell": "echo hi"}, "")).text == "The answer."
    assert gem.ask("gem", gem.script({"text": "The parser is", "cut": True, "then": {"text": "WHOLE"}})).text == "WHOLE"
    assert not any("[System" in text for text in said_by(gem, "ann"))


@pytest.mark.full
@pytest.mark.parametrize(
    ("words", "reason"), [("", "A potential loop was detected"), ("forbidden", "no secrets here")], ids=["loop", "hook"]
)
def test_a_turn_that_the_cli_stops_fails_with_the_reason(gem, words, reason):
    rewinds = notes(gem, Phrase.REWOUND)
    key = gem.script({"text": "I will try the same thing again and again now. " * 60, "chunk": 100})
    message = gem.send("gem", f"{key} {words}")
    if not words:
        assert choose(gem, "Keep loop detection").kind == Phrase.MENU
    (delivery,) = gem.settled(message)[0].deliveries
    assert (delivery.state, reason in delivery.reason) == ("failed", True)
    assert gem.ask("gem", gem.script("Next.")).text == "Next."
    assert not any("Potential loop" in text for text in said_by(gem, "ann"))
    assert notes(gem, Phrase.REWOUND) == rewinds


@pytest.mark.full
def test_a_rewind_in_the_terminal_is_one_line(gem):
    key = gem.script("Forget me.")
    gem.ask("gem", key)
    before = len(gem.history("gem"))
    steps = (("/rewind ", "* /rewind"), ("Enter", "Stay at current"), ("Up", "● ["), ("Enter", "Do nothing"))
    for keys, shown in steps:
        pressed_at = time.monotonic()
        gem.keys("gem", keys)
        gem.until(lambda: shown in gem.screen("gem"))  # noqa: B023
        # Gemini CLI takes an Enter right after another key as part of a paste.
        gem.until(lambda: time.monotonic() - pressed_at > 2 * timing.ENTER_GAP_S)  # noqa: B023
    gem.keys("gem", "Enter")
    gem.until(lambda: gem.member("gem").detail_code == Phrase.DRAFT.code())
    gem.keys("gem", "C-c")
    next_key, rewound = gem.script("Next."), Phrase.REWOUND.code(name="gem")
    gem.ask("gem", next_key)
    assert [m.notice_code or m.text for m in gem.history("gem")[before:]] == [rewound, next_key, "Next."]


@pytest.mark.full
def test_a_retry_shows_its_reason(gem):
    message = gem.send("gem", gem.script({"status": 429, "text": "slow down", "then": {"text": "At last."}}))
    gem.until(lambda: "Rate limit reached" in gem.member("gem").detail, timeout=15)
    assert gem.settled(message)[1].text == "At last."


@pytest.mark.full
def test_a_usage_limit_is_a_menu_with_its_reason_and_stopping_there_keeps_its_reset(gem):
    key = gem.script({"status": 429, "text": "Quota exceeded. Please retry in 7200s"})
    message = gem.send("gem", key)
    menu = choose(gem, "Stop")
    assert (menu.kind, menu.text.startswith("Usage limit reached")) == (Phrase.MENU, True)
    (delivery,) = gem.settled(message)[0].deliveries
    assert (delivery.state, delivery.reason_code.name) == ("failed", Phrase.USAGE_LIMIT_UNTIL.code(until=0).name)
    assert float(delivery.reason_code.arguments["until"]) == pytest.approx(time.time() + 7200, abs=120)
    assert gem.ask("gem", gem.script("Next.")).text == "Next."


@pytest.mark.full
def test_a_background_shell_is_shown_while_it_runs_and_holds_nothing(gem):
    server = "until [ -e over ]; do sleep 0.1; done"
    gem.ask("gem", gem.script({"shell": server, "args": {"is_background": True}}, "Started."))
    assert gem.ask("gem", gem.script("Next.")).text == "Next."
    assert [(work.kind, work.description) for work in gem.member("gem").background] == [("shell", server)]
    (gem.project / "over").touch()
    gem.until(lambda: not gem.member("gem").background)


@pytest.mark.full
def test_a_refusal_is_no_interruption_and_a_shell_that_wakes_the_model_is_answered(world):
    notify = {"shell": {"backgroundCompletionBehavior": "notify"}}
    configure(world, tools=notify, experimental={"modelSteering": True}, ui={"useAlternateBuffer": True})
    world.add("gem", "gemini", approval="ask")
    message = world.send("gem", world.script({"shell": "touch x"}))
    choose(world, "No")
    assert "refused" in world.settled(message)[0].deliveries[0].reason

    world.model.scripts["Background command completed"] = [{"text": "It ended."}]
    sleep = {"shell": "sleep 3 && touch y", "args": {"is_background": True}}
    message = world.send("gem", world.script(sleep, "Started."))
    choose(world, "Allow once")
    world.until(lambda: [reply.text for reply in world.thread(message)[1:]] == ["Started.", "It ended."])
    assert len(said_by(world, "ann")) == 2


@pytest.mark.full
def test_vim_mode_other_keys_and_a_bare_screen_take_messages(world):
    hidden = {"hideFooter": True, "hideContextSummary": True, "showSpinner": False, "showShortcutsHint": False}
    plain = {"dynamicWindowTitle": False, "useBackgroundColor": False, "accessibility": {"screenReader": True}}
    configure(world, general={"vimMode": True}, ui=hidden | plain | {"terminalBuffer": True})
    bindings = [("input.newline", "enter"), ("-input.newline", "ctrl+enter"), ("input.submit", "ctrl+enter")]
    (world.home / ".gemini/keybindings.json").write_text(json.dumps([{"command": c, "key": k} for c, k in bindings]))
    world.add("gem", "gemini")
    key = world.script({"wait": 100})
    message = world.send("gem", key)
    world.until(lambda: world.prompts(key))
    world.control("gem", "interrupt")
    assert "Interrupted" in world.settled(message)[0].deliveries[0].reason
    assert "Press 'i' for INSERT mode" in world.screen("gem")
    assert world.ask("gem", world.script("**exact**") + "\nsecond line").text == "**exact**"


@pytest.mark.full
def test_a_message_waits_for_a_slow_clear_which_would_wipe_its_reply_from_the_screen(world):
    configure(world, hooks={"SessionEnd": [{"hooks": [{"type": "command", "command": "sleep 3"}]}]})
    world.add("gem", "gemini", replies="screen")
    forgotten = world.script(LONG)
    world.ask("gem", forgotten)
    command(world, "/clear")
    assert world.ask("gem", world.script("Afresh.")).text == "Afresh."
    assert len(said_by(world, "gem")) == 2, "the banner that it draws anew is no output"
    assert forgotten not in world.model.calls[-1].body


@pytest.mark.full
async def test_closing_the_panel_after_the_trust_question_holds_no_message(agent_clis, tmp_path, monkeypatch):
    with World(tmp_path, trusted=False) as world:
        monkeypatch.setenv("GOLUTRA_HOME", str(world.data))
        member = world.add("gem", "gemini")
        first = world.send("gem", world.script("One."))
        world.until_status("gem", "needs_you")
        async with Client(autostart=False) as client:
            link = TerminalLink(client, member.terminal)
            watching = asyncio.create_task(link.run())
            link.show(True)
            link.report(b"\x1b[I")
            link.type(b"\r")
            assert (await asyncio.to_thread(world.settled, first))[1].text == "One."
            link.report(b"\x1b[O")  # told this, Gemini CLI would move the cursor out of its box
            link.show(False)
            await link.read_text()
            watching.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await watching
        assert [world.ask("gem", world.script(text)).text for text in ("Two.", "Three.")] == ["Two.", "Three."]
