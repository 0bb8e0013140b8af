"""A message goes in and its reply comes back, on each real CLI."""

import asyncio

import pytest

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.clis import CLIS

MARKDOWN = "# Title\n\nSome **bold** text, 你好 🎉.\n\n- one\n- two\n\n"
MARKDOWN += "```py\nprint(1)\n```\n\n❯ fake\n\n› fake\n\n> quote\n\nEnd."
AWKWARD = {
    "lines": "first {}\n\n  indented\nlast",
    "wide": "{} 你好，世界 ❤️ 👩‍👧 é",
    "bang": "!touch ran {}",
    "slash": "/clear {}",
    "backslash": "{} C:\\dir\\",
    "mention": "{} ask @bob",
    "large": "{}\n" + "\n".join(f"line {number:05} " + "lorem ipsum " * 7 + "end" for number in range(1050)),
}


def test_the_reply_is_the_exact_markdown_with_its_steps(ada, cli):
    calls, writes = len(ada.model.calls), ada.writes()
    key = ada.script({"text": "Looking.", "shell": "echo hi"}, MARKDOWN)
    result = ada.json("send", "ada", f"do {key}", "--wait")
    (reply,) = result["replies"]
    assert result["message"]["deliveries"] == [{"member": "ada", "state": "answered", "reason": ""}]
    assert (reply["author"], reply["text"], reply["streaming"]) == ("ada", MARKDOWN, False)
    assert reply["reply_to"] == result["message"]["id"]
    assert [(step["kind"], step["text"]) for step in reply["steps"]] == [("remark", "Looking."), ("tool", "echo hi")]
    assert all(words in ada.model.calls[-1].body for words in ("You are ada", "You mind the commas.", "English"))
    has_a_safer_way_in_than_the_keyboard = cli in ("qwen", "opencode", "copilot", "pi")
    assert (ada.writes() == writes) == has_a_safer_way_in_than_the_keyboard
    ada.until(lambda: "End." in ada.screen("ada"))
    assert len(ada.model.calls) == calls + 2, "the introduction costs no turn"


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.core(case=["lines", "bang"])
def test_awkward_text_arrives_whole_once_and_as_words(ada, case):
    key = ada.script("got it")
    text = AWKWARD[case].format(key)
    assert ada.ask("ada", text).text == "got it"
    (prompt,) = ada.prompts(key)
    assert prompt.replace("\\@", "@").rstrip().endswith(f"[ann]: {text}")
    assert not (ada.project / "ran").exists()
    assert "SECRET_FILE_CONTENT" not in ada.model.calls[-1].body


@pytest.mark.core(cli=["claude"])
def test_exit_and_control_characters_are_only_words(ada):
    assert ada.ask("ada", "exit").text == "ack"
    key = ada.script("safe")
    assert ada.ask("ada", f"one\x1b[201~\r!touch ran\r\x03 {key}").text == "safe"
    assert ada.prompts(key)[0].rstrip().endswith(f"one[201~\n!touch ran\n {key}")


def test_a_queue_is_answered_in_order_each_under_its_message(ada):
    messages = [ada.send("ada", ada.script(f"answer {number}")) for number in range(4)]
    assert ada.member("ada").status == "working"
    assert [ada.settled(message)[1].text for message in messages] == [f"answer {number}" for number in range(4)]


def test_a_reply_streams_and_an_interrupt_keeps_what_came(ada):
    lines = "".join(f"Paragraph {number}.\n\n" for number in range(500))
    message = ada.send("ada", ada.script({"text": lines, "chunk": 14, "delay": 0.2}))
    partial = ada.until(lambda: [reply for reply in ada.thread(message)[1:] if "Paragraph 2." in reply.text])[0]
    assert partial.streaming
    assert lines.startswith(partial.text)
    ada.run("member", "interrupt", "ada")
    message, reply = ada.settled(message)
    assert (message.deliveries[0].state, reply.notice) == ("cancelled", Phrase.INTERRUPTED.code())
    assert "Paragraph 2." in reply.text
    assert lines.startswith(reply.text)


@pytest.mark.core(cli=["claude"])
def test_a_message_interrupted_before_any_output_is_not_glued_to_the_next(ada):
    first = ada.script({"wait": 100, "text": "late"})
    message = ada.send("ada", f"{first} and\nmore")
    ada.until(lambda: ada.prompts(first))
    ada.control("ada", "interrupt")
    assert ada.settled(message)[0].deliveries[0].state == "cancelled"
    second = ada.script("next")
    assert ada.ask("ada", second).text == "next"
    assert ada.prompts(second)[0].rstrip().endswith(f"[ann]: {second}")
    assert "more[ann]" not in ada.prompts(second)[0].replace(" ", "")


@pytest.mark.core(cli=["claude"])
def test_thinking_stays_out_of_the_reply_and_parallel_calls_are_each_a_step(ada):
    both = {"thinking": "Pondering.", "calls": [{"shell": "echo left"}, {"shell": "echo right"}]}
    key = ada.script(both, {"thinking": "Pondering on.", "text": "both ran", "tokens": 1234})
    reply = ada.ask("ada", key)
    assert reply.text == "both ran"
    assert sorted(step.text for step in reply.steps if step.kind == "tool") == ["echo left", "echo right"]
    assert [call.step for call in ada.model.calls if call.key == key] == [0, 1]


