"""Shows what ssh said, as plain text."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.language.wording import sentence_and_detail, translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import button
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.protocol.errors import RefusedError, SignInError, as_detail

_KEY_CHANGED = "REMOTE HOST IDENTIFICATION HAS CHANGED"
_LINE_CHARACTERS, _MOST_LINES = 64, 11


def sentence_and_words(error: RefusedError | None) -> tuple[str, str]:
    """Return our own sentence about a failure, and what ssh or the far machine said."""
    return sentence_and_detail(as_detail(error)) if error else ("", "")


def in_brief(error: RefusedError | None) -> str:
    """Return the sentence and ssh's last line, which names the cause."""
    sentence, words = sentence_and_words(error)
    return "\n".join([sentence, *words.strip().splitlines()[-1:]])


def has_key_changed(error: RefusedError | None) -> bool:
    return isinstance(error, SignInError) and _KEY_CHANGED in sentence_and_words(error)[1]


def words_box(words: str) -> QPlainTextEdit:
    box = QPlainTextEdit(words.strip(), readOnly=True, tabChangesFocus=True)
    box.setAccessibleName(translate("SshWords", "What ssh says"))
    box.setFont(theme().mono_font(CAPTION_PX))
    lines = sum(1 + len(line) // _LINE_CHARACTERS for line in words.strip().splitlines())
    box.setFixedHeight(min(lines, _MOST_LINES) * box.fontMetrics().lineSpacing() + 26)
    return box


def show_changed_key(mirror: Mirror, parent: QWidget, try_again: Callable[[], object]) -> None:
    """Show ssh's warning. Accepting the new key is left to the user and `ssh-keygen`."""
    title = translate("SshWords", "The host key of {host} has changed").format(host=mirror.host)
    intro = translate(
        "SshWords",
        "The machine may have been set up anew, or someone may be posing as it. Nothing was sent to it. If its "
        "administrator confirms the new key, remove the old one as ssh describes, and try again.",
    )
    dialog, words = FormDialog(mirror, parent, title, intro), words_box(sentence_and_words(mirror.link.error)[1])
    dialog.build(words, extra=(button(translate("SshWords", "Try again"), dialog.accept),), width=540)
    dialog.accepted.connect(lambda: try_again())
    dialog.open()
