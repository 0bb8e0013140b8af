"""Line numbers, scrollback and resizing."""

import pyte
import pytest

from golutra_py.protocol.lines import Style
from golutra_py.terminal import scrollback
from tests.terminal.emulator import Emulator


def numbers(count):
    return "".join(f"{number}\r\n" for number in range(count))


def test_it_is_a_pyte_screen():
    screen = Emulator("\x1b[1;31ma").screen
    assert isinstance(screen, pyte.Screen)
    assert screen.buffer[0][0] == pyte.screens.Char("a", fg="red", bold=True)
    assert screen.display[0] == "a" + " " * 9


@pytest.mark.parametrize("shortcuts", [True, False])
def test_lines_keep_their_numbers_as_old_ones_are_dropped(shortcuts):
    screen = Emulator(numbers(3000), scrollback=500, shortcuts=shortcuts).screen
    assert (screen.first_line, screen.top_line) == (2497, 2997)
    assert screen.read_text(-5, 2499) == [("2497", False), ("2498", False)]
    assert [line.text for line in screen.read(2995, 9999)] == ["2995", "2996", "2997", "2998", "2999", ""]
    assert screen.read(10, 20) == screen.read(2999, 2990) == screen.read(5000, 6000) == []


def test_rows_that_are_mostly_escape_sequences_cannot_grow_without_bound(monkeypatch):
    monkeypatch.setattr(scrollback, "MAX_BYTES", 50_000)
    emulator = Emulator()
    for _ in range(10):
        emulator.feed(("\x1b[m" * 300 + "x\r\n") * 20)
    emulator.check()
    assert 20 < emulator.screen.top_line - emulator.screen.first_line < 100


def test_a_marker_sees_the_cursor_where_it_stands_in_a_flood():
    emulator = Emulator(numbers(500) + "ab\x1b]633;D;0\x07" + numbers(500))
    assert emulator.markers == [(633, "D;0", 500, 2)]


def test_only_a_region_that_starts_at_the_top_feeds_scrollback():
    emulator = Emulator("a\r\nb\r\nc\r\nd\x1b[1;2r\x1b[2H\n\x1b[S\x1b[2;4r\x1b[4H\n")
    assert emulator.screen.read_text(0, emulator.screen.top_line) == [("a", False), ("b", False)]


def test_the_alternate_screen_leaves_scrollback_alone():
    emulator = Emulator(numbers(6))
    before, epoch = emulator.texts, emulator.screen.epoch
    emulator.feed("\x1b[?1049h" + numbers(500) + "\x1b[3J\x1b[?1049l")
    assert (emulator.texts, emulator.screen.epoch) == (before, epoch + 2)


def test_erasing_scrollback_raises_the_first_line():
    screen = Emulator(numbers(10) + "\x1b[3J").screen
    assert screen.first_line == screen.top_line == 7


def test_unchanged_rows_are_the_same_objects():
    emulator = Emulator("a\r\nb")
    before = emulator.screen.visible()
    after = emulator.feed("c").screen.visible()
    assert [old is new for old, new in zip(before, after, strict=True)] == [True, False, True, True]


def test_a_wrapped_row_keeps_its_blanks_until_its_continuation_is_erased():
    emulator = Emulator("word      next")
    assert emulator.texts[0] == ("word      ", True)
    assert emulator.feed("\r\x1b[K").texts[0] == ("word", False)


def test_reflow_moves_text_style_and_cursor():
    emulator = Emulator("\x1b[31m0123456789ab\x1b[m\r\n$ x")
    epoch = emulator.screen.epoch
    emulator.screen.resize(4, 20)
    assert (emulator.shown, emulator.cursor) == ("0123456789ab|$ x", (3, 1))
    emulator.screen.resize(4, 5)
    assert (emulator.shown, emulator.cursor) == ("01234|56789|ab|$ x", (3, 3))
    assert emulator.screen.visible()[2].style_at(1) == Style(fg=1)
    assert emulator.screen.epoch == epoch + 2


def test_reflow_joins_a_line_that_began_in_scrollback():
    emulator = Emulator("x" * 55, rows=2)
    emulator.screen.resize(2, 60)
    assert emulator.texts == [("x" * 55, False), ("", False)]


def test_a_change_of_height_keeps_line_numbers():
    emulator = Emulator(numbers(10))
    before, epoch = emulator.texts, emulator.screen.epoch
    for rows, shown in [(2, "9"), (6, "5|6|7|8|9")]:
        emulator.screen.resize(rows, 10)
        assert (emulator.shown, emulator.texts, emulator.screen.epoch) == (shown, before, epoch)


def test_shrinking_drops_empty_rows_first():
    emulator = Emulator("a\r\nb")
    emulator.screen.resize(2, 10)
    assert (emulator.shown, emulator.screen.top_line) == ("a|b", 0)


def test_the_main_screen_is_reflowed_behind_the_alternate_one():
    emulator = Emulator("0123456789ab\x1b[?1049h\x1b[Habcdefgh")
    emulator.screen.resize(4, 5)
    assert emulator.shown == "abcde"
    assert emulator.feed("\x1b[?1049l!").shown == "01234|56789|ab!"
