"""Requests for permission, as cards: what they show, and what an answer does."""

import asyncio
import json

import pytest

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import effects, labels, like
from tests.e2e.clis import CLIS, LONG_FILE, call
from tests.e2e.set_ups import asking, chat_with, having, on, tuned

YES_ALWAYS_NO = ["once", "always", "refuse"]


def added_lines(card):
    return [row[1:] for row in card.diff.split("\n") if row.startswith("+line")]


def codex_script(source):
    return {"tool": "exec", "args": source}


@on(asking(*having("requests")))
def test_requests_are_whole_and_steps_have_their_results(chat):
    cli, wording, project = chat.cli, chat.cli.requests, chat.world.project
    (project / "a.py").write_text("one\ntwo\n")
    calls = [
        cli.write(str(project / "long.txt"), LONG_FILE),
        cli.edit(str(project / "a.py"), "two", "2"),
        {"shell": wording.command},
        {"shell": "touch made"},
    ]
    steps = [cli.read(str(project / "a.py")), *calls[: -wording.at_once], {"calls": calls[-wording.at_once :]}]
    message = chat.send(*steps, "Done.")

    cards = []
    for holding in (*wording.titles, wording.command, "touch made"):
        cards.append(chat.card(Phrase.PERMISSION, holding))
        chat.pick(cards[-1], wording.yes)
    write, edit, command, _ = cards
    assert added_lines(write) == LONG_FILE.splitlines()
    assert effects(write) == effects(edit) == YES_ALWAYS_NO
    assert like(edit.diff, wording.diff)
    assert like(command.text, wording.command_card.format(command=wording.command))
    assert wording.command_effects in (None, effects(command))

    _, written, edited, failed, made = chat.reply_to(message).steps
    assert [step.status for step in (written, edited, failed, made)] == ["ok", "ok", "failed", "ok"]
    assert (written.path, edited.path) == ("long.txt", "a.py")
    assert like(edited.diff, wording.diff) and " one\n-two\n+2" in edited.diff
    assert edited.diff == edit.diff or not wording.step_has_the_cards_diff
    assert like(failed.output, wording.output)


@on(asking("gemini", "opencode", "pi"))
def test_the_reason_for_a_refusal_reaches_the_model(chat):
    refusals = chat.cli.refusals
    if refusals.reason_joins_the_turn:
        message = chat.send({"shell": "touch never"}, "I will not.")
        chat.answer(refusals.no, words="Not that file")
        assert chat.reply_to(message).text == "I will not."
        assert "Not that file" in chat.last_result()
    else:
        message, reason = chat.send({"shell": "touch never"}, "Not reached."), chat.world.script("I will not.")
        chat.answer(refusals.no, words=reason)
        assert chat.ending(message).reason == Phrase.REFUSED.code(reason)
        chat.until(lambda: chat.said()[-1:] == ["I will not."])
    assert not (chat.world.project / "never").exists()


@on(asking("claude", "copilot"))
def test_each_of_two_requests_has_its_own_card_and_a_reason_reaches_the_model_within_the_turn(chat):
    message = chat.send({"calls": [{"shell": "mkdir left"}, {"shell": "touch refused"}]}, "Understood.")
    for _ in range(2):
        card = chat.card(Phrase.PERMISSION)
        assert ("mkdir left" in card.text) != ("touch refused" in card.text)
        if "mkdir left" in card.text:
            chat.pick(card, 0)
        else:
            chat.pick(card, chat.cli.refusals.no, words="Not\nthat one.")
    reply = chat.reply_to(message)
    assert reply.text == "Understood."
    assert {step.text: step.status for step in reply.steps} == {"mkdir left": "ok", "touch refused": "failed"}
    assert [(chat.world.project / name).exists() for name in ("left", "refused")] == [True, False]
    assert f"Not{chat.cli.refusals.line_break}that one." in chat.last_result()


@pytest.mark.parametrize("place", ["card", "terminal"])
@on(asking("claude") + tuned("qwen", "opencode"))
def test_a_no_is_a_refusal(chat, place):
    refusals = chat.cli.refusals
    message = chat.send({"shell": "touch x"}, "Never.")
    card = chat.card()
    assert refusals.no == -1 or labels(card)[-1].startswith(refusals.no)
    if place == "card":
        chat.pick(card, refusals.no)
    else:
        if chat.cli.name == "claude":
            chat.settled_card()  # it ignores keys in a dialog's first 0.2 s
        chat.keys(refusals.key or str(len(card.options)))
    assert chat.ending(message).reason.phrase is Phrase.REFUSED
    assert not (chat.world.project / "x").exists()


