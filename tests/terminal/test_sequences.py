"""Each sequence on a screen of 10 columns and 4 rows. `^` stands for ESC [, and | separates rows."""

import re

import pytest

from golutra_py import __version__
from golutra_py.protocol.lines import Line, Run, Style
from golutra_py.terminal import widths
from tests.terminal.emulator import Emulator

FULL = "a\r\nb\r\nc\r\nd"


def run(text):
    return Emulator(text.replace("^", "\x1b["))


SCREENS = {
    "wrap": ("0123456789ab", "0123456789|ab"),
    "a full row wraps only when more follows": ("0123456789\r\nx", "0123456789|x"),
    "no autowrap": ("^?7l0123456789ab", "012345678b"),
    "LF, VT and FF keep the column": ("a\nb\vc\fd", "a| b|  c|   d"),
    "LF ends a pending wrap": ("0123456789\nx", "0123456789|         x"),
    "newline mode": ("^20ha\nb", "a|b"),
    "CR": ("abc\rx", "xbc"),
    "BS": ("ab\bx\b\b\by", "yx"),
    "BS from a pending wrap": ("0123456789\bx", "01234567x9"),
    "reverse wrap": ("^?45ha\r\n\bx", "a        x"),
    "IND": ("a\x1bDb", "a| b"),
    "NEL": ("a\x1bEb", "a|b"),
    "RI scrolls at the top": ("a\x1bMb", " b|a"),
    "CUU": ("^3;2H^Ax^9Ay", "  y| x"),
    "CUD": ("^Bx^9By", "|x|| y"),
    "CUF and HPR": ("^2Cx^2ay^99Cz", "  x  y   z"),
    "CUB": ("abcd^2Dx^9Dy", "ybxd"),
    "CNL and CPL": ("ab^2Ex^Fy", "ab|y|x"),
    "CHA and HPA": ("^3Gx^5`y", "  x y"),
    "VPA and VPR": ("^2dx^2ey", "|x|| y"),
    "CUP and HVP": ("^2;3Hx^;2fy^99;99Hz", " y|  x||         z"),
    "HT": ("\ta\tb", "        ab"),
    "HTS and TBC": ("^3g^3G\x1bH^6G\x1bH^g\r\ta\tb", "  a      b"),
    "CHT": ("^3G\x1bH\r^2Ix", "        x"),
    "CBT": ("^10G^Zx^2Zy", "y       x"),
    "ICH": ("0123456789^3G^2@", "01  234567"),
    "DCH": ("0123456789^3G^2P", "01456789"),
    "ECH": ("012345^2G^3X", "0   45"),
    "insert mode": ("abc\r^4hxy^4lz", "xyzbc"),
    "EL 0": ("abcde^3G^K", "ab"),
    "EL 1": ("abcde^3G^1K", "   de"),
    "EL 2": ("abcde^2Kx", "     x"),
    "EL spares the last column while a wrap is pending": ("0123456789^Kx", "0123456789|x"),
    "ED 0": (FULL + "^2;2H^J", "a|b"),
    "ED 1": (FULL + "^2;1H^1J", "||c|d"),
    "ED 2": (FULL + "^2Jx", "||| x"),
    "ED 3": (FULL + "^3J", "a|b|c|d"),
    "DECSED and DECSEL": (FULL + "^3H^?J^H^?K", "|b"),
    "IL": (FULL + "^2;2H^Lx", "a|x|b|c"),
    "DL": (FULL + "^2H^2M", "a|d"),
    "SU": (FULL + "^2S", "c|d"),
    "SD": (FULL + "^T", "|a|b|c"),
    "SL": ("abc\r\ndef^ @", "bc|ef"),
    "SR": ("abc\r\ndef^2 A", "  abc|  def"),
    "DECIC": ("abc\r\ndef^2G^'}", "a bc|d ef"),
    "DECDC": ("abc\r\ndef^2G^'~", "ac|df"),
    "REP": ("ab^3b", "abbbb"),
    "REP of a wide character": ("中^2b", "中中中"),
    "REP after a move does nothing": ("abc^D^2b", "abc"),
    "region: LF": (FULL + "^2;3r^3H\nx", "a|c|x|d"),
    "region: RI": (FULL + "^2;3r^2H\x1bMx", "a|x|b|d"),
    "region: SU": (FULL + "^2;3r^S", "a|c||d"),
    "region: SD": (FULL + "^2;3r^T", "a||b|d"),
    "region: IL and DL outside it": (FULL + "^2;3r^L^4H^M", "a|b|c|d"),
    "region: stops the cursor inside": ("^2;3r^2H^9Bx^9Ay", "| y|x"),
    "region: LF below it does not scroll": (FULL + "^1;2r^4H\nx", "a|b|c|x"),
    "region: upside down is ignored": (FULL + "^3;2r\nx", "b|c|d| x"),
    "origin mode": ("^2;3r^?6hx^9;2Hy", "|x| y"),
    "DECSC": ("a\x1b7^3;3Hb\x1b8c\x1b8d", "ad||  b"),
    "SCOSC": ("a^s^3;3Hb^uc", "ac||  b"),
    "mode 1048": ("a^?1048h^3H^?1048lb", "ab"),
    "DECRC with nothing saved": ("^3;3H\x1b8x", "x"),
    "alternate screen": ("main^?1049halt", "    alt"),
    "back from the alternate screen": ("main^?1049h^3H\x1b7alt^?1049l!", "main!"),
    "mode 47 shares the cursor": ("a^?47h^2H^?47lb", "a|b"),
    "line drawing": ("\x1b(0lqk\x1b(Bq", "┌─┐q"),
    "SO and SI": ("\x1b)0q\x0eq\x0fq", "q─q"),
    "G2 and the UK set": ("\x1b*A#\x1bn#", "#£"),
    "DECALN": ("\x1b#8", "|".join(["E" * 10] * 4)),
    "RIS": ("abc^2;3r\x1b(0\x1bcq", "q"),
    "DECSTR": ("ab^4h\x1b(0^!p\rq", "qb"),
    "CAN and SUB cancel": ("^3\x18a^3\x1ab", "ab"),
    "a control inside a sequence acts": ("abc^\r2Cx", "abx"),
    "DCS, APC and SOS are swallowed": ("\x1bPq\x07x\x1b\\\x1b_Gx\x1b\\\x1bXx\x1b\\ok", "ok"),
    "keyboard protocols are swallowed": ("^>1u^<u^?u^>4;?m^=1;1uok", "ok"),
    "a wide character wraps whole": ("012345678中", "012345678|中"),
    "overwriting half a wide character": ("中文^2Gx", " x文"),
    "deleting half a wide character": ("中文\r^P", " 文"),
    "pushing half a wide character out": ("01234567中\r^@", " 01234567"),
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen(name):
    text, expected = SCREENS[name]
    assert run(text).shown == expected


@pytest.mark.parametrize(
    ("sgr", "style"),
    [
        ("1;2;3;4;5", Style(bold=True, faint=True, italic=True, underline=1, blink=True)),
        ("7;8;9;53", Style(inverse=True, hidden=True, strike=True, overline=True)),
        ("1;2;3;4;5;7;8;9;53;31;41;22;23;24;25;27;28;29;55;39;49", Style()),
        ("1;;3", Style(italic=True)),
        ("31;102", Style(fg=1, bg=10)),
        ("38;5;200;48;2;1;2;3;1", Style(fg=200, bg="#010203", bold=True)),
        ("38:2::1:2:3;48:2:4:5:6", Style(fg="#010203", bg="#040506")),
        ("4:3;58:5:9", Style(underline=3, underline_color=9)),
        ("21", Style(underline=2)),
        ("38;5;999;48;2;1", Style()),
        (">4;1", Style()),
        ("0;" * 60 + "1", Style(bold=True)),
    ],
)
def test_style(sgr, style):
    assert run(f"^{sgr}mx").screen.visible()[0] == Line((Run("x", 1, style),))


def test_erasing_paints_only_the_background():
    assert run("^1;31;44m^K").screen.visible()[0] == Line((Run(" " * 10, 10, Style(bg=4)),))


def test_a_link_outlasts_a_style_reset():
    runs = run("\x1b]8;id=1;https://example.com/a;b\x1b\\a^mb\x1b]8;;\x07c").screen.visible()[0].runs
    assert runs == (Run("ab", 2, Style(link="https://example.com/a;b")), Run("c", 1))


@pytest.mark.parametrize(
    ("cluster", "cells"),
    [
        ("中", 2),
        ("🚀", 2),
        ("e\u0301", 1),
        ("❤\ufe0f", 2),
        ("👩\u200d👧", 2),
        ("👍🏽", 2),
        ("🇩🇪", 2),
        ("1\ufe0f\u20e3", 2),
    ],
)
def test_a_wide_or_joined_character_is_one_run(cluster, cells):
    emulator = run(f"a{cluster}b")
    assert emulator.screen.visible()[0].runs == (Run("a", 1), Run(cluster, cells), Run("b", 1))
    assert emulator.cursor == (cells + 2, 0)


def test_an_emoji_that_widens_in_the_last_column_wraps():
    assert run("012345678❤\ufe0f").texts[:2] == [("012345678", True), ("❤\ufe0f", False)]


@pytest.mark.parametrize(("characters", "cells"), [(widths.NARROW, 1), (widths.WIDE, 2)])
def test_characters_that_are_measured_in_runs_have_that_width(characters, cells):
    text = "".join(map(chr, range(0x10000)))
    assert {widths.width(char) for char in re.findall(f"[{characters}]", text)} == {cells}


def test_invalid_utf8_is_replaced():
    assert Emulator(b"a\xffb").shown == "a\ufffdb"


@pytest.mark.parametrize(
    ("mode", "name", "value"),
    [
        (1, "application_cursor", True),
        (5, "reverse_video", True),
        (66, "application_keypad", True),
        (1004, "focus_reporting", True),
        (1006, "mouse_sgr", True),
        (1007, "alternate_scroll", True),
        (1049, "alternate", True),
        (2004, "bracketed_paste", True),
        (2026, "synchronized", True),
        *((mode, "mouse_tracking", mode) for mode in (9, 1000, 1002, 1003)),
    ],
)
def test_mode(mode, name, value):
    emulator = run(f"^?{mode}h^?{mode}$p")
    assert getattr(emulator.screen, name) == value
    assert not getattr(emulator.feed(f"\x1b[?{mode}l\x1b[?{mode}$p").screen, name)
    assert emulator.replies == [f"\x1b[?{mode};1$y", f"\x1b[?{mode};2$y"]


@pytest.mark.parametrize("off", ["^>4m", "^>4;0m", "\x1bc"])
def test_modify_other_keys(off):
    assert run("^>4;2m").screen.modify_other_keys
    assert not run(f"^>4;2m{off}").screen.modify_other_keys


def test_cursor_look_keypad_and_bell():
    screen = run("^?25l^5 q\x1b=\x07\x07").screen
    assert (screen.cursor.hidden, screen.cursor_style, screen.application_keypad, screen.bells) == (True, 5, True, 2)


def test_title_and_its_stack():
    emulator = run("\x1b]0;one\x07^22t\x1b]2;t\rwo\x1b\\\x1b]1;icon\x07")
    assert emulator.screen.title == "two"
    assert emulator.feed("\x1b[23t").screen.title == "one"


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("^c", "^?62;22c"),
        ("^>c", "^>1;10;0c"),
        ("^>0q", f"\x1bP>|golutra-py({__version__})\x1b\\"),
        ("^5n", "^0n"),
        ("^2;3H^6n^?6n", "^2;3R^?2;3R"),
        ("0123456789^6n", "^1;10R"),
        ("^2;3r^?6h^6n", "^1;1R"),
        ("^8$p^4$p^?2031$p^?2027$p", "^8;0$y^4;2$y^?2031;0$y^?2027;3$y"),
        ("^14t^16t^18t", "^4;72;90t^6;18;9t^8;4;10t"),
        ("\x1b]4;1;?\x07", "\x1b]4;1;rgb:cdcd/0000/0000\x07"),
        ("\x1b]10;?;?\x1b\\", "\x1b]10;rgb:e5e5/e5e5/e5e5\x1b\\\x1b]11;rgb:0000/0000/0000\x1b\\"),
        ("\x1b]7501;?\x07^c", "\x1b]7501;?\x1b\\^?62;22c"),
        ("\x1bP+q4d73\x1b\\", "\x1bP0+r\x1b\\"),
        ("\x1bP$qecho\x1b\\", "\x1bP0$r\x1b\\"),
        ("^?u", ""),
        ("\x1b]2;echo\x07^20t^21t", ""),
        ("\x1b]52;c;?\x07\x1b]4;echo;?\x07\x05", ""),
    ],
)
def test_answer(query, answer):
    assert "".join(run(query).replies) == answer.replace("^", "\x1b[")


def test_colour_queries_follow_the_viewer_even_after_a_reset():
    emulator = Emulator()
    emulator.screen.default_colors = ("#111111", "#fafbfc")
    assert emulator.feed("\x1bc\x1b]11;?\x07").replies == ["\x1b]11;rgb:fafa/fbfb/fcfc\x07"]
