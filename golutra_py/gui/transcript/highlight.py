"""Source code as coloured lines."""

from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token

from golutra_py.gui.transcript.text import Span

LONGEST_HIGHLIGHTED = 30_000  # characters; longer code is shown plain, since lexing blocks the window
LONGEST_HIGHLIGHTED_FILE = 300_000  # a file is lexed in a thread

_COLORS = (
    (Token.Comment, "text_muted"),
    (Token.Keyword.Constant, "code_number"),
    (Token.Keyword, "code_keyword"),
    (Token.Operator.Word, "code_keyword"),
    (Token.String, "code_string"),
    (Token.Number, "code_number"),
    (Token.Name.Function, "code_name"),
    (Token.Name.Class, "code_name"),
    (Token.Name.Builtin, "code_name"),
    (Token.Name.Decorator, "code_name"),
    (Token.Name.Tag, "code_name"),
    (Token.Name.Attribute, "code_number"),
    (Token.Generic.Inserted, "success"),
    (Token.Generic.Deleted, "danger"),
    (Token.Generic.Heading, "code_name"),
    (Token.Generic.Subheading, "code_keyword"),
    (Token.Generic.Prompt, "text_muted"),
)


@lru_cache(maxsize=32)
def highlight(code: str, language: str) -> list[tuple[Span, ...]]:
    """One entry for each line of `code`."""
    return _colored(code, lexer_named(language.lower()) if len(code) <= LONGEST_HIGHLIGHTED else None)


def highlight_file(code: str, name: str) -> list[tuple[Span, ...]]:
    """Return one entry for each line, in the language that the file's name suggests."""
    known = any(fnmatchcase(name, each) for _, _, patterns, _ in get_all_lexers(plugins=False) for each in patterns)
    is_lexed = known and len(code) <= LONGEST_HIGHLIGHTED_FILE
    return _colored(code, get_lexer_for_filename(name, stripnl=False) if is_lexed else None)


def _colored(code: str, lexer: Lexer | None) -> list[tuple[Span, ...]]:
    if lexer is None:
        return [(Span(line),) for line in code.split("\n")]
    lines: list[list[Span]] = [[]]
    for kind, value in lexer.get_tokens(code + "\n"):
        color = color_of(kind)
        for number, piece in enumerate(value.split("\n")):
            if number:
                lines.append([])
            if lines[-1] and lines[-1][-1].color == color:
                piece = lines[-1].pop().text + piece
            if piece:
                lines[-1].append(Span(piece, color=color))
    return [tuple(line) for line in lines[: code.count("\n") + 1]]


@lru_cache(maxsize=64)
def lexer_named(language: str) -> Lexer | None:
    # An unknown name would make Pygments search every installed package for plug-ins.
    known = any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language, stripnl=False) if known else None


@cache
def color_of(kind: Any) -> str:
    return next((color for family, color in _COLORS if kind in family), "")
