import re
from dataclasses import replace

import pytest

from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.observations import Outcome, QuestionKind, ScreenReading
from golutra_py.agents.screen.extractor import Verdict, extract
from golutra_py.agents.screen.layout import Layout
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.lines import Line, Run, Style
from tests.agents import screens
from tests.rig.world import AGENT_CLIS

PLAIN = Layout(prompt=re.compile("› "), reply=re.compile("• "), box=re.compile("› "))


def reading(cli, case):
    return read_screen(screens.load(cli, case)[0], adapter_for(cli).layout)


def block(cli, case, prompt=None):
    view, rows = screens.load(cli, case)
    seen = reading(cli, case)
    above_box = rows[: len(rows) - len(view.lines) + seen.box.top]
    return extract(
        above_box, adapter_for(cli).layout, view.columns, prompt=prompt or f"[ann]: do-{case}", idle=seen.idle
    )


def remarks(extraction):
    return [step.text for step in extraction.steps if step.kind == "remark"]


@pytest.mark.parametrize("cli", AGENT_CLIS)
class TestRecordedScreens:
    def test_prose_is_rejoined_and_clean(self, cli):
        found = block(cli, "prose")
        assert (found.verdict, remarks(found)) == (Verdict.ALLOW, [screens.PROSE])

    def test_tool_calls_are_not_words(self, cli):
        first, last = remarks(block(cli, "tool"))
        assert (first, last.split()) == ("Looking.", ["Found:", "-", "one", "-", "two"])

    def test_glyphs_and_dialog_words_inside_a_reply_are_only_words(self, cli):
        assert remarks(block(cli, "lookalikes")) == [screens.LOOKALIKES]
        assert reading(cli, "lookalikes").idle

    def test_an_error_has_nothing_to_say(self, cli):
        found = block(cli, "error")
        assert (found.verdict, found.ending.outcome) == (Verdict.DROP, Outcome.ERROR)
        assert "no credit" in found.ending.detail

    def test_a_streaming_reply_is_deferred_and_has_no_spinner(self, cli):
        found = block(cli, "streaming")
        assert reading(cli, "streaming").busy
        assert found.verdict is Verdict.DEFER
        assert re.fullmatch(r"Part 0\.(\s+Part \d\.)+", remarks(found)[0])

    def test_an_interrupt_is_seen(self, cli):
        assert block(cli, "interrupted", "[ann]: do-streaming").ending.outcome is Outcome.INTERRUPTED

    def test_a_block_ends_at_the_next_prompt(self, cli):
        found = block(cli, "tool", "[ann]: do-prose")
        assert (found.verdict, remarks(found)) == (Verdict.ALLOW, [screens.PROSE])

    def test_a_prompt_that_was_never_echoed_is_deferred(self, cli):
        found = block(cli, "prose", "[ann]: something else")
        assert (found.verdict, found.steps) == (Verdict.DEFER, ())

    def test_the_box(self, cli):
        assert reading(cli, "ready").idle
        assert reading(cli, "ready").draft is None
        assert reading(cli, "denied").draft is None
        assert reading(cli, "draft").draft == "half a thought"

    def test_a_permission_dialog_has_no_box(self, cli):
        seen = reading(cli, "permission")
        assert (seen.box, seen.question.kind, seen.question.selected) == (None, QuestionKind.PERMISSION, 0)
        assert "touch x" in seen.question.text
        assert seen.question.choices[0].startswith(("Yes", "Allow once"))
        assert seen.question.choices[-1].startswith(("No", "Reject"))

    def test_the_box_in_the_smallest_terminal(self, cli):
        assert (reading(cli, "small-ready").idle, reading(cli, "small-ready").draft) == (True, None)
        assert (reading(cli, "small-interrupted").idle, reading(cli, "small-interrupted").draft) == (True, None)
        assert reading(cli, "small-draft").draft == "half a thought"
        assert reading(cli, "small-busy").busy

    def test_a_dialog_that_is_cut_off_offers_no_choices(self, cli):
        seen = reading(cli, "small-permission")
        assert (seen.box, seen.question.kind) == (None, QuestionKind.PERMISSION)
        is_whole = cli in ("gemini", "opencode")  # the others hide the command or the refusal
        assert len(seen.question.choices) == (3 if is_whole else 0)

    def test_a_reply_is_no_dialog_while_the_box_is_being_redrawn(self, cli):
        view, _ = screens.load(cli, "lookalikes")
        top = reading(cli, "lookalikes").box.top
        lines = [*view.lines[:top], *[Line()] * (len(view.lines) - top)]
        half_drawn = replace(view, lines=lines, cursor_row=top, cursor_column=0)
        assert read_screen(half_drawn, adapter_for(cli).layout) == ScreenReading()


@pytest.mark.parametrize(
    ("shown", "meant"),
    [
        (["• aaaa bbbb cccc", "  dddd"], "aaaa bbbb cccc dddd"),
        (["• aaaa", "  bbbb"], "aaaa\nbbbb"),
        (["• aaaa bbb well-", "  known"], "aaaa bbb well-known"),
        (["• https-example-", "  path"], "https-example-path"),
        (["• abcdefghijklmn", "  opq"], "abcdefghijklmnopq"),
        (["• 你好世界你好世", "  界"], "你好世界你好世界"),
        (["• 你好，", "  世界你好世界你"], "你好，世界你好世界你"),
        (["• 你好。", "  世界你好世界你"], "你好。\n世界你好世界你"),
        (["• aaaa bbbb cccc", "  • item"], "aaaa bbbb cccc\n- item"),
    ],
)
def test_only_the_programs_own_wraps_are_rejoined(shown, meant):
    rows = [Line((Run(text, len(text)),)) for text in ["› go", *shown]]
    assert remarks(extract(rows, PLAIN, 16, prompt="go", idle=True)) == [meant]


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_a_faint_suggestion_is_no_draft_but_the_same_words_typed_are(cli):
    view, _ = screens.load(cli, "ready")
    glyph = view.lines[view.cursor_row].text.ljust(2)[:2]
    for style, draft in ((Style(faint=True), None), (Style(), "run the tests")):
        view.lines[view.cursor_row] = Line((Run(glyph, 2), Run("run the tests", 13, style)))
        assert read_screen(view, adapter_for(cli).layout).draft == draft


def row(*pieces):
    """Every second piece is grey."""
    return Line(tuple(Run(text, len(text), Style(fg="#a8a8a8" if at % 2 else None)) for at, text in enumerate(pieces)))


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([row("", "● ", "Calling terminal… ", "(ctrl+o to expand)")], ""),
        ([row("  Calling terminal… ", "(ctrl+o to expand)"), row(), row("", "  Waiting for permission…")], ""),
        ([row("", "  Waiting for permission…")], ""),
        ([row("", "  Read 1 file (ctrl+o to expand)")], ""),
        ([row("", "  Searched for 2 patterns, read 3 files"), row("", "  (ctrl+o to expand)")], ""),
        ([row("  It says (ctrl+o to expand)")], "\n\nIt says (ctrl+o to expand)"),
    ],
)
def test_claudes_folded_tool_calls_are_not_words(rows, words):
    rows = [row("❯ go"), row(), row("", "● ", "Looking."), row(), *rows]
    assert remarks(extract(rows, adapter_for("claude").layout, 40, prompt="go", idle=True)) == [f"Looking.{words}"]
