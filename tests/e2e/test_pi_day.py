"""A day's work with Pi from the chat: approvals, steering, dialogs, commands, compaction, retries and usage."""

import json

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import LONG_FILE, TOKENS_OF_A_CALL, Chat
from tests.rig.world import World

pytestmark = [pytest.mark.xdist_group("pi-day"), pytest.mark.full]

THEIR_EXTENSION = """
export default function (pi) {
  pi.registerCommand("colour", {
    description: "Pick a colour",
    handler: async (_, ctx) => pi.sendUserMessage(`chosen: ${await ctx.ui.select("Which?", ["Red", "Blue"])}`),
  });
}
"""


@pytest.fixture(scope="module")
def shared(agent_clis, tmp_path_factory):
    """Its user has another configuration home, other keys, an extension, a template and instructions."""
    with World(tmp_path_factory.mktemp("pi")) as world:
        home = (world.home / ".pi/agent").rename(world.home / "second")
        world.env["PI_CODING_AGENT_DIR"] = str(home)
        settings = json.loads((home / "settings.json").read_text())
        settings |= {"compaction": {"keepRecentTokens": 1}, "retry": {"baseDelayMs": 200}, "editorPaddingX": 2}
        for name, text in {
            "settings.json": json.dumps(settings),
            "keybindings.json": json.dumps({"app.interrupt": "ctrl+q"}),
            "APPEND_SYSTEM.md": "THEIR_INSTRUCTIONS",
            "extensions/colour.js": THEIR_EXTENSION,
            "prompts/greet.md": "Greet $1 warmly.",
        }.items():
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_text(text)
        world.add("ada", "pi")
        yield world


@pytest.fixture
def ada(shared, request):
    yield from Chat(shared, "ada").for_one_test(request.session)


def refuse_by_stop(chat, step):
    """The card that the step raises."""
    message = chat.send(step, "Not reached.")
    card = chat.question(Phrase.PERMISSION)
    chat.world.control(chat.name, "interrupt")
    assert chat.world.settled(message)[0].deliveries[0].state == "cancelled"
    return card


def test_by_default_it_asks_and_requests_are_whole_and_steps_show_their_results(ada):
    edit = {"tool": "edit", "args": {"path": "long.txt", "edits": [{"oldText": "line 7\n", "newText": "seven\n"}]}}
    long_command = "touch made" + " # filler\n" * 60 + "sh -c 'echo bad; exit 1'"
    write = {"tool": "write", "args": {"path": "long.txt", "content": LONG_FILE}}
    message = ada.send(write, edit, {"shell": long_command}, "Done.")
    for shown in ("+line 79", "-line 7\n+seven", long_command):
        card = ada.question(Phrase.PERMISSION)
        assert shown in card.text + card.diff
        assert [option.effect for option in card.options] == ["once", "always", "refuse"]
        ada.pick(card, 0)
    _, edited, ran = ada.reply_to(message).steps
    assert (edited.status, edited.path, " line 6\n-line 7\n+seven" in edited.diff) == ("ok", "long.txt", True)
    assert (ran.status, "bad" in ran.output) == ("failed", True)
    assert all(words in ada.world.model.calls[-1].body for words in ("THEIR_INSTRUCTIONS", "You are ada"))


@pytest.mark.parametrize("command", ["echo a > made", "echo $(touch made)", "ls; touch made", "ls\ntouch made"])
def test_a_command_that_only_starts_like_a_harmless_one_is_asked_about(ada, command):
    assert command in refuse_by_stop(ada, {"shell": command}).text


def test_a_lasting_yes_holds_for_that_tool_until_a_new_conversation(ada):
    message = ada.send({"shell": "mkdir one"}, {"shell": "mkdir two"}, "Done.")
    ada.answer("Yes, and allow all of bash")
    assert ada.reply_to(message).text == "Done."
    assert (ada.world.project / "two").is_dir()
    ada.command("/new")
    assert "mkdir three" in refuse_by_stop(ada, {"shell": "mkdir three"}).text


def test_a_refusals_reason_reaches_the_model(ada):
    ada.send({"shell": "mkdir refused"}, "Not reached.")
    ada.answer("No", words=ada.world.script("Understood."))
    ada.world.until(lambda: ada.said()[-1] == "Understood.")
    assert not (ada.world.project / "refused").exists()


