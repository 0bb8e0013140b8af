"""What only Gemini CLI's screen tells, and how its settings change that screen."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.gemini import screen
from golutra_py.agents.adapters.gemini.adapter import Gemini
from golutra_py.agents.adapters.gemini.dialogs import read_menu
from golutra_py.agents.adapters.gemini.frame import Frame
from golutra_py.agents.observations import Activity, Ended, Outcome, QuestionKind
from golutra_py.agents.screen.extractor import extract
from golutra_py.agents.screen.layout import plain_line
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.phrases import Phrase
from tests.agents import screens

NOW = datetime(2026, 12, 26, 21, 39, tzinfo=UTC)
READY = "◇  Ready (project)"


def view(case, old="", new=""):
    seen = screens.load("gemini", case)[0]
    return replace(
        seen, lines=[plain_line(row.text.replace(old, new)) if old and old in row.text else row for row in seen.lines]
    )


@pytest.fixture
def shown():
    return []


@pytest.fixture
def gemini(tmp_path, shown):
    return Gemini(Launch(cwd=str(tmp_path), env={"HOME": str(tmp_path)}, scratch=tmp_path, view=lambda: shown[-1]))


def signal(gemini, title):
    gemini.signals.follow(title)
    return gemini.signals.activity(title)


def waiting(gemini):
    gemini.signals.follow_retry()
    return gemini.signals.waiting


def test_a_retry_has_its_reason_and_does_not_count_down(gemini, shown):
    shown.append(view("retry"))
    first = waiting(gemini)
    assert first == Phrase.MODEL_RETRY_AT.code("Rate limit reached. Attempt 2/10", **first.arguments)
    shown.append(view("retry", "in 6s", "in 1s"))
    assert waiting(gemini) == first
    shown.append(view("streaming"))
    assert waiting(gemini) is None


def test_a_reply_cannot_imitate_a_retry_or_a_compaction(gemini, shown):
    shown.append(view("imitation"))
    assert (waiting(gemini), signal(gemini, READY), signal(gemini, "")) == (None, Activity.IDLE, None)


def test_compressing_is_work_though_the_title_says_ready(gemini, shown):
    shown.append(view("compressing"))
    assert signal(gemini, READY) is Activity.WORKING


def test_clearing_is_work_until_the_conversation_has_gone(gemini, shown):
    gemini.signals.on_cleared()
    signals = []
    for case in ("draft", "prose", "ready", "prose"):
        shown.append(view(case))
        signals.append(signal(gemini, READY))
    assert signals == [Activity.IDLE, Activity.WORKING, Activity.IDLE, Activity.IDLE]


def test_clearing_is_not_over_before_its_echo_though_a_long_reply_hides_the_conversation(gemini, shown):
    gemini.signals.on_cleared()
    signals = []
    for case in ("alternate-buffer", "prose", "ready"):
        shown.append(view(case))
        signals.append(signal(gemini, READY))
    assert signals == [Activity.WORKING, Activity.WORKING, Activity.IDLE]


def test_a_commands_output_has_no_status_rows(gemini):
    seen = view("tool")
    rows = [row.text.rstrip() for row in seen.lines[: read_screen(seen, screen.INLINE).box.top]]
    assert "\n".join(gemini.own_commands.output_rows("/stats", rows)).rstrip().endswith("two")


@pytest.mark.parametrize(
    ("clock", "moment"),
    [
        ("11:39 PM UTC", "2026-12-26T23:40Z"),
        ("12:05 AM UTC", "2026-12-27T00:06Z"),
        ("9:00 AM GMT+5:30", "2026-12-27T03:31Z"),
        ("7:00 PM GMT-3", "2026-12-26T22:01Z"),
    ],
)
def test_a_usage_limit_says_when_it_resets(clock, moment):
    words = f"Usage limit reached for all Pro models. Access resets at {clock}."
    limit = Ended(Outcome.LIMIT, words, datetime.fromisoformat(moment).timestamp())
    assert screen.read_limit(read_menu(Frame.on(view("limit", "11:39 PM UTC", clock))).text, NOW) == limit


def test_a_limit_and_a_loop_are_menus_and_stop_chooses_to_stop(gemini, shown):
    shown.append(view("loop"))
    loop = gemini.dialogs.follow(None)
    assert (loop.kind, loop.text.split("\n")[0], len(loop.choices)) == (
        QuestionKind.MENU,
        "A potential loop was detected",
        2,
    )
    shown.append(view("limit"))
    assert (gemini.dialogs.follow(None).choices, gemini.typing.interrupt_keys()) == (("Keep trying", "Stop"), b"2")
    for case in ("permission", "tool", "ready", "lookalikes"):
        shown.append(view(case))
        assert (gemini.dialogs.follow(None), gemini.typing.interrupt_keys()) == (None, b"\x1b")


@pytest.mark.parametrize("case", ["alternate-buffer", "vim-normal", "no-background"])
def test_the_box_is_empty_in_both_of_vims_modes(case):
    seen = read_screen(view(case), screen.INLINE)
    assert (seen.idle, seen.draft) == (True, None)


def test_work_is_seen_with_neither_title_nor_spinner(gemini, shown):
    shown.append(view("no-spinner"))
    assert signal(gemini, "Gemini CLI (project)") is Activity.WORKING


def last_remark(case, prompt):
    seen = view(case)
    rows = seen.lines[: read_screen(seen, screen.FULL_SCREEN).box.top]
    return extract(rows, screen.FULL_SCREEN, seen.columns, prompt=prompt, idle=True).steps[-1].text


def test_a_reply_in_the_alternate_buffer_has_no_scrollbar_and_says_if_its_start_is_gone():
    assert last_remark("no-background", "do-normal") == "ok"
    text = last_remark("alternate-buffer", "do-alt-one")
    assert text.startswith("[…]\n")
    assert text.endswith("\n459302\n467221")