@pytest.mark.core(cli=["claude"])
def test_a_request_that_the_cli_repeats_after_a_failure_gives_one_reply(ada):
    key = ada.script({"status": 503, "headers": {"retry-after": "1"}, "then": {"text": "second try"}})
    assert ada.ask("ada", key).text == "second try"
    assert len(ada.prompts(key)) == 2


def test_an_api_error_is_shown(ada):
    message, reply = ada.settled(ada.send("ada", ada.script({"status": 400, "text": "no credit"})))
    assert message.deliveries[0].state == "failed"
    assert "no credit" in str(message.deliveries[0].reason)
    assert "no credit" in reply.text_or_notice


@pytest.mark.core(cli=["claude"])
def test_a_draft_holds_the_message_and_is_not_touched(ada):
    ada.keys("ada", "half")
    ada.until(lambda: "half" in ada.screen("ada"))
    key = ada.script("after the draft")
    message = ada.send("ada", key)
    ada.until(lambda: ada.delivery(message).reason == Phrase.DRAFT.code())
    assert key not in ada.run("screen", "ada").stdout
    ada.keys("ada", *["BSpace"] * 4)
    assert ada.settled(message)[1].text == "after the draft"
    assert "half" not in ada.prompts(key)[0]


@pytest.mark.core(cli=["claude"])
def test_a_turn_typed_in_the_terminal_shows_in_the_chat(ada):
    key = ada.script("**typed** answer")
    ada.keys("ada", f"please {key}")
    ada.until(lambda: key in ada.screen("ada"))
    ada.run("keys", "ada", "Enter")
    ada.until(lambda: ada.history("ada")[-1].text == "**typed** answer" and not ada.history("ada")[-1].streaming)
    prompt, reply = ada.history("ada")[-2:]
    assert (prompt.author, prompt.text, reply.reply_to) == ("ann", f"please {key}", prompt.id)


@pytest.mark.core(cli=["claude"])
def test_do_not_disturb_skips_until_send_now(ada):
    ada.call(requests.SetDnd(member_id=ada.member("ada").id, on=True))
    key = ada.script("disturbed")
    message = ada.send("ada", key)
    assert (message.deliveries[0].state, ada.member("ada").status) == ("skipped", "dnd")
    ada.call(requests.ControlDelivery(delivery_id=message.deliveries[0].id, action="send"))
    assert ada.settled(message)[1].text == "disturbed"
    ada.call(requests.SetDnd(member_id=ada.member("ada").id, on=False))
    assert len(ada.prompts(key)) == 1


@pytest.mark.core(cli=["claude"])
async def test_attaching_and_resizing_is_not_work_and_repeats_no_reply(ada, become):
    become(ada)

    async def resize(rows, columns):
        link.resize(rows, columns)
        await asyncio.to_thread(ada.until, lambda: (link.state.rows, link.state.columns) == (rows, columns))

    def statuses_until_redrawn(columns):
        def footer_fills_the_width():
            seen.add(ada.member("ada").status)
            return any(len(row.rstrip()) >= columns - 8 for row in ada.screen("ada").rstrip().splitlines()[-3:])

        seen = set()
        ada.until(footer_fills_the_width)
        return seen

    before = len(ada.history("ada"))
    async with Client(autostart=False) as client:
        link = TerminalLink(client, ada.member("ada").terminal)
        running = asyncio.create_task(link.run())
        link.show(True)
        try:
            await resize(12, 40)
            assert ada.ask("ada", ada.script("small")).text == "small"
            ada.until_status("ada", "online")
            await resize(30, 110)
            assert statuses_until_redrawn(110) == {"online"}
            text = "".join(f"Piece {number}.\n\n" for number in range(8)) + "End."
            message = ada.send("ada", ada.script({"text": text, "chunk": 10, "delay": 0.25}))
            ada.until(lambda: any("Piece 1." in reply.text for reply in ada.thread(message)[1:]))
            await resize(36, 160)
            assert [reply.text for reply in ada.settled(message)[1:]] == [text]
        finally:
            await resize(40, 120)
            running.cancel()
    assert ada.ask("ada", ada.script("after")).text == "after"
    assert len(ada.history("ada")) == before + 6


@pytest.mark.core(cli=["claude"])
def test_an_attachment_outside_the_project_is_read_unasked(ada, cli):
    path = ada.data / "attachments" / "note.txt"
    path.write_text("ATTACHED_WORDS")
    readable = ada.home_of("ada") / ".gemini/tmp/my/attachments/note.txt" if cli == "gemini" else path
    key = ada.script({"text": "Reading.", **CLIS[cli].read(str(readable))}, "read it")
    assert ada.ask("ada", f"{key} {path}").text == "read it"
    assert str(readable) in ada.prompts(key)[0]
    assert "ATTACHED_WORDS" in ada.model.calls[-1].body