def test_with_edits_allowed_only_the_projects_own_files_are_written_unasked(shared):
    shared.add("bob", "pi", approval="edits")
    bob = Chat(shared, "bob")
    (shared.project / "way-out").symlink_to(shared.home)
    assert bob.reply_to(bob.send({"tool": "write", "args": {"path": "new/own.txt", "content": "x"}}, "Done."))
    assert (shared.project / "new/own.txt").exists()
    for path in ("../outside.txt", "way-out/outside.txt", "~/outside.txt", ".git/hooks/pre-commit", ".pi/mcp.json"):
        assert path in refuse_by_stop(bob, {"tool": "write", "args": {"path": path, "content": "x"}}).text
    shared.control("bob", "remove")


def test_send_now_joins_the_turn(ada):
    ada.steer_a_turn({"wait": 3, "shell": "echo first"})


def test_a_stop_leaves_no_message_of_ours_in_its_box(ada):
    first = ada.send({"wait": 100, "text": "late"})
    ada.world.until(lambda: ada.world.prompts(first.text))
    second = ada.send("Joined.", now=True)
    ada.world.until(lambda: second.text in ada.world.screen("ada"))
    ada.world.control("ada", "interrupt")
    assert ada.reply_to(ada.send("Next.")).text == "Next."


def test_commands_are_listed_and_print_into_the_chat(ada):
    listed = ada.world.call(requests.ListCommands(member_id=ada.world.member("ada").id))
    assert {"/compact", "/colour", "/greet"} <= {command.name for command in listed}
    assert "Tokens" in ada.command("/session")


def test_an_extensions_list_has_buttons_and_its_prompt_is_not_the_users(ada):
    ada.world.model.scripts["chosen: Blue"] = [{"text": "Blue it is."}]
    ada.world.keys("ada", "/colour ")
    ada.world.until(lambda: "/colour" in ada.world.screen("ada"))
    ada.world.keys("ada", "Enter")
    card = ada.question(Phrase.MENU)
    assert (card.text, card.choices) == ("Which?", ["Red", "Blue"])
    ada.pick(card, 1)
    ada.world.until(lambda: ada.said()[-1:] == ["Blue it is."])
    assert not any("chosen" in message.text for message in ada.world.history("ada"))


def test_after_a_cut_stream_the_answer_is_the_retrys_words(ada):
    reply = ada.reply_to(ada.send({"text": "Half a", "cut": True, "then": {"text": "Whole."}}))
    assert (reply.text, reply.steps) == ("Whole.", [])


def test_a_retry_shows_its_reason_and_a_quota_fails_the_message(ada):
    message = ada.send({"status": 503, "text": "busy now", "then": {"wait": 100}})
    ada.world.until(lambda: "busy now" in ada.world.member("ada").detail)
    ada.world.control("ada", "interrupt")
    assert ada.world.settled(message)[0].deliveries[0].state == "cancelled"
    quota = {"status": 429, "text": "You exceeded your current quota", "error": {"type": "insufficient_quota"}}
    delivery = ada.world.settled(ada.send(quota))[0].deliveries[0]
    assert (delivery.state, "current quota" in delivery.reason) == ("failed", True)


@pytest.mark.parametrize("how", ["command", "threshold", "overflow"])
def test_compaction_is_one_line_and_repeats_nothing(ada, how):
    ada.reply_to(ada.send("Before."))
    said, notices = ada.said(), ada.world.notices("ada")
    too_long = {"status": 400, "text": "Your input exceeds the context window", "then": {"text": "During."}}
    step = {"overflow": too_long, "threshold": {"text": "During.", "tokens": 125_000}}.get(how, "During.")
    key = ada.world.script(step)
    ada.world.model.side_steps = {key: {"text": f"A summary of {key}"}}
    assert ada.world.ask("ada", key).text == "During."
    if how == "command":
        assert ada.command("/compact") == ""
    assert ada.reply_to(ada.send("After.")).text == "After."
    assert [text for text in ada.said()[len(said) :] if text] == ["During.", "After."]
    assert ada.world.notices("ada") == [*notices, Phrase.COMPACTED.format(name="ada")]


def test_usage_adds_up_across_a_restart(ada):
    read, written = ada.tokens()
    ada.reply_to(ada.send({"shell": "echo hi"}, "One."))
    ada.world.control("ada", "restart")
    ada.reply_to(ada.send({"text": "Two.", "tokens": 5000}))
    assert ada.tokens() == (read + 2 * TOKENS_OF_A_CALL + 5000, written + 3 * TOKENS_OF_A_CALL)
    usage = ada.usage()
    assert (usage["context_used"], usage["context_size"]) == (5000 + TOKENS_OF_A_CALL, 128_000)