@on(asking("claude"))
def test_a_sub_agents_request_and_a_terminal_tools_are_whole(chat):
    command = "\n".join(f"touch file-{number}-{'x' * 60}" for number in range(60))
    message = chat.send(chat.cli.agents.start(chat.world.script({"shell": command}, "Touched.")), "Started.")
    chat.pick(chat.card(Phrase.PERMISSION, command), 0)
    chat.ending(message)
    message = chat.send(call("spawn_session", name="side"))
    chat.pick(chat.card(Phrase.PERMISSION, "spawn_session\n\nname: side"), -1)
    assert chat.ending(message).reason.phrase is Phrase.REFUSED


@on(asking("codex"))
async def test_an_edit_and_a_long_command_are_shown_whole_also_in_a_small_terminal(chat, become):
    become(chat.world)
    lines, project = LONG_FILE.splitlines(), chat.world.project
    patch = "\n".join(["*** Begin Patch", "*** Add File: new.txt", *(f"+{line}" for line in lines), "*** End Patch"])
    long = f"cat > b.txt <<EOF\n{LONG_FILE}EOF"
    arguments = json.dumps({"cmd": long, "sandbox_permissions": "require_escalated", "justification": "To save it"})
    edit = codex_script(f"const patch = `{patch}`;\ntext(await tools.apply_patch(patch));")
    message = chat.send(edit, codex_script(f"await tools.exec_command({arguments})"))
    large = chat.card()
    assert large.diff.splitlines()[3:] == [f"+{line}" for line in lines]
    assert effects(large) == YES_ALWAYS_NO

    def answer_in_the_small_terminal():
        chat.until_shown("view all")
        small = chat.settled_card()  # a redraw that is still to come would renew the card and drop its answer
        assert small.model_dump(exclude={"id"}) == large.model_dump(exclude={"id"})
        chat.pick(small, 1)
        second = chat.card(holding="To save it")
        assert second.text.endswith(f"To save it\n\n$ {long}")
        chat.pick(second, effects(second).index("refuse"), words=chat.world.script("Understood."))
        return chat.world.settled(message)[1]

    async with Client(autostart=False) as client:
        link = TerminalLink(client, chat.member.terminal)
        running = asyncio.create_task(link.run())
        link.show(True)
        link.resize(12, 40)
        try:
            reply = await asyncio.to_thread(answer_in_the_small_terminal)
        finally:
            running.cancel()
    assert [(step.tool, step.path, step.status) for step in reply.steps] == [
        ("apply_patch", "new.txt", "ok"),
        ("exec_command", None, "failed"),
    ]
    assert ((project / "new.txt").read_text().splitlines(), (project / "b.txt").exists()) == (lines, False)
    chat.until(lambda: chat.news()[-1].text == "Understood.")


@on(asking("codex"))
def test_a_call_of_our_terminal_shows_its_arguments_and_is_allowed_once(chat):
    tasks = [{"name": "sum", "commands": ["echo $((6 * 7))nd"]}]
    message = chat.send(codex_script(f"await tools.mcp__terminal__run_tasks({{tasks: {tasks}}})"), "Done.")
    card = chat.answer(0)
    assert card.text.endswith(json.dumps(tasks))
    assert (labels(card), effects(card)) == (["Allow", "Cancel"], ["once", "refuse"])
    (step,) = chat.reply_to(message).steps
    assert (step.tool, step.status, "42nd" in step.output) == ("run_tasks", "ok", True)


# Pi has no approvals of its own, so the rules below are ours.


def refuse_by_stop(chat, step):
    """Return the card that the step raises."""
    message = chat.send(step, "Not reached.")
    card = chat.card(Phrase.PERMISSION)
    chat.control("interrupt")
    assert chat.ending(message).state == "cancelled"
    return card


@pytest.mark.parametrize("command", ["echo a > made", "echo $(touch made)", "ls; touch made", "ls\ntouch made"])
@on(asking("pi"))
def test_a_command_that_only_starts_like_a_harmless_one_is_asked_about(chat, command):
    assert command in refuse_by_stop(chat, {"shell": command}).text


@on(asking("pi"))
def test_a_lasting_yes_holds_for_that_tool_until_a_new_conversation(chat):
    message = chat.send({"shell": "mkdir one"}, {"shell": "mkdir two"}, "Done.")
    chat.answer("Yes, and allow all of bash")
    assert chat.reply_to(message).text == "Done."
    assert (chat.world.project / "two").is_dir()
    chat.command("/new")
    assert "mkdir three" in refuse_by_stop(chat, {"shell": "mkdir three"}).text


@on(asking("pi"))
def test_with_edits_allowed_only_the_projects_own_files_are_written_unasked(chat):
    world, write = chat.world, CLIS["pi"].write
    bob = chat_with(world, "pi", name="bob", approval="edits")
    (world.project / "way-out").symlink_to(world.home)
    bob.ask(write("new/own.txt", "x"), "Done.")
    assert (world.project / "new/own.txt").exists()
    for path in ("../outside.txt", "way-out/outside.txt", "~/outside.txt", ".git/hooks/pre-commit", ".pi/mcp.json"):
        assert path in refuse_by_stop(bob, write(path, "x")).text
    bob.control("remove")
