import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence

from golutra_py.gui.terminal.keyboard import TerminalCommand, command_for, encode_key, shortcuts
from golutra_py.protocol.frames import Modes


def press(keys, text=""):
    combination = QKeySequence(keys)[0]
    return QKeyEvent(QEvent.Type.KeyPress, combination.key(), combination.keyboardModifiers(), text)


@pytest.mark.parametrize(
    ("keys", "text", "sent"),
    [
        ("A", "a", "a"),
        ("É", "é", "é"),
        ("Ctrl+C", "\x03", "\x03"),
        ("Ctrl+С", "\x03", "\x03"),  # Cyrillic
        ("Ctrl+Space", " ", "\0"),
        ("Ctrl+Shift+_", "_", "\x1f"),
        ("Alt+B", "b", "\x1bb"),
        ("Ctrl+Alt+H", "\x08", "\x1b\x08"),
        ("Alt+Backspace", "\b", "\x1b\x7f"),
        ("Backspace", "\b", "\x7f"),
        ("Esc", "\x1b", "\x1b"),
        ("Tab", "\t", "\t"),
        ("Shift+Backtab", "", "\x1b[Z"),
        ("Return", "\r", "\r"),
        ("Shift+Return", "\r", "\x1b[27;2;13~"),
        ("Up", "", "\x1b[A"),
        ("Ctrl+Left", "", "\x1b[1;5D"),
        ("End", "", "\x1b[F"),
        ("Del", "\x7f", "\x1b[3~"),
        ("F1", "", "\x1bOP"),
        ("Shift+F4", "", "\x1b[1;2S"),
        ("F5", "", "\x1b[15~"),
        ("Alt+F12", "", "\x1b[24;3~"),
        ("Ctrl+Shift+K", "\x0b", ""),
        ("Ctrl+,", ",", ""),
        ("Ctrl+`", "\0", ""),  # X11 makes a NUL of it
        ("Meta+A", "a", ""),
    ],
)
def test_keys_are_sent_as_xterm_sends_them(keys, text, sent):
    assert encode_key(press(keys, text), Modes(), mac=False) == sent.encode()


def test_application_cursor_keys():
    assert encode_key(press("Up"), Modes(application_cursor=True)) == b"\x1bOA"


def test_on_macos_command_is_ours_and_control_is_the_programs():
    assert command_for(press("Ctrl+C"), Modes(), mac=True) == TerminalCommand.COPY
    assert encode_key(press("Ctrl+K", "k"), Modes(), mac=True) == b""
    assert encode_key(press("Meta+C"), Modes(), mac=True) == b"\x03"
    assert encode_key(press("Alt+L", "@"), Modes(), mac=True) == b"@"


@pytest.mark.parametrize("mac", [False, True])
def test_every_shortcut_reaches_its_command(mac):
    for command in TerminalCommand:
        for keys in shortcuts(command, mac=mac):
            assert command_for(press(keys), Modes(), mac=mac) == command


def test_a_full_screen_program_gets_the_scrolling_keys():
    assert command_for(press("Shift+PgUp"), Modes(alternate=True)) is None
