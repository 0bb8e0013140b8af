"""Splits a command that a user wrote."""

import shlex
import sys


def split_words(text: str) -> list[str]:
    """Split a command into words.

    As a POSIX shell does, but on Windows a backslash is part of a path. Raises ValueError on an open quote.
    """
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    return list(lexer)
