"""`--replies screen`: the extractor alone, on each real CLI."""

import pytest

from golutra_py.protocol.phrases import Phrase

pytestmark = pytest.mark.core(cli=["claude", "codex"])

PROSE = (
    "A paragraph that is long enough for any of these programs to wrap it, with a well-known hyphen and more words "
    "than fit in one row of the terminal, so that the extractor has to join the rows again and lose none of them.\n\n"
    "这是一段很长的中文，" + "它会在终端的右边缘被折行" * 8 + "。\n\nTip: esc to interrupt is only a phrase here."
)


def test_prose_comes_back_word_for_word(sam):
    assert sam.ask("sam", sam.script(PROSE)).text == PROSE


def test_400_lines_come_back(sam, cli):
    lines = [f"Line {number} of the reply." for number in range(400)]
    reply = sam.ask("sam", sam.script({"text": "\n\n".join(lines), "chunk": 400}))
    shown = [line for line in reply.text.split("\n") if line]
    if cli in ("opencode", "copilot"):  # they have no scrollback: the reply is the last screenful, marked as such
        assert len(shown) > 10
        lines = ["[…]", *lines[1 - len(shown) :]]
    assert shown == lines


def test_tool_output_and_earlier_remarks_stay_out_of_the_text(sam):
    reply = sam.ask("sam", sam.script({"text": "Looking.", "shell": "echo tool-output"}, "Found:\n\n- one\n- two"))
    assert reply.text.split() == ["Found:", "-", "one", "-", "two"]
    assert [step.text for step in reply.steps if step.kind == "remark"] == ["Looking."]


def test_the_same_words_twice_get_each_their_own_reply(sam):
    key = sam.script("first answer")
    assert sam.ask("sam", key).text == "first answer"
    sam.model.scripts[key] = [{"wait": 1, "text": "second answer"}]
    assert sam.ask("sam", key).text == "second answer"


def test_an_error_is_read_from_the_screen(sam):
    delivery = sam.settled(sam.send("sam", sam.script({"status": 400, "text": "broke"})))[0].deliveries[0]
    assert delivery.state == "failed"
    assert delivery.reason.phrase is Phrase.API_ERROR
    assert "broke" in str(delivery.reason)


def test_a_turn_typed_in_the_terminal_is_read_from_the_screen(sam):
    key = sam.script("typed answer")
    sam.keys("sam", key)
    sam.until(lambda: key in sam.screen("sam"))
    sam.run("keys", "sam", "Enter")
    sam.until(lambda: [(last.text, last.streaming) for last in sam.history("sam")[-1:]] == [("typed answer", False)])
    assert sam.history("sam")[-2].text == key
